import pickle
from pathlib import Path

import numpy as np
import pytest

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.inspection import inspect
from ladi_ros.segmentation.recipes.classifier import METHODS
from ladi_ros.segmentation.recipes.features import InkPixels
from ladi_ros.segmentation.recipes.recipe import load_recipe, save_recipe
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

FORMAT_1 = Path(__file__).with_name("format_1.recipe")  # taught on render_hide(1)


@pytest.fixture(scope="module")
def hide():
    return render_hide(2)


def rewritten(tmp_path, **changes):
    with np.load(FORMAT_1) as stored, (tmp_path / "changed").open("wb") as file:
        np.savez(file, **{**stored, **changes})
    return tmp_path / "changed"


def test_a_recipe_of_format_1_still_grades_a_hide(hide):
    hide_map, _ = inspect(hide.image, hide.placement, load_recipe(FORMAT_1))
    assert hide_map.status == "ready"
    assert score(hide_map, hide.truth).faults(graded=True) == []


@pytest.mark.parametrize("features", ["context", "rgb"])
def test_a_saved_recipe_gives_the_same_mask(hide, tmp_path, features):
    recipe = teach(hide.image, hide.labels, hide.placement.mm_per_px, features=features)
    save_recipe(recipe, tmp_path / "no suffix")
    before, after = (inspect(hide.image, hide.placement, r)[1] for r in (recipe, load_recipe(tmp_path / "no suffix")))
    assert np.array_equal(before, after)
    assert np.mean(before == hide.mask) > 0.95


def test_a_newer_format_is_refused_by_name(tmp_path):
    with pytest.raises(LadiError, match="format 3 is newer"):
        load_recipe(rewritten(tmp_path, version=3))


@pytest.mark.parametrize(
    "changes", [{"version": 2}, {"ink_colours": np.zeros(5)}, {"surfaces": np.array([print], object)}]
)
def test_arrays_that_do_not_fit_or_are_pickled_are_refused(tmp_path, changes):
    with pytest.raises(LadiError, match="not a recipe"):
        load_recipe(rewritten(tmp_path, **changes))


@pytest.mark.parametrize("content", [b"", b"text", pickle.dumps([1]), FORMAT_1.read_bytes()[:900]], ids=range(4))
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(LadiError, match="not a recipe"):
        load_recipe(tmp_path / "other")


@pytest.mark.parametrize(("label", "name"), [(WORKBENCH, "workbench"), (LEATHER, "leather"), (FIRST_PEN, "pen 1")])
def test_a_missing_class_is_named(hide, label, name):
    with pytest.raises(LadiError, match=f"no pixel of class {label} .{name}"):
        teach(hide.image, hide.labels * (hide.labels != label), hide.placement.mm_per_px)


def test_labels_with_leather_and_table_swapped_are_refused(hide):
    swapped = np.array([0, 1, LEATHER, WORKBENCH, 4, 5], np.uint8)[hide.labels]
    with pytest.raises(LadiError, match="do not lie on the hide"):
        teach(hide.image, swapped, hide.placement.mm_per_px)


def test_one_ink_under_two_pens_is_refused(hide):
    labels = np.where(hide.labels == FIRST_PEN + 1, 0, hide.labels)
    labels.flat[np.flatnonzero(labels == FIRST_PEN)[::2]] = FIRST_PEN + 1
    with pytest.raises(LadiError, match="pen 1.*pen 2.*the same ink"):
        teach(hide.image, labels, hide.placement.mm_per_px)


@pytest.mark.parametrize("method", METHODS)
def test_no_classifier_calls_sure_ink_leather_whatever_its_colour(method, tmp_path):
    recipe, rng = load_recipe(rewritten(tmp_path, method=method)), np.random.default_rng(0)
    colours = rng.uniform(0, 255, (2000, 3))
    pixels = InkPixels(rng.uniform(3, 6.2, 2000), colours, colours, np.tile(recipe.surfaces[0], (2000, 1)))
    assert np.mean(recipe.classifier.predict(pixels.features()) >= FIRST_PEN) > 0.99


def test_a_pen_labelled_on_bare_leather_is_refused(hide):
    labels = hide.labels.copy()
    labels.flat[np.flatnonzero(labels == LEATHER)[:500]] = FIRST_PEN + 2
    with pytest.raises(LadiError, match="pen 3.*look like the leather"):
        teach(hide.image, labels, hide.placement.mm_per_px)
