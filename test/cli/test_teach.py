import cv2
import numpy as np
import pytest

from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json
from ladi_ros.hide import LEATHER
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

SCALE = ["--mm-per-px", "0.6"]


@pytest.fixture(scope="module")
def hides():
    return [render_hide(seed, (720, 600), 0.6, marks=["ring", "ring", "open ring", "scar"], holes=1) for seed in (1, 2)]


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch, hides):
    monkeypatch.chdir(tmp_path)
    for name, picture in {"lesson": hides[0].image, "labels": hides[0].labels, "hide": hides[1].image}.items():
        cv2.imwrite(f"{name}.png", picture)


def teach(*words, out="lot.recipe"):
    return main(["teach", "lesson.png", "--labels", "labels.png", *SCALE, "--out", out, *words])


@pytest.mark.parametrize(
    "options", ["", "--features rgb", "--method mlp", "--method knn", "--method svm", "--method gmm --features rgb"]
)
def test_a_recipe_grades_the_marks_of_another_hide(tmp_path, hides, options):
    assert teach(*options.split()) == 0
    assert main(["inspect", "hide.png", *SCALE, "--recipe", "lot.recipe", "--out", "out"]) == 0
    result = score(read_json(tmp_path / "out/hide.json"), hides[1].truth)
    assert (result.lost, result.lost_holes, result.wrong_pen) == ((), (), ())
    assert result.waste < 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda labels: labels[1:], "720 x 599"), (lambda labels: np.where(labels == LEATHER, 0, labels), "leather")],
)
def test_unfit_labels_get_one_line_and_no_recipe(tmp_path, hides, capsys, spoil, cause):
    cv2.imwrite("labels.png", spoil(hides[0].labels))
    assert teach() == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "lot.recipe").exists()


@pytest.mark.parametrize("out", ["lesson.png", "./labels.png", "hide.png", "."])
def test_the_recipe_replaces_no_picture(tmp_path, out):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert teach(out=out) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
