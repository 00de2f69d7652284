"""Scenes in which the outline could be wrong: each gives the right one, or the true reason to hold."""

from dataclasses import replace

import numpy as np
import pytest

from ladi_ros.contours.outline import trace_hide
from ladi_ros.hide import BACKGROUND, LEATHER, WORKBENCH, Placement, Reason
from ladi_ros.inspection import Limits, holds, inspect, map_hide, segment
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS, random_look
from ladi_ros.simulation.scoring import score

SMALL = {"size": (700, 570), "mm_per_px": 1.0, "marks": 4}


def codes(hide_map):
    return [reason.code for reason in hide_map.reasons]


@pytest.mark.parametrize("seed", range(10))
def test_a_hide_over_the_frame_is_held_for_that_alone_and_the_table_is_not_its_outline(seed):
    hide = render_hide(seed, offset=(0.15, 0), **SMALL)
    hide_map, _ = inspect(hide.image, hide.placement)
    assert codes(hide_map) in (["cut_by_frame"], ["off_table"])
    assert (hide_map.outline - hide.truth.outline).area < 0.02 * hide_map.outline.area


def test_coarse_embossing_is_neither_an_overlap_nor_ink():
    look = replace(LOOKS["camel-on-black"], embossing=0.12, embossing_mm=9, grain=0.02)
    hide = render_hide(1, (1100, 900), 0.6, look, marks=4)
    hide_map, _ = inspect(hide.image, hide.placement)
    assert (codes(hide_map), score(hide_map, hide.truth).faults()) == ([], [])


@pytest.mark.parametrize("grid", [(235, 235, 235), (30, 30, 30), (60, 210, 230)])
def test_a_printed_grid_leaves_the_outline_as_it_is(grid):
    hide = render_hide(3, (1100, 900), 0.6, replace(LOOKS["brown-on-green"], grid=grid), marks=4)
    hide_map, _ = inspect(hide.image, hide.placement)
    result = score(hide_map, hide.truth)
    assert (codes(hide_map), result.faults()) == ([], []) and result.overhang_mm < 2


@pytest.mark.parametrize("frame", [(150, 146, 142), (120, 165, 85), (20, 20, 20)])
def test_the_tables_frame_is_background_even_in_a_like_colour(frame):
    hide = render_hide(1, (1100, 900), 0.6, replace(LOOKS["brown-on-green"], frame=frame), marks=0)
    found, true = (mask == BACKGROUND for mask in (segment(hide.image, hide.placement).mask, hide.mask))
    assert (found & true).sum() > 0.8 * (found | true).sum()


@pytest.mark.parametrize("seed", range(4))
def test_pen_stains_by_the_rim_are_not_offered_as_leather(seed):
    hide = render_hide(seed, (1100, 900), 0.6, replace(random_look(seed), stains=60), marks=4)
    assert score(inspect(hide.image, hide.placement)[0], hide.truth).overhang_mm < 2


@pytest.mark.parametrize(
    ("mm_per_px", "expected"), [(0.1, "wrong_size"), (0.3, "wrong_size"), (3.7, "too_coarse"), (10, "too_coarse")]
)
def test_a_wrong_scale_is_held(mm_per_px, expected):
    assert codes(inspect(render_hide(1, **SMALL).image, Placement(mm_per_px))[0])[0] == expected


BROWN_FRAME = replace(LOOKS["brown-on-green"], frame=LOOKS["brown-on-green"].leather)


@pytest.mark.parametrize(
    ("seed", "look", "offset"),
    [
        *((seed, BROWN_FRAME, 0.058) for seed in range(4)),
        (11372, random_look(11372), 0.063),
        (11493, random_look(11493), 0.058),
        *((seed, replace(random_look(seed), frame=random_look(seed).leather), 0.064) for seed in (9, 18, 25)),
    ],
)
def test_a_strip_of_table_between_the_hide_and_a_frame_of_its_colour_is_not_leather(seed, look, offset):
    hide = render_hide(seed, (900, 700), 1.2, replace(look, stains=0), 2, fill=0.8, offset=(0, offset))
    hide_map, _ = inspect(hide.image, hide.placement)
    assert codes(hide_map) == [] and (hide_map.outline - hide.truth.outline.buffer(2)).is_empty


@pytest.mark.parametrize("colour", [(90, 130, 190), (200, 200, 200)])
def test_the_stub_of_a_stain_that_the_mask_took_for_leather_is_left_out(colour):
    image, mask = np.full((300, 300, 3), (70, 130, 60), np.uint8), np.full((300, 300), WORKBENCH, np.uint8)
    image[50:250, 50:250], mask[50:250, 50:250] = (50, 80, 130), LEATHER
    image[147:153, 250:270], mask[147:153, 250:254] = colour, LEATHER
    assert trace_hide(mask, image, Placement(1))[0].bounds == pytest.approx((50, 50, 250, 250), abs=0.7)


def test_the_plausible_area_can_be_set():
    hide = render_hide(1, **SMALL)
    found = segment(hide.image, hide.placement)
    (reason,) = map_hide(hide.image, found, hide.placement, limits=Limits(smallest_m2=2, largest_m2=6)).reasons
    assert reason.code == "wrong_size" and f"{hide.truth.outline.area / 1e6:.2f} m2, not 2 to 6" in reason.text


@pytest.mark.parametrize(
    ("found", "given"),
    [
        (["untaught_ink", "two_hides", "off_table", "dark"], ["dark", "off_table"]),
        (["untaught_ink", "cut_by_frame", "untaught_ink"], ["cut_by_frame", "untaught_ink", "untaught_ink"]),
        (["blurred", "camera_moved"], ["camera_moved"]),
    ],
)
def test_the_cause_comes_first_and_what_may_follow_from_a_wrong_outline_is_left_out(found, given):
    assert [reason.code for reason in holds.in_order([Reason(code, "") for code in found])] == given
