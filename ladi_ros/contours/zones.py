"""Ink to graded zones: every plausible reading gives up its leather, and the ink itself always does."""

import shapely

from ladi_ros.contours.cuts import cut_off
from ladi_ros.contours.habits import LARGEST_DOT_MM2, habit_areas
from ladi_ros.contours.ink import BLOT_ALLOWANCE_PX, Ink
from ladi_ros.contours.rings import (
    JUNCTION_MM,
    PERHAPS_A_RING,
    SURELY_A_RING,
    Area,
    bridged,
    curled_hole,
    openness,
    ring_area,
)
from ladi_ros.contours.shapes import on_grid, polygons, solid, union
from ladi_ros.contours.strokes import LIFT_MM, SKIP_MM, Stroke, join
from ladi_ros.hide import Zone

FADING_MM = 4.0
ARC_SEGMENTS = 4  # in a quarter circle of the margin
ARC_ALLOWANCE = 1.02  # so that the chords of those arcs still clear the margin


def read_zones(
    ink: Ink, outline: shapely.Polygon, holes: list[shapely.Polygon], margin_mm: float, mm_per_px: float
) -> list[Zone]:
    strokes = [] if ink.too_much else join(ink.pieces, SKIP_MM)
    areas = [] if ink.too_much else _areas(ink, strokes, outline, holes)
    zones = []
    for grade in sorted({grade for grade, _ in ink.blots} | {area.grade for area in areas}):
        own = [area for area in areas if area.grade == grade]
        blots = [blot for blot_grade, blot in ink.blots if blot_grade == grade]
        centres = [area.shape for area in own] + [_drawn_out(stroke) for stroke in strokes if stroke.grade == grade]
        shapes = [
            *_grown(blots, margin_mm + BLOT_ALLOWANCE_PX * mm_per_px),
            *_grown(centres, margin_mm + max(ink.half_width, mm_per_px)),
        ]
        for shape in polygons(solid(shapes)):
            inside = [area for area in own if shape.intersects(area.shape)]
            kind = max(inside, key=lambda area: area.shape.area).kind if inside else "stroke"
            zones += [Zone(part, grade, kind, _uncertain(inside)) for part in on_grid(shape)]
    return zones


def _areas(ink: Ink, strokes: list[Stroke], outline: shapely.Polygon, holes: list[shapely.Polygon]) -> list[Area]:
    # A long join may be wrong, so strokes are read both before and after it.
    whole = [stroke for stroke in strokes if openness(stroke) < SURELY_A_RING / 2]
    joined = join([stroke for stroke in strokes if stroke not in whole], LIFT_MM)
    rings = {stroke: area for stroke in dict.fromkeys([*strokes, *joined]) if (area := ring_area(stroke))}
    final = [*whole, *joined]
    tree = shapely.STRtree([stroke.line for stroke in final])
    for stroke in filter(rings.__contains__, final):
        touching = [final[other] for other in tree.query(stroke.line, "dwithin", 2 * JUNCTION_MM)]
        own = [other for other in touching if other.grade == stroke.grade]
        if (len(own) > 1 or stroke.parts) and openness(stroke) < (SURELY_A_RING + PERHAPS_A_RING) / 2:
            rings[stroke] = bridged(rings[stroke], own)
    blots = shapely.STRtree([blot for _, blot in ink.blots])
    cuts = cut_off(final, rings, blots, holes, outline)
    # A dot in the table's colour may have been taken for a hole.
    drawn = [*ink.blots, *((1, hole) for hole in holes if hole.area < LARGEST_DOT_MM2)]
    habits = habit_areas(drawn, [*rings.values(), *cuts])
    shapely.prepare(outline)
    inside = [
        area if outline.contains(area.shape) else Area(area.shape & outline, area.grade, area.kind, area.uncertain)
        for area in (*rings.values(), *habits)
    ]
    return inside + cuts + [area for hole in holes if (area := curled_hole(hole))]


def _drawn_out(stroke: Stroke) -> shapely.LineString:
    """A pen fades as it lands and lifts, so a line is a little longer than what is seen of it."""
    if stroke.closed or stroke.length < 2 * FADING_MM:
        return stroke.line
    first, last = stroke.ends + FADING_MM * stroke.headings
    return shapely.LineString([first, *stroke.line.coords, last])


def _grown(shapes: list[shapely.Geometry], distance: float) -> list[shapely.Geometry]:
    return list(shapely.buffer(shapes, distance * ARC_ALLOWANCE, quad_segs=ARC_SEGMENTS)) if shapes else []


def _uncertain(areas: list[Area]) -> bool:
    """Whether a doubtful reading adds much to the sure ones."""
    doubtful = shapely.union_all([area.shape for area in areas if area.uncertain])
    if doubtful.is_empty:
        return False
    sure = union(area.shape for area in areas if not area.uncertain)
    return bool((doubtful - sure).area > 0.2 * sure.area)
