"""What lines cut off, together with the rim, holes and other marks that their ends reach or near."""

from dataclasses import dataclass, field

import numpy as np
import shapely

from ladi_ros.contours.groups import group_numbers
from ladi_ros.contours.rings import HOOK, PERHAPS_A_RING, Area, openness
from ladi_ros.contours.shapes import polygons
from ladi_ros.contours.strokes import Stroke

SHORTEST_MM = 20.0
SURE_REACH_MM = 20.0
TOUCHING_MM = 3.0  # a centre line stops so far short of what its ink touches
FARTHEST_MM = 120.0
SMUDGE_MM = 30.0  # radius
KERF_MM = 0.1  # half the width given to a line, to part polygons with it
SMALLEST_MM2 = 5.0
SLIVER_MM2 = 200.0


@dataclass
class Contacts:
    """How one line is tied to the things around it."""

    met: list[int] = field(default_factory=list)
    links: list[shapely.Geometry] = field(default_factory=list)
    ties: int = 0  # it takes two to cut anything off
    doubtful: bool = False


def cut_off(
    strokes: list[Stroke],
    rings: dict[Stroke, Area],
    ink: shapely.STRtree,
    holes: list[shapely.Polygon],
    outline: shapely.Polygon,
) -> list[Area]:
    """Of the pieces that a group of touching marks parts the hide into, all but the largest are given up."""
    lines = [stroke for stroke in strokes if stroke.length > SHORTEST_MM]
    shapes = [rings[line].shape if line in rings and openness(line) < HOOK else line.line for line in lines]
    things = shapely.STRtree([*shapes, *holes, outline.exterior])
    rim = len(things) - 1
    shapely.prepare(things.geometries[rim])
    contacts = {number: _contacts(line, number, things, ink) for number, line in enumerate(lines) if not line.closed}
    reached = {other for found in contacts.values() if found.ties >= 2 for other in found.met}  # that is a tie too
    contacts = {number: found for number, found in contacts.items() if found.ties + (number in reached) >= 2}

    pairs = np.array([(a, b) for a in contacts for b in contacts[a].met if b != rim], int).reshape(-1, 2)
    groups = group_numbers(pairs.T, len(things))
    areas = []
    for group in np.unique(groups[list(contacts)]):
        cutting = {lines[number]: found for number, found in contacts.items() if groups[number] == group}
        walls = [*things.geometries[groups == group], *(link for found in cutting.values() for link in found.links)]
        barrier = shapely.union_all(shapely.buffer(walls, KERF_MM, quad_segs=1, cap_style="square"))
        *pieces, largest = sorted(polygons(outline - barrier), key=shapely.area) or [outline]
        areas += [
            area for piece in pieces if piece.area > SMALLEST_MM2 and (area := _given_up(piece, largest, cutting))
        ]
    return areas


def _contacts(line: Stroke, number: int, things: shapely.STRtree, ink: shapely.STRtree) -> Contacts:
    shapes, rim = things.geometries, len(things) - 1
    crossed = {other: line.line & shapes[other] for other in things.query(line.line, "intersects") if other != number}
    found = Contacts(list(crossed), ties=2 * bool(crossed))
    for end, heading, reach in _ends(line):
        point = shapely.Point(end)
        near = [other for other in things.query(point, "dwithin", reach) if other != number]
        # What it has just crossed it has overshot, as the arms of a cross do.
        near = [other for other in near if not shapely.dwithin(crossed.get(other), point, 2 * reach)]
        links = [link for other in near for link in _links(end, heading, shapes[other], reach)]
        if rim not in near:
            links += _through_smudge(end, heading, ink, shapes[rim], reach)
        if links:
            found.ties += 1
            found.doubtful |= min(link.length for link in links) > SURE_REACH_MM
        # A hole or a ring carries the line on to the rim, if it lies as near as an end would have to.
        onward = [shapely.shortest_line(shapes[other], shapes[rim]) for other in near if shapes[other].area]
        found.links += links + [link for link in onward if link.length < SURE_REACH_MM]
        found.met += near
    if found.ties == 1 and openness(line) > PERHAPS_A_RING:  # a line from the rim that heads for it again
        for end, heading in zip(line.ends, line.headings, strict=True):
            hit = shapely.LineString([end, end + heading * min(0.3 * line.length, FARTHEST_MM)]) & shapes[rim]
            if not hit.is_empty and not shapely.dwithin(shapely.Point(end), found.links, KERF_MM).any():
                found.links.append(shapely.shortest_line(shapely.Point(end), hit))
                found.ties, found.doubtful = 2, True
    return found


def _given_up(piece: shapely.Polygon, largest: shapely.Polygon, cutting: dict[Stroke, Contacts]) -> Area | None:
    beside = [line for line in cutting if shapely.dwithin(piece, [line.line, *cutting[line].links], 2 * KERF_MM).any()]
    along = [line for line in beside if _runs_along(line.line, piece)]
    # A piece that only the links of different lines part from the good leather was marked by none of them.
    between_links = not along and len(beside) > 1 and piece.area > SLIVER_MM2
    if not beside or (between_links and shapely.dwithin(piece, largest, 3 * KERF_MM)):
        return None
    only_rings = all(openness(line) < HOOK for line in beside)
    uncertain = only_rings or any(cutting[line].doubtful for line in beside) or piece.area > largest.area / 2
    return Area(shapely.Polygon(piece.exterior), min(line.grade for line in along or beside), "edge", bool(uncertain))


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
    return (
        links
        if hit.is_empty or links[0].length < TOUCHING_MM
        else [*links, shapely.shortest_line(shapely.Point(end), hit)]
    )


def _through_smudge(
    end: np.ndarray, heading: np.ndarray, ink: shapely.STRtree, rim: shapely.Geometry, reach: float
) -> list[shapely.Geometry]:
    """A line that runs into a smudge loses its centre line there, but ends where the smudge does."""
    point = shapely.Point(end)
    if not shapely.dwithin(rim, point, 2 * SMUDGE_MM + reach):
        return []
    ahead = shapely.Point(end + SMUDGE_MM * heading).buffer(SMUDGE_MM, quad_segs=4)
    ways = shapely.shortest_line(shapely.intersection(ink.geometries[ink.query(point, "dwithin", 1)], ahead), rim)
    return [shapely.LineString([end, *way.coords]) for way in ways if way and way.length < min(reach, SURE_REACH_MM)]


def _runs_along(line: shapely.LineString, piece: shapely.Polygon) -> bool:
    samples = shapely.line_interpolate_point(line, np.linspace(0, 1, 21), normalized=True)
    return bool(shapely.dwithin(piece, samples, 3 * KERF_MM).sum() >= 2)
