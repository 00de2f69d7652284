"""Tells the store's own database from a copy of it, such as a restored backup.

Each change makes a new empty file, and the database notes its name and the time of its inode, which no copy can keep.
The file before it is deleted. So a copy either names a file that has gone, or finds one that was made anew.
"""

import os
import uuid
from pathlib import Path

PATTERN = "seal-*"


def new_seal(folder: Path) -> str:
    with (path := folder / f"seal-{uuid.uuid4().hex}").open("xb") as file:
        os.fsync(file.fileno())
    return _seal_of(path)


def seals(folder: Path) -> list[str]:
    return [_seal_of(path) for path in folder.glob(PATTERN)]


def remove_other_seals(folder: Path, seal: str) -> None:
    for path in folder.glob(PATTERN):
        if not seal.startswith(path.name):
            path.unlink()


def _seal_of(path: Path) -> str:
    return f"{path.name} {path.stat().st_ctime_ns}"
