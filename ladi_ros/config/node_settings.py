"""The settings of cell, segmentation and postprocessing. This module needs no ROS."""

from dataclasses import astuple, dataclass, field
from pathlib import Path

from ladi_ros.config.settings import check_camera_names, setting


def _seconds(default: float, description: str) -> float:
    return setting(default, description, low=0.1, high=3600)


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
    expected_species: str = setting("", "The species for goals that name none. Empty: those are not checked.")
    time_limits: TimeLimits = field(default_factory=TimeLimits)

    def __post_init__(self) -> None:
        check_camera_names(self.cameras)


@dataclass(frozen=True)
class SegmentationSettings:
    recipes: Path = setting(Path("~/ladi/recipes").expanduser(), "The folder in which recipe NAME is NAME.recipe.")
    default_recipe: str = setting("", "The recipe for frames that nobody announced. Empty: untaught.")


@dataclass(frozen=True)
class PostprocessingSettings:
    margin_mm: float = setting(2.0, "Leather given up around every mark.", low=0, high=100)
    wait_s: float = _seconds(120.0, "How long a capture waits for its table image and its classes.")
