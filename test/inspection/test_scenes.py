"""Scenes in which the outline could be wrong: each gives the right one, or the true reason to hold."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from shapely import affinity

from ladi_ros.hide import LEATHER, Placement, Reason
from ladi_ros.inspection import Limits, holds, inspect, map_hide, segment
from ladi_ros.segmentation.scene.overlaps import find_overlaps
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS, random_look
from ladi_ros.simulation.painting import lay
from ladi_ros.simulation.scoring import score
from ladi_ros.simulation.surface import lit_surface

SMALL = {"size": (700, 570), "mm_per_px": 1.0, "marks": 4}


def codes(hide_map):
    return [reason.code for reason in hide_map.reasons]


def with_leather_on_top(hide, shape, look):
    """Its rim lifts, and casts a shadow all along. A rim that lies flat on leather of its own colour is not seen."""
    rng, canvas = np.random.default_rng(1), Canvas(*SMALL["size"], hide.placement)
    cover = canvas.fill(shape)
    image = np.uint8(hide.image * (1 - 0.9 * cv2.GaussianBlur(cover, (0, 0), 2)[..., None] / 255))
    lay(lit_surface(rng, canvas, look).seen(look), cover, image)
    return cv2.GaussianBlur(image, (0, 0), 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_a_hide_over_the_frame_is_held_for_that_alone_and_the_table_is_not_its_outline(seed):
    hide = render_hide(seed, offset=(0.15, 0), **SMALL)
    hide_map, _ = inspect(hide.image, hide.placement)
    assert codes(hide_map) in (["cut_by_frame"], ["off_table"])
    assert (hide_map.outline - hide.truth.outline).area < 0.02 * hide_map.outline.area


@pytest.mark.parametrize("look", ["brown-on-green", "red-on-grey"])
def test_two_hides_of_one_colour_that_overlap_are_held(look):
    lower = render_hide(1, look=look, fill=0.6, offset=(-0.1, -0.08), **SMALL)
    upper = render_hide(2, look=look, fill=0.6, offset=(0.12, 0.1), **SMALL).truth.outline
    hide_map, _ = inspect(with_leather_on_top(lower, upper, lower.look), lower.placement)
    assert codes(hide_map) == ["overlap"]


@pytest.mark.parametrize(("seed", "paler"), [(0, 0), (0, 25), (1, 25)])
def test_a_flap_that_is_folded_over_is_held(seed, paler):
    hide, fold = render_hide(seed, **SMALL), 560
    beyond = hide.truth.outline & shapely.box(fold, 0, 700, 570)
    hide.image[:, fold:] = render_hide(seed, fill=0.2, **SMALL).image[:, fold:]
    flap = affinity.scale(beyond, -1, 1, origin=(fold, 0))
    flesh = replace(hide.look, leather=tuple(np.add(hide.look.leather, paler)), glare=0, nap=0.04)
    hide_map, _ = inspect(with_leather_on_top(hide, flap, flesh), hide.placement)
    assert "overlap" in codes(hide_map)


@pytest.mark.parametrize(("apart", "count"), [(195, 1), (120, 0)])
def test_two_hides_that_only_just_overlap_are_known_by_their_waist(apart, count):
    mask = np.zeros((300, 500), np.uint8)
    for x in (150, 150 + apart):
        cv2.circle(mask, (x, 150), 100, LEATHER, cv2.FILLED)
    assert len(find_overlaps(np.zeros_like(mask), mask, 2)) == count


RIMS = {  # on a hide from 50 to 550 mm each way
    "from outline to outline": ([(50, 200), (250, 50)], 1),
    "a long crease from the outline": ([(50, 200), (350, 260)], 0),
    "a pleat at the outline": ([(50, 200), (110, 220)], 0),
    "a crease in the middle": ([(200, 200), (380, 300)], 0),
    "the cameras' seam": ([(300, 50), (300, 550)], 0),
    "a curled outline": ([(60, 100), (68, 500)], 0),
}


@pytest.mark.parametrize("name", RIMS)
def test_a_rim_on_the_leather_must_part_the_hide(name):
    mask, (line, count) = np.pad(np.full((500, 500), LEATHER, np.uint8), 50), RIMS[name]
    assert len(find_overlaps(cv2.line(np.zeros_like(mask), *line, 255, 2), mask, 1)) == count


def test_coarse_embossing_is_neither_an_overlap_nor_ink():
    look = replace(LOOKS["camel-on-black"], embossing=0.12, embossing_mm=9, grain=0.02)
    hide = render_hide(1, (1100, 900), 0.6, look, marks=4)
    hide_map, _ = inspect(hide.image, hide.placement)
    assert (codes(hide_map), score(hide_map, hide.truth).faults()) == ([], [])


@pytest.mark.parametrize("grid", [(235, 235, 235), (30, 30, 30)])
def test_a_printed_grid_leaves_the_outline_as_it_is(grid):
    hide = render_hide(3, (1100, 900), 0.6, replace(LOOKS["brown-on-green"], grid=grid), marks=4)
    hide_map, _ = inspect(hide.image, hide.placement)
    result = score(hide_map, hide.truth)
    assert (codes(hide_map), result.faults()) == ([], []) and result.overhang_mm < 2


def test_a_dense_grid_that_looks_like_ink_is_not_offered_as_leather():
    hide = render_hide(3, (1100, 900), 0.6, replace(LOOKS["brown-on-green"], grid=(60, 210, 230)), marks=4)
    result = score(inspect(hide.image, hide.placement)[0], hide.truth)
    assert (result.lost, result.lost_holes) == ((), ()) and result.overhang_mm < 2


@pytest.mark.parametrize("seed", range(4))
def test_pen_stains_by_the_rim_are_not_offered_as_leather(seed):
    hide = render_hide(seed, (1100, 900), 0.6, replace(random_look(seed), stains=60), marks=4)
    assert score(inspect(hide.image, hide.placement)[0], hide.truth).overhang_mm < 2


@pytest.mark.parametrize(
    ("mm_per_px", "expected"), [(0.1, "wrong_size"), (0.3, "wrong_size"), (3.7, "too_coarse"), (10, "too_coarse")]
)
def test_a_wrong_scale_is_held(mm_per_px, expected):
    assert codes(inspect(render_hide(1, **SMALL).image, Placement(mm_per_px))[0])[0] == expected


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
