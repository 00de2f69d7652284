"""Laying a hide again: turned, shifted, smoothly stretched, and perhaps flesh side up or with a piece cut off."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.interpolate import RectBivariateSpline

from ladi_ros.hide import HideMap, Placement, moved
from ladi_ros.simulation import shapes
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.hides import SimulatedHide, Truth
from ladi_ros.simulation.painting import paint
from ladi_ros.simulation.shapes import Rng

Field = Callable[[np.ndarray], np.ndarray]  # from points (n, 2) to vectors (n, 2)


# Each of these gives a field of any size over a hide that spans -0.5 to 0.5.
def _waves(rng: Rng) -> Field:
    """Three waves each way, from 0.8 to 2 hides long."""
    numbers = 2 * np.pi * shapes.heading(rng.uniform(0, 7, 6)) / rng.uniform(0.8, 2, (6, 1))
    phases, heights = rng.uniform(0, 7, 6), rng.standard_normal((6, 1)) * np.tile(np.eye(2), (3, 1))
    return lambda at: np.sin(at @ numbers.T + phases) @ heights


def _bend(rng: Rng) -> Field:
    """A polynomial of the third degree."""
    powers = np.array([(x, y) for x in range(4) for y in range(4 - x)])
    weights = rng.standard_normal((len(powers), 2))
    return lambda at: ((2 * at[:, None]) ** powers).prod(2) @ weights


def _pulls(rng: Rng) -> Field:
    """Four hands that each drag the leather around them."""
    places, reach, ways = rng.uniform(-0.5, 0.5, (4, 2)), rng.uniform(0.2, 0.4, 4), rng.standard_normal((4, 2))
    return lambda at: np.exp(-0.5 * ((at[:, None] - places) ** 2).sum(2) / reach**2) @ ways


def _knots(rng: Rng) -> Field:
    """A spline through 4 by 4 unrelated moves, of which the rim shows little about the middle ones."""
    knots = np.linspace(-0.6, 0.6, 4)
    splines = [RectBivariateSpline(knots, knots, rng.standard_normal((4, 4)), [-2, 2, -2, 2]) for _ in "xy"]
    return lambda at: np.column_stack([spline.ev(*at.T) for spline in splines])


STRETCHES = {"waves": _waves, "bend": _bend, "pulls": _pulls, "knots": _knots}


@dataclass(frozen=True)
class Laying:
    """Leather is stretched, then mirrored in x if `flipped`, turned anticlockwise about the origin, and shifted."""

    turn_deg: float = 0.0
    shift_mm: tuple[float, float] = (0.0, 0.0)
    stretch: Field = np.zeros_like
    flipped: bool = False

    def points(self, before: np.ndarray) -> np.ndarray:
        """Where points (n, 2) come to lie, in mm."""
        stretched = (before + self.stretch(before)) * self._mirror
        return shapes.turned(stretched, np.radians(self.turn_deg)) + self.shift_mm

    def back(self, after: np.ndarray) -> np.ndarray:
        """The reverse of `points`, on and near the hide."""
        before = stretched = shapes.turned(after - self.shift_mm, -np.radians(self.turn_deg)) * self._mirror
        for _ in range(4):
            before = stretched - self.stretch(before).clip(-100, 100)
        return before

    @property
    def _mirror(self) -> tuple[int, int]:
        return -1 if self.flipped else 1, 1

    def shape(self, before: shapely.Geometry) -> shapely.Geometry:
        return moved(shapely.segmentize(before, 10), self.points).buffer(0)

    def truth(self, before: Truth) -> Truth:
        marks = [
            replace(
                mark,
                strokes=tuple(map(self.points, mark.strokes)),
                zone=self.shape(mark.zone),
                allowed=self.shape(mark.allowed),
            )
            for mark in before.marks
        ]
        return Truth(self.shape(before.outline), tuple(map(self.shape, before.holes)), tuple(marks))


def random_laying(
    rng: Rng, outline: shapely.Polygon, stretch_mm: float = 0.0, kind: str | None = None, flipped: bool = False
) -> Laying:
    """Any turn, and a shift that leaves the hide 40 to 80 mm from both axes.

    `stretch_mm` is the most that the leather departs from the rigid move that fits it best. `kind` is in STRETCHES.
    """
    low, high = np.reshape(outline.bounds, (2, 2))
    grid = np.dstack(np.meshgrid(*np.linspace(low, high, 50).T)).reshape(-1, 2)
    grid = grid[shapely.contains_xy(outline, *grid.T)]
    field, centre, span = STRETCHES[kind or rng.choice(list(STRETCHES))](rng), grid.mean(0), (high - low).max()

    def around(at: np.ndarray) -> np.ndarray:
        return (at - centre)[:, ::-1] * (-1, 1)

    moves = field((grid - centre) / span)
    spin = (moves * around(grid)).sum() / (around(grid) ** 2).sum()

    def give(at: np.ndarray) -> np.ndarray:
        return field((at - centre) / span) - moves.mean(0) - spin * around(at)

    rim = shapely.get_coordinates(outline.segmentize(10))
    gain = stretch_mm / np.hypot(*give(np.r_[grid, rim]).T).max()
    laying = Laying(rng.uniform(-180, 180), (0, 0), lambda at: gain * give(at), flipped)
    return replace(laying, shift_mm=tuple(rng.uniform(40, 80, 2) - laying.points(rim).min(0)))


def trimmed(rng: Rng, truth: Truth, depth_mm: float) -> Truth:
    """With all cut off, or folded under, that lies within `depth_mm` of the hide's furthest point in some direction."""
    way, rim = shapes.heading(rng.uniform(0, 7)), shapely.get_coordinates(truth.outline)
    tip, across = rim[(rim @ way).argmax()], way[::-1] * (-1, 1) * truth.outline.length
    left = shapes.largest(truth.outline - shapely.LineString([tip - across, tip + across]).buffer(depth_mm))
    return replace(truth, outline=left, holes=tuple(hole for hole in truth.holes if left.contains(hole)))


def photograph(rng: Rng, hide: SimulatedHide, laid: Truth, ink: bool = True) -> SimulatedHide:
    """The same leather where it now lies, on a table just large enough, under other light."""
    size = np.ceil((np.array(laid.outline.bounds[2:]) + 60) / hide.placement.mm_per_px).astype(int)
    canvas = Canvas(int(size[0]), int(size[1]), Placement(hide.placement.mm_per_px))
    gains = rng.uniform(0.8, 1.05) * rng.uniform(0.95, 1.05, 3)

    def lit(colour: tuple[int, ...]) -> tuple[int, int, int]:
        blue, green, red = np.minimum(colour * gains, 255).astype(int).tolist()
        return blue, green, red

    look = hide.look
    look = replace(look, leather=lit(look.leather), table=lit(look.table), pens=tuple(map(lit, look.pens)))
    return _painted(rng, replace(hide, look=look), canvas, laid, ink)


def laid_again(hide: SimulatedHide, stretch_mm: float = 5.0) -> tuple[SimulatedHide, Laying]:
    """On the same table, turned as far as that has room for. The ink is wiped from hides with an odd seed."""
    rng, outline = np.random.default_rng([hide.seed, 3]), hide.truth.outline
    canvas = Canvas(hide.mask.shape[1], hide.mask.shape[0], hide.placement)
    stretch = random_laying(rng, outline, stretch_mm).stretch
    for turn_deg in (*rng.uniform(-180, 180, 40), 180):
        low, high = np.reshape(Laying(turn_deg, (0, 0), stretch).shape(outline).bounds, (2, 2))
        if (high - low < 0.92 * canvas.size_mm).all():
            break
    laying = Laying(turn_deg, tuple((canvas.size_mm - low - high) / 2), stretch)
    return _painted(rng, hide, canvas, laying.truth(hide.truth), ink=hide.seed % 2 == 0), laying


def _painted(rng: Rng, hide: SimulatedHide, canvas: Canvas, laid: Truth, ink: bool) -> SimulatedHide:
    look = hide.look
    leather = shapely.Polygon(laid.outline.exterior, [hole.exterior for hole in laid.holes])
    image, mask = paint(rng, canvas, look, leather, laid.marks if ink else ())
    return SimulatedHide(image, mask, laid, canvas.placement, look, hide.seed)


def traced(rng: Rng, truth: Truth, ink: bool = True, noise_mm: float = 0.15) -> HideMap:
    """A map with the errors of tracing, but with no picture to pay for: edges waver and lie a little in or out."""

    def wavering(shape: shapely.Polygon, noise_mm: float) -> shapely.Polygon:
        ring = shapely.get_coordinates(shape.buffer(rng.normal(0, noise_mm), quad_segs=2).exterior)
        points = shapes.resampled(ring, 1.5)[:-1]
        errors = [sum(0.7 * shapes.wander(rng, len(points), span) for span in (1.5, 20)) for _ in "xy"]
        return shapes.largest(shapely.Polygon(points + noise_mm * np.transpose(errors)).buffer(0)).simplify(0.1)

    exact = (truth if ink else replace(truth, marks=())).hide_map()
    zones = tuple(replace(zone, shape=wavering(zone.shape, noise_mm)) for zone in exact.zones)
    holes = tuple(wavering(hole.buffer(1), noise_mm) for hole in truth.holes)
    return HideMap(wavering(truth.outline, noise_mm), holes, zones)


@dataclass(frozen=True)
class Carried:
    """How well a stored map's zones were carried over."""

    lost: int  # zones of which over 3 %, or a patch 2 mm wide, is offered as good leather
    exposed_mm: float  # how far any of them reaches into good leather
    growth: float  # of their area, as a share


def judge(stored: HideMap, laying: Laying, located: HideMap) -> Carried:
    true = [laying.shape(zone.shape) for zone in stored.zones]
    if not true:
        return Carried(0, 0.0, 0.0)
    offered, whole = [zone & located.usable for zone in true], shapely.union_all(true)
    lost = sum(
        part.area > 0.03 * zone.area or part.buffer(-1).area > 0 for part, zone in zip(offered, true, strict=True)
    )
    given_up = shapely.union_all(
        [shapely.Polygon(), *(zone.shape for zone in located.zones if zone.shape.intersects(whole))]
    )
    depths = shapely.distance(shapely.points(shapely.get_coordinates(offered)), given_up)
    return Carried(lost, float(depths.max(initial=0)), given_up.area / whole.area - 1)
