# HP-GL that traces every ring with the tool up. Check origin and axes with it, and that no pen below is a knife,
# before you set tool_down.
format: hpgl
outline_pen: 1
hole_pen: 2
defect_pens: [3, 4, 5]
tool_down: false
tolerance_mm: 0.5
shortest_segment_mm: 1
