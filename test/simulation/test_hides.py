from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import BACKGROUND, FIRST_PEN, LEATHER, WORKBENCH, Placement
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.hides import render_hide, render_table
from ladi_ros.simulation.looks import LOOKS, colour_difference, random_look
from ladi_ros.simulation.marks import KINDS

SMALL = {"size": (400, 320), "mm_per_px": 1.5}


@pytest.fixture(scope="module", params=range(3))
def hide(request):
    return render_hide(request.param, look="random")


def test_the_seed_decides_the_picture():
    first, again, other = (render_hide(seed, **SMALL) for seed in (1, 1, 2))
    assert np.array_equal(first.image, again.image)
    assert np.array_equal(first.labels, again.labels)
    assert first.truth.outline != other.truth.outline


def test_every_kind_of_mark_has_a_valid_zone_that_holds_its_ink(hide):
    assert {mark.kind for mark in hide.truth.marks} == set(KINDS)
    for mark in hide.truth.marks:
        assert mark.zone.is_valid
        assert mark.allowed.buffer(0.1).contains(mark.zone)
        rows, columns = np.nonzero(hide.mask == FIRST_PEN + mark.pen - 1)
        zones = shapely.union_all([other.zone for other in hide.truth.marks if other.pen == mark.pen]).buffer(0.15)
        assert shapely.contains_xy(zones, *hide.placement.to_mm(np.c_[columns, rows], len(hide.mask)).T).all()


def test_only_lone_strokes_enclose_nothing(hide):
    for mark in hide.truth.marks:
        ink = shapely.MultiLineString(mark.strokes).buffer(mark.width_mm / 2 + 0.1)
        assert ((mark.zone - ink).area < 1) == (mark.kind in ("scar", "cross", "dot"))


def test_the_mask_has_the_truths_area_and_holes(hide):
    leather = (hide.mask >= LEATHER).astype(np.uint8)
    area = hide.truth.outline.area - sum(hole.area for hole in hide.truth.holes)
    assert leather.sum() * hide.placement.mm_per_px**2 == pytest.approx(area, rel=2e-4)
    assert cv2.connectedComponents(1 - leather)[0] - 2 == len(hide.truth.holes)
    assert min(hole.area for hole in hide.truth.holes) == pytest.approx(np.pi * 2.5**2)


def test_labels_are_sparse_right_and_complete(hide):
    painted = hide.labels > 0
    assert painted.mean() < 0.05
    assert np.array_equal(hide.labels[painted], hide.mask[painted])
    assert np.array_equal(np.unique(hide.labels[painted]), np.unique(hide.mask))


def test_the_picture_shows_each_class_in_its_colour():
    look = replace(LOOKS["ivory-on-blue"], uneven_light=0, faintest=1, shadows=0, glare=0, blur_px=0)
    hide = render_hide(3, look=look, **SMALL)
    for label, colour in enumerate((look.table, look.leather, *look.pens), WORKBENCH):
        assert np.median(hide.image[hide.labels == label], axis=0) == pytest.approx(colour, abs=25)


def test_edges_are_drawn_to_a_small_part_of_a_pixel():
    cover = Canvas(20, 20, Placement(2.0)).fill(shapely.box(8.5, 6, 31, 25.5)) / 255
    assert cover[12, [3, 4, 5, 14, 15, 16]] == pytest.approx([0, 0.75, 1, 1, 0.5, 0], abs=0.06)
    assert cover[[6, 7, 8, 16, 17], 10] == pytest.approx([0, 0.75, 1, 1, 0], abs=0.06)


def test_random_looks_can_be_told_apart_and_vary():
    looks = [random_look(seed, pens=3) for seed in range(40)]
    for look in looks:
        assert min(colour_difference(*pair) for pair in combinations((look.leather, look.table, *look.pens), 2)) >= 20
    assert {sum(look.pens[0]) < sum(look.leather) for look in looks} == {True, False}


def test_scenes_for_holds():
    assert render_table(**SMALL).shape == (320, 400, 3)
    cut = render_hide(offset=(0.4, 0), **SMALL)
    assert (cut.mask[:, -1] == LEATHER).any()
    assert (cut.mask[:, 0] == BACKGROUND).all()
    bare = render_hide(marks=0, holes=0, **SMALL)
    assert (bare.truth.marks, bare.truth.holes, bare.mask.max()) == ((), (), LEATHER)


@pytest.mark.parametrize("wrong", [{"look": "plaid"}, {"marks": ["plaid"]}])
def test_unknown_names_are_refused(wrong):
    with pytest.raises(LadiError, match="plaid"):
        render_hide(**SMALL, **wrong)
