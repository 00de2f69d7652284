# For old importers: R12 polylines in inches, on numbered layers, with fewer corners.
format: dxf
dxf_version: R12
units: inch
outline_layer: "1"
hole_layer: "2"
defect_layers: ["3", "4", "5"]
tolerance_mm: 0.5
shortest_segment_mm: 1
