"""The settings of every node, and those of cell, segmentation and postprocessing. This module needs no ROS."""

import re
from dataclasses import astuple, dataclass, field
from pathlib import Path

from ladi_ros.config.settings import check_camera_names, setting
from ladi_ros.errors import LadiError


def _seconds(default: float, description: str) -> float:
    return setting(default, description, low=0.1, high=3600)


@dataclass(frozen=True)
class Frames:
    table: str = setting("{namespace}/table", "The tf frame of table images and hide maps.")
    cutter: str = setting("{namespace}/cutter", "The tf frame of the cutter's files.")
    camera: str = setting("{namespace}/{camera}", "The optical frame of each camera.")

    def __post_init__(self) -> None:
        rest = self.table + self.cutter + self.camera.replace("{camera}", "")
        if not re.fullmatch(r"[\w/.-]*", rest.replace("{namespace}", "")) or not all(astuple(self)):
            raise LadiError("frames must be names of letters, digits, _ and /, and may hold {namespace}")
        if "{camera}" not in self.camera or self.table == self.cutter:
            raise LadiError("frames.camera must hold {camera}, and frames.table must differ from frames.cutter")

    def within(self, namespace: str) -> "Frames":
        return Frames(*(name.replace("{namespace}", namespace.rstrip("/")).lstrip("/") for name in astuple(self)))

    def of_camera(self, name: str) -> str:
        return self.camera.replace("{camera}", name)


@dataclass(frozen=True)
class TimeLimits:
    connect_s: float = _seconds(15.0, "How long a goal waits for a node that is not running.")
    lighting_s: float = _seconds(10.0, "Time limit for switching the lights.")
    camera_s: float = _seconds(30.0, "Time limit for all the cameras to expose and send a frame.")
    preprocessing_s: float = _seconds(30.0, "Time limit for the table image.")
    segmentation_s: float = _seconds(60.0, "Time limit for the class mask.")
    postprocessing_s: float = _seconds(60.0, "Time limit for the hide map.")
    species_s: float = _seconds(30.0, "Time limit for the species, after which the hide is held.")
    delivery_s: float = _seconds(30.0, "Time limit for each answer from the cutter interface.")

    def of(self, stage: str) -> float:
        return getattr(self, f"{stage}_s")

    @property
    def whole_s(self) -> float:
        """Longer than any goal takes: some stages are called twice."""
        return 2 * sum(astuple(self))


@dataclass(frozen=True)
class CellSettings:
    cameras: tuple[str, ...] = setting(("camera",), "The cameras to trigger, by their namespaces.")
    light_pattern: str = setting("inspect", "The pattern of lighting_control to inspect under.")
    expected_species: str = setting("", "The species for goals that name none. Empty: no check.", live=True)
    layout_cell: str = setting("", "The namespace of the cell that stores the hides to locate. Empty: this one.")
    max_stretch_mm: float = setting(
        15.0, "A located hide that is stretched further is held.", low=0, high=100, live=True
    )
    time_limits: TimeLimits = field(default_factory=TimeLimits)

    def __post_init__(self) -> None:
        check_camera_names(self.cameras)
        if not re.fullmatch(r"(/[A-Za-z_]\w*)*/?", self.layout_cell, re.ASCII):
            raise LadiError(f"layout_cell must be a whole namespace, such as /layout, not {self.layout_cell!r}")


@dataclass(frozen=True)
class SegmentationSettings:
    recipes: Path = setting(Path("~/ladi/recipes").expanduser(), "The folder in which recipe NAME is NAME.recipe.")
    default_recipe: str = setting("", "The recipe for frames that nobody announced. Empty: untaught.", live=True)
    sensitivity: float = setting(
        0.5, "How faint a mark is still taken for one. More also gives more false zones.", low=0, high=1, live=True
    )


@dataclass(frozen=True)
class PostprocessingSettings:
    margin_mm: float = setting(2.0, "Leather given up around every mark.", low=0, high=100, live=True)
    smallest_hide_m2: float = setting(0.055, "A smaller hide is held.", low=0, high=100, live=True)
    largest_hide_m2: float = setting(8.0, "A larger hide is held.", low=0, high=100, live=True)
    coarsest_mm_per_px: float = setting(1.5, "A hide in a coarser picture is held.", low=0.01, high=10, live=True)
    suspects: str = setting(
        "show", "What is done about defects that nobody marked.", choices=("show", "zone", "hold", "off"), live=True
    )
    wait_s: float = _seconds(120.0, "How long a capture waits for its table image and its classes.")
