import json
import shutil

import cv2
import numpy as np
import pytest
from species.specimens import STORED_MODEL, UM_PER_PX, micrograph, model

from ladi_ros.cli.main import main
from ladi_ros.simulation.micrograph_coats import COATS
from ladi_ros.species.model_file import load_model, save_model


def ladi(*words, um_per_px=UM_PER_PX):
    return main(["species", *map(str, words), "--um-per-px", str(um_per_px)])


@pytest.fixture
def model_file(tmp_path):
    save_model(model(), tmp_path / "simulated.model")
    return tmp_path / "simulated.model"


def write(path, species, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), micrograph(species, seed).image)
    return path


def test_evaluate_gives_the_three_tables_and_says_what_it_could_not_do(tmp_path, capsys):
    assert ladi("simulate", "--out", tmp_path, "--specimens", 2, "--look", "plain", "--overlays") == 0
    assert ladi("simulate", "--out", tmp_path) == 1
    (tmp_path / "sheep/1.png").unlink()
    assert ladi("evaluate", tmp_path) == 0
    text = capsys.readouterr().out
    segmentation = text.split("Segmentation\n")[1].split("\n\n")[0].splitlines()
    assert segmentation[0].split() == ["species", "zsi", "aer", "oe", "density_error"]
    assert {row.split()[0] for row in segmentation[1:] if float(row.split()[1]) >= 0.85} == set(COATS)
    for part in (
        "Pore densities",
        "pattern features",
        "paper features",
        "Only 2 folds",
        "specimen: sheep.",
        "Each species",
    ):
        assert part in text


def test_train_reads_both_layouts_and_goes_on_past_bad_files(tmp_path, capsys):
    for name, species, seed in (("kid/A/1.png", "goat", 0), ("kid/A/2.JPG", "goat", 1), ("bœuf/x.png", "cow", 0)):
        write(tmp_path / name, species, seed)
    shutil.copy(tmp_path / "bœuf/x.png", tmp_path / "bœuf/x copy.png")
    for name in ("kid/A/broken.png", "kid/A/._1.png", "kid/notes.txt"):
        (tmp_path / name).write_text("no picture")
    assert ladi("train", tmp_path, "--out", tmp_path / "model", "--features", "paper", "--pores", "paper") == 1
    trained = load_model(tmp_path / "model")
    assert [(one.species, one.specimen) for one in trained.samples] == [
        ("bœuf", "x copy.png"),
        ("kid", "A"),
        ("kid", "A"),
    ]
    assert "circularity" in trained.feature_names and trained.pore_finder == "paper"
    copy, broken = capsys.readouterr().err.splitlines()
    assert "the same picture" in copy and "broken.png" in broken


def test_train_does_not_drop_a_species_quietly(tmp_path, capsys):
    write(tmp_path / "cow/1.png", "cow", 0)
    (tmp_path / "goat").mkdir()
    cv2.imwrite(str(tmp_path / "goat/1.png"), np.full((300, 300), 128, np.uint8))
    assert ladi("train", tmp_path, "--out", tmp_path / "model") == 1
    assert "no image of goat is usable" in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_identify_answers_for_every_image_in_order(tmp_path, model_file, capsys):
    paths = [write(tmp_path / "a/1.png", "cow", 3), tmp_path / "missing.png", tmp_path / "1.png"]
    cv2.imwrite(str(paths[2]), np.full((300, 300), 128, np.uint8))
    assert ladi("identify", *paths, "--model", model_file, "--json", "--evidence", tmp_path / "why") == 1
    results = json.loads(capsys.readouterr().out)
    assert [result["image"] for result in results] == list(map(str, paths))
    answers = [(result["species"], result["reason_code"]) for result in results]
    assert answers == [("cow", None), ("unknown", "bad_image"), ("unknown", "no_pores")]
    assert results[0]["probabilities"]["cow"] > 0.6
    assert results[0]["features"]["density_per_cm2"] > 1500
    large = np.array((170, 60, 255))
    pictures = [cv2.imread(str(tmp_path / "why" / name)) for name in ("1.pores.png", "1~2.pores.png")]
    with_pores, blank = ((np.abs(picture - large).max(axis=2) < 50).sum() for picture in pictures)
    assert with_pores > 5 * blank


def test_images_of_one_hide_get_one_answer(tmp_path, model_file, capsys):
    cow, other_cow, goat = (write(tmp_path / f"{i}.png", name, i) for i, name in enumerate(("cow", "cow", "goat")))
    for images, expected in (((cow, other_cow), "cow"), ((cow, other_cow, goat), "unknown")):
        assert ladi("identify", *images, "--model", model_file, "--together", "--json") == 0
        assert [result["species"] for result in json.loads(capsys.readouterr().out)] == [expected]


def test_identify_prints_features_beside_the_usual_ranges_of_a_stored_version_1(capsys):
    assert ladi("identify", STORED_MODEL.with_name("simulated_v1_cow.jpg"), "--model", STORED_MODEL, um_per_px=4) == 0
    heading, columns, density, *_ = capsys.readouterr().out.splitlines()
    assert ".jpg: cow" in heading and columns.split()[-4:] == list(COATS)
    assert density.startswith("density_per_cm2") and density.count(" to ") == 4


@pytest.mark.parametrize("scale", ["0", "-1", "nan", "0.0067", "6,7"])
def test_a_wrong_scale_is_wrong_usage(scale):
    with pytest.raises(SystemExit, match="2"):
        main(["species", "identify", "a.png", "--model", "m", "--um-per-px", scale])
