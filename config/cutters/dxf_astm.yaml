# For nesting software that reads ASTM D6673 or AAMA files. The hide is one piece, with its boundary on layer 1.
# Layer 11 holds cutouts. Layers 8 and 14 hold lines that are only drawn: give a grade one of them only if your
# software then keeps parts clear of it.
format: dxf
dxf_version: ASTM
units: mm
outline_layer: "1"
hole_layer: "11"
defect_layers: ["11"]
tolerance_mm: 0.5
shortest_segment_mm: 1
