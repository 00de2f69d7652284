import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.cli import inspect as command
from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import from_json, read_json, to_json
from ladi_ros.hide import HideMap
from ladi_ros.inspection.second_look import as_zones, second_look
from ladi_ros.segmentation.suspects.search import find_suspects, rarity
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS

SMOOTH = replace(LOOKS["camel-on-black"], grain=0.02, grain_mm=0.4, creases=0, wrinkles=0, glare=0)


@pytest.fixture(scope="module")
def hide():
    return render_hide(1, (2000, 1700), 0.2, SMOOTH, marks=["ring"], holes=1, blemishes=6)


@pytest.fixture(scope="module")
def shown(hide):
    return second_look(hide.truth.hide_map(), hide.image, hide.placement, "show", 2)


def test_every_kind_of_defect_is_a_suspect_and_neither_ink_nor_a_hole_is(hide, shown):
    found = shapely.union_all([zone.shape for suspect in shown.suspects for zone in as_zones(suspect, 2)])
    assert [own.kind for own in hide.truth.blemishes if (own.shape & found).area < own.shape.area / 2] == []
    true = [own.shape for own in hide.truth.blemishes]
    assert len(true) == 6 and all(shapely.intersects(suspect.shape, true).any() for suspect in shown.suspects)
    scores = [suspect.score for suspect in shown.suspects]
    assert scores == sorted(scores, reverse=True) and scores[-1] >= 1


def test_shown_suspects_change_nothing_else_and_survive_json(hide, shown):
    assert replace(shown, suspects=()) == hide.truth.hide_map()
    assert from_json(to_json(shown)) == shown


def test_suspects_can_be_given_up_hold_the_hide_or_be_left_alone(hide, shown):
    zone, hold, off = (
        second_look(hide.truth.hide_map(), hide.image, hide.placement, m, 2) for m in ("zone", "hold", "off")
    )
    assert zone.status == "ready" and all(zone.usable.distance(own.shape) > 1.9 for own in shown.suspects)
    assert {(own.grade, own.kind) for own in zone.zones[1:]} == {(1, "suspect")}
    assert {reason.code for reason in hold.reasons} == {"suspect"} and hold.zones == shown.zones
    assert off == hide.truth.hide_map()


@pytest.mark.parametrize("look", ["brown-on-green", "ivory-on-blue"])
def test_sound_leather_with_creases_and_glare_raises_few(look):
    sound = render_hide(2, look=look)
    assert len(find_suspects(sound.image, sound.truth.hide_map(), sound.placement)) <= 3


def test_no_hide_and_a_scrap_have_none(hide):
    for outline in (None, shapely.box(100, 100, 130, 130)):
        assert find_suspects(hide.image, HideMap(outline), hide.placement) == ()


@pytest.mark.parametrize(("count", "expected"), [(3, 3), (30, 0)])
def test_what_a_hide_shows_often_is_its_nature(count, expected):
    response = np.random.default_rng(0).random((100, 100), np.float32)
    response[5::10, 5::10].flat[:count] = 9
    assert np.count_nonzero(rarity(response, np.ones((100, 100), bool)) >= 1) == expected


def test_the_cutters_file_is_there_before_the_search_begins_and_stays_as_it_is(hide, shown, tmp_path, monkeypatch):
    def search(hide_map, **_):
        before.append((tmp_path / "a.dxf").stat())
        return replace(hide_map, suspects=shown.suspects)

    before = []
    monkeypatch.setattr(command, "second_look", search)
    cv2.imwrite(str(picture := tmp_path / "a.bmp"), hide.image)
    assert main(["inspect", str(picture), "--mm-per-px", "0.2", "--out", str(tmp_path)]) == 0
    assert [own.st_ino for own in before] == [(tmp_path / "a.dxf").stat().st_ino]
    assert read_json(tmp_path / "a.json").suspects == shown.suspects
    assert json.loads((tmp_path / "a.json").read_text())["files"] == ["a.overlay.png", "a.dxf"]
