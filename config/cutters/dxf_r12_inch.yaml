# For old importers: R12 polylines in inches, with fewer corners. The layers are numbers, and clear of those that
# mean something else in ASTM D6673. For software that follows that standard, use dxf_astm.yaml.
format: dxf
dxf_version: R12
units: inch
outline_layer: "1"
hole_layer: "11"
defect_layers: ["21", "22", "23"]
tolerance_mm: 0.5
shortest_segment_mm: 1
