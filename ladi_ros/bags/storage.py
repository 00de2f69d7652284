"""Readers of rosbag2's two kinds of file.

For a type that it cannot resolve, such as an action's hidden topics, rosbag2 writes the schema encoding `unknown` or
none. The readers of rosbags then refuse the whole file.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection, ConnectionExtRosbag2, MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag2 import storage_mcap


class McapReader(storage_mcap.McapReader):
    def __init__(self, path: Any) -> None:
        super().__init__(path)
        self.schemas = _Schemas()


class _Schemas(dict[int, storage_mcap.Schema]):
    def __setitem__(self, key: int, schema: storage_mcap.Schema) -> None:
        super().__setitem__(key, schema if schema.encoding == "ros2msg" else schema._replace(encoding=""))


class SqliteReader:
    def __init__(self, path: Path) -> None:
        self._uri = f"{path.resolve(strict=True).as_uri()}?immutable=1"
        self.connections: list[Connection] = []

    def open(self) -> None:
        self._database = sqlite3.connect(self._uri, uri=True)
        select, definitions = self._database.execute, {}
        if select("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchone():  # since Iron
            definitions = dict(select("SELECT topic_type, encoded_message_definition FROM message_definitions"))
        counts = dict(select("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
        for key, topic, kind in select("SELECT id, name, type FROM topics"):
            definition = MessageDefinition(MessageDefinitionFormat.MSG, definitions.get(kind, ""))
            count, extras = counts.get(key, 0), ConnectionExtRosbag2("cdr", [])
            self.connections.append(Connection(key, topic, kind, definition, "", count, extras, self))

    def close(self) -> None:
        self._database.close()

    def messages(self, connections: Sequence[Connection]) -> Iterator[tuple[Connection, int, bytes]]:
        wanted = {one.id: one for one in connections}
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(wanted))})"
        for key, time, raw in self._database.execute(f"{query} ORDER BY timestamp", list(wanted)):
            yield wanted[key], time, raw
