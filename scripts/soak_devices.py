"""What the soak puts around the cell: a cutter that watches the hot folder, and a wall clock that can be stepped."""

import os
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class FolderCutter:
    """Reads each file the moment that it shows, and then deletes whatever has that name."""

    def __init__(self, folder: Path) -> None:
        self.jobs: list[tuple[str, bytes]] = []
        self._folder, self._taking = folder, threading.Lock()
        self._open: set[Path] = set()  # read, and still to be deleted
        self._slow = False
        folder.mkdir()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        with self._taking:
            self._folder.rename(self._folder.with_name("unplugged"))

    def start(self) -> None:
        self._folder.with_name("unplugged").rename(self._folder)

    @contextmanager
    def holding_files_open(self) -> Iterator[None]:
        self._slow = True
        yield
        with self._taking:
            self._slow = False
            self._delete()

    @contextmanager
    def hanging(self, staged: Path) -> Iterator[None]:
        """Opening a pipe blocks, as opening a file does on a share whose server has gone."""
        staged.unlink(missing_ok=True)
        os.mkfifo(staged)
        yield
        with os.fdopen(os.open(staged, os.O_RDONLY | os.O_NONBLOCK)):
            staged.unlink(missing_ok=True)

    def _watch(self) -> None:
        while True:
            with self._taking:
                for path in sorted(set(self._folder.glob("[!.]*")) - self._open):
                    with suppress(FileNotFoundError):  # taken back just now
                        self.jobs.append((path.name, path.read_bytes()))
                        self._open.add(path)
                if not self._slow:
                    self._delete()
            time.sleep(0.02)

    def _delete(self) -> None:
        while self._open:
            self._open.pop().unlink(missing_ok=True)


class WallClock:
    """Of the processes that are started with its environment."""

    def __init__(self, folder: Path) -> None:
        self._file, library, self.offset_s = folder / "clock", folder / "clock.so", 0
        self._file.write_bytes(bytes(8))
        source = Path(__file__).with_name("soak_clock.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
        self.environment = {"LD_PRELOAD": str(library), "SOAK_CLOCK": str(self._file)}

    def step(self) -> None:
        """An hour back, and the next time forward again."""
        self.offset_s = -3600 - self.offset_s
        with self._file.open("r+b") as file:
            file.write(struct.pack("q", self.offset_s))
