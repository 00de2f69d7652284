from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from species.specimens import samples

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.imaging.reading import read_image
from ladi_ros.species.analysis import analyse
from ladi_ros.species.collection import list_images
from ladi_ros.species.evaluation import cross_validate, overlap, scores, split
from ladi_ros.species.model import Sample, identify, train

REAL = Path(__file__).parents[3] / "shared/data/micrographs"


def test_overlap_of_masks():
    found, true = np.array([[1, 1, 1, 0, 0, 0], [0, 1, 1, 1, 1, 0]], bool)
    assert overlap(found, true) == pytest.approx({"zsi": 4 / 7, "aer": 3 / 4, "oe": 3 / 5})


def test_scores_follow_the_standard_definitions_and_unknown_is_a_miss():
    result = scores([("a", "a"), ("a", "a"), ("a", "b"), ("b", "b"), ("b", "unknown")])
    expected = {"images": 5, "accuracy": 0.6, "wrong": 0.2, "unknown": 0.2}
    expected |= {"precision": 3 / 4, "recall": 7 / 12, "specificity": 5 / 6, "f_score": 0.65}
    assert result == pytest.approx(expected)


@pytest.mark.parametrize(("herds", "folds"), [((9, 7), 5), ((9, 3), 3), ((2, 2, 1), 2)])
def test_every_fold_has_whole_specimens_of_every_species_that_can_be_tested(herds, folds):
    images = [Sample(str(kind), str(one), {}) for kind, size in enumerate(herds) for one in range(size) for _ in "ab"]
    result = split(images)
    assert [{species for species, _ in fold} for fold in result] == [{"0", "1"}] * folds
    assert sum(map(len, result)) == len(set.union(*result)) == herds[0] + herds[1]


def test_single_specimens_cannot_be_evaluated():
    with pytest.raises(LadiError, match="two specimens"):
        split(samples([0]))


def test_a_left_out_specimen_is_never_seen_in_training():
    """With names that the pores do not explain, only a leak between a specimen's images could give right answers."""
    one_each = [sample for sample in samples([0]) for _ in range(3)]
    renamed = [replace(one, species=str(one.species in ("cow", "goat")), specimen=one.species) for one in one_each]
    assert cross_validate(renamed, "pattern").overall["accuracy"] == 0


def test_an_unusable_image_counts_as_a_miss_and_unused_features_are_unimportant():
    level = [replace(sample, features=sample.features | {"rows": 2.0}) for sample in samples()]
    result = cross_validate([*level, Sample("cow", "soft", {}, Reason("blurred", ""))], "pattern")
    assert result.confusion["cow"] == {"buffalo": 0, "cow": 3, "goat": 0, "sheep": 0, "unknown": 1}
    assert result.out_of_bag_error == 0
    assert result.importance["rows"] == 0 < result.importance["main_per_cm2"]


@pytest.mark.skipif(not REAL.exists(), reason="the real micrographs are not distributed with the project")
def test_real_specimens_that_were_left_out_reach_the_papers_accuracy_and_strangers_and_blur_are_refused():
    entries = list_images(REAL, [".png"])
    analyses = [analyse(read_image(entry.path), 6.7) for entry in entries]
    real = [Sample(e.species, e.specimen, a.features, a.fault) for e, a in zip(entries, analyses, strict=True)]
    result = cross_validate(real, "pattern")
    assert result.untested == ["buffalo"]
    assert result.overall["accuracy"] >= 0.86
    assert result.overall["wrong"] == 0
    assert sum(answers["unknown"] for answers in result.untrained.values()) >= len(real) - 4
    whole = train(real, trees=100)
    for path in (REAL.parents[1] / "inputs/scale-bar").glob("*.png"):
        assert identify(analyse(read_image(path), 6.7), whole).species == path.name.split("-")[0]
    soft = analyse(cv2.GaussianBlur(read_image(entries[-1].path), (0, 0), 2.5), 6.7)
    assert identify(soft, whole).reason.code == "blurred"
