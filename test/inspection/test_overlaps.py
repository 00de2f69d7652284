from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from ladi_ros.hide import LEATHER
from ladi_ros.inspection import inspect
from ladi_ros.inspection.overlaps.routes import faint_rim
from ladi_ros.inspection.overlaps.shape import Depth, long_fold, rim_ends, waist
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS

SMALL = {"size": (800, 660), "mm_per_px": 0.9, "holes": 1}


def codes(hide):
    return [reason.code for reason in inspect(hide.image, hide.placement)[0].reasons]


@pytest.mark.parametrize(
    ("overlap", "fewest"), [("hide", 6), ("piece", 5), ("flap", 4)]
)  # a small flap can be missed, or become a zone
def test_leather_on_leather_of_one_colour_is_held(overlap, fewest):
    hides = (render_hide(seed, look=look, marks=3, overlap=overlap, **SMALL) for seed, look in enumerate(LOOKS))
    assert sum(bool({"overlap", "covered"} & set(codes(hide))) for hide in hides) >= fewest


@pytest.mark.parametrize("seed", range(4))
def test_creases_a_frayed_rim_a_seam_and_lines_from_rim_to_rim_are_no_overlap(seed):
    look = replace(LOOKS["ivory-on-blue"], creases=0.3, crease_density=1, frayed=0.8, wrinkles=0.08, seam=0.07)
    assert codes(render_hide(seed, look=look, marks=["edge"] * 4, **SMALL)) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_off_line_in_the_tables_colour_is_no_overlap(seed):
    look = replace(LOOKS["black-on-grey"], pens=((128, 130, 128),) * 2, pen_mm=(3, 5))
    assert "overlap" not in codes(render_hide(seed, (700, 600), 1.2, look, ["edge"] * 4, 0))


def test_an_overlap_is_named_although_the_picture_cuts_it_and_a_cut_alone_is_none():
    for overlap, expected in (("hide", ["cut_by_frame", "overlap"]), (None, ["cut_by_frame"])):
        hide = render_hide(0, marks=2, overlap=overlap, **SMALL)
        assert codes(replace(hide, image=hide.image[:, :700])) == expected


@pytest.mark.parametrize("seed", [525, 541, 11128, 11232, 11284])
def test_a_faint_rim_holds_two_hides_whose_outline_does_not_tell(seed):
    hide = render_hide(seed, (900, 700), 1.2, "random", 4, overlap="hide")
    hide_map, _ = inspect(hide.image, hide.placement)
    assert waist(Depth(hide_map.outline, [])) is None and [reason.code for reason in hide_map.reasons] == ["overlap"]


@pytest.mark.parametrize("seed", [11032, 11052, 11328])
def test_a_faint_rim_holds_a_flap_whose_fold_is_short_or_as_long_as_a_backbone(seed):
    assert codes(render_hide(seed, (900, 700), 1.2, "random", 4, overlap="flap")) == ["overlap"]


@pytest.mark.parametrize("seed", [11132, 11208, 11400])
def test_a_flap_whose_flesh_side_is_like_the_table_is_held(seed):
    assert codes(render_hide(seed, (900, 700), 1.2, "random", 4, overlap="flap")) == ["overlap"]


def test_marks_beside_the_upper_rim_do_not_hide_it():
    assert "overlap" in codes(render_hide(5, (900, 750), 1.0, marks=14, holes=0, overlap="hide"))


def discs(apart):
    return shapely.Point(0, 0).buffer(200, 64) | shapely.Point(apart, 0).buffer(200, 64)


@pytest.mark.parametrize(("apart", "found"), [(390, True), (240, True), (100, False)])
def test_two_hides_are_known_by_their_waist(apart, found):
    assert (waist(Depth(discs(apart), [])) is not None) == found


def test_a_side_that_is_narrow_between_its_legs_has_no_waist():
    side = (discs(340) | shapely.box(0, -200, 340, 0)).buffer(0)
    assert waist(Depth(side, [])) is None


@pytest.mark.parametrize(
    ("kept", "found"),
    [
        ((-400, -400, 400, 250), True),
        ((-400, -400, 400, 0), False),
        ((-250, -250, 250, 250), False),
        ((-400, -400, 400, 400), False),
    ],
    ids=["folded", "side", "panel", "whole"],
)
def test_one_long_straight_edge_is_a_fold(kept, found):
    assert (long_fold(shapely.Point(0, 0).buffer(300, 64) & shapely.box(*kept)) is not None) == found


def test_a_flank_that_happens_to_run_straight_is_no_fold():
    flank = shapely.Polygon(
        [(-95, 400), (95, 400), *((400 * np.sin(turn), 412 * np.cos(turn)) for turn in np.linspace(0.4, 5.88, 200))]
    )
    assert long_fold(flank) is None
    assert long_fold(shapely.Point(0, 0).buffer(400, 64) & shapely.box(-500, -500, 500, 382)) is None


def test_two_rims_cross_in_notches():
    (notches,) = rim_ends(discs(240))
    assert set(np.round(list(notches), -1)) == {120 - 160j, 120 + 160j}


def test_the_edges_of_a_trimmed_hide_need_a_far_plainer_rim_than_a_lone_fold():
    disc = shapely.Point(0, 0).buffer(200, 64)
    lone, trimmed = (rim_ends(disc & shapely.box(*kept, 180, 300)) for kept in ((-300, -300), (-180, -180)))
    assert len(trimmed) == 3 and all(min(cut.values()) > 3 * max(lone[0].values()) for cut in trimmed)


@pytest.mark.parametrize(("sway", "found"), [(0, False), (8, True)], ids=["seam", "rim"])
def test_a_faint_line_from_notch_to_notch_is_a_rim_unless_it_runs_along_the_pixels(sway, found):
    rows, columns = np.indices((100, 100))
    line = np.abs(columns - 50 - sway * np.sin(rows * np.pi / 50)) < 1
    odds = np.where(line, -1, np.random.default_rng(0).normal(-8, 1, rows.shape))
    rims = SimpleNamespace(odds=odds, places=5 * (columns + 1j * rows), inland=rows >= 0, cell_mm=5)
    assert (faint_rim([{250: 6, 250 + 495j: 6}], rims) is not None) == found


def test_a_small_patch_in_the_mat_beside_the_rim_is_no_flap():
    hide = render_hide(0, marks=0, fill=0.7, **SMALL)
    row = np.flatnonzero(hide.mask[:, 400] == LEATHER)[0]
    patch = np.s_[row - 50 : row + 20, 372:428]
    hide.image[patch] = np.where(hide.mask[patch][..., None] == LEATHER, 1, 0.8) * hide.image[patch]
    assert codes(hide) == []


def test_a_fold_is_a_straight_stretch_and_a_round_hide_has_none():
    disc = shapely.Point(0, 0).buffer(200, 64)
    (fold,) = rim_ends(disc & shapely.box(-300, -300, 160, 300))
    assert set(np.round(list(fold), -1)) == {160 - 120j, 160 + 120j}
    assert rim_ends(disc) == []
