import json
import shutil

import cv2
import numpy as np
import pytest

from ladi_ros.cli.main import main
from ladi_ros.comparison import experiment
from ladi_ros.simulation.hides import render_hide


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    for name, count in {"TRAINING_PIXELS": 150, "TEST_PIXELS": 1000, "TIMED_PIXELS": 1000}.items():
        monkeypatch.setattr(experiment, name, count)


@pytest.fixture
def lot(tmp_path):
    (folder := tmp_path / "lots/brown").mkdir(parents=True)
    for seed in range(2):
        hide = render_hide(seed, (440, 360), 0.6, marks=["open ring", "ring"], holes=1)
        cv2.imwrite(str(folder / f"{seed}.png"), hide.image)
        cv2.imwrite(str(folder / f"{seed}.mask.png"), hide.mask)
    return folder


def test_table_and_figures_survive_a_lot_that_is_too_small(tmp_path, lot, capsys):
    shutil.copytree(lot, lot.with_name("lone"), ignore=shutil.ignore_patterns("1.*"))
    assert main(["compare", str(lot.parent), "--out", str(tmp_path / "out"), "--rounds", "1"]) == 1
    printed = capsys.readouterr()
    assert "lone: a lot needs two" in printed.err
    table = json.loads((tmp_path / "out/table1.json").read_text())["overall"]
    assert set(table) == {"MLP_PCA", "MLP", "KNN", "SVM_RBF", "GMM"}
    for name, row in table.items():
        assert f"| {name:10} | {row['PA']:.2f} |" in printed.out
        assert 85 < row["PA"] < 100 and row["Segmentation (s)"] > 0
    for number in range(6, 10):
        assert cv2.imread(str(tmp_path / f"out/figure{number}.png")).std() > 10


def test_no_picture_is_tested_by_a_classifier_that_saw_it(lot):
    """With the second mask's classes swapped, only a classifier that trained on the tested picture could be right."""
    mask = cv2.imread(str(lot / "1.mask.png"), cv2.IMREAD_GRAYSCALE)
    cv2.imwrite(str(lot / "1.mask.png"), np.array([0, 1, 3, 2, 4, 5], np.uint8)[mask])
    trials = experiment.compare_lot(experiment.find_lots(lot)["."])
    assert {trial.trained_on for trial in trials} == {(lot / "0.png",), (lot / "1.png",)}
    for trial in trials:
        assert not set(trial.trained_on) & set(trial.tested_on)
        assert trial.counts[[2, 3], [2, 3]].sum() < 0.05 * trial.counts.sum()
        assert trial.counts.sum() == pytest.approx(4 * mask.size, rel=0.15)  # the picture and its three copies


def test_a_folder_without_masks_is_refused(tmp_path, capsys):
    assert main(["compare", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert "STEM.mask.png" in capsys.readouterr().err
