"""A folder that the cutter's software watches.

A job is written under a hidden name, then renamed. So the cutter never sees a part, and after a crash the hidden file
tells whether the rename happened, even if the cutter has taken the job away since.
"""

import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ladi_ros.errors import LadiError
from ladi_ros.export.names import free_stem


class HotFolder:
    needs_operator = False

    def __init__(self, folder: Path, owner: str) -> None:
        """Cells that share a folder must differ in owner."""
        self._folder = folder.absolute()
        # One job is staged at a time, so the next replaces whatever a crash left here.
        self._staged = self._folder / f".{uuid.uuid5(uuid.NAMESPACE_URL, owner).hex}.staged"

    def check(self) -> None:
        # Never made here: in place of a share that is not mounted, a new folder would swallow every hide.
        if not self._folder.is_dir():
            raise LadiError(f"the hot folder {self._folder} does not exist; make it, or mount its share")
        if not os.access(self._folder, os.W_OK | os.X_OK):
            raise LadiError(f"the hot folder {self._folder} is read-only; give this user write access")

    def send(self, stem: str, suffix: str, render: Callable[[], bytes], begin: Callable[[str, str], None]) -> bool:
        self.check()
        try:
            with self._staged.open("wb") as file:
                file.write(render())
                file.flush()
                os.fsync(file.fileno())
            self._sync()
            path = self._folder / (free_stem(stem, lambda stem: (self._folder / (stem + suffix)).exists()) + suffix)
            begin(json.dumps([str(self._staged), self._folder.stat().st_ino]), str(path))
        except (LadiError, OSError) as error:
            with suppress(OSError):
                self._staged.unlink()
            if isinstance(error, OSError):
                raise LadiError(f"the hot folder {self._folder}: {error.strerror}") from error
            raise
        self._staged.rename(path)
        self._sync()
        return True

    def arrived(self, receipt: str) -> bool | None:
        try:
            name, inode = json.loads(receipt)
            staged = Path(name)
            return not staged.exists() if staged.parent.stat().st_ino == inode else None
        except (OSError, ValueError):  # the folder is gone, or the job went over another link
            return None

    def close(self) -> None:
        pass

    def _sync(self) -> None:
        """Make the folder's entries outlast a power cut. Some network shares cannot."""
        with suppress(OSError):
            descriptor = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
