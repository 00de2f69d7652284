"""The hide map, as plain typed data. Lengths are in millimetres, x to the right and y up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

# Classes in label and mask pictures. Pen n is FIRST_PEN + n - 1.
UNLABELLED, BACKGROUND, WORKBENCH, LEATHER, FIRST_PEN = range(5)
SMALLEST_HOLE_MM2 = 7.0
# With one of these reasons, what the outline encloses may not be one flat hide, and no edit of the zones mends that.
OUTLINE_DOUBTS = frozenset({"no_hide", "off_table", "wrong_size", "camera_moved", "cameras_disagree"})


def moved(shape: shapely.Geometry, move: Callable[[np.ndarray], np.ndarray]) -> shapely.Geometry:
    """Through a function of points (n, 2). A matrix product may round equal rows differently, and so open a ring."""

    def each_once(points: np.ndarray) -> np.ndarray:
        _, first, places = np.unique(points[:, 0] + 1j * points[:, 1], return_index=True, return_inverse=True)
        return move(points[first])[places]

    return shapely.transform(shape, each_once)


@dataclass(frozen=True)
class Placement:
    """Where a table image lies: its scale, and the position of its bottom-left corner."""

    mm_per_px: float
    origin: tuple[float, float] = (0.0, 0.0)

    def to_mm(self, pixels: np.ndarray, image_height: int) -> np.ndarray:
        """From (column, row) points, whose whole numbers are pixel centres as in OpenCV."""
        return (np.asarray(pixels) * (1, -1) + (0.5, image_height - 0.5)) * self.mm_per_px + self.origin

    def to_pixels(self, points: np.ndarray, image_height: int) -> np.ndarray:
        return ((np.asarray(points) - self.origin) / self.mm_per_px - (0.5, image_height - 0.5)) * (1, -1)


@dataclass(frozen=True)
class Zone:
    """Leather that a mark gives up, margin included. Zones may overlap; grade 1 is the worst and wins."""

    shape: shapely.Polygon
    grade: int
    kind: str  # "ring", "edge", "stroke", "suspect", or "operator" for one drawn in review
    uncertain: bool = False


@dataclass(frozen=True)
class Suspect:
    """A place that nobody marked, but that is unlike the rest of the hide. It is still offered as good leather."""

    shape: shapely.Polygon
    score: float  # 1 is just strange enough to be shown


@dataclass(frozen=True)
class Reason:
    """Why a hide is held: a code for programs, a sentence for the operator, and where to look."""

    code: str
    text: str
    at: tuple[float, float] | None = None


@dataclass(frozen=True)
class Areas:
    """Square millimetres. The parts do not overlap: gross = holes + all grades + usable."""

    gross: float
    holes: float
    by_grade: dict[int, float]
    usable: float


@dataclass(frozen=True)
class Location:
    """How a stored hide has moved: turned anticlockwise about the origin, and then shifted."""

    turn_deg: float
    shift_mm: tuple[float, float]
    stretch_mm: float  # the most that the leather departs from that move
    stored_outline: shapely.Polygon  # after the move
    stored_capture_id: str = ""


@dataclass(frozen=True)
class HideMap:
    """What an inspection found. With no hide in view there is no outline, and a reason says so."""

    outline: shapely.Polygon | None
    holes: tuple[shapely.Polygon, ...] = ()
    zones: tuple[Zone, ...] = ()
    reasons: tuple[Reason, ...] = ()
    species: str | None = None
    suspects: tuple[Suspect, ...] = ()  # the strongest first
    location: Location | None = None  # if this is a stored hide's map, carried over to a new picture

    @property
    def status(self) -> Literal["ready", "held"]:
        return "held" if self.reasons or self.outline is None else "ready"

    @property
    def outline_in_doubt(self) -> bool:
        """Such a map must not be released: the hide has to be laid and inspected again."""
        return self.outline is None or any(reason.code in OUTLINE_DOUBTS for reason in self.reasons)

    @cached_property
    def usable(self) -> shapely.Geometry:
        """The leather that is offered as good."""
        given_up = shapely.union_all([shapely.Polygon(), *self.holes, *(zone.shape for zone in self.zones)])
        return (self.outline or shapely.Polygon()) - given_up

    @cached_property
    def areas(self) -> Areas:
        outline = self.outline or shapely.Polygon()
        left = outline - shapely.union_all([shapely.Polygon(), *self.holes])
        holes, by_grade = outline.area - left.area, {}
        for grade in sorted({zone.grade for zone in self.zones}):
            before = left.area
            left -= shapely.union_all([zone.shape for zone in self.zones if zone.grade == grade])
            by_grade[grade] = before - left.area
        return Areas(outline.area, holes, by_grade, left.area)
