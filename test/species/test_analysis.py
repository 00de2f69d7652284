from itertools import cycle

import cv2
import numpy as np
import pytest
from species.specimens import UM_PER_PX, analysis, as_image, micrograph

from ladi_ros.errors import LadiError
from ladi_ros.simulation.micrograph_coats import COATS
from ladi_ros.simulation.micrograph_looks import LOOKS
from ladi_ros.species.analysis import PAPER, PORE_FINDERS, analyse
from ladi_ros.species.evaluation import against_mask
from ladi_ros.species.pores import PORE, measure_pores, size_classes
from ladi_ros.species.surface import resized_mask


def test_pores_are_found_over_all_finishes_and_lights():
    """Each look on two of the species, so that the sample is wide and quick."""
    pairs = [*zip(cycle(COATS), LOOKS), *zip(cycle(reversed(COATS)), LOOKS)]
    shots = [micrograph(species, 500 + list(LOOKS).index(look), look) for species, look in pairs]
    scores = [against_mask(analyse(shot.image, UM_PER_PX), shot.mask) for shot in shots]
    assert np.mean([score["zsi"] for score in scores]) >= 0.85
    assert np.mean([score["density_error"] for score in scores]) <= 0.15


def test_the_papers_chain_finds_dark_pores():
    shot = micrograph("cow", 0)
    found = analyse(shot.image, UM_PER_PX, PAPER)
    assert found.fault is None
    assert against_mask(found, shot.mask)["zsi"] >= 0.85


def _scale_bar(image):
    cv2.rectangle(image, (400, 410), (570, 417), (0, 0, 0), cv2.FILLED)
    cv2.putText(image, "1000 um", (420, 400), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 2, cv2.LINE_AA)


def _time_stamp(image):
    cv2.putText(image, "2026-08-09 10:06:30", (10, 30), cv2.FONT_HERSHEY_COMPLEX_SMALL, 1.2, (0, 255, 255), 2)


def _caption_strip(image):
    image[-70:] = 255
    cv2.putText(image, "Lot 80, x50", (10, 425), cv2.FONT_HERSHEY_PLAIN, 2, (0, 0, 0), 2)


def _dark_corners(image):
    cv2.circle(image, (300, 225), 450, (6, 6, 6), 400)


@pytest.mark.parametrize("pore_finder", PORE_FINDERS)
@pytest.mark.parametrize("burn_in", [_scale_bar, _time_stamp, _caption_strip, _dark_corners])
def test_overlays_are_left_out_of_the_measures(burn_in, pore_finder):
    clean = micrograph("cow", 0).image
    burn_in(image := clean.copy())
    before, after = analysis("cow", 0), analyse(image, UM_PER_PX, pore_finder)
    covered = (image != clean).any(axis=2)
    assert not before.hidden.any()
    assert resized_mask(after.hidden, covered.shape)[covered].mean() > 0.95
    assert after.hidden.mean() < covered.mean() + 0.05
    for name in ("density_per_cm2", "main_diameter_um", "evenness", "bare_patches"):
        assert after.features[name] == pytest.approx(before.features[name], rel=0.1), name


def test_pores_are_measured_in_micrometres():
    y, x = np.mgrid[:100, :200]
    labels = (np.hypot(x - 40, y - 50) <= 15.4) + 2 * (np.hypot((x - 140) / 30, (y - 50) / 10) <= 1)
    round_one, long_one = measure_pores(labels, np.where(x < 40, 0.4, 0.6))
    assert (round_one["x_um"], round_one["y_um"], round_one["neighbour_um"]) == (162, 202, 400)
    assert round_one["area_um2"] == pytest.approx(np.pi * 61.6**2, rel=0.02)
    assert (round_one["feret_um"], long_one["feret_um"]) == pytest.approx((123, 240), rel=0.04)
    assert (round_one["circularity"], long_one["circularity"]) == pytest.approx((1, 0.66), abs=0.04)
    assert (round_one["aspect_ratio"], long_one["aspect_ratio"]) == pytest.approx((1, 3), rel=0.03)
    assert round_one["solidity"] > 0.95
    intensities = [round_one[f"intensity_{name}"] for name in ("mean", "deviation", "least", "most")]
    assert intensities == pytest.approx([0.5, 0.1, 0.4, 0.6], abs=0.01)


def test_a_notched_pore_is_not_solid():
    labels = np.zeros((60, 60), int)
    labels[10:50, 10:50] = 1
    labels[10:30, 20:40] = 0
    assert measure_pores(labels, np.zeros(labels.shape))["solidity"] == pytest.approx([0.75])


def test_size_classes_include_their_upper_limits():
    pores = np.zeros(4, PORE)
    pores["area_um2"] = 1000, 1001, 4000, 4001
    assert size_classes(pores).tolist() == [0, 1, 1, 2]


def test_arrangement_tells_rows_of_two_sizes_from_an_even_coat():
    goat, cow = analysis("goat", 0).features, analysis("cow", 0).features
    assert all(goat[name] > 1.25 * cow[name] for name in ("rows", "cluster_size", "size_spread", "bare_patches"))
    assert goat["evenness"] < 1 < cow["evenness"]


def _with_grid(image):
    image = image.copy()
    image[::4, ::4] = 255
    return image


CHANGES = {  # the scale that it is taken at, and what is done to the image
    "exposure": (UM_PER_PX, lambda image: as_image(image * 0.4)),
    "uneven light": (UM_PER_PX, lambda image: as_image(image * np.linspace(0.4, 1.1, image.shape[1])[:, None])),
    "rotation": (UM_PER_PX, lambda image: np.rot90(image).copy()),
    "higher magnification": (3, np.asarray),
    "lower magnification": (8, np.asarray),
    "grid": (UM_PER_PX, _with_grid),
}


@pytest.mark.parametrize("change", CHANGES)
def test_features_do_not_depend_on_the_microscope(change):
    (scale, alter), seeds = CHANGES[change], range(3)
    after = [analyse(alter(micrograph("goat", seed, um_per_px=scale).image), scale).features for seed in seeds]
    for name in ("density_per_cm2", "main_diameter_um", "neighbour_um", "evenness", "cluster_size", "rows"):
        errors = [abs(after[seed][name] / analysis("goat", seed).features[name] - 1) for seed in seeds]
        assert np.mean(errors) < 0.05, name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("level", "noise", "grain_px"), [(0, 0, 1), (200, 0, 1), (128, 30, 0.1), (128, 150, 3)])
def test_a_blank_or_merely_rough_surface_has_no_pores(level, noise, grain_px):
    rough = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (400, 500)), (0, 0), grain_px)
    assert analyse(as_image(level + noise * rough), UM_PER_PX).fault.code == "no_pores"


def test_an_image_that_is_mostly_white_is_not_judged():
    assert analyse(as_image(micrograph("cow", 0).image * 2.5), UM_PER_PX).fault.code == "exposure"


@pytest.mark.parametrize(
    ("shape", "scale", "text"),
    [((1, 1), 4, "1 to 16 mm"), ((300, 5000), 4, "20.00 × 1.20 mm"), ((9, 9), 0, "scale"), ((9, 9), np.nan, "scale")],
)
def test_a_field_or_scale_that_cannot_show_pores_is_refused(shape, scale, text):
    with pytest.raises(LadiError, match=text):
        analyse(np.zeros((*shape, 3), np.uint8), scale)
