"""MCAP files that a kill or a power cut left without an end. Every record before the cut is whole."""

import io
import os
import struct
from pathlib import Path
from typing import Any, BinaryIO

MAGIC = b"\x89MCAP0\r\n"
RECORD = struct.Struct("<BQ")  # an opcode, and the length of what follows
FOOTER, DATA_END = 0x02, 0x0F
ENDING = RECORD.pack(DATA_END, 4) + bytes(4) + RECORD.pack(FOOTER, 20) + bytes(20) + MAGIC  # says: no index


def whole_length(path: Path) -> int | None:
    """Where the last whole record ends, or None if the file is not cut short."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if not MAGIC.startswith(file.read(len(MAGIC))):
            return None
        file.seek(max(size - len(MAGIC), len(MAGIC)))
        if file.read() == MAGIC:
            return None
        end = len(MAGIC)
        while end + RECORD.size <= size:
            file.seek(end)
            opcode, length = RECORD.unpack(file.read(RECORD.size))
            # A power cut can leave zeros.
            if opcode in (0, FOOTER, DATA_END) or end + RECORD.size + length > size:
                break
            end += RECORD.size + length
    return end


def repair(path: Path, length: int) -> None:
    with path.open("r+b") as file:
        file.truncate(length)
        file.seek(length)
        file.write(ENDING)
        file.flush()
        os.fsync(file.fileno())


class RepairedPath:
    """A path that reads a file as if it were repaired. The file is left alone: it may still be being written."""

    def __init__(self, path: Path, length: int) -> None:
        self._path, self._length = path, length

    def open(self, _mode: str) -> BinaryIO:
        return io.BufferedReader(_RepairedFile(self._path, self._length))


class _RepairedFile(io.FileIO):
    # FileIO's own would not go through readinto.
    read, readall = io.RawIOBase.read, io.RawIOBase.readall  # type: ignore[assignment]

    def __init__(self, path: Path, length: int) -> None:
        super().__init__(path)
        self._length = length

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            offset, whence = self._length + len(ENDING) + offset, os.SEEK_SET
        return super().seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        position = self.tell()
        if position < self._length:
            return super().readinto(memoryview(buffer)[: self._length - position])
        rest = ENDING[position - self._length :][: len(buffer)]
        buffer[: len(rest)] = rest
        self.seek(position + len(rest))
        return len(rest)
