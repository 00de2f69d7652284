import cv2
import numpy as np
import pytest
from species.specimens import UM_PER_PX, analysis, as_image, micrograph

from ladi_ros.errors import LadiError
from ladi_ros.simulation.micrographs import COATS, Coat, render_micrograph
from ladi_ros.species.analysis import analyse
from ladi_ros.species.evaluation import against_mask
from ladi_ros.species.pores import PORE, measure_pores, size_classes

TABLE_2 = {"buffalo": (304, 0.021), "cow": (2263, 0.046), "goat": (2185, 0.027), "sheep": (1099, 0.005)}
FIELD_CM2 = 0.32 * 0.256


@pytest.mark.parametrize("species", COATS)
def test_simulated_grain_follows_the_paper_and_its_pores_are_found(species):
    density, porosity = TABLE_2[species]
    for seed in range(3):
        truth, found = micrograph(species, seed), analysis(species, seed)
        assert truth.pores / FIELD_CM2 == pytest.approx(density, rel=0.25)
        assert truth.mask.mean() == pytest.approx(porosity, rel=0.35)
        assert against_mask(found, truth.mask)["zsi"] >= 0.9
        assert found.features["density_per_cm2"] == pytest.approx(truth.pores / FIELD_CM2, rel=0.1)
        assert found.fault is None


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


CHANGES = {
    "exposure": lambda image: (as_image(image * 0.4), 4),
    "uneven light": lambda image: (as_image(image * np.linspace(0.4, 1.1, image.shape[1])[:, None]), 4),
    "rotation": lambda image: (np.rot90(image).copy(), 4),
    "higher magnification": lambda image: (render_micrograph("goat", 0, 2.5).image, 2.5),
    "lower magnification": lambda image: (render_micrograph("goat", 0, 8).image, 8),
    "grid": lambda image: (_with_grid(image), 4),
}


@pytest.mark.parametrize("change", CHANGES)
def test_features_do_not_depend_on_the_microscope(change):
    before, after = analysis("goat", 0).features, analyse(*CHANGES[change](micrograph("goat", 0).image)).features
    for name in ("density_per_cm2", "main_diameter_um", "neighbour_um", "evenness", "cluster_size", "rows"):
        assert after[name] == pytest.approx(before[name], rel=0.07), name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("level", "noise", "grain_px"), [(0, 0, 1), (200, 0, 1), (128, 30, 0.1), (128, 150, 3)])
def test_a_blank_or_merely_rough_surface_has_no_pores(level, noise, grain_px):
    rough = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (400, 500)), (0, 0), grain_px)
    assert analyse(as_image(level + noise * rough), UM_PER_PX).fault.code == "no_pores"


def test_an_image_that_is_mostly_white_is_not_judged():
    assert analyse(as_image(micrograph("cow", 0).image * 2.5), UM_PER_PX).fault.code == "exposure"


def test_creases_are_not_pores(monkeypatch):
    monkeypatch.setitem(COATS, "bald", Coat(()))
    assert analyse(render_micrograph("bald", 0).image, UM_PER_PX).fault.code == "no_pores"


@pytest.mark.parametrize(
    ("shape", "scale", "text"),
    [((1, 1), 4, "1 to 16 mm"), ((300, 5000), 4, "20.00 × 1.20 mm"), ((9, 9), 0, "scale"), ((9, 9), np.nan, "scale")],
)
def test_a_field_or_scale_that_cannot_show_pores_is_refused(shape, scale, text):
    with pytest.raises(LadiError, match=text):
        analyse(np.zeros((*shape, 3), np.uint8), scale)
