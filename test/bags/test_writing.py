import shutil

import pytest
from bags.making import document, raw, read_bag, record_frame, recorder, write_bag
from rosbags.rosbag2 import Reader

from ladi_ros.bags.reading import Bag
from ladi_ros.bags.recording import DOCUMENT
from ladi_ros.bags.writing import Topic
from ladi_ros.errors import LadiError

RECIPE = Topic("/recipe", DOCUMENT, latched=True)


def stamps(path):
    return [message.header.stamp.nanosec for topic, message in read_bag(path) if topic.endswith("image_raw")]


def readable(bag):
    return [message.decoded().header.stamp.nanosec for message in bag.messages(["/camera/image_raw"])]


def test_a_split_bag_is_standard_and_each_file_stands_alone(tmp_path):
    with recorder(tmp_path / "bag", split_mb=0) as writer:
        writer.write_document(RECIPE, raw(document("first", b"1")))
        for time in range(3):
            record_frame(writer, time, "left")
            record_frame(writer, time, "right")
            if time == 1:
                writer.write_document(RECIPE, raw(document("second", b"2")))
    assert stamps(tmp_path / "bag") == [0, 0, 1, 1, 2, 2]
    names = sorted(path.name for path in (tmp_path / "bag").iterdir())
    assert names == ["bag_0.mcap", "bag_1.mcap", "bag_2.mcap", "metadata.yaml"]
    with Reader(tmp_path / "bag") as reader:
        times = [time for _, time, _ in reader.messages()]
        assert (reader.message_count, reader.start_time, reader.end_time) == (len(times), times[0], times[-1] + 1)
        assert reader.topics["/left/image_raw"].msgcount == 3
    last = read_bag(tmp_path / "bag/bag_2.mcap")
    assert [topic for topic, _ in last] == ["/bag_format", "/recipe", "/left/image_raw", "/right/image_raw"]
    assert last[1][1].name == "second"


@pytest.fixture
def killed(tmp_path):
    """The folder as a kill would leave it, and the file's size after each of its frames."""
    with recorder(tmp_path / "live/bag") as writer:
        sizes = []
        for time in range(3):
            record_frame(writer, time)
            sizes.append((tmp_path / "live/bag/bag_0.mcap").stat().st_size)
        return shutil.copytree(tmp_path / "live/bag", tmp_path / "bag"), sizes


@pytest.mark.parametrize("tail", [b"", bytes(9)], ids=["kill", "power cut"])
def test_wherever_the_file_is_cut_short_its_whole_frames_are_read(killed, tail):
    folder, sizes = killed
    whole = (folder / "bag_0.mcap").read_bytes()
    for size in sizes if tail else [*range(0, len(whole), 61), *sizes]:
        (folder / "bag_0.mcap").write_bytes(whole[:size] + tail * 99)
        bag = Bag(folder)
        found = readable(bag)
        assert found == list(range(len(found)))
        assert len(found) >= sum(size >= end for end in sizes)
        assert (bag.faults, bag.cut_short) == ({}, {folder / "bag_0.mcap"})


def test_a_recorder_that_starts_again_mends_the_bag_and_goes_on(killed):
    folder, sizes = killed
    with (folder / "bag_0.mcap").open("r+b") as file:
        file.truncate(sizes[1] + 30)
    with recorder(folder) as writer:
        record_frame(writer, 7)
    assert stamps(folder) == [0, 1, 7]
    assert not Bag(folder).cut_short


def test_recording_pauses_before_the_disk_is_full(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    with recorder(tmp_path / "bag", min_free_mb=1) as writer:
        record_frame(writer, 1)
        with monkeypatch.context() as patch, pytest.raises(LadiError, match="not recording.*under 1 MB free"):
            patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=999_999))
            record_frame(writer, 2)
        writer.write_document(RECIPE, raw(document("new", b"1")))
        record_frame(writer, 3)
    assert stamps(tmp_path / "bag") == [1, 3]
    assert dict(read_bag(tmp_path / "bag/bag_1.mcap"))["/recipe"].name == "new"


def test_a_folder_in_use_or_with_other_files_is_left_alone(tmp_path):
    with recorder(tmp_path / "ours"), pytest.raises(LadiError, match="another recorder"), recorder(tmp_path / "ours"):
        pass
    theirs = write_bag(tmp_path / "theirs", [])
    before = {path: path.read_bytes() for path in theirs.iterdir()}
    for folder in (theirs, tmp_path):
        with pytest.raises(LadiError, match="holds other files"), recorder(folder):
            pass
    assert {path: path.read_bytes() for path in theirs.iterdir()} == before
