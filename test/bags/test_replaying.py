"""The command's bookkeeping, with a stand-in for the nodes. test/nodes/test_replay.py has the real ones."""

import argparse
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from bags.making import document, event, image, write_bag
from shapely import box

from ladi_ros.bags import command as replay
from ladi_ros.bags.replaying import Inspected, NotInspected
from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json
from ladi_ros.export.results import write_result
from ladi_ros.hide import HideMap, Placement, Reason, Zone
from ladi_ros.store.recall import INSPECTED_AGAIN

CELL = [("/parameters", document("preprocessing", {"cameras": ["camera"], "mm_per_px": 1.0}))]
READY, MARKED, HELD, BAD = range(4)


def frame(kind, time):
    return "/camera/image_raw", image(np.full((2, 2, 3), kind, np.uint8), time)


def inspect(shot):
    kind = shot.frames["camera"].image.data[0]
    if kind == BAD:
        raise NotInspected("a bad frame \x07")
    zones, reasons = (Zone(box(20, 20, 30, 30), 1, "ring"),), (Reason("glare", "Glare."),)
    hide_map = HideMap(box(5, 5, 95, 75), (), zones * bool(kind == MARKED), reasons * bool(kind == HELD))
    return Inspected(hide_map, np.zeros((80, 100, 3), np.uint8), Placement(1.0))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name, messages, *words):
        bag = write_bag(tmp_path / name, messages) if messages else tmp_path / name
        parser = argparse.ArgumentParser()
        replay.add_arguments(parser)
        return replay.play(replay.prepare(parser.parse_args([str(bag), "--mm-per-px=1", *words]), tmp_path), inspect)

    return run


def maps(folder):
    return sorted(str(path.relative_to(folder)).replace("frame-0-00000000", "") for path in folder.rglob("*.json"))


@pytest.mark.parametrize(
    ("kinds", "status", "files"),
    [
        ((READY, MARKED), 0, ["0.json", "1.json"]),
        ((HELD, READY), 3, ["1.json", "held/0.json"]),
        ((BAD, HELD, READY), 1, ["2.json", "held/1.json"]),
    ],
)
def test_files_and_exit_status(run, tmp_path, kinds, status, files):
    assert run("bag", [frame(kind, time) for time, kind in enumerate(kinds)], "--out=out") == status
    assert maps(tmp_path / "out") == files
    assert len(list(tmp_path.glob("out/**/*.dxf"))) == len(list(tmp_path.glob("out/**/*.overlay.png"))) == len(files)


def test_a_bag_replaces_its_own_results_and_no_others(run, tmp_path):
    run("one", [frame(MARKED, 0), frame(READY, 0)], "--out=out")
    run("other", [frame(HELD, 0)], "--out=out")
    run("one", None, "--out=out")
    run("other", None, "--out=out")
    assert maps(tmp_path / "out") == ["0.json", "0~2.json", "held/0~3.json"]


def test_differences_are_printed_drawn_and_reported(run, tmp_path, capsys):
    run("before", [frame(READY, 0), frame(MARKED, 1), frame(READY, 2), frame(READY, 3)], "--out=earlier")
    now = [frame(READY, 0), frame(READY, 1), frame(BAD, 2), frame(READY, 4)]
    assert run("now", now, "--out=out", "--expect=earlier") == 1
    assert "1. the grade 1 ring zone of 10 by 10 mm at x 25, y 25 mm vanished" in capsys.readouterr().out
    assert [path.name for path in (tmp_path / "out/differences").iterdir()] == ["frame-0-000000001.png"]
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["5", "3", "1"]
    found = {case.get("name")[-1]: case[0].get("message") for case in suite if len(case)}
    assert found.keys() == {"1", "2", "3", "4"}
    assert "bad frame" in found["2"] and "hide vanished" in found["3"] and "hide appeared" in found["4"]


@pytest.mark.parametrize("lots", [("L", "L"), ("L", "")])
def test_a_hide_that_the_cell_inspected_twice_is_compared_with_the_map_that_it_kept(run, tmp_path, lots):
    first, again = (
        [frame(kind, time), ("/outcome", event("Outcome", f"id{time}", time, hide_id="h", lot=lots[time]))]
        for time, kind in enumerate((READY, MARKED))
    )
    run("kept", CELL + again, "--out=earlier")
    assert run("bag", CELL + first + again, "--out=out", "--expect=earlier") == 0
    assert maps(tmp_path / "out") == ["h.json", "h~2.json"]


def test_a_map_that_the_cell_withdrew_later_is_no_difference(run, tmp_path):
    run("bag", [frame(MARKED, 0)], "--out=earlier")
    (path,) = (tmp_path / "earlier").glob("*.json")
    withdrawn = replace(read_json(path), reasons=(INSPECTED_AGAIN,))
    write_result(tmp_path / "earlier", path.stem, withdrawn, None, Placement(1.0))
    assert run("bag", None, "--out=out", "--expect=earlier") == 0


def test_a_held_hide_that_was_held_before_is_no_difference(run, capsys):
    run("bag", [frame(HELD, 0)], "--out=earlier")
    assert run("bag", None, "--out=out", "--expect=earlier") == 3
    assert "no difference" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("events", "codes"),
    [
        ([("/outcome", "Outcome", {})], []),
        ([("/outcome", "Outcome", {"reasons": ["species_mismatch"]})], ["species_mismatch"]),
        ([("/hide_map", "HideMap", {})], ["species_unchecked"]),
        ([("/failure", "Failure", {"failure": "no light"})], ["species_unchecked", "failed_when_recorded"]),
        ([("/hide_map", "HideMap", {"reasons": ["glare"]}), ("/outcome", "Outcome", {"reasons": ["glare"]})], []),
        ([("/outcome", "Outcome", {"reasons": ["glare"]}), ("/hide_map", "HideMap", {"reasons": ["glare"]})], []),
    ],
)
def test_what_held_a_hide_beyond_its_picture_still_holds_it(run, tmp_path, events, codes):
    job = {"hide_id": "h", "expected_species": "calf"}
    recorded = [(topic, event(kind, "id", 5, **fields, **job)) for topic, kind, fields in events]
    assert run("bag", [*CELL, frame(READY, 5), *recorded], "--out=out") == (3 if codes else 0)
    result = json.loads((tmp_path / ("out/held/h.json" if codes else "out/h.json")).read_text())
    assert [reason["code"] for reason in result["reasons"]] == codes


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["--expect=out/../out"], 2, "--out must be another folder"),
        (["--expect=nowhere"], 1, "no hide maps in nowhere"),
        (["--recipe=gone.recipe"], 1, "gone.recipe"),
        (["--calibration=gone.yaml"], 1, "gone.yaml"),
        ([], 2, "--mm-per-px"),
    ],
)
def test_wrong_input_is_refused_before_anything_is_written(tmp_path, monkeypatch, capsys, words, status, text):
    monkeypatch.chdir(tmp_path)
    write_bag(tmp_path / "bag", [frame(READY, 0)])
    assert main(["replay", "bag", "--out=out", *words]) == status
    assert text in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
