"""What lines cut off, together with the rim, holes and other marks that their ends reach or near."""

import numpy as np
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ladi_ros.contours.rings import Area
from ladi_ros.contours.shapes import polygons
from ladi_ros.contours.strokes import Stroke

SHORTEST_MM = 20.0
SURE_REACH_MM = 20.0
KERF_MM = 0.1  # half the width given to a line, to part polygons with it
SMALLEST_MM2 = 20.0


def reach(stroke: Stroke) -> float:
    """How far short of something an end may stop. The longer the line, the looser the hand."""
    return min(0.3 * stroke.length, 25 + 0.04 * stroke.length)


def cut_off(lines: list[Stroke], obstacles: list[shapely.Geometry], outline: shapely.Polygon) -> list[Area]:
    """`lines` are open strokes; `obstacles` are holes and rings. Of what they part, all but the largest piece goes."""
    lines = [line for line in lines if line.length > SHORTEST_MM]
    things = np.array([*(line.line for line in lines), *obstacles, outline.exterior], object)
    tree, rim = shapely.STRtree(things), len(things) - 1
    walls = [[thing] for thing in things]
    pairs, holds, doubtful = [], np.zeros(len(things), int), np.zeros(len(things), bool)
    for number, line in enumerate(lines):
        met = [other for other in tree.query(line.line, "intersects") if other != number]
        holds[number] = 2 * bool(met)
        for end, heading in zip(line.ends, line.headings, strict=True):
            near = [other for other in tree.query(shapely.Point(end), "dwithin", reach(line)) if other != number]
            links = [link for other in near for link in _links(end, heading, things[other], reach(line))]
            if links:
                holds[number] += 1
                doubtful[number] |= min(link.length for link in links) > SURE_REACH_MM
            walls[number] += links
            met += near
        if holds[number] >= 2:
            pairs += [(number, other) for other in met if other != rim]

    rows, columns = np.array(pairs, int).reshape(-1, 2).T
    _, groups = connected_components(coo_matrix((np.ones(len(rows)), (rows, columns)), (len(things),) * 2), False)
    areas = []
    for group in np.unique(groups[holds >= 2]):
        members = np.flatnonzero(groups == group)
        cutting = members[holds[members] >= 2]
        parts = [wall for member in members for wall in walls[member][: None if member in cutting else 1]]
        barrier = shapely.union_all(shapely.buffer(parts, KERF_MM, quad_segs=1, cap_style="square"))
        *pieces, largest = sorted(polygons(outline - barrier), key=shapely.area) or [outline]
        for piece in pieces:
            beside = [member for member in cutting if shapely.dwithin(piece, walls[member], 2 * KERF_MM).any()]
            if beside and piece.area > SMALLEST_MM2:
                along = [member for member in beside if _runs_along(things[member], piece)] or beside
                uncertain = doubtful[beside].any() or piece.area > largest.area / 2
                grade = min(lines[member].grade for member in along)
                areas.append(Area(shapely.Polygon(piece.exterior), grade, "edge", bool(uncertain)))
    return areas


def _links(end: np.ndarray, heading: np.ndarray, thing: shapely.Geometry, most: float) -> list[shapely.Geometry]:
    """The shortest way, and the way straight on: either may be what the inspector meant."""
    links = [shapely.shortest_line(shapely.Point(end), thing)]
    hit = shapely.LineString([end, end + 2 * most * heading]) & thing
    return links if hit.is_empty else [*links, shapely.shortest_line(shapely.Point(end), hit)]


def _runs_along(line: shapely.LineString, piece: shapely.Polygon) -> bool:
    samples = shapely.line_interpolate_point(line, np.linspace(0, 1, 21), normalized=True)
    return bool(shapely.dwithin(piece, samples, 3 * KERF_MM).sum() >= 2)
