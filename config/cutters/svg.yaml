# SVG at true size, with a group for each layer.
format: svg
units: mm
