"""How well a hide map matches a simulated hide's truth."""

from dataclasses import dataclass

import numpy as np
import shapely

from ladi_ros.hide import HideMap
from ladi_ros.simulation.hides import Truth
from ladi_ros.simulation.marks import Mark

FREE_MM = 6  # leather this near a mark, a hole or the rim is not counted as waste


@dataclass(frozen=True)
class Score:
    lost: tuple[Mark, ...]  # over 3 % of the zone, or a patch 2 mm wide, is offered as good leather
    lost_holes: tuple[shapely.Polygon, ...]  # the same, at 20 %
    wrong_pen: tuple[Mark, ...]  # given up, but under 80 % in its own grade; this means something only with a recipe
    false_zones: tuple[shapely.Polygon, ...]  # zones and holes near no true one
    waste: float  # per cent of the hide
    edge_mm: float  # 99th percentile of the distance between the outlines
    overhang_mm: float  # how far good leather reaches beyond the true outline

    def faults(self, graded: bool = False, waste: float = 0.5, edge_mm: float = 1.5) -> list[str]:
        """What is wrong and where, in words. Empty for a good result."""
        found = [f"lost {mark.kind} {_where(mark.zone)}" for mark in self.lost]
        found += [f"lost hole {_where(hole)}" for hole in self.lost_holes]
        found += [f"wrong pen for {mark.kind} {_where(mark.zone)}" for mark in self.wrong_pen if graded]
        found += [f"false zone {_where(shape)}" for shape in self.false_zones]
        found += [f"waste {self.waste:.2f} %"] * (self.waste > waste)
        found += [f"edge off by {self.edge_mm:.1f} mm"] * (self.edge_mm > edge_mm)
        return found + [f"overhang {self.overhang_mm:.1f} mm"] * (self.overhang_mm > 2 * edge_mm)


def score(hide_map: HideMap, truth: Truth) -> Score:
    """Judges the geometry alone, whether the hide is held or not. With no outline, everything counts as lost."""
    if hide_map.outline is None:
        return Score(truth.marks, truth.holes, (), (), 100.0, np.inf, np.inf)
    good = hide_map.usable
    lost = tuple(mark for mark in truth.marks if _is_offered(mark.zone, good, 0.03))
    excused = _union([*truth.holes, *(mark.allowed for mark in truth.marks)]).buffer(FREE_MM)
    reported = [*hide_map.holes, *(zone.shape for zone in hide_map.zones)]
    rims = hide_map.outline.exterior, truth.outline.exterior
    return Score(
        lost=lost,
        lost_holes=tuple(hole for hole in truth.holes if _is_offered(hole, good, 0.2)),
        wrong_pen=tuple(mark for mark in truth.marks if mark not in lost and _is_misgraded(mark, hide_map, truth)),
        false_zones=tuple(shape for shape in reported if shape.disjoint(excused)),
        waste=100 * (truth.outline.buffer(-FREE_MM) - excused - good).area / truth.outline.area,
        edge_mm=float(np.percentile(np.r_[_distances(*rims), _distances(*rims[::-1])], 99)),
        overhang_mm=float(_distances(good - truth.outline, truth.outline).max(initial=0)),
    )


def _union(shapes: list[shapely.Geometry]) -> shapely.Geometry:
    return shapely.union_all([shapely.Polygon(), *shapes])


def _is_offered(defect: shapely.Geometry, good: shapely.Geometry, tolerated: float) -> bool:
    offered = defect & good
    return offered.area > tolerated * defect.area or offered.buffer(-1).area > 0


def _is_misgraded(mark: Mark, hide_map: HideMap, truth: Truth) -> bool:
    worse = [other.zone for other in truth.marks if other.pen < mark.pen and other.zone.distance(mark.zone) < FREE_MM]
    own = (mark.zone & hide_map.outline) - _union(worse).buffer(FREE_MM)
    nearby = [zone for zone in hide_map.zones if zone.shape.intersects(own)]
    graded = _union([zone.shape for zone in nearby if zone.grade == mark.pen])
    graded -= _union([zone.shape for zone in nearby if zone.grade < mark.pen])
    return (own & graded).area < 0.8 * own.area


def _distances(source: shapely.Geometry, target: shapely.Geometry) -> np.ndarray:
    points = shapely.points(shapely.get_coordinates(shapely.segmentize(source, 2)))
    return shapely.distance(points[:: len(points) // 3000 + 1], target)


def _where(shape: shapely.Geometry) -> str:
    return f"at ({shape.centroid.x:.0f}, {shape.centroid.y:.0f}) mm"
