"""What one cutter wants of its files. The defaults are those of `ladi inspect`."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import fill, setting
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError

DIRECTIONS = {"right": (1, 0), "left": (-1, 0), "up": (0, 1), "down": (0, -1)}
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "inch": 25.4}


@dataclass(frozen=True)
class Profile:
    format: str = setting("dxf", "File format.", choices=("dxf", "hpgl", "svg"))
    dxf_version: str = setting(
        "R2000", "R12 suits old importers, and ASTM the garment trade's.", choices=("R12", "R2000", "ASTM")
    )
    units: str = setting("mm", "Units of DXF and SVG.", choices=tuple(MM_PER_UNIT))
    origin_x_mm: float = setting(0.0, "The cutter's zero, in table coordinates.", low=-1e5, high=1e5)
    origin_y_mm: float = setting(0.0, "The cutter's zero, in table coordinates.", low=-1e5, high=1e5)
    x_axis: str = setting("right", "Where the cutter's x points, seen from above.", choices=tuple(DIRECTIONS))
    y_axis: str = setting("up", "Where the cutter's y points, seen from above.", choices=tuple(DIRECTIONS))
    rotation_deg: float = setting(0.0, "A further turn of both axes, anticlockwise from above.", low=-360, high=360)
    outline_layer: str = setting("OUTLINE", "Layer of the outline.")
    hole_layer: str = setting("HOLE", "Layer of the holes.")
    defect_layers: tuple[str, ...] = setting((), "Layers of grade 1, 2, ...; the last serves all further grades.")
    outline_pen: int = setting(1, "HP-GL pen of the outline.", low=1, high=255)
    hole_pen: int = setting(2, "HP-GL pen of the holes.", low=1, high=255)
    defect_pens: tuple[int, ...] = setting((), "HP-GL pens of grade 1, 2, ..., like defect_layers.", low=1, high=255)
    tool_down: bool = setting(False, "Whether HP-GL lowers the tool. On a cutter that may be a knife.")
    hpgl_unit_mm: float = setting(0.025, "The length of one HP-GL unit.", low=0.001, high=0.1)
    hpgl_end: str = setting("SP0;", "HP-GL commands that end a job. Some cutters want PG;")
    tolerance_mm: float = setting(0.2, "How much leather simplifying may give up along an edge.", low=0.01, high=10)
    shortest_segment_mm: float = setting(0.5, "No three segments in a row are shorter than this.", low=0, high=10)

    def __post_init__(self) -> None:
        if bool(DIRECTIONS[self.x_axis][0]) == bool(DIRECTIONS[self.y_axis][0]):
            raise LadiError(f"x_axis ({self.x_axis}) and y_axis ({self.y_axis}) must be at right angles")
        pattern, rule = r"[\w$-]([\w$ .-]{0,98}[\w$.-])?", "up to 100 letters, digits, spaces or _ $ . -"
        if self.format == "dxf" and self.dxf_version == "R12":
            pattern, rule = r"[A-Za-z0-9_$-]{1,31}", "up to 31 of A-Z, 0-9 and _ $ - in R12"
        for name in (self.outline_layer, self.hole_layer, *self.defect_layers):
            if not re.fullmatch(pattern, name):
                raise LadiError(f"the layer name {name!r} must be {rule}")
        grades = range(1, 256)
        if self.format == "dxf" and self.dxf_version == "ASTM":
            if self.outline_layer != "1" or {self.hole_layer, *map(self.layer, grades)} - {"8", "11", "14"}:
                raise LadiError('ASTM needs outline_layer "1", and "11", "8" or "14" for the rest: see dxf_astm.yaml')
            if self.units not in ("mm", "inch"):
                raise LadiError(f"ASTM counts in mm or inch, not {self.units}")
        if self.outline_layer.upper() in {name.upper() for name in (self.hole_layer, *map(self.layer, grades))}:
            raise LadiError("outline_layer must not serve holes or defects too: they would be read as leather")
        if self.outline_pen in (self.hole_pen, *self.defect_pens):
            raise LadiError("outline_pen must not serve holes or defects too: they would be read as leather")
        if not self.hpgl_end.isascii():
            raise LadiError(f"hpgl_end must be plain ASCII, not {self.hpgl_end!r}")

    @property
    def axes(self) -> list[tuple[float, float]]:
        """The cutter's x and y, as unit vectors in table coordinates."""
        cos, sin = (round(part(math.radians(self.rotation_deg)), 15) for part in (math.cos, math.sin))
        return [(x * cos - y * sin, x * sin + y * cos) for x, y in (DIRECTIONS[self.x_axis], DIRECTIONS[self.y_axis])]

    def layer(self, grade: int) -> str:
        return self.defect_layers[:grade][-1] if self.defect_layers else f"DEFECT_{grade}"

    def pen(self, grade: int) -> int:
        return self.defect_pens[:grade][-1] if self.defect_pens else max(self.outline_pen, self.hole_pen) + grade


def load_profile(path: str | Path) -> Profile:
    if not (values := read_yaml(Path(path))):  # a file that lost its content must not pass for the default
        raise LadiError(f"{path}: the profile is empty")
    return fill(Profile, values, path)
