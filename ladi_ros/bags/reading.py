"""Any rosbag2 as a stream of messages. Its files are opened one at a time, so one that is damaged costs only itself."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2.reader import zstd
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ladi_ros.bags import mcap_repair
from ladi_ros.bags.storage import McapReader, SqliteReader
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError

METADATA, INFORMATION = "metadata.yaml", "rosbag2_bagfile_information"
SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no serialized message starts so


@dataclass(frozen=True)
class Message:
    topic: str
    kind: str
    time: int  # when it was recorded, in nanoseconds
    raw: bytes
    definition: str

    def decoded(self) -> Any:
        """Our own types are read by the bag's definitions, so that a later release can add fields to them."""
        try:
            own = (self.kind, self.definition) if self.kind.startswith("ladi_ros/") else ()
            return _types(*own).deserialize_cdr(self.raw, self.kind)
        except Exception as error:
            raise LadiError(f"a message on {self.topic} is damaged: {_one_line(error)}") from error


class Bag:
    """A bag's folder, or one of its files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.faults: dict[Path, str] = {}  # files that cannot be read to their end
        self.cut_short: set[Path] = set()  # files whose recorder was killed, or is still running
        self.kinds: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self._finished = listed_files(path) if path.is_dir() else []
        self._files = _files(path, self._finished)
        for file in self._files:
            with self._noting_faults(file), self._open(file) as reader:
                for connection in reader.connections if reader else ():
                    self.kinds[connection.topic] = connection.msgtype
                    self.counts[connection.topic] += connection.msgcount
        if len(self.faults) == len(self._files) and not self.counts:
            raise LadiError(next(iter(self.faults.values())))

    def topics(self, *kinds: str) -> list[str]:
        return sorted(topic for topic, kind in self.kinds.items() if kind in kinds and self.counts[topic])

    def messages(self, topics: Collection[str], by_index: bool = False) -> Iterator[Message]:
        """`by_index` skips other topics' chunks, but loads all that share a time at once: not for frames."""
        for file in self._files if topics else ():
            with self._noting_faults(file), self._open(file) as reader:
                if wanted := [one for one in (reader.connections if reader else ()) if one.topic in topics]:
                    for connection, time, raw in _read(reader, wanted, by_index):
                        raw = zstd.decompress(raw) if raw.startswith(ZSTD_MAGIC) else raw
                        yield Message(connection.topic, connection.msgtype, time, raw, connection.msgdef.data)

    @contextmanager
    def _noting_faults(self, file: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a damaged file can raise anything in a parser
            self.faults.setdefault(file, f"{file} cannot be read: {_one_line(error)}")

    @contextmanager
    def _open(self, file: Path) -> Iterator[Any]:
        """The file's reader, or None if it ends before its first record."""
        with ExitStack() as stack:
            plain = file
            if file.suffix == ".zstd":
                plain = Path(stack.enter_context(tempfile.TemporaryDirectory())) / file.stem
                with zstd.open(file) as packed, plain.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            if reader := self._mcap(file, plain) if plain.suffix == ".mcap" else self._sqlite(file, plain):
                reader.open()
                stack.callback(reader.close)
            yield reader

    def _mcap(self, file: Path, plain: Path) -> McapReader | None:
        length = mcap_repair.whole_length(plain)
        if length is None:
            return McapReader(plain)
        if file in self._finished:
            self.faults[file] = f"{file} has lost its end since it was recorded"
        else:
            self.cut_short.add(file)
        repaired: Any = mcap_repair.RepairedPath(plain, length)
        return McapReader(repaired) if length > len(mcap_repair.MAGIC) else None

    def _sqlite(self, file: Path, plain: Path) -> SqliteReader:
        journal = plain.with_name(f"{plain.name}-wal")
        if journal.exists() and journal.stat().st_size:
            self.faults[file] = f"{journal} holds messages that are not in the bag yet; run `ros2 bag reindex` on it"
        return SqliteReader(plain)


def listed_files(folder: Path) -> list[Path]:
    """The files that a recorder finished."""
    if not (folder / METADATA).exists():
        return []
    try:
        return [folder / Path(name).name for name in read_yaml(folder / METADATA)[INFORMATION]["relative_file_paths"]]
    except (KeyError, TypeError):
        raise LadiError(f"{folder / METADATA} does not describe a rosbag2") from None


def in_order(files: Collection[Path]) -> list[Path]:
    """bag_2 comes before bag_10."""
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))


def _files(path: Path, listed: list[Path]) -> list[Path]:
    if not path.exists():
        raise LadiError(f"there is no bag {path}")
    if path.suffix == ".bag" and path.is_file():
        raise LadiError(f"{path} is a ROS 1 bag; convert it with `rosbags-convert --src FILE --dst FOLDER`")
    found = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.endswith(SUFFIXES)]
    # Playing a compressed bag leaves each file unpacked beside its original.
    packed = {file.with_suffix("") for file in (*listed, *found) if file.suffix == ".zstd"}
    unlisted = [file for file in found if file not in {*listed, *packed} and not file.name.startswith("._")]
    if not listed and not unlisted:
        raise LadiError(f"{path} is not a bag: give a folder with .mcap or .db3 files, or one such file")
    return listed + in_order(unlisted)


def _read(reader: Any, connections: list[Connection], by_index: bool) -> Iterator[tuple[Connection, int, bytes]]:
    if isinstance(reader, McapReader) and not (by_index and any(chunk.channel_count for chunk in reader.chunks)):
        return reader.messages_scan(connections)
    return reader.messages(connections)


@cache
def _types(kind: str = "", definition: str = "") -> Typestore:
    if not kind:
        return get_typestore(Stores.ROS2_JAZZY)
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(definition, kind))
    return types


def _one_line(error: Exception) -> str:
    return " ".join(str(getattr(error, "strerror", None) or error).split())[:200] or type(error).__name__
