from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.hide import FIRST_PEN, LEATHER, Placement
from ladi_ros.inspection import Segmentation, inspect, map_hide
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import render_hide, render_table
from ladi_ros.simulation.looks import LOOKS
from ladi_ros.simulation.scoring import score

LOOK, PLACEMENT = LOOKS["brown-on-green"], Placement(0.8)


@pytest.fixture(scope="module")
def hide():
    return render_hide(1)


@pytest.fixture(scope="module")
def recipe(hide):
    return teach(hide.image, hide.labels, PLACEMENT.mm_per_px)


def codes(image, recipe=None):
    return {reason.code for reason in inspect(image, PLACEMENT, recipe)[0].reasons}


def noisy(image, levels):
    return np.clip(image + np.random.default_rng(0).normal(0, levels, image.shape), 0, 255).astype(np.uint8)


SPOILED = {
    "dark": ("dark", lambda image: image // 6),
    "half dark": ("dark", lambda image: np.uint8(image * np.linspace(1.3, -0.4, 1100).clip(0.15, 1)[:, None])),
    "blown out": ("blown_out", lambda image: cv2.convertScaleAbs(image, alpha=3)),
    "a hot spot": ("blown_out", lambda image: cv2.circle(image.copy(), (550, 450), 45, (255, 255, 255), -1)),
    "out of focus": ("blurred", lambda image: cv2.GaussianBlur(image, (0, 0), 3)),
    "shaken": ("blurred", lambda image: cv2.blur(image, (11, 1))),
    "noisy": ("grainy", lambda image: noisy(image, 40)),
    "a sheet on it": ("covered", lambda image: cv2.rectangle(image.copy(), (450, 380), (650, 520), (220, 160, 90), -1)),
    "cropped": ("cut_by_frame", lambda image: np.ascontiguousarray(image[:, 250:])),
}


@pytest.mark.parametrize("name", SPOILED)
def test_a_spoiled_picture_is_held_for_its_fault(hide, name):
    code, spoil = SPOILED[name]
    assert code in codes(spoil(hide.image))


def test_a_rim_that_is_soft_on_one_side_of_the_hide_only_is_no_blur(hide):
    image = hide.image.copy()
    image[:, :400] = cv2.blur(image, (11, 1))[:, :400]
    assert "blurred" not in codes(image)


@pytest.mark.parametrize("gain", [0.7, 1.0, 1.3])
def test_a_sound_hide_is_not_held_for_its_exposure(hide, recipe, gain):
    assert codes(cv2.convertScaleAbs(hide.image, alpha=gain), recipe) == set()


@pytest.mark.parametrize("look", LOOKS)
def test_an_empty_table_has_no_hide(look):
    assert codes(render_table(0, (1100, 900), 0.8, look)) == {"no_hide"}


@pytest.mark.parametrize("shape", [(1, 1), (40, 3000), (600, 800)])
def test_pure_noise_has_no_hide(shape):
    assert codes(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == {
        "wrong_size" if shape == (1, 1) else "no_hide"
    }


def test_a_second_hide_is_pointed_at():
    first, second = render_hide(1, fill=0.45, offset=(-0.22, 0)), render_hide(2, fill=0.35, offset=(0.26, 0))
    image = np.where((second.mask >= LEATHER)[..., None], second.image, first.image)
    (reason,) = inspect(image, PLACEMENT)[0].reasons
    assert reason.code == "two_hides" and shapely.contains_xy(second.truth.outline, *reason.at)


def test_leather_too_like_the_table_is_held():
    look = replace(LOOK, leather=(100, 100, 100), table=(126, 126, 126), glare=0, shadows=0.05, mottling=0.01)
    assert "low_contrast" in codes(render_hide(1, look=look).image)


def test_a_recipe_for_another_leather_holds_the_hide_but_leaves_the_operator_a_true_map(recipe):
    other = render_hide(4, look="ivory-on-blue")
    hide_map, _ = inspect(other.image, PLACEMENT, recipe)
    assert [reason.code for reason in hide_map.reasons] == ["wrong_recipe"]
    assert score(hide_map, other.truth).faults() == []


@pytest.mark.parametrize("colour", [(230, 80, 30), (20, 20, 20), (200, 40, 220)])
def test_an_untaught_pen_holds_the_hide_and_takes_the_worst_grade(recipe, colour):
    image = render_hide(5, marks=0, holes=0).image
    cv2.ellipse(image, (550, 450), (60, 40), 0, 0, 320, colour, 3, cv2.LINE_AA)
    hide_map, _ = inspect(image, PLACEMENT, recipe)
    assert {reason.code for reason in hide_map.reasons} == {"untaught_ink"}
    assert [(zone.grade, zone.kind) for zone in hide_map.zones] == [(1, "ring")]


def test_a_mask_full_of_specks_is_held():
    hide = render_hide(5, marks=0, holes=0)
    mask = hide.mask.copy()
    mask[::6, ::6][mask[::6, ::6] == LEATHER] = FIRST_PEN
    assert [reason.code for reason in map_hide(hide.image, Segmentation(mask), PLACEMENT).reasons] == ["cluttered"]


def test_a_hide_that_all_but_touches_the_frame_is_not_held():
    near = render_hide(223, (1600, 1300), 0.55, "random")
    assert inspect(near.image, near.placement)[0].reasons == ()
