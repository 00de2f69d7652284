"""Hatching, zigzags and scribbles, which give up the area that they cover."""

from collections.abc import Sequence

import numpy as np
import shapely

from ladi_ros.contours.groups import groups
from ladi_ros.contours.ink import Ink
from ladi_ros.contours.rings import Area
from ladi_ros.contours.shapes import polygons
from ladi_ros.contours.strokes import Stroke

SHORTEST_HATCH_MM, WIDEST_HATCH_MM = 12.0, 30.0
HATCH_DEGREES = 50.0  # between the lines of a zigzag
FEWEST_HATCHES = 3
SMALLEST_NOTCH_MM2 = 4.0
SCRIBBLE_GAP_MM, WIDEST_SCRIBBLE_MM = 9.0, 12.0  # between its lines: where they are nearest, and on average
SCRIBBLE_PASSES = 2.2  # its line's length over its own


def hatched(ink: Ink, blots: shapely.STRtree) -> list[Area]:
    """One patch of hatching may be read in several parts, which then overlap."""
    parts = [*_side_by_side(ink.pieces, blots), *_scribbles(ink.pieces, blots)]
    parts += [area for grade, blot in ink.blots if (area := _zigzag(grade, blot))]
    shapes, grades = np.array([part.shape for part in parts], object), np.array([part.grade for part in parts])
    a, b = pairs = shapely.STRtree(shapes).query(shapes, "intersects")
    return [
        Area(
            shapely.geometrycollections(shapes[own]).convex_hull,
            parts[own[0]].grade,
            "ring",
            all(parts[n].uncertain for n in own),
        )
        for own in groups(pairs[:, grades[a] == grades[b]], len(parts), 1)
    ]


def _zigzag(grade: int, blot: shapely.Geometry) -> Area | None:
    """Hatching whose lines run together: one blot with several deep, narrow notches."""
    if blot.length < 1.2 * (hull := blot.convex_hull).length:
        return None
    inner = hull.buffer(-1.5)
    notches = np.array(polygons(inner - blot.buffer(0.05, 1)), object)  # GEOS cannot subtract ink that is partly a line
    mouths = shapely.length(shapely.intersection(shapely.boundary(notches), inner.boundary.buffer(0.1)))
    narrow = (shapely.area(notches) > SMALLEST_NOTCH_MM2) & (shapely.length(notches) > 2.6 * mouths)
    return Area(hull, grade, "ring", False) if np.count_nonzero(narrow & (mouths < 2 * WIDEST_HATCH_MM)) >= 3 else None


def _side_by_side(pieces: Sequence[Stroke], ink: shapely.STRtree) -> list[Area]:
    """Straight lines of one pen that run side by side."""
    ends, grades = [], []
    for piece in pieces:
        corners = shapely.get_coordinates(piece.line.simplify(1.5 + 0.005 * min(piece.length, 200)))
        for line in np.stack([corners[:-1], corners[1:]], 1):
            if np.hypot(*(line[1] - line[0])) > SHORTEST_HATCH_MM:
                ends.append(line)
                grades.append(piece.grade)
    if len(ends) < FEWEST_HATCHES:
        return []
    points, grade, lines = np.array(ends), np.array(grades), shapely.linestrings(np.array(ends))
    length, middle = shapely.length(lines), points.mean(1)
    way = (points[:, 1] - points[:, 0]) / length[:, None]
    a, b = pairs = shapely.STRtree(lines).query(lines, "dwithin", WIDEST_HATCH_MM)
    cosine = (way[a] * way[b]).sum(1)
    common = way[a] + np.where(cosine < 0, -1, 1)[:, None] * way[b]
    common /= np.hypot(*common.T)[:, None]
    shift = middle[b] - middle[a]
    along, apart = (np.abs((shift * axis).sum(1)) for axis in (common, common[:, ::-1] * (-1, 1)))
    shorter, longer = np.sort(length[pairs], 0)
    beside = (np.abs(cosine) > np.cos(np.radians(HATCH_DEGREES))) & (grade[a] == grade[b]) & (along < 0.4 * longer)
    beside &= apart < np.minimum(0.65 * shorter, WIDEST_HATCH_MM)
    areas = []
    for group in groups(pairs[:, beside], len(lines), FEWEST_HATCHES):
        hull = shapely.multipoints(points[group].reshape(-1, 2)).convex_hull
        hull = _with_ink(hull, lines[group], ink, length[group].mean())
        areas.append(Area(hull, int(grade[group[0]]), "ring", len(group) == FEWEST_HATCHES))
    return areas


def _scribbles(pieces: Sequence[Stroke], ink: shapely.STRtree) -> list[Area]:
    """Much line in a small place. Broad, ragged hatching runs together here and there, and has no straight lines."""
    lines, grades = np.array([piece.line for piece in pieces], object), np.array([piece.grade for piece in pieces])
    a, b = pairs = shapely.STRtree(lines).query(lines, "dwithin", SCRIBBLE_GAP_MM)
    areas = []
    for group in groups(pairs[:, grades[a] == grades[b]], len(lines), 1):
        length, hull = shapely.length(lines[group]).sum(), shapely.multilinestrings(lines[group]).convex_hull
        if length > max(SCRIBBLE_PASSES * 2 * shapely.minimum_bounding_radius(hull), hull.area / WIDEST_SCRIBBLE_MM):
            areas.append(
                Area(_with_ink(hull, lines[group], ink, SCRIBBLE_GAP_MM), int(grades[group[0]]), "ring", False)
            )
    return areas


def _with_ink(hull: shapely.Geometry, lines: np.ndarray, ink: shapely.STRtree, reach: float) -> shapely.Geometry:
    """Centre lines stop short where they meet, so their ink counts too."""
    inked = shapely.get_coordinates(ink.geometries[np.unique(ink.query(lines, "intersects")[1])])
    inked = inked[shapely.contains_xy(hull.buffer(reach), inked)]
    return shapely.multipoints(np.vstack([shapely.get_coordinates(hull), inked])).convex_hull
