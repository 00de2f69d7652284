"""Replaying goals that locate, and the bags from before there were any."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from bags.making import document, event, image, record_frame, recorder, write_bag
from export.samples import IMAGE, PLACEMENT
from locating.test_locating import seen, skin, trace

from ladi_ros.bags.plan import Overrides, Plan
from ladi_ros.bags.reading import Bag
from ladi_ros.bags.replaying import Inspected, Replay
from ladi_ros.export.hide_json import read_json
from ladi_ros.locating.stored_map import StoredMap

STORED = StoredMap("first", trace(skin()), trace(skin()), 15)


@pytest.mark.parametrize(
    ("stored", "recorded", "expected"),
    [
        (STORED, [], []),
        (STORED, ["stretched", "already_sent"], ["already_sent"]),
        (replace(STORED, max_stretch_mm=0), [], ["stretched"]),
        (None, ["stored_held"], ["stored_held"]),
        (None, [], ["not_located"]),
    ],
)
def test_the_fit_is_decided_anew_and_the_stores_word_stands(tmp_path, stored, recorded, expected):
    messages = [
        ("/bag_format", document("bag", {"format_version": 2, "cameras": ["camera"]})),
        ("/camera/image_raw", image(time=5)),
        ("/hide_map", event("HideMap", "c", 5, locate=True)),
        *([("/stored_map", document("c", stored.to_bytes()))] if stored else []),
        ("/outcome", event("Outcome", "c", 5, recorded, hide_id="H1", locate=True)),
    ]
    plan = Plan(Bag(write_bag(tmp_path / "bag", messages)), Overrides(mm_per_px=1), tmp_path / "documents")
    list(Replay(plan, tmp_path / "out").run(lambda _: Inspected(seen(ink=False), IMAGE, PLACEMENT)))
    found = read_json(next((tmp_path / "out").rglob("H1.json")))
    assert [reason.code for reason in found.reasons] == expected
    assert len(found.zones) == (len(STORED.reviewed.zones) if stored else 0)


@pytest.mark.parametrize(("name", "hide_id"), [("format_1", "hide-1"), ("release_0_2", "hide-2")])
def test_a_bag_of_an_earlier_release_opens_whole_and_can_be_continued(tmp_path, name, hide_id):
    """They were recorded by 0.1.0 and 0.2.0. Never record them anew."""
    bag = Path(shutil.copytree(Path(__file__).with_name("data") / name, tmp_path / name))
    cameras = list(Plan(Bag(bag), Overrides(), tmp_path / "documents").topics)
    with recorder(bag, cameras=cameras) as writer:
        for camera in cameras:
            record_frame(writer, 2 * 10**18, camera)
    old, new = Plan(opened := Bag(bag), Overrides(), tmp_path / "documents").captures()
    assert (old.job.hide_id, old.job.locate, old.fault, new.fault) == (hide_id, False, "", "")
    assert sorted(old.frames) == cameras and Path(old.parameters["preprocessing"]["calibration"]).is_file()
    assert len([message.decoded() for message in opened.messages(opened.kinds)]) == opened.counts.total()
    assert not opened.faults
