import json
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from species.specimens import STORED_MODEL, UM_PER_PX, analysis, as_image, micrograph, model, samples

from ladi_ros.errors import LadiError
from ladi_ros.simulation.micrographs import COATS
from ladi_ros.species.analysis import analyse
from ladi_ros.species.model import classify, identify, train
from ladi_ros.species.model_file import load_model, save_model


@pytest.mark.parametrize("species", COATS)
def test_a_new_specimen_is_named_by_either_feature_set_and_by_a_stored_version_1(species):
    for one in (model(), train(samples(), "paper", trees=30), load_model(STORED_MODEL)):
        answer = identify(analysis(species, 2), one)
        assert (answer.species, answer.reason) == (species, None)
        assert sum(answer.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("sigma_px", [6, 12])
def test_a_blurred_image_is_unknown(sigma_px):
    image = cv2.GaussianBlur(micrograph("cow", 2).image, (0, 0), sigma_px)
    answer = identify(analyse(image, UM_PER_PX), model())
    assert (answer.species, answer.reason.code) == ("unknown", "blurred")
    assert not any(answer.probabilities.values())


def test_perforations_are_unlike_any_species():
    y, x = np.mgrid[:400, :400]
    answer = identify(analyse(as_image(180 - 100 * (np.hypot(x % 50 - 25, y % 50 - 25) < 14)), UM_PER_PX), model())
    assert (answer.species, answer.reason.code) == ("unknown", "unlike")


@pytest.mark.parametrize("absent", ["buffalo", "goat"])
def test_a_species_that_was_not_trained_is_unknown(absent):
    others = train([sample for sample in samples() if sample.species != absent], trees=30)
    assert identify(analysis(absent, 2), others).reason.code == "unlike"


def test_species_that_look_the_same_are_undecided():
    twins = [replace(sample, species=name) for sample in samples() if sample.species == "cow" for name in "ab"]
    assert classify(twins[0].features, None, train(twins)).reason.code == "undecided"


@pytest.mark.parametrize(("names", "text"), [(["cow"], "at least two species"), (["cow", "Unknown"], "called unknown")])
def test_training_refuses_what_could_not_be_told_apart(names, text):
    with pytest.raises(LadiError, match=text):
        train([replace(samples()[0], species=name) for name in names])


def test_a_saved_model_answers_the_same(tmp_path):
    save_model(model(), tmp_path / "model")
    assert identify(analysis("goat", 2), load_model(tmp_path / "model")) == identify(analysis("goat", 2), model())


DAMAGE = {
    "a tree that loops": lambda document: document["trees"][0]["left"].__setitem__(0, 0),
    "a feature out of range": lambda document: document["trees"][0]["feature"].__setitem__(0, 99),
    "a short array": lambda document: document["trees"][0]["vote"].pop(),
    "no trees": lambda document: document["trees"].clear(),
    "no samples": lambda document: document["samples"].clear(),
    "a lost feature": lambda document: document["samples"][0]["features"].pop("rows"),
    "another format": lambda document: document.update(format="hide"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_model_is_refused(tmp_path, damage):
    document = json.loads(STORED_MODEL.read_text())
    DAMAGE[damage](document)
    (tmp_path / "model").write_text(json.dumps(document))
    with pytest.raises(LadiError, match="not a species model"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"", "not a species model"),
        (b"[]", "not a species model"),
        (pickle.dumps({}), "not a species model"),
        (b'{"format": "ladi-species-model", "version": 2}', "format 2 is newer"),
    ],
)
def test_other_files_are_refused(tmp_path, content, text):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(LadiError, match=text):
        load_model(tmp_path / "model")
