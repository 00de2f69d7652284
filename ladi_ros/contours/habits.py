"""Marks that give up an area without closing around it: dotted and broken rings, brackets and corners."""

import statistics
from collections.abc import Sequence

import numpy as np
import shapely

from ladi_ros.contours.groups import groups
from ladi_ros.contours.rings import HOOK, JUNCTION_MM, Area, curve, openness
from ladi_ros.contours.shapes import enclosed, solid
from ladi_ros.contours.strokes import Stroke

LONGEST_DASH_MM = 25.0
DOT_GAPS_MM = (12.0, 20.0, 30.0, 45.0)  # each is tried, since a wide one may join a ring to its neighbours
FEWEST_DOTS = 5
OFF_THE_RING = 0.3  # in radii
SHORTEST_BRACKET_MM = 14.0
FLATTEST_BRACKET, DEEPEST_BRACKET = 0.06, 0.7  # its height over its chord
WIDEST_BRACKETS = 4.5  # the gap between their ends, over their length, if both are well bowed
WIDEST_CORNERS, AIM = 10.0, np.radians(18)  # the first as for brackets
LEAST_INKED = 0.4  # of a broken ring


def dotted_rings(blots: Sequence[tuple[int, shapely.Geometry]]) -> list[Area]:
    """Dots and dashes that lie around an empty middle. The pen of a small dot is unsure, so all pens count together."""
    dots = [(grade, blot) for grade, blot in blots if 2 * shapely.minimum_bounding_radius(blot) < LONGEST_DASH_MM]
    centres = shapely.centroid([blot for _, blot in dots])
    tree, rings, taken = shapely.STRtree(centres), {}, np.zeros(len(dots), bool)
    for gap in DOT_GAPS_MM if len(dots) >= FEWEST_DOTS else ():
        pairs = tree.query(centres, "dwithin", gap)
        for group in groups(pairs[:, ~taken[pairs].any(0)], len(dots), FEWEST_DOTS):
            hull = shapely.multipoints(centres[group]).convex_hull
            if not hull.area:
                continue
            radius, corners = 2 * hull.area / hull.length, shapely.get_coordinates(hull)
            on_ring = shapely.distance(centres[group], hull.exterior) < max(OFF_THE_RING * radius, 3)
            longest = np.hypot(*np.diff(corners, axis=0).T).max()
            bare = hull.exterior - shapely.multipoints(centres[group]).buffer(gap / 2)
            if (
                on_ring.sum() >= max(FEWEST_DOTS - 1, len(group) / 2)
                and longest < 0.35 * hull.length
                and bare.length < 0.25 * hull.length
            ):
                grade = min(statistics.multimode(dots[dot][0] for dot in group))
                rings[tuple(group)] = Area(
                    _rounded(corners), grade, "ring", bool(longest > 0.25 * hull.length or on_ring.mean() < 0.75)
                )
                taken[group] = longest < gap  # it is whole
    return list(rings.values())


def _rounded(corners: np.ndarray) -> shapely.Geometry:
    """A ring bulges between its dots."""
    along = np.roll(corners[:-1], -1, 0) - np.roll(corners[:-1], 1, 0)
    along = np.vstack([along, along[0]]) / np.hypot(*np.vstack([along, along[0]]).T)[:, None]
    bows = [curve(corners[n : n + 2], along[n : n + 2] * [[1], [-1]]) for n in range(len(corners) - 1)]
    return shapely.multipoints(np.concatenate(bows)).convex_hull


def brackets(strokes: Sequence[Stroke]) -> list[Area]:
    """Two lone strokes of one pen that open towards each other. One of them may be all but straight."""
    lines = np.array([stroke.line for stroke in strokes], object)
    tree = shapely.STRtree(lines)
    own, other = tree.query(lines, "dwithin", 2 * JUNCTION_MM)
    alone = np.bincount(own, shapely.length(lines[other]), len(lines)) < 1.6 * shapely.length(lines)  # but for spurs
    bows = {n: way for n, stroke in enumerate(strokes) if alone[n] and (way := _opening(stroke)) is not None}
    near = tree.query(lines, "dwithin", WIDEST_BRACKETS * shapely.length(lines)).T.tolist()
    areas = []
    for first, second in {(min(pair), max(pair)) for pair in near if len(bows.keys() & pair) == 2}:
        a, b = strokes[first], strokes[second]
        between = b.points.mean(0) - a.points.mean(0)
        between /= np.hypot(*between)
        sides = (bows[first], between), (bows[second], -between)
        # How far each bends towards the other, if it lies across the way there.
        bends = [bend * (across @ way) if abs(across @ way) > 0.5 else -1 for (across, bend), way in sides]
        facing = max(bends) > FLATTEST_BRACKET and min(bends) > -FLATTEST_BRACKET / 4
        gaps = np.hypot(*(a.ends[:, None] - b.ends).T)
        order = [0, 1] if gaps.trace() < gaps[::-1].trace() else [1, 0]
        shorter, longer = sorted([a.length, b.length])
        widest = float(np.interp(min(bends) / FLATTEST_BRACKET, (0, 0.5, 1.5, 2.2), (1, 1.6, 1.6, WIDEST_BRACKETS)))
        if abs(bows[first][0] @ between) < 0.95 or abs(bows[second][0] @ between) < 0.95 or longer > 1.4 * shorter:
            widest = min(widest, 1.6)  # far apart, only a well matched pair is believed
        if max(bends) > DEEPEST_BRACKET and min(bends) < FLATTEST_BRACKET:
            widest = 0.5  # an open ring may have a lid, but takes no scar from farther off
        close = gaps[order, [0, 1]].max() < widest * (shorter + longer) / 2
        if facing and close and a.grade == b.grade and longer < 2.2 * shorter:
            ends = zip(a.ends, b.ends[order], a.headings, b.headings[order], strict=True)
            closing = [enclosed(curve(np.array(gap[:2]), np.array(gap[2:]))) for gap in ends]
            hull = shapely.multipoints(np.concatenate([a.points, b.points])).convex_hull
            areas.append(Area(solid([hull, *closing]), a.grade, "ring", False))
    return areas


def broken_rings(strokes: Sequence[Stroke]) -> list[Area]:
    """Three or more arcs of one pen that bend round one centre, however wide their gaps."""
    arcs = [(stroke, *way) for stroke in strokes if (way := _opening(stroke)) and way[1] > FLATTEST_BRACKET]
    if len(arcs) < 3:
        return []
    chords = np.array([np.hypot(*np.diff(arc.ends, axis=0)[0]) for arc, _, _ in arcs])
    bends, grades = np.array([(bend, arc.grade) for arc, _, bend in arcs]).T
    radii = chords * (1 / (8 * bends) + bends / 2)
    centres = shapely.points(
        [arc.ends.mean(0) + way * far for (arc, way, _), far in zip(arcs, radii - bends * chords, strict=True)]
    )
    a, b = pairs = shapely.STRtree(centres).query(centres, "dwithin", 0.7 * radii)
    areas = []
    for group in groups(pairs[:, (grades[a] == grades[b]) & (radii[a] < 2.5 * radii[b])], len(arcs), 3):
        points = np.concatenate([arcs[n][0].points for n in group])
        hull = shapely.multipoints(points).convex_hull
        on_ring = shapely.distance(shapely.points(points), hull.exterior) < OFF_THE_RING * hull.area / hull.length
        if on_ring.mean() > 0.9 and sum(arcs[n][0].length for n in group) > LEAST_INKED * hull.length:
            areas.append(Area(_rounded(shapely.get_coordinates(hull)), int(grades[group[0]]), "ring", False))
    return areas


def corner_marks(strokes: Sequence[Stroke]) -> list[Area]:
    """Three or more angles of one pen whose arms point at each other, as the corners of a box do."""
    angles = [stroke for stroke in strokes if _is_angle(stroke)]
    if len(angles) < 3:
        return []
    ends, headings = (np.concatenate([getattr(own, name) for own in angles]) @ (1, 1j) for name in ("ends", "headings"))
    grades, lengths = np.array([(angle.grade, angle.length) for angle in angles]).repeat(2, 0).T
    way = ends - ends[:, None]
    aimed = (np.abs(np.angle(way * headings[:, None].conj())) < AIM) & (np.abs(way) < WIDEST_CORNERS * lengths)
    other_arm = headings.reshape(-1, 2)[:, ::-1].ravel()
    aimed &= (other_arm[:, None] * other_arm.conj()).real > 0.7  # both turn to the inside
    linked = np.argwhere(aimed & aimed.T & (grades[:, None] == grades)).T // 2
    boxes = [[angles[n] for n in group] for group in groups(linked, len(angles), 3)]
    hulls = [shapely.multipoints(np.concatenate([angle.points for angle in box])).convex_hull for box in boxes]
    return [Area(hull, box[0].grade, "ring", len(box) == 3) for box, hull in zip(boxes, hulls, strict=True)]


def _is_angle(stroke: Stroke) -> bool:
    """Two straight arms, about at a right angle."""
    bends = shapely.get_num_points(stroke.line.simplify(1 + 0.02 * stroke.length)) - 2
    return stroke.length > SHORTEST_BRACKET_MM and bends == 1 and abs(stroke.headings[0] @ stroke.headings[1]) < 0.45


def _opening(stroke: Stroke) -> tuple[np.ndarray, float] | None:
    """The unit vector towards a bow's open side, and its height over its chord. None for what is wavy or a ring."""
    if stroke.length < SHORTEST_BRACKET_MM or openness(stroke) < HOOK:
        return None
    chord = np.diff(stroke.ends, axis=0)[0]
    across = chord[::-1] * (-1, 1) / np.hypot(*chord)
    heights = (stroke.points - stroke.points[0]) @ across / np.hypot(*chord)
    low, high = sorted([-heights.min(), heights.max()])
    return (
        (across * (-1 if heights.mean() > 0 else 1), high - low) if low < max(FLATTEST_BRACKET / 2, high / 5) else None
    )
