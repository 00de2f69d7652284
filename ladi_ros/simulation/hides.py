"""Seeded pictures of marked hides, with their exact truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

import cv2
import numpy as np
import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN, UNLABELLED, HideMap, Placement, Zone
from ladi_ros.simulation import shapes
from ladi_ros.simulation.blemishes import Blemish, scatter
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.layers import OVERLAPS
from ladi_ros.simulation.looks import LOOKS, Look, random_look
from ladi_ros.simulation.marks import HABITS, KINDS, Mark, lay_out
from ladi_ros.simulation.painting import paint

FULL_SIZE, FULL_MM_PER_PX = (5746, 4803), 0.55  # the paper's frame, over a table for whole cattle hides
_EVERYDAY_KINDS = ("ring", "open ring", "scar", "broken ring", "edge", "open ring", "cross", "dot")
_ZONE_KINDS = dict.fromkeys(("scar", "cross", "dot", "sticker"), "stroke") | dict.fromkeys(KINDS[:3], "edge")


@dataclass(frozen=True)
class Truth:
    """In millimetres, placed as a HideMap is."""

    outline: shapely.Polygon
    holes: tuple[shapely.Polygon, ...]
    marks: tuple[Mark, ...]
    blemishes: tuple[Blemish, ...] = ()

    def hide_map(self, margin_mm: float = 2.0) -> HideMap:
        """What a faultless inspection would give."""
        zones = [
            Zone(shapely.Polygon(part.exterior).simplify(0.1), mark.pen, _ZONE_KINDS.get(mark.kind, "ring"))
            for mark in self.marks
            for part in shapely.get_parts(mark.zone.buffer(margin_mm))
        ]
        return HideMap(self.outline, self.holes, tuple(zones))


@dataclass(frozen=True, eq=False)
class SimulatedHide:
    image: np.ndarray
    mask: np.ndarray  # the true class of every pixel
    truth: Truth
    placement: Placement
    look: Look
    seed: int

    @cached_property
    def labels(self) -> np.ndarray:
        """As a person paints them: a few brush strokes well inside each class, and stretches of some pen lines."""
        rng = np.random.default_rng([self.seed, 2])
        labels = np.full_like(self.mask, UNLABELLED)
        brush = max(min(self.mask.shape) // 130, 3)
        for label in range(1, FIRST_PEN + len(self.look.pens)):
            is_pen, region = label >= FIRST_PEN, (self.mask == label).view(np.uint8)
            inside = cv2.erode(region, np.ones((2, 2) if is_pen else (7, 7), np.uint8))
            spots = np.flatnonzero(inside) if is_pen else np.flatnonzero(inside.ravel()[::7]) * 7
            painted = np.zeros_like(region)
            for spot in rng.choice(spots, 14 if len(spots) else 0):
                start = np.array(divmod(spot, region.shape[1])[::-1])
                path = start + np.cumsum(brush * shapes.heading(rng.uniform(0, 7) + shapes.wander(rng, 16, 4)), axis=0)
                cv2.polylines(
                    painted, [np.vstack([start, path]).astype(np.int32)], False, (1,), brush * (1 + 5 * is_pen)
                )
            labels[(painted & inside).view(bool)] = label
        return labels


def render_hide(
    seed: int = 0,
    size: tuple[int, int] = (1100, 900),
    mm_per_px: float = 0.8,
    look: Look | str = "brown-on-green",
    marks: int | Sequence[str] | None = None,
    holes: int = 3,
    fill: float = 0.86,
    offset: tuple[float, float] = (0.0, 0.0),
    blemishes: int = 0,
    overlap: str | None = None,
) -> SimulatedHide:
    """A marked hide on a table, `size` pixels wide and high. The same arguments give the same picture.

    `look` is a Look, a name in LOOKS or "random". `marks` lists KINDS and HABITS, or is a count; by default there
    is one of each of KINDS, and more on a large hide.
    Whatever finds no room is left out, so read the truth. The hide spans `fill` of
    the picture each way, and lies off centre by `offset`, in shares of the picture. `blemishes` counts
    defects that nobody marked. `overlap` lays a second "hide", a "piece" or a "flap" on top; the truth is then
    what lies below.
    """
    look, canvas = _look(look, seed), Canvas(*size, Placement(mm_per_px))
    rng = np.random.default_rng(seed)
    centre, half = canvas.size_mm * (0.5 + np.array(offset)), canvas.size_mm * fill / 2
    outline = shapes.frayed(rng, shapes.hide_outline(rng, (*(centre - half), *(centre + half))), look.frayed)
    outline, upper = OVERLAPS[overlap](rng, outline, look) if overlap else (outline, None)
    if marks is None:
        marks = max(len(KINDS), round(outline.area / 110_000))
    if isinstance(marks, int):
        first = [str(kind) for kind in rng.permutation(KINDS) if holes or kind != "line to hole"]
        marks = [*first, *islice(cycle(_EVERYDAY_KINDS), marks)][:marks]
    if unknown := set(marks) - {*KINDS, *HABITS}:
        raise LadiError(f"unknown kind of mark {min(unknown)!r}; choose from {', '.join(KINDS + HABITS)}")
    # On a coarse picture, pens and holes grow so that they can still be seen.
    narrowest, widest = (max(width, 2.2 * mm_per_px) for width in look.pen_mm)
    smallest = max(5, 5 * mm_per_px)
    largest = max(smallest, min(60, np.sqrt(outline.area) / 20))
    hole_sizes = np.geomspace(largest, smallest, holes).tolist()
    drawn, cut = lay_out(rng, outline, marks, hole_sizes, len(look.pens), (narrowest, widest))
    leather = shapely.Polygon(outline.exterior, [hole.exterior for hole in cut])
    unmarked = scatter(rng, leather, [mark.allowed for mark in drawn], blemishes)
    image, mask = paint(rng, canvas, look, leather, drawn, unmarked, upper)
    return SimulatedHide(
        image, mask, Truth(outline, tuple(cut), tuple(drawn), tuple(unmarked)), canvas.placement, look, seed
    )


def render_table(
    seed: int = 0, size: tuple[int, int] = (1100, 900), mm_per_px: float = 0.8, look: Look | str = "brown-on-green"
) -> np.ndarray:
    """The table with no hide on it."""
    canvas = Canvas(*size, Placement(mm_per_px))
    return paint(np.random.default_rng(seed), canvas, _look(look, seed), shapely.Polygon(), [])[0]


def _look(look: Look | str, seed: int) -> Look:
    if isinstance(look, Look):
        return look
    if look == "random":
        return random_look(seed)
    if look not in LOOKS:
        raise LadiError(f"unknown look {look!r}; choose from random, {', '.join(LOOKS)}")
    return LOOKS[look]
