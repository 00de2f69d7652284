"""Inks, finishes and habits as a factory has them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.contours.sketches import WEIGHTS as HABITS_WEIGHTS
from ladi_ros.hide import FIRST_PEN
from ladi_ros.inspection import inspect, segment
from ladi_ros.segmentation.ink.models import GATE, MODEL
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS
from ladi_ros.simulation.marks import HABITS
from ladi_ros.simulation.scoring import score

BROWN = LOOKS["brown-on-green"]
FELT_PEN = replace(BROWN, pens=((35, 40, 105),), media=("dye",), faintest=0.7, embossing=0.08, embossing_mm=5)
LOTS = {
    "red felt pen on embossed brown": FELT_PEN,
    "dabs": replace(FELT_PEN, media=("dab",), pen_mm=(3, 6)),
    "chalk on suede": replace(BROWN, media=("chalk",), pen_mm=(3, 6), nap=0.08, glare=0),
    "a smeared pen on a cloudy finish": replace(BROWN, media=("smeared",), mottling=0.12),
    "a fine pen on wrinkles": replace(BROWN, pen_mm=(0.7, 1), faintest=0.7, wrinkles=0.1),
    "gloss and a frayed rim": replace(LOOKS["black-on-grey"], glare=60, blotches=12, frayed=0.6, curl=0.4),
}


@pytest.mark.parametrize("lot", LOTS)
def test_no_mark_is_lost_and_few_are_made_up(lot):
    hide = render_hide(1, (1500, 1200), 0.4, LOTS[lot], ["open ring", "scar", "edge", *HABITS], holes=1)
    hide_map, _ = inspect(hide.image, hide.placement)
    result = score(hide_map, hide.truth)
    assert len(hide.truth.marks) == 8
    assert (hide_map.reasons, [mark.kind for mark in result.lost], result.lost_holes) == ((), [], ())
    assert len(result.false_zones) <= 1 and result.waste < 0.5


@pytest.mark.parametrize("mm_per_px", [0.15, 1.2])
def test_the_finest_and_the_coarsest_scale(mm_per_px):
    size, look = (int(420 / mm_per_px), int(340 / mm_per_px)), replace(BROWN, stains=0)  # test_scenes has stains
    hide = render_hide(2, size, mm_per_px, look, ["ring", "scar", "dot"])
    assert score(inspect(hide.image, hide.placement)[0], hide.truth).faults(edge_mm=1) == []


def test_sensitivity_decides_how_faint_a_mark_is_found_and_the_likelihood_shows_it():
    hide = render_hide(5, (800, 700), 0.6, marks=0, holes=0)
    image, places = hide.image.astype(np.float32), [(250 + 45 * n, 350) for n in range(8)]
    for (x, y), opacity in zip(places, np.geomspace(0.08, 0.8, 8), strict=True):
        image[y - 15 : y + 15, x - 2 : x + 2] *= 1 - opacity
    low, usual, high = (segment(np.uint8(image), hide.placement, None, sensitivity) for sensitivity in (0, 0.5, 1))
    counts = [sum(found.mask[y, x] >= FIRST_PEN for x, y in places) for found in (low, usual, high)]
    assert counts[0] < counts[1] < counts[2]
    assert usual.ink[places[0][::-1]] < 60 and usual.ink[places[-1][::-1]] > 200


def test_stickers_and_brackets_by_a_pen_like_the_table_keep_their_grade_and_holes_stay_holes():
    look = replace(LOOKS["black-on-grey"], table=(185, 215, 220), pens=((235, 235, 235),), faintest=0.9)
    lesson, hide = (render_hide(n, (1100, 900), 0.6, look, ["sticker", "brackets", "ring"] * 2) for n in (1, 2))
    hide_map, _ = inspect(hide.image, hide.placement, teach(lesson.image, lesson.labels, 0.6))
    assert score(hide_map, hide.truth).faults(graded=True) == [] and len(hide_map.holes) == 3


def test_a_recipe_loses_no_ink_that_is_found_without_one():
    lesson, hide = render_hide(1), render_hide(5, look=replace(FELT_PEN, faintest=0.3))
    recipe = teach(lesson.image, lesson.labels, 0.8)
    untaught, taught = (segment(hide.image, hide.placement, own).mask >= FIRST_PEN for own in (None, recipe))
    assert untaught.sum() > 3000 and np.mean(taught[untaught]) > 0.99


def test_a_recipe_on_plain_colours_gives_up_ink_that_it_was_not_taught():
    lesson, hide = render_hide(1), render_hide(5, marks=0, holes=0)
    cv2.ellipse(hide.image, (550, 450), (60, 40), 0, 0, 320, (30, 35, 70), 3, cv2.LINE_AA)
    recipe = teach(lesson.image, lesson.labels, lesson.placement.mm_per_px, features="rgb")
    assert inspect(hide.image, hide.placement, recipe)[0].usable.disjoint(shapely.Point(440, 360).buffer(25))


def test_the_weights_are_small():
    assert MODEL.stat().st_size + GATE.stat().st_size + HABITS_WEIGHTS.stat().st_size < 1_000_000


@pytest.mark.parametrize("seed", range(3))
def test_a_broad_pen_in_the_tables_colour_still_cuts_off_the_rim(seed):
    look = replace(LOOKS["black-on-grey"], table=(228, 228, 232), pens=((228, 228, 232),), pen_mm=(5, 9), faintest=1)
    hide = render_hide(seed, (1100, 900), 0.7, look, ["edge"] * 4 + ["open ring", "dot"])
    assert score(inspect(hide.image, hide.placement)[0], hide.truth).lost == ()


@pytest.mark.parametrize("turn", [0, 90, 200])
@pytest.mark.parametrize("colour", [(22, 22, 22), (38, 37, 35)])
def test_a_very_broad_open_ring_in_the_tables_colour_is_a_ring(colour, turn):
    hide = render_hide(1, (703, 601), marks=0, holes=0, look="camel-on-black")
    image = cv2.GaussianBlur(cv2.ellipse(hide.image, (350, 300), (60, 60), turn, 0, 290, colour, 12, 16), (0, 0), 0.6)
    assert inspect(image, hide.placement)[0].usable.disjoint(shapely.Point(280, 240).buffer(36))
