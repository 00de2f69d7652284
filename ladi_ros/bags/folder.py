"""The folder of a bag that we record: who may write there, its files' names, and its metadata.yaml."""

import fcntl
import os
import re
from pathlib import Path
from typing import Any

import yaml
from rosbags.rosbag2.metadata import dump_qos_v9
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.typesys.store import Typestore

from ladi_ros.bags import mcap_repair
from ladi_ros.bags.reading import INFORMATION, METADATA, in_order
from ladi_ros.bags.recording import VERSION, check_version
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole

MARK = "ladi_ros_format_version"


class BagFolder:
    def __init__(self, path: Path, types: Typestore) -> None:
        self.path, self._types = path, types
        path.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(path, os.O_RDONLY)
        try:
            self._metadata = self._claim()
            self.list_files()
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        os.close(self._lock)

    def next_stem(self) -> str:
        names = [*self._metadata["relative_file_paths"], *(file.name for file in self.path.iterdir())]
        numbers = [int(found[1]) for name in names if (found := re.search(r"_(\d+)\.mcap$", name))]
        return f"{self.path.resolve().name.lstrip('.')}_{max(numbers, default=-1) + 1}"

    def list_files(self) -> None:
        """Bring metadata.yaml up to date, while no file is being written. Unfinished files are repaired first."""
        for file in in_order(list(self.path.glob("*.mcap"))):
            if file.name not in self._metadata["relative_file_paths"]:
                length = mcap_repair.whole_length(file)
                if length == len(mcap_repair.MAGIC):
                    file.unlink()
                    continue
                if length:
                    mcap_repair.repair(file, length)
                self._list(file)
        write_whole(self.path / METADATA, yaml.safe_dump({INFORMATION: self._metadata}).encode())

    def _claim(self) -> dict[str, Any]:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LadiError(f"another recorder is writing to {self.path}") from None
        if all(file.match(".*.partial") for file in self.path.iterdir()):
            return _empty_metadata()
        try:
            metadata = read_yaml(self.path / METADATA)[INFORMATION]
            version = int(metadata["custom_data"][MARK])
        except (LadiError, OSError, KeyError, TypeError, ValueError):
            raise LadiError(f"{self.path} holds other files than a cell's recording; choose a new folder") from None
        check_version(version, self.path)
        return metadata

    def _list(self, file: Path) -> None:
        reader, metadata = McapReader(file), self._metadata
        reader.open()
        found, connections = reader.metadata, list(reader.connections)
        reader.close()
        topics = {entry["topic_metadata"]["name"]: entry for entry in metadata["topics_with_message_count"]}
        for one in connections:
            extras: Any = one.ext
            described = {
                "name": one.topic,
                "type": one.msgtype,
                "serialization_format": "cdr",
                "offered_qos_profiles": dump_qos_v9(extras.offered_qos_profiles),
                "type_description_hash": self._types.hash_rihs01(one.msgtype),
            }
            entry = topics.setdefault(one.topic, {"topic_metadata": described, "message_count": 0})
            entry["message_count"] += one.msgcount
        start, count = metadata["starting_time"]["nanoseconds_since_epoch"], metadata["message_count"]
        end = start + metadata["duration"]["nanoseconds"] + 1 if count else 0
        metadata.update(_span(min(start, found.start_time), max(end, found.end_time), count + found.message_count))
        metadata["topics_with_message_count"] = list(topics.values())
        metadata["relative_file_paths"].append(file.name)
        metadata["files"].append({"path": file.name, **_span(found.start_time, found.end_time, found.message_count)})


def _empty_metadata() -> dict[str, Any]:
    return {
        "version": 9,
        "storage_identifier": "mcap",
        **_span(2**63 - 1, 0, 0),
        "topics_with_message_count": [],
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [],
        "files": [],
        "custom_data": {MARK: str(VERSION)},
        "ros_distro": "jazzy",
    }


def _span(start: int, end: int, count: int) -> dict[str, Any]:
    """`end` is just after the last message."""
    duration = {"nanoseconds": max(0, end - 1 - start)}
    return {"starting_time": {"nanoseconds_since_epoch": start}, "duration": duration, "message_count": count}
