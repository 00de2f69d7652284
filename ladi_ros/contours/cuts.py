"""What lines cut off, together with the rim, holes and other marks that their ends reach or near."""

import numpy as np
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ladi_ros.contours.rings import HOOK, Area, openness
from ladi_ros.contours.shapes import polygons
from ladi_ros.contours.strokes import Stroke

SHORTEST_MM = 20.0
SURE_REACH_MM = 20.0
KERF_MM = 0.1  # half the width given to a line, to part polygons with it
SMALLEST_MM2 = 5.0
SLIVER_MM2 = 200.0


def cut_off(
    strokes: list[Stroke], rings: dict[Stroke, Area], holes: list[shapely.Polygon], outline: shapely.Polygon
) -> list[Area]:
    """Of the pieces that a group of touching marks parts the hide into, all but the largest are given up."""
    lines = [stroke for stroke in strokes if stroke.length > SHORTEST_MM]
    shapes = [rings[line].shape if line in rings and openness(line) < HOOK else line.line for line in lines]
    things = np.array([*shapes, *holes, outline.exterior], object)
    tree, rim = shapely.STRtree(things), len(things) - 1
    walls = [[thing] for thing in things]
    pairs, holds, doubtful = [], np.zeros(len(things), int), np.zeros(len(things), bool)
    for number, line in enumerate(lines):
        if line.closed:
            continue
        met = [other for other in tree.query(line.line, "intersects") if other != number]
        holds[number], crossings = 2 * bool(met), {other: line.line & things[other] for other in met}
        for end, heading, reach in _ends(line):
            near = [other for other in tree.query(shapely.Point(end), "dwithin", reach) if other != number]
            # What it has just crossed it has overshot, as the arms of a cross do.
            near = [other for other in near if not shapely.dwithin(crossings.get(other), shapely.Point(end), 2 * reach)]
            links = [link for other in near for link in _links(end, heading, things[other], reach)]
            if links:
                holds[number] += 1
                doubtful[number] |= min(link.length for link in links) > SURE_REACH_MM
            # A hole or a ring carries the line on to the rim, if it lies as near as an end would have to.
            onward = [shapely.shortest_line(things[other], things[rim]) for other in near if things[other].area]
            walls[number] += links + [link for link in onward if link.length < SURE_REACH_MM]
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
            along = [member for member in beside if _runs_along(lines[member].line, piece)]
            # A piece that only the links of different lines surround was marked by none of them.
            unmarked = (
                not along
                and len(beside) > 1
                and piece.area > SLIVER_MM2
                and shapely.dwithin(piece, largest, 3 * KERF_MM)
            )
            if beside and piece.area > SMALLEST_MM2 and not unmarked:
                ring_too = all(openness(lines[member]) < HOOK for member in beside)
                uncertain = ring_too or doubtful[beside].any() or piece.area > largest.area / 2
                grade = min(lines[member].grade for member in along or beside)
                areas.append(Area(shapely.Polygon(piece.exterior), grade, "edge", bool(uncertain)))
    return areas


def _ends(line: Stroke) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Where the pen was lifted, its heading there, and how far short of something it may have stopped."""
    gap = openness(line) * line.length  # an end that is nearer its own stroke's other end belongs to a ring
    loose = min(0.3 * line.length, 25 + 0.04 * line.length)  # the longer the line, the looser the hand
    reach = min(max(loose, SURE_REACH_MM), 0.6 * line.length, gap)
    ends = [(end, heading, reach) for end, heading in zip(line.ends, line.headings, strict=True)]
    for part in line.parts if line.length * HOOK < gap else ():  # a join may have swallowed a line's true end
        joints = zip(part.ends, part.headings, strict=True)
        near = min(reach, SURE_REACH_MM, 0.3 * part.length)
        ends += [(end, heading, near) for end, heading in joints if not (end == line.ends).all(1).any()]
    return ends


def _links(end: np.ndarray, heading: np.ndarray, thing: shapely.Geometry, most: float) -> list[shapely.Geometry]:
    """The shortest way, and the way straight on: either may be what the inspector meant."""
    links = [shapely.shortest_line(shapely.Point(end), thing)]
    hit = shapely.LineString([end, end + 2 * most * heading]) & thing
    return links if hit.is_empty else [*links, shapely.shortest_line(shapely.Point(end), hit)]


def _runs_along(line: shapely.LineString, piece: shapely.Polygon) -> bool:
    samples = shapely.line_interpolate_point(line, np.linspace(0, 1, 21), normalized=True)
    return bool(shapely.dwithin(piece, samples, 3 * KERF_MM).sum() >= 2)
