import json
import os
import shutil
import subprocess
import sys

import cv2
import ezdxf
import numpy as np
import pytest

from ladi_ros.cli import inspect as command
from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json
from ladi_ros.imaging.reading import read_labels
from ladi_ros.simulation.hides import render_hide, render_table
from ladi_ros.simulation.scoring import score

SCENE = {"size": (560, 460), "mm_per_px": 0.8}


@pytest.fixture(scope="module")
def hide():
    return render_hide(1, **SCENE, marks=["ring", "open ring", "scar"], holes=1)


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch, hide):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("hide.png", hide.image)
    cv2.imwrite("empty.png", render_table(**SCENE))


def inspect(*words, out="out"):
    return main(["inspect", *words, "--mm-per-px", "0.8", "--out", out])


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_ready_hide_gives_the_default_files(tmp_path, hide, capsys):
    assert inspect("hide.png") == 0
    assert files(tmp_path / "out") == ["hide.dxf", "hide.json", "hide.overlay.png"]
    assert score(read_json(tmp_path / "out/hide.json"), hide.truth).faults() == []
    assert {entity.dxf.layer for entity in ezdxf.readfile("out/hide.dxf").modelspace()} == {
        "OUTLINE",
        "HOLE",
        "DEFECT_1",
    }
    assert capsys.readouterr().out.startswith("hide.png: ready")


def test_formats_mask_and_margin(tmp_path, hide):
    assert inspect("hide.png", "--format", "HPGL, svg", "--save-mask", "--margin-mm", "5") == 0
    assert files(tmp_path / "out") == [
        f"hide.{end}" for end in ("ink.png", "json", "mask.png", "overlay.png", "plt", "svg")
    ]
    assert np.mean(read_labels("out/hide.mask.png").clip(2, 4) == hide.mask.clip(2, 4)) > 0.99
    assert np.mean((cv2.imread("out/hide.ink.png", 0) > 127) == (hide.mask >= 4)) > 0.995
    usable = read_json(tmp_path / "out/hide.json").usable
    assert min(mark.zone.distance(usable) for mark in hide.truth.marks) == pytest.approx(5, abs=1.2)


def test_a_profile_sets_units_and_layers(tmp_path, hide):
    (tmp_path / "cutter.yaml").write_text("units: inch\noutline_layer: RIM\n")
    assert inspect("hide.png", "--profile", "cutter.yaml") == 0
    (rim,) = ezdxf.readfile("out/hide.dxf").modelspace().query("*[layer=='RIM']")
    assert max(x for x, _ in rim.vertices()) == pytest.approx(hide.truth.outline.bounds[2] / 25.4, abs=0.1)


def test_inspecting_again_moves_the_result_between_ready_and_held(tmp_path):
    for source, status, place in (("hide.png", 0, ""), ("empty.png", 3, "held/"), ("hide.png", 0, "")):
        shutil.copy(source, "a.png")
        assert inspect("a.png") == status
        assert files(tmp_path / "out") == [f"{place}a.{end}" for end in ("dxf", "json", "overlay.png")]


def test_bad_files_do_not_stop_a_batch(tmp_path, capsys):
    (tmp_path / "cut.png").write_bytes((tmp_path / "hide.png").read_bytes()[:9000])
    assert inspect("cut.png", "empty.png", "absent.png", "hide.png") == 1
    assert [name for name in files(tmp_path / "out") if name.endswith("dxf")] == ["held/empty.dxf", "hide.dxf"]
    first, second = capsys.readouterr().err.splitlines()
    assert "cut.png" in first and "truncated" in first and "absent.png" in second


@pytest.mark.parametrize("step", ["segment", "write_result"])
def test_an_unforeseen_failure_costs_one_hide(tmp_path, monkeypatch, capsys, step):
    real, failures = getattr(command, step), [MemoryError("no room")]

    def fail_once(*args, **options):
        if failures:
            raise failures.pop()
        return real(*args, **options)

    monkeypatch.setattr(command, step, fail_once)
    assert inspect("empty.png", "hide.png") == 1
    assert capsys.readouterr().err == "ladi inspect: empty.png: MemoryError: no room\n"
    assert (tmp_path / "out/hide.dxf").exists()


def test_images_with_one_stem_keep_their_own_results(tmp_path):
    (tmp_path / "other").mkdir()
    shutil.copy("hide.png", "other/HIDE.png")
    assert inspect("hide.png", "other/HIDE.png", "./hide.png") == 0
    assert [name for name in files(tmp_path / "out") if name.endswith("dxf")] == ["HIDE~2.dxf", "hide.dxf"]
    shutil.copy("empty.png", "other/HIDE.png")
    assert inspect("other/HIDE.png") == 3
    assert [name for name in files(tmp_path / "out") if name.endswith("dxf")] == ["held/HIDE~2.dxf", "hide.dxf"]
    assert json.loads((tmp_path / "out/hide.json").read_text())["source"] == str(tmp_path / "hide.png")


def test_a_later_call_keeps_the_result_of_another_image_with_that_stem(tmp_path, capsys, hide):
    def sources():
        return {path.stem: json.loads(path.read_text())["source"] for path in (tmp_path / "out").rglob("*.json")}

    for day in ("tue", "wed", "thu"):
        (tmp_path / day).mkdir()
    cv2.imwrite("tue/hide.bmp", hide.image[::-1])
    assert inspect("hide.png") == inspect("tue/hide.bmp") == 0
    assert "-> out/hide~2." in capsys.readouterr().out
    assert sources() == {"hide": str(tmp_path / "hide.png"), "hide~2": str(tmp_path / "tue/hide.bmp")}

    assert inspect(shutil.copy("tue/hide.bmp", "wed")) == 0
    assert sources() == {"hide": str(tmp_path / "hide.png"), "hide~2": str(tmp_path / "wed/hide.bmp")}

    (tmp_path / "hide.png").unlink()
    assert inspect(shutil.copy("empty.png", "thu/hide.png")) == 3
    assert sources() == {"hide": str(tmp_path / "thu/hide.png"), "hide~2": str(tmp_path / "wed/hide.bmp")}


@pytest.mark.parametrize(
    ("precious", "words", "out"),
    [
        ("out/hide.overlay.png", ["out/hide.overlay.png"], "out"),
        ("hide.mask.png", ["--save-mask"], "."),
        ("hide.json", [], "."),
    ],
)
def test_inputs_and_annotations_are_never_replaced(tmp_path, capsys, precious, words, out):
    (tmp_path / "out").mkdir()
    shutil.copy("empty.png", precious)
    assert inspect("hide.png", *words, out=out) == 1
    assert (tmp_path / precious).read_bytes() == (tmp_path / "empty.png").read_bytes()
    assert f"would replace {precious}" in capsys.readouterr().err


def test_out_must_be_a_folder(capsys):
    assert inspect("hide.png", out="empty.png") == 2
    assert "name a folder" in capsys.readouterr().err


def test_results_may_lie_beside_their_image():
    assert [inspect("hide.png", "--save-mask", out=".") for _ in range(2)] == [0, 0]


def test_any_file_name(tmp_path):
    names = ["皮 [1].v2.png", os.fsdecode(b"h\xe4ut.png"), "x" * 251 + ".png"]
    for name in names:
        shutil.copy("hide.png", name)
    assert inspect(*names) == 0
    assert len(list((tmp_path / "out").glob("*.dxf"))) == 3


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--mm-per-px 0",
        "--mm-per-px nan",
        "--mm-per-px 0,8",
        "--mm-per-px 1 --calibration c.yaml",
        "--mm-per-px 1 --format pdf",
        "--mm-per-px 1 --margin-mm -1",
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(tmp_path, words):
    with pytest.raises(SystemExit) as ended:
        main(["inspect", "hide.png", "--out", "out", *words.split()])
    assert ended.value.code == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("option", ["--recipe", "--profile"])
def test_a_bad_recipe_or_profile_stops_before_any_hide(tmp_path, capsys, option):
    assert inspect("hide.png", option, "empty.png") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "empty.png" in line
    assert not (tmp_path / "out").exists()


def test_help_loads_no_numeric_library():
    words = [sys.executable, "-X", "importtime", "-m", "ladi_ros", "--help"]
    answer = subprocess.run(words, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in answer.stderr.splitlines()}
    assert "argparse" in loaded and "inspect" in answer.stdout
    assert not loaded & {"numpy", "cv2", "scipy", "sklearn", "shapely"}
