# The default: DXF R2000 in millimetres. Copy it and change what your cutter needs; docs/cutters.md explains each line.
format: dxf
dxf_version: R2000
units: mm
origin_x_mm: 0
origin_y_mm: 0
x_axis: right
y_axis: up
outline_layer: OUTLINE
hole_layer: HOLE
defect_layers: []  # DEFECT_1, DEFECT_2, ...
tolerance_mm: 0.2
shortest_segment_mm: 0.5
