"""What the judge of blots is told of each: its own looks, its company, and how many like it the hide shows.

Changing this needs new weights.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ladi_ros.segmentation.ink.blots import blots, company
from ladi_ros.segmentation.tones import dot, norm

FOR, EITHER, AGAINST = 1, 0, -1  # how more of a trait may count
Trait = tuple[int, np.ndarray]
LEVELS = (-2, 0, 2, 4)  # log odds. A blot's weight at each is its area, times its log odds beyond that
STROKE_GAP_MM = 9.0
DOT_ROWS = ((0, 24.0), (1.5, 45.0), (3, 33.0))  # the log odds that a row's dots reach, and its gaps in mm
LARGEST_DOT_MM2, NEIGHBOURS, NEIGHBOUR_MM, SURROUNDINGS_MM = 90.0, 6, 45.0, 150.0
SMALLEST_HIDE_M2 = 0.15


@dataclass(frozen=True)
class Candidates:
    """The arrays but `spread` have a row for each pixel that may be ink."""

    rows: np.ndarray
    columns: np.ndarray
    odds: np.ndarray  # the ink model's, as a logarithm
    inside: np.ndarray  # False on a rim's cut edge, which can look like ink and so vouches for nothing
    hue: np.ndarray  # from 0 to 2: how clearly it has one that neither sheen nor shade explains
    pen: np.ndarray  # from 0 to 1: its opacity, if it has the colour of a known pen
    change: np.ndarray  # (n, 3): its contrast with the leather, brightness first
    spread: np.ndarray  # (3, 3): the covariance of bare leather's own contrast
    mm_per_px: float
    hide_m2: float

    def __getitem__(self, chosen: np.ndarray) -> "Candidates":
        by_pixel = ("rows", "columns", "odds", "inside", "hue", "pen", "change")
        return replace(self, **{name: getattr(self, name)[chosen] for name in by_pixel})


class Blots:
    """The arrays have a row for each blot, but `number` and `points` for each pixel. Places are complex, in mm."""

    def __init__(self, ink: Candidates) -> None:
        self.ink, self.number = ink, blots(ink.rows, ink.columns)
        self.points = (ink.columns + 1j * ink.rows) * ink.mm_per_px
        self.area = np.bincount(self.number) * ink.mm_per_px**2
        self.place = _means(self.number, self.points)
        self.weights = np.array([self.sum(np.maximum(ink.odds - level, 0) * ink.inside) for level in LEVELS])
        self.peak = np.full(len(self.area), float(LEVELS[0]))
        np.maximum.at(self.peak, self.number[ink.inside], ink.odds[ink.inside].astype(float))
        self.colour = np.column_stack([self.core(axis) for axis in ink.change.T])
        self.way = self.colour / (norm(self.colour)[:, None] + 1)
        self.hue, self.pen = self.core(ink.hue * ink.inside), self.core(ink.pen * ink.inside)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Times the area of a pixel."""
        return np.bincount(self.number, values) * self.ink.mm_per_px**2

    def core(self, values: np.ndarray) -> np.ndarray:
        """A mean in which likely pixels count for more."""
        weights = np.maximum(self.ink.odds + 2.5, 0.1) ** 2
        return self.sum(weights * values) / self.sum(weights)

    def groups(self, chosen: np.ndarray, gap_mm: float) -> np.ndarray:
        """A number that the chosen blots share across such gaps. Any other blot has its own."""
        ink, own = self.ink, chosen[self.number]
        group = len(chosen) + np.arange(len(chosen))
        group[self.number[own]] = company(ink.rows[own], ink.columns[own], ink.mm_per_px, gap_mm)
        return np.unique(group, return_inverse=True)[1]


def traits(found: Blots) -> list[Trait]:
    small = found.area < LARGEST_DOT_MM2
    groups = [found.groups(small & (found.peak > odds), gap) for odds, gap in DOT_ROWS]
    groups.append(found.groups(found.peak > LEVELS[0], STROKE_GAP_MM))
    together = [trait for group in groups for trait in (*_company(found, group), *_roundness(found, group))]
    return [*_looks(found), *together, *_neighbours(found), *_clutter(found)]


def _looks(found: Blots) -> list[Trait]:
    ink, way = found.ink, found.points - found.place[found.number]
    spread, oval = _means(found.number, np.abs(way) ** 2), np.abs(_means(found.number, way**2))
    length = np.sqrt(6 * (spread + oval)) + ink.mm_per_px
    unusual = np.sqrt(dot(found.colour @ np.linalg.inv(ink.spread + np.eye(3)), found.colour))
    amounts = np.log1p([*found.weights, norm(found.colour), unusual])
    likely = found.sum(np.maximum(ink.odds, 0) * ink.inside) / found.area
    return [
        *((FOR, values) for values in (*amounts, found.peak, likely, found.hue, found.pen, found.core(ink.inside))),
        *((EITHER, values) for values in (np.log(length), np.log(found.area / length), found.way[:, 0])),
        (EITHER, np.full(len(length), np.log(ink.mm_per_px))),
    ]


def _company(found: Blots, group: np.ndarray) -> list[Trait]:
    """How much other ink of a blot's colour there is in its group, and how alike and likely the group's blots are."""
    others = []
    for weight in found.weights[:3]:
        own = found.way * weight[:, None]
        total = np.column_stack([np.bincount(group, axis)[group] for axis in own.T]) - own
        others.append(np.log1p(norm(total) * _alike(total / (norm(total)[:, None] + 1e-6), found.way)))
    agreed = norm(np.column_stack([_means(group, axis) for axis in found.way.T]))
    size = np.log(found.area)
    uneven = _means(group, np.abs(size - _means(group, size)[group]))
    return [
        *((FOR, values) for values in (*others, agreed[group], _means(group, found.peak)[group])),
        (AGAINST, uneven[group]),
        (EITHER, np.log(np.minimum(np.bincount(group), 30))[group]),
    ]


def _roundness(found: Blots, group: np.ndarray) -> list[Trait]:
    """Ink may be as faint as a crease or a speck, but those do not lie in circles."""
    step = np.cumsum(np.minimum(40 / np.bincount(found.number) ** 0.7, 1)[found.number])  # few of a large blot's pixels
    part, points = (own[np.diff(step.astype(int), prepend=-1) > 0] for own in (group[found.number], found.points))

    def mean(values: np.ndarray) -> np.ndarray:
        return _means(part, values, len(group))

    way = points - mean(points)[part]
    spread = mean(np.abs(way) ** 2) + 1e-6
    oval, skew = mean(way**2) / spread, mean(way * np.abs(way) ** 2) / spread
    way -= ((skew - oval * skew.conj()) / (1.001 - np.abs(oval) ** 2))[part]  # from the best circle's centre
    oval = mean(way**2) / (mean(np.abs(way) ** 2) + 1e-6)
    way -= oval[part] / 2 * way.conj()  # as if it were round
    length = np.abs(way) + 1e-9
    radius = mean(length) + 1e-9
    misfit, lopsided = mean(np.abs(length - radius[part])) / radius, np.abs(mean(way / length))
    ring = np.interp(misfit, (0.06, 0.2), (1, 0)) * np.interp(radius, (5, 10), (0, 1))
    ring *= np.interp(np.maximum(lopsided, np.abs(oval)), (0.4, 0.75), (1, 0))
    cover = np.bincount(group, np.sqrt(found.area), len(group)) + np.bincount(group, found.area, len(group)) / 3
    return [
        (FOR, ring[group]),
        (FOR, (ring * np.minimum(cover / (2 * np.pi * radius), 1))[group]),
        (FOR, ring[group] * np.clip(np.bincount(group) - 4, 0, 6)[group]),
    ]


def _neighbours(found: Blots) -> list[Trait]:
    """How many of the nearest likely blots are of a blot's own colour and size."""
    likely, places = np.flatnonzero(found.peak > 0), np.column_stack([found.place.real, found.place.imag])
    gaps, index = KDTree(places[likely]).query(places, NEIGHBOURS + 1, distance_upper_bound=NEIGHBOUR_MM)
    other, near = np.append(likely, 0)[index], np.isfinite(gaps) & (gaps > 0)
    alike = (
        near * _alike(found.way[:, None], found.way[other]) / (1 + np.log(found.area[:, None] / found.area[other]) ** 2)
    )
    return [(FOR, np.log1p((alike * (found.peak[other] > level)).sum(1))) for level in LEVELS[1:]]


def _clutter(found: Blots) -> list[Trait]:
    """A hide that is full of glints or creases shows many doubtful blots. One more of their kind then means little."""
    kind = (found.colour[:, 0] > 0) + 2 * (found.hue > 0.5)  # pale or dark, and grey or coloured
    square = np.unique(np.round(found.place / SURROUNDINGS_MM), return_inverse=True)[1]
    area, counts = max(found.ink.hide_m2, SMALLEST_HIDE_M2), []
    for doubtful in (found.peak < 0, (found.peak >= 0) & (found.peak < 2) & (found.weights[1] > 0.5)):
        counts.append((np.bincount(kind, doubtful)[kind] - doubtful) / area)
        counts.append(np.bincount(4 * square + kind, doubtful)[4 * square + kind] - doubtful)
    return [(AGAINST, np.log1p(count)) for count in counts]


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1, for two directions away from the leather's colour."""
    return np.interp(dot(first, second), (0.6, 0.9), (0, 1))


def _means(group: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    if np.iscomplexobj(values):
        return _means(group, values.real, count) + 1j * _means(group, values.imag, count)
    return np.bincount(group, values, count) / np.maximum(np.bincount(group, minlength=count), 1)
