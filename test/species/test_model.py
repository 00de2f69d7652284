import json
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from species.specimens import STORED_MODEL, UM_PER_PX, analysis, as_image, micrograph, model, samples

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.simulation.micrograph_coats import COATS, Coat
from ladi_ros.species.analysis import analyse
from ladi_ros.species.model import Answer, classify, identify, together, train
from ladi_ros.species.model_file import load_model, save_model


@pytest.mark.parametrize(("feature_set", "least_named"), [("pattern", 3), ("paper", 1)])
def test_three_specimens_of_each_species_name_new_ones_and_misname_none(feature_set, least_named):
    trained = train(samples(), feature_set, trees=60)
    answers = {species: identify(analysis(species, 3), trained) for species in COATS}
    named = {species: answer.species for species, answer in answers.items() if not answer.reason}
    assert len(named) >= least_named
    assert list(named) == list(named.values())
    assert sum(answers["cow"].probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("look", ["creased", "rough", "dark"])
def test_grain_without_pores_is_unknown(monkeypatch, look):
    trained = model()
    monkeypatch.setitem(COATS, "bald", Coat(0, 80))
    assert identify(analyse(micrograph("bald", 0, look).image, UM_PER_PX), trained).species == "unknown"


@pytest.mark.parametrize("species", ["cow", "goat"])
def test_a_stored_version_1_answers_with_the_pore_finder_that_it_was_trained_with(species):
    stored = load_model(STORED_MODEL)
    image = cv2.imread(str(STORED_MODEL.with_name(f"simulated_v1_{species}.jpg")))
    assert stored.pore_finder == "paper"
    assert identify(analyse(image, 4, stored.pore_finder), stored).species == species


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


@pytest.mark.parametrize("absent", COATS)
def test_a_species_that_was_not_trained_is_unknown(absent):
    others = train([sample for sample in samples() if sample.species != absent], trees=30)
    assert identify(analysis(absent, 3), others).reason.code == "unlike"


def test_species_that_look_the_same_are_undecided():
    twins = [replace(sample, species=name) for sample in samples() if sample.species == "cow" for name in "ab"]
    assert classify(twins[0].features, None, train(twins)).reason.code == "undecided"


@pytest.mark.parametrize(("names", "text"), [(["cow"], "at least two species"), (["cow", "Unknown"], "called unknown")])
def test_training_refuses_what_could_not_be_told_apart(names, text):
    with pytest.raises(LadiError, match=text):
        train([replace(samples()[0], species=name) for name in names])


def test_a_saved_model_answers_the_same(tmp_path):
    save_model(model(), tmp_path / "model")
    assert identify(analysis("goat", 3), load_model(tmp_path / "model")) == identify(analysis("goat", 3), model())


def _answer(word):
    if word == "blurred":
        return Answer("unknown", {"cow": 0, "goat": 0}, {}, Reason(word, ""))
    reason = Reason(word, "") if word == "unlike" else None
    return Answer("unknown" if reason else word, {"cow": 0.5, "goat": 0.5}, {"rows": 1}, reason)


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        ("cow", "cow"),
        ("cow unlike cow", "cow"),
        ("blurred blurred goat", "goat"),
        ("cow unlike", "unlike"),
        ("unlike cow unlike blurred", "unlike"),
        ("cow cow cow goat", "undecided"),
        ("blurred blurred", "blurred"),
    ],
)
def test_images_of_one_hide_decide_together(images, expected):
    answer = together([_answer(word) for word in images.split()])
    assert (answer.reason.code if answer.species == "unknown" else answer.species) == expected


DAMAGE = {
    "a tree that loops": lambda document: document["trees"][0]["left"].__setitem__(0, 0),
    "a feature out of range": lambda document: document["trees"][0]["feature"].__setitem__(0, 99),
    "a short array": lambda document: document["trees"][0]["vote"].pop(),
    "no trees": lambda document: document["trees"].clear(),
    "no samples": lambda document: document["samples"].clear(),
    "a lost feature": lambda document: document["samples"][0]["features"].pop("rows"),
    "another pore finder": lambda document: document.update(version=2, pore_finder="guess"),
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
        (b'{"format": "ladi-species-model", "version": 3}', "format 3 is newer"),
    ],
)
def test_other_files_are_refused(tmp_path, content, text):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(LadiError, match=text):
        load_model(tmp_path / "model")
