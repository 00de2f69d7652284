import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from bags.making import image, make, write_bag
from rosbags.rosbag2 import storage_mcap

from ladi_ros.bags.reading import Bag
from ladi_ros.errors import LadiError

REAL = Path(__file__).parents[3] / "shared/data/bags"
TOPIC = "/any/name"


def frames(*times):
    return [(TOPIC, image(time=time)) for time in times]


def stamps(bag):
    return [message.decoded().header.stamp.nanosec for message in bag.messages([TOPIC])]


@pytest.mark.parametrize(
    ("storage", "compression"),
    [*((kind, mode) for kind in ("MCAP", "SQLITE3") for mode in ("NONE", "FILE", "MESSAGE")), ("MCAP", "STORAGE")],
)
def test_every_storage_and_compression_reads_as_a_folder_and_as_a_file(tmp_path, storage, compression):
    other = ("/chat", make("std_msgs/msg/String", data="hello"))
    folder = write_bag(tmp_path / "bag", [*frames(1, 2), other, *frames(3)], storage, compression)
    folder = folder.rename(tmp_path / "50% of lot #7? ü")
    for path in (folder, next(folder.glob("bag.*"))):
        bag = Bag(path)
        assert stamps(bag) == [1, 2, 3]
        assert (bag.counts, bag.faults) == ({TOPIC: 3, "/chat": 1}, {})


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("encoding", ["unknown", ""])
def test_a_type_that_rosbag2_could_not_resolve_costs_nothing(tmp_path, monkeypatch, storage, encoding):
    def spoiled(bio, schema, write=storage_mcap.write_schema):
        write(bio, schema._replace(encoding=encoding, data="") if "String" in schema.name else schema)

    monkeypatch.setattr(storage_mcap, "write_schema", spoiled)
    folder = write_bag(tmp_path / "bag", [("/hidden", make("std_msgs/msg/String")), *frames(1, 2)], storage)
    for file in folder.glob("*.db3"):
        with closing(sqlite3.connect(file)) as database, database:
            change = "UPDATE message_definitions SET encoding = ?, encoded_message_definition = ''"
            database.execute(f"{change} WHERE topic_type LIKE '%String'", [encoding])
    bag = Bag(folder)
    assert (stamps(bag), bag.counts["/hidden"], bag.faults) == ([1, 2], 1, {})


def split_bag(tmp_path, count, listed):
    folder = tmp_path / "split"
    folder.mkdir()
    names = [f"split_{number}.mcap" for number in range(count)]
    for number, name in enumerate(names):
        shutil.move(write_bag(tmp_path / str(number), frames(number)) / f"{number}.mcap", folder / name)
    if listed:
        (folder / "metadata.yaml").write_text(f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}")
    return folder


@pytest.mark.parametrize("listed", [True, False])
def test_split_files_play_in_their_order(tmp_path, listed):
    assert stamps(Bag(split_bag(tmp_path, 12, listed))) == list(range(12))


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda file: file.write_bytes(b"not a bag"), lambda file: file.write_bytes(file.read_bytes()[:60])],
)
def test_a_damaged_file_is_named_and_costs_only_itself(tmp_path, damage):
    folder = split_bag(tmp_path, 3, listed=True)
    damage(folder / "split_1.mcap")
    bag = Bag(folder)
    assert stamps(bag) == [0, 2]
    assert ["split_1.mcap" in fault for fault in bag.faults.values()] == [True]


def test_a_file_unpacked_beside_its_original_plays_once(tmp_path):
    folder = write_bag(tmp_path / "bag", frames(1), compression="FILE")
    shutil.copy(write_bag(tmp_path / "plain", frames(1)) / "plain.mcap", folder / "bag.mcap")
    assert stamps(Bag(folder)) == [1]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("gone", None, "there is no bag"),
        ("old.bag", b"#ROSBAG V2.0", "ROS 1 bag"),
        ("hide.png", b"", "is not a bag"),
        ("bad.mcap", b"something else", "cannot be read"),
        ("bad.db3", b"something else", "cannot be read"),
        ("bad.mcap.zstd", b"something else", "cannot be read"),
    ],
)
def test_what_is_no_bag_is_refused_in_one_line(tmp_path, name, content, text):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LadiError, match=text) as refusal:
        Bag(tmp_path / name)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_memory_does_not_grow_with_the_bag_even_if_all_times_are_equal(tmp_path, storage):
    frame = image(np.zeros((700, 700, 3), np.uint8))
    bag = Bag(write_bag(tmp_path / "bag", [(TOPIC, frame)] * 40, storage, same_time=True))
    tracemalloc.start()
    count = sum(1 for _ in bag.messages([TOPIC]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 40
    assert peak < 8 * frame.data.nbytes


@pytest.mark.skipif(not REAL.exists(), reason="the real recordings are not here")
def test_a_real_recording_is_the_same_in_both_storages():
    mcap, sqlite = Bag(REAL / "tiny_mcap"), Bag(REAL / "tiny_sqlite3")
    assert mcap.counts == {"/dvs/image_raw": 4, "/dvs1/image_raw": 3}
    assert [one.raw for one in mcap.messages(mcap.kinds)] == [one.raw for one in sqlite.messages(sqlite.kinds)]
