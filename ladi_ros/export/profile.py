"""What one cutter wants of its files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    format: str = "dxf"
    dxf_version: str = "R2000"
    units: str = "mm"
    origin_x_mm: float = 0.0
    origin_y_mm: float = 0.0
    x_axis: str = "right"
    y_axis: str = "up"
    outline_layer: str = "OUTLINE"
    hole_layer: str = "HOLE"
    defect_layers: tuple[str, ...] = ()
    outline_pen: int = 1
    hole_pen: int = 2
    defect_pens: tuple[int, ...] = ()
    tool_down: bool = False
    tolerance_mm: float = 0.2
    shortest_segment_mm: float = 0.5
