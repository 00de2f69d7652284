import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json, to_json
from ladi_ros.hide import Reason
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.relaying import judge, photograph, random_laying


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """A stored map, and pictures of its hide laid again: with its ink, wiped, and flesh side up."""
    folder, rng = tmp_path_factory.mktemp("bench"), np.random.default_rng(0)
    hide = render_hide(3, (700, 600), marks=["ring", "open ring", "scar"], holes=1)
    laying = random_laying(rng, hide.truth.outline, 6)
    cv2.imwrite(str(folder / "first.png"), hide.image)
    for name, how, ink in (
        ("inked", laying, True),
        ("wiped", laying, False),
        ("flipped", random_laying(rng, hide.truth.outline, 6, flipped=True), False),
    ):
        cv2.imwrite(str(folder / f"{name}.png"), photograph(rng, hide, how.truth(hide.truth), ink).image)
    assert main(["inspect", str(folder / "first.png"), "--mm-per-px", "0.8", "--out", str(folder / "maps")]) == 0
    return folder, folder / "maps" / "first.json", laying


def locate(image, stored, out, *options):
    return main(["locate", *map(str, [image, "--mm-per-px", 0.8, "--map", stored, "--out", out, *options])])


def test_the_stored_map_is_written_where_the_hide_now_lies(bench, tmp_path):
    folder, stored, laying = bench
    assert locate(folder / "wiped.png", stored, tmp_path, "--format", "dxf,svg") == 0
    assert {path.name for path in tmp_path.iterdir()} == {
        f"wiped.{end}" for end in ("dxf", "svg", "json", "overlay.png")
    }
    assert json.loads((tmp_path / "wiped.json").read_text())["located"] == {
        "turn_deg": pytest.approx(laying.turn_deg, abs=0.1),
        "shift_mm": pytest.approx(laying.shift_mm, abs=1),
        "stretch_mm": pytest.approx(6, abs=1),
    }
    assert len(read_json(stored).zones) >= 3
    carried = judge(read_json(stored), laying, read_json(tmp_path / "wiped.json"))
    assert carried.lost == 0 and carried.growth < 0.3


def test_a_deleted_zone_stays_deleted_given_the_unedited_map(bench, tmp_path):
    folder, stored, laying = bench
    first = read_json(stored)
    deleted, *kept = sorted(first.zones, key=lambda zone: -zone.shape.area)
    (tmp_path / "reviewed.json").write_text(to_json(replace(first, zones=tuple(kept))))
    for options, is_good in (((), False), (("--unedited", stored), True)):
        assert locate(folder / "inked.png", tmp_path / "reviewed.json", tmp_path / "out", *options) == 0
        assert (
            read_json(tmp_path / "out" / "inked.json").usable.contains(laying.shape(deleted.shape).centroid) == is_good
        )


def test_a_picture_read_without_a_recipe_regrades_nothing(bench, tmp_path):
    folder, stored, _ = bench
    first = read_json(stored)
    zones = tuple(replace(zone, grade=2) for zone in first.zones)
    (tmp_path / "graded.json").write_text(to_json(replace(first, zones=zones)))
    assert locate(folder / "inked.png", tmp_path / "graded.json", tmp_path / "out") == 0
    worst = [zone.shape.area for zone in read_json(tmp_path / "out" / "inked.json").zones if zone.grade == 1]
    assert sum(worst) < min(zone.shape.area for zone in zones) / 2


def test_held_hides_go_to_the_held_folder_with_their_reason(bench, tmp_path, capsys):
    folder, stored, _ = bench
    (rejected := tmp_path / "rejected.json").write_text(
        to_json(replace(read_json(stored), reasons=(Reason("rejected", "Rejected: loose grain"),)))
    )
    for name, hide_map, options, text in (
        ("flipped", stored, (), "flesh side up"),
        ("wiped", stored, ("--max-stretch-mm", 3), "the limit is 3 mm"),
        ("wiped", rejected, (), "loose grain"),
    ):
        assert locate(folder / f"{name}.png", hide_map, tmp_path / "out", *options) == 3
        assert text in capsys.readouterr().out
        assert [path.name for path in (tmp_path / "out").iterdir()] == ["held"]
    assert json.loads((tmp_path / "out" / "held" / "flipped.json").read_text())["located"] is None


def test_a_map_of_format_1_is_read(bench, tmp_path):
    assert locate(bench[0] / "wiped.png", Path(__file__).parents[1] / "export" / "hide_map_v1.json", tmp_path) == 3
    assert read_json(tmp_path / "held" / "wiped.json").reasons[0].code == "other_hide"


def test_the_stored_map_is_never_replaced(bench, tmp_path, capsys):
    folder, stored, _ = bench
    (same_stem := tmp_path / "wiped.json").write_text(before := to_json(read_json(stored)))
    assert locate(folder / "wiped.png", same_stem, tmp_path) == 1
    assert capsys.readouterr().err.startswith("ladi locate: ") and same_stem.read_text() == before


@pytest.mark.parametrize("name", ["missing.json", "first.png"])
def test_a_file_that_is_no_map_is_named(bench, tmp_path, capsys, name):
    assert locate(bench[0] / "wiped.png", bench[0] / name, tmp_path / "out") == 1
    assert name in capsys.readouterr().err and not (tmp_path / "out").exists()
