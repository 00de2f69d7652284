import cv2
import numpy as np
import pytest
import shapely
from contours.test_zones import arc, draw, grade_at, read
from shapely import affinity

from ladi_ros.contours.habits import habit_areas
from ladi_ros.contours.ink import trace_ink
from ladi_ros.contours.zones import read_zones
from ladi_ros.hide import FIRST_PEN, LEATHER, Placement


def dots(points):
    return [arc(x, y, 0.5) for x, y in points]


def zigzag(pitch, height, count=8):
    return [(150 + pitch * n, 200 + height / 2 * (-1) ** n) for n in range(count)]


CASES = {  # strokes, points that are given up, points that are kept
    "six dots": (dots(arc(200, 200, 25)[:-2:13]), [(200, 200), (220, 212)], [(200, 240)]),
    "dots far apart": (dots(arc(200, 200, 70)[:-1:7]), [(200, 200), (265, 218)], [(200, 285)]),
    "a dotted ring that lacks two dots": (dots(arc(200, 200, 50)[10::5]), [(200, 200), (240, 210)], [(270, 210)]),
    "two dotted rings": (
        dots([*arc(140, 200, 30)[:-1:6], *arc(240, 200, 30)[:-1:6]]), [(140, 200), (240, 200)], [(190, 225)]
    ),
    "dots round dots": (dots([*arc(200, 200, 40)[:-2:13], *arc(200, 200, 10)[:-1:27]]), [(200, 222)], [(200, 250)]),
    "three arcs": ([arc(200, 200, 60, a, a + 62) for a in (0, 120, 240)], [(200, 200), (200, 253)], [(200, 275)]),
    "five arcs": ([arc(200, 200, 110, a, a + 38) for a in range(0, 360, 72)], [(200, 200), (260, 285)], [(200, 325)]),
    "far brackets": ([arc(250, 200, 18, -50, 50), arc(150, 200, 18, 130, 230)], [(200, 200)], [(200, 230)]),
    "dots in a row": (dots([(100 + 20 * n, 200) for n in range(8)]), [(140, 200)], [(150, 210)]),
    "scattered dots": (dots([(100, 100), (200, 120), (150, 200), (260, 230), (90, 260)]), [(150, 200)], [(170, 160)]),
    "brackets": ([arc(200, 200, 45, -35, 35), arc(200, 200, 45, 145, 215)], [(200, 200), (200, 224)], [(200, 260)]),
    "square brackets": (
        [[(170, 160), (155, 160), (155, 240), (170, 240)], [(240, 160), (255, 160), (255, 240), (240, 240)]],
        [(205, 200), (205, 238)], [(205, 270)],
    ),
    "bows back to back": ([arc(120, 200, 50, -35, 35), arc(280, 200, 50, 145, 215)], [(170, 200)], [(200, 200)]),
    "bows far apart": ([arc(290, 200, 45, -20, 20), arc(110, 200, 45, 160, 200)], [(335, 200)], [(200, 200)]),
    "two scars side by side": ([[(150, 180), (230, 180)], [(150, 215), (230, 215)]], [(190, 180)], [(190, 198)]),
    "a zigzag": ([zigzag(12, 60)], [(162, 226), (174, 174)], [(190, 245)]),
    "a small, tight zigzag": ([zigzag(6, 20)], [(156, 209), (162, 191)], [(170, 220)]),
    "hatching": ([[(x, 170), (x + 20, 230)] for x in range(150, 240, 18)], [(169, 200), (223, 200)], [(270, 200)]),
    "cross-hatching": (
        [[(x, 160), (x, 240)] for x in range(170, 240, 20)] + [[(160, y), (240, y)] for y in range(170, 240, 20)],
        [(180, 180), (200, 236)], [(200, 260)],
    ),
    "corner marks": (
        [[(200 + x * 55, 200 + y * 50), (200 + x * 70, 200 + y * 50), (200 + x * 70, 200 + y * 35)]
         for x in (-1, 1) for y in (-1, 1)],
        [(200, 200), (200, 247), (267, 200)], [(200, 265)],
    ),
    "angles back to back": (
        [[(200 + x * 55, 200 + y * 40), (200 + x * 40, 200 + y * 40), (200 + x * 40, 200 + y * 55)]
         for x in (-1, 1) for y in (-1, 1)],
        [(240, 240)], [(200, 200)],
    ),
    "a scribble": (
        [[(180 + 7 * n, 200 + y), (181 + 7 * n, 209 + y)] for n in range(6) for y in (-18, -4, 10)],
        [(184, 194), (205, 208)], [(200, 230)],
    ),
    "a box of loose strokes": (
        [[(152, 160), (245, 160)], [(250, 166), (250, 235)], [(244, 240), (156, 240)], [(150, 234), (150, 167)]],
        [(200, 200), (243, 233)], [(200, 260)],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_habit_is_read_as_it_was_meant(name):
    strokes, given_up, kept = CASES[name]
    hide_map = read(draw([], strokes))
    assert [grade_at(hide_map, *point) for point in given_up + kept] == [2] * len(given_up) + [None] * len(kept)


def test_a_dotted_ring_closes_though_some_dots_were_taken_for_holes_or_another_pen():
    places = arc(200, 200, 50)[:-1:8]
    hide_map = read(draw(dots(places[:2]), dots(places[2:7])), [shapely.Point(place).buffer(3) for place in places[7:]])
    assert hide_map.usable.disjoint(shapely.Point(200, 200).buffer(48))


@pytest.mark.parametrize("name", ["six dots", "brackets", "a zigzag", "corner marks"])
def test_a_crease_through_a_mark_and_specks_around_it_seldom_take_from_it(name):
    (strokes, given_up, _), rng, whole = CASES[name], np.random.default_rng(0), 0
    for _ in range(10):
        way = 30 * np.array([np.cos(turn := rng.uniform(0, 7)), np.sin(turn)])
        mask = draw([*strokes, rng.choice(np.vstack(strokes)) + np.outer((-0.3, 1), way)])
        hide_map = read(np.maximum(mask, draw(dots(rng.uniform(120, 280, (30, 2))), width=1)))
        whole += all(grade_at(hide_map, *point) == 1 for point in given_up)
    assert whole >= 8


def large(strokes):
    """The zones of ink on a hide of 1.5 m each way, about its middle."""
    mask, placement, outline = np.full((1500, 1500), LEATHER, np.uint8), Placement(1), shapely.box(0, 0, 1500, 1500)
    lines = [np.rint(placement.to_pixels(np.add(stroke, 750), 1500)).astype(np.int32) for stroke in strokes]
    cv2.polylines(mask, lines, False, FIRST_PEN, 3)
    zones = read_zones(trace_ink(mask, placement, outline), outline, [], 2, 1)
    return affinity.translate(shapely.union_all([zone.shape for zone in zones]), -750, -750)


@pytest.mark.parametrize(
    "strokes",
    [
        dots(arc(0, 0, 300)[:-1]),
        dots(arc(0, 0, 500)[:-1]),
        [arc(0, 0, 280, start, start + 60) for start in range(0, 360, 90)],
        [arc(side * 100, 0, 120, start - 40, start + 40) for side, start in ((1, 0), (-1, 180))],
    ],
    ids=["dots", "dots over a metre", "arcs", "brackets"],
)
def test_a_very_large_mark_is_read_too(strokes):
    assert large(strokes).contains(shapely.multipoints(np.vstack(strokes)).convex_hull)


def test_small_marks_in_a_circle_are_no_large_one():
    strokes = [arc(x, y, 15, 0, 310) for x, y in arc(0, 0, 300)[:-1:5]]
    assert large(strokes).disjoint(shapely.Point(0, 0).buffer(250))


def test_a_wrong_scale_needs_no_huge_sketch():
    assert habit_areas([(1, shapely.Point(x, x).buffer(3)) for x in (0, 300_000)], []) == []


def test_brackets_of_two_pens_are_two_scars():
    assert grade_at(read(draw([arc(200, 200, 45, -35, 35)], [arc(200, 200, 45, 145, 215)])), 200, 200) is None


@pytest.mark.parametrize("seed", range(10))
def test_a_dotted_ring_of_any_size_is_given_up_as_far_as_its_dots(seed):
    rng = np.random.default_rng(seed)
    radius = rng.uniform(20, 90)
    count = max(6, int(2 * np.pi * radius / rng.uniform(10, 30)))
    turns = 2 * np.pi * (np.arange(count) + rng.uniform(0, 0.3, count)) / count
    hide_map = read(draw(dots(200 + radius * np.c_[np.cos(turns), np.sin(turns)])))
    assert hide_map.usable.disjoint(shapely.Point(200, 200).buffer(radius))


@pytest.mark.parametrize("seed", range(12))
def test_specks_and_threads_of_any_shape_give_valid_zones(seed):
    rng, mask = np.random.default_rng(seed), draw([])
    for _ in range(60):
        points = rng.integers(50, 750, 2) + rng.integers(
            -(reach := rng.integers(2, 30)), reach, (rng.integers(1, 6), 2)
        )
        cv2.polylines(mask, [points.astype(np.int32)], False, int(rng.integers(4, 6)), int(rng.choice([1, 1, 2, 4])))
    assert all(zone.shape.is_valid for zone in read(mask).zones)
