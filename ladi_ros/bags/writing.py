"""A standard rosbag2 of MCAP files, which outlives a kill: each message is handed to the system as it comes."""

import hashlib
import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ladi_ros.bags.folder import BagFolder
from ladi_ros.bags.recording import DOCUMENT, FORMAT_TOPIC, VERSION
from ladi_ros.bags.settings import RecorderSettings
from ladi_ros.errors import LadiError

SCRATCH = ".writing"
FOREVER = QosTime(9223372036, 854775807)


@dataclass(frozen=True)
class Topic:
    name: str
    kind: str
    latched: bool = False


class BagWriter:
    """`definitions` is the folder of our .msg files. Every file of the bag starts with the documents in force."""

    def __init__(self, settings: RecorderSettings, definitions: Path) -> None:
        self._settings, self._scratch = settings, settings.bag / SCRATCH
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for file in definitions.glob("*.msg"):
            self._types.register(get_types_from_msg(file.read_text(encoding="utf-8"), f"ladi_ros/msg/{file.stem}"))
        self._folder = BagFolder(settings.bag, self._types)
        self._writer: Any = None
        self._connections: dict[Topic, Connection] = {}
        self._cameras_seen: set[Topic] = set()
        self._time = 0
        self._in_force: dict[tuple[Topic, str], tuple[Topic, bytes]] = {}
        self.write_document(Topic(f"/{FORMAT_TOPIC}", DOCUMENT, True), self._format())

    def write_document(self, topic: Topic, raw: bytes, about: str = "") -> None:
        """It stays in force until the next one of this topic about the same thing."""
        self._in_force[topic, about] = topic, raw
        if self._writer:
            self.write(topic, raw)

    def write_frame(self, topic: Topic, raw: bytes) -> None:
        """A camera's second frame begins another capture, and only there is the bag split."""
        if topic in self._cameras_seen:
            self._cameras_seen.clear()
            if self._writer and self._writer.storage.bio.tell() >= self._settings.split_mb * 1e6:
                self._finish_file()
        self._cameras_seen.add(topic)
        self.write(topic, raw)

    def write(self, topic: Topic, raw: bytes) -> None:
        if shutil.disk_usage(self._folder.path).free < self._settings.min_free_mb * 1e6:
            if self._writer:  # the next file then starts with the documents that came meanwhile
                self._finish_file()
            raise LadiError(f"not recording: {self._folder.path} has under {self._settings.min_free_mb:g} MB free")
        try:
            if not self._writer:
                self._start_file()
            self._append(topic, raw)
        except OSError:
            writer, self._writer = (
                self._writer,
                None,
            )  # its file is cut short, and repaired after the next one
            if writer:
                writer.abort()
            raise

    def close(self) -> None:
        try:
            self._finish_file()
        finally:
            self._folder.close()

    def _format(self) -> bytes:
        content = json.dumps({"format_version": VERSION, "cameras": self._settings.cameras}).encode()
        digest = hashlib.sha256(content).hexdigest()
        document = self._types.types[DOCUMENT]("ladi_ros bag", digest, np.frombuffer(content, np.uint8))
        return bytes(self._types.serialize_cdr(document, DOCUMENT))

    def _start_file(self) -> None:
        """The library writes a bag of one file, which moves at once into ours."""
        stem = self._folder.next_stem()
        shutil.rmtree(self._scratch, ignore_errors=True)
        writer: Any = Writer(self._scratch / stem, version=9, storage_plugin=StoragePlugin.MCAP)
        writer.open()
        writer.storage.path.rename(self._folder.path / f"{stem}.mcap")
        self._writer, self._connections = writer, {}
        for topic, raw in self._in_force.values():
            self._append(topic, raw)

    def _append(self, topic: Topic, raw: bytes) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic.name, topic.kind, typestore=self._types, offered_qos_profiles=[_qos(topic.latched)]
            )
        self._time = max(time.time_ns(), self._time + 1)  # the order must survive a clock that is set back
        self._writer.write(self._connections[topic], self._time, raw)
        storage = self._writer.storage
        if storage.chunk.bio.tell():
            storage.close_chunk()
        storage.bio.flush()

    def _finish_file(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._folder.list_files()


def _qos(latched: bool) -> Qos:
    durability = QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE
    keeping = (QosHistory.KEEP_LAST, 10, QosReliability.RELIABLE, durability)
    return Qos(*keeping, FOREVER, FOREVER, QosLiveliness.AUTOMATIC, FOREVER, False)
