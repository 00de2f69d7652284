"""Class mask to strokes, closed zones and polygons."""
