import json
from dataclasses import replace
from pathlib import Path

import pytest
from export.samples import HELD, OUTLINE, READY, random_map

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import from_json, read_json, to_json
from ladi_ros.hide import HideMap, Reason


@pytest.mark.parametrize(
    "hide_map",
    [
        replace(READY, species="cattle"),
        HELD,
        random_map(1),
        HideMap(None, reasons=(Reason("no_hide", "Kein Fell – leer"),)),
    ],
)
def test_a_map_comes_back_exactly(hide_map):
    assert from_json(to_json(hide_map, hide_id="7")) == hide_map


def test_what_an_outside_reader_finds():
    document = json.loads(to_json(HELD, hide_id="7"))
    assert (document["format_version"], document["status"], document["hide_id"]) == (1, "held", "7")
    assert document["reasons"] == [{"code": "untaught_ink", "text": HELD.reasons[0].text, "place": [150, 250]}]
    areas = document["areas_mm2"]
    assert areas["gross"] == OUTLINE.area
    assert areas["usable"] + areas["holes"] + areas["by_grade"]["1"] + areas["by_grade"]["2"] == pytest.approx(
        OUTLINE.area
    )


def test_version_1_still_opens():
    hide_map = read_json(Path(__file__).with_name("hide_map_v1.json"))
    assert hide_map.outline == OUTLINE and hide_map.reasons == HELD.reasons and hide_map.zones[1] == HELD.zones[1]


BOW_TIE = {"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [1, 0], [0, 1], [0, 0]]]}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"format": "other"}, "not a hide map"),
        ({"zones": [{}]}, "lacks 'shape'"),
        ({"holes": 3}, "not a hide map"),
        ({"holes": [BOW_TIE]}, "not a valid polygon"),
    ],
)
def test_what_cannot_be_trusted_is_refused(change, complaint):
    with pytest.raises(LadiError, match=complaint):
        from_json(json.dumps(json.loads(to_json(READY)) | change))


@pytest.mark.parametrize("content", [b"", b"[]", b"\x89PNG", to_json(READY).encode()[:200]])
def test_other_files_are_named(content, tmp_path):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(LadiError, match=r"a\.json: not a hide map"):
        read_json(tmp_path / "a.json")
