"""Strokes drawn into a mask, and what each must and must not give up. The hide spans 20 to 380 mm each way."""

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.contours.ink import trace_ink
from ladi_ros.contours.zones import read_zones
from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH, HideMap, Placement

PLACEMENT, SIDE = Placement(0.5), 800
OUTLINE = shapely.box(20, 20, 380, 380)


def arc(x, y, radius, start=0, end=360):
    angles = np.radians(np.linspace(start, end, 80))
    return np.stack([x + radius * np.cos(angles), y + radius * np.sin(angles)], 1)


def draw(*pens, width=2.5):
    mask = np.full((SIDE, SIDE), LEATHER, np.uint8)
    for pen, strokes in enumerate(pens):
        lines = [np.rint(PLACEMENT.to_pixels(np.array(stroke), SIDE)).astype(np.int32) for stroke in strokes]
        cv2.polylines(mask, lines, False, FIRST_PEN + pen, round(width / PLACEMENT.mm_per_px))
    mask[:40] = mask[-40:] = mask[:, :40] = mask[:, -40:] = WORKBENCH
    return mask


def read(mask, holes=(), margin_mm=2.0):
    zones = read_zones(trace_ink(mask, PLACEMENT, OUTLINE), OUTLINE, list(holes), margin_mm, PLACEMENT.mm_per_px)
    return HideMap(OUTLINE, tuple(holes), tuple(zones))


def grade_at(hide_map, x, y):
    return min((zone.grade for zone in hide_map.zones if shapely.contains_xy(zone.shape, x, y)), default=None)


CASES = {  # strokes, a point that is given up, a point that is kept, the kind of zone
    "ring": ([arc(200, 200, 40)], (200, 200), (200, 250), "ring"),
    "open ring": ([arc(200, 200, 40, 45, 315)], (225, 200), (255, 200), "ring"),
    "broken ring": ([arc(200, 200, 50, a, a + 75) for a in (0, 90, 180, 270)], (200, 200), (260, 200), "ring"),
    "dashed ring": ([arc(200, 200, 90, a, a + 8) for a in range(0, 360, 20)], (200, 200), (300, 200), "ring"),
    "dotted ring": ([arc(x, y, 1) for x, y in arc(200, 200, 60)[:-1:4]], (200, 200), (270, 200), "ring"),
    "line far short of the rim": ([[(120, 10), (120, 320)]], (60, 200), (140, 200), "edge"),
    "ring in halves": ([arc(200, 200, 100, 12, 168), arc(200, 200, 100, 192, 348)], (200, 200), (320, 200), "ring"),
    "ring with a tail": ([[(240, 60), *arc(200, 200, 40, 0, 320)]], (200, 200), (205, 110), "ring"),
    "wedge": ([[(80, 99), (250, 99)], [(240, 90), (99, 230)], [(110, 230), (90, 90)]], (140, 140), (80, 200), "edge"),
    "line to the rim": ([[(10, 120), (120, 10)]], (40, 40), (90, 90), "edge"),
    "line short of the rim": ([[(35, 150), (150, 35)]], (40, 40), (110, 110), "edge"),
    "line with a long skip": ([[(20, 220), (105, 135)], [(135, 105), (220, 20)]], (60, 60), (140, 140), "edge"),
    "lines to a ring": ([[(20, 99), (65, 99)], arc(99, 99, 25), [(99, 65), (99, 20)]], (50, 50), (50, 150), "edge"),
    "bow on a ring": ([arc(150, 200, 60), arc(215, 200, 45, -90, 90)], (235, 200), (275, 200), "ring"),
    "scar": ([[(120, 200), (200, 215), (280, 200)]], (200, 215), (200, 204), "stroke"),
    "scar from the rim": ([[(20, 200), (150, 200)]], (100, 200), (100, 190), "stroke"),
    "cross": ([[(180, 180), (220, 220)], [(180, 220), (220, 180)]], (200, 200), (200, 214), "stroke"),
    "skewed cross": ([[(180, 188), (220, 212)], [(180, 212), (220, 188)]], (200, 200), (218, 200), "stroke"),
    "dot": ([arc(200, 200, 1.5)], (200, 200), (200, 208), "stroke"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_stroke_is_read_as_it_was_meant(name):
    strokes, given_up, kept, kind = CASES[name]
    hide_map = read(draw(strokes))
    assert grade_at(hide_map, *given_up) == 1
    assert grade_at(hide_map, *kept) is None
    assert [zone.kind for zone in hide_map.zones] == [kind]


def test_lines_to_a_hole_cut_off_the_corner():
    strokes = [[(20, 120), (100, 120)], [(120, 100), (120, 20)]]
    assert grade_at(read(draw(strokes), [shapely.Point(120, 120).buffer(12)]), 60, 60) == 1


def test_a_line_that_ends_in_a_smudge_by_the_rim_cuts_off_the_corner():
    mask = draw([[(20, 200), (200, 70)]])
    cv2.circle(mask, (400, SIDE - 110), 56, FIRST_PEN, cv2.FILLED)
    assert grade_at(read(mask), 60, 60) == 1


def test_a_hole_that_curls_like_an_open_ring_gives_up_its_inside():
    (zone,) = read(draw([]), [shapely.LineString(arc(200, 200, 60, 0, 300)).buffer(5)]).zones
    assert zone.uncertain and shapely.contains_xy(zone.shape, 200, 200)


def test_a_half_circle_gives_up_its_inside_and_is_flagged():
    (zone,) = read(draw([arc(200, 200, 50, 0, 180)])).zones
    assert zone.uncertain and shapely.contains_xy(zone.shape, 200, 220)
    assert not read(draw([arc(200, 200, 50, 0, 320)])).zones[0].uncertain


def test_crossing_rings_keep_their_grades():
    hide_map = read(draw([arc(170, 200, 50)], [arc(230, 200, 50, 20, 340)]))
    assert [grade_at(hide_map, x, 200) for x in (150, 200, 250)] == [1, 1, 2]


@pytest.mark.parametrize("outer", [0, 1])
def test_nested_rings_keep_their_grades_and_the_worst_wins(outer):
    pens = [[arc(200, 200, 20)], [arc(200, 200, 20)]]
    pens[outer] = [arc(200, 200, 80)]
    hide_map = read(draw(*pens))
    assert [grade_at(hide_map, x, 200) for x in (200, 250)] == [1, outer + 1]


def test_a_chalky_ring_still_closes():
    mask = draw([arc(200, 200, 60, 30, 330)], width=4)
    mask[(np.random.default_rng(0).random(mask.shape) < 0.4) & (mask == FIRST_PEN)] = LEATHER
    assert read(mask).usable.disjoint(shapely.Point(200, 200).buffer(48))


@pytest.mark.parametrize("seed", range(25))
def test_any_scribble_gives_valid_zones_that_cover_its_ink_by_the_margin(seed):
    rng = np.random.default_rng(seed)

    def scribble():
        heading = np.cumsum(rng.normal(rng.normal(0, 0.1), 0.3, rng.integers(2, 80)))
        return rng.uniform(30, 370, 2) + np.cumsum(4 * np.stack([np.cos(heading), np.sin(heading)], 1), 0)

    mask = draw(*([scribble() for _ in range(4)] for _ in range(2)), width=rng.uniform(1, 6))
    hide_map = read(mask, margin_mm=3.0)
    assert all(zone.shape.is_valid and zone.shape.exterior.is_simple for zone in hide_map.zones)
    ink = shapely.multipoints(PLACEMENT.to_mm(np.argwhere(mask >= FIRST_PEN)[:, ::-1], SIDE))
    assert shapely.STRtree(shapely.get_parts(ink)).query(hide_map.usable, "dwithin", 3.0).size == 0
