"""Whole pictures against the simulator's truth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from shapely import affinity

from ladi_ros.hide import FIRST_PEN, Placement
from ladi_ros.inspection import inspect
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS, random_look
from ladi_ros.simulation.scoring import score

SLATE_ON_GREY = replace(LOOKS["black-on-grey"], leather=(84, 74, 70), table=(104, 107, 108))


@pytest.mark.parametrize("seed", range(100, 108))
def test_nothing_is_lost_on_any_leather_taught_or_not(seed):
    look = replace(random_look(seed), folds=0)  # the lee of a glossy fold can become a zone, which the benchmark counts
    lesson, hide = (render_hide(seed + offset, look=look) for offset in (1000, 0))
    for recipe in (None, teach(lesson.image, lesson.labels, lesson.placement.mm_per_px)):
        hide_map, mask = inspect(hide.image, hide.placement, recipe)
        assert hide_map.reasons == ()
        assert score(hide_map, hide.truth).faults(graded=recipe is not None) == []
        assert all(shape.is_valid for shape in (hide_map.outline, *hide_map.holes, *(z.shape for z in hide_map.zones)))
        ink = hide.placement.to_mm(np.argwhere(mask >= FIRST_PEN)[:, ::-1], len(mask))
        assert not shapely.contains_xy(hide_map.usable, ink).any()


@pytest.mark.parametrize(
    "look",
    [
        SLATE_ON_GREY,
        replace(LOOKS["black-on-grey"], table=(228, 228, 232)),
        replace(LOOKS["ivory-on-blue"], pen_mm=(6, 9)),
        replace(LOOKS["brown-on-green"], pen_mm=(1, 1.3)),
    ],
    ids=["leather as bright as the table", "a pen in the table's colour", "broad pens", "fine pens"],
)
def test_nothing_is_lost_in_a_hard_scene(look):
    hide = render_hide(2, (1400, 1100), 0.55, look)
    hide_map, _ = inspect(hide.image, hide.placement)
    result = score(hide_map, hide.truth)
    assert (hide_map.reasons, result.lost, result.lost_holes) == ((), (), ())


@pytest.mark.parametrize("seed", [2192, 2497])
def test_faint_dots_are_told_from_holes_when_a_pen_resembles_the_table(seed):
    lesson = render_hide(seed + 1000, look=random_look(seed))
    hide = render_hide(seed, look=random_look(seed), marks=["dot"] * 12, holes=10)
    hide_map, _ = inspect(hide.image, hide.placement, teach(lesson.image, lesson.labels, lesson.placement.mm_per_px))
    result = score(hide_map, hide.truth)
    assert (result.lost, result.lost_holes, result.wrong_pen) == ((), (), ())
    assert len(hide_map.holes) == len(hide.truth.holes)


@pytest.mark.parametrize("seed", range(3))
def test_turning_or_mirroring_the_picture_turns_or_mirrors_the_result(seed):
    hide = render_hide(seed, (1101, 903), look=replace(random_look(seed), creases=0))  # a crease is a close call
    width, height = np.array(hide.image.shape[1::-1]) * hide.placement.mm_per_px
    usable = inspect(hide.image, hide.placement)[0].usable
    for picture, matrix in [
        (np.rot90(hide.image), [0, -1, 1, 0, height, 0]),
        (hide.image[:, ::-1], [-1, 0, 0, 1, width, 0]),
        (hide.image[::-1, ::-1], [-1, 0, 0, -1, width, height]),
    ]:
        moved = inspect(np.ascontiguousarray(picture), hide.placement)[0].usable
        difference = moved ^ affinity.affine_transform(usable, matrix)
        assert difference.area < 0.003 * usable.area
        assert difference.buffer(-2.5).is_empty


def test_a_hide_without_marks_is_ready_and_whole():
    hide = render_hide(3, marks=0, holes=0)
    hide_map, _ = inspect(hide.image, hide.placement)
    assert (hide_map.status, hide_map.zones, hide_map.holes) == ("ready", (), ())


def test_a_panel_in_flat_colours_with_a_filled_in_mark():
    image = np.full((600, 800, 3), (70, 130, 60), np.uint8)
    cv2.rectangle(image, (150, 100), (649, 499), (60, 100, 160), cv2.FILLED)
    cv2.circle(image, (400, 300), 14, (20, 20, 20), cv2.FILLED)
    hide_map, _ = inspect(image, Placement(1.0))
    assert hide_map.status == "ready"
    assert hide_map.outline.bounds == pytest.approx((150, 100, 650, 500), abs=0.4)
    assert hide_map.usable.disjoint(shapely.Point(400, 300).buffer(15))


def test_a_hide_whose_legs_span_the_whole_table_is_still_a_hide():
    image = np.full((600, 800, 3), (70, 130, 60), np.uint8)
    legs = [(30, 30), (400, 90), (770, 30), (700, 300), (770, 570), (400, 510), (30, 570), (100, 300)]
    cv2.fillPoly(image, [np.array(legs)], (60, 100, 160))
    assert inspect(image, Placement(1.0))[0].status == "ready"


@pytest.mark.parametrize("inner", [(70, 130, 60), (240, 240, 240)], ids=["a hole", "a sheet of paper"])
def test_what_lies_in_a_panel_is_not_taken_for_the_hide(inner):
    image = np.full((600, 800, 3), (70, 130, 60), np.uint8)
    cv2.rectangle(image, (150, 100), (649, 499), (60, 100, 160), cv2.FILLED)
    cv2.rectangle(image, (300, 220), (500, 380), inner, cv2.FILLED)
    hide_map, _ = inspect(image, Placement(1.0))
    assert hide_map.outline.area == pytest.approx(500 * 400, rel=0.01)
    assert hide_map.status == "held" or hide_map.usable.disjoint(shapely.Point(400, 300).buffer(70))


def test_a_long_belly_is_a_hide():
    image = np.full((800, 1200, 3), (70, 130, 60), np.uint8)
    cv2.ellipse(image, (600, 400), (500, 90), 5, 0, 360, (60, 100, 160), cv2.FILLED)
    assert inspect(image, Placement(1.0))[0].status == "ready"
