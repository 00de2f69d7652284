"""A folder that the cutter's software watches, and that several cells may share.

A job is written under a hidden name, then renamed. So the cutter never sees a part, and after a crash the hidden file
tells whether the rename happened, even if the cutter has taken the job away since.

A job that is taken back stays under another hidden name, which keeps every cell from using its name again: the cutter
may have it open, and will delete whatever has that name when it is done.
"""

import ctypes
import errno
import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ladi_ros.errors import LadiError
from ladi_ros.export.names import free_stem
from ladi_ros.files import sync_folder

RECALLED, LINKING = ".recalled", ".linking"
RECALLED_KEPT_S = 30 * 24 * 3600
AT_FDCWD, RENAME_NOREPLACE = -100, 1


class HotFolder:
    needs_operator = False

    def __init__(self, folder: Path, owner: str) -> None:
        """Cells that share a folder must differ in owner."""
        self._folder = folder.absolute()
        self.when_stuck = f"the hot folder {self._folder} does not answer; check its share and the network"
        # One job is staged at a time, so the next replaces whatever a crash left here.
        self.staged = self._folder / f".{uuid.uuid5(uuid.NAMESPACE_URL, owner).hex}.staged"

    def check(self) -> None:
        # Never made here: in place of a share that is not mounted, a new folder would swallow every hide.
        if not self._folder.is_dir():
            raise LadiError(f"the hot folder {self._folder} does not exist; make it, or mount its share")
        if not os.access(self._folder, os.W_OK | os.X_OK):
            raise LadiError(f"the hot folder {self._folder} is read-only; give this user write access")

    def send(self, stem: str, suffix: str, render: Callable[[], bytes], begin: Callable[[str, str], None]) -> bool:
        self.check()
        begun = False
        try:
            self.staged.with_suffix(LINKING).unlink(missing_ok=True)
            with self.staged.open("wb") as file:
                file.write(render())
                file.flush()
                os.fsync(file.fileno())
            sync_folder(self._folder)
            while True:
                path = self._folder / (free_stem(stem, lambda stem: self._is_taken(stem + suffix)) + suffix)
                begin(json.dumps([str(self.staged), self._folder.stat().st_ino]), str(path))
                begun = True
                with suppress(FileExistsError):  # another cell was quicker to the name
                    _publish(self.staged, path)
                    break
        except (LadiError, OSError) as error:
            if not begun:  # from then on it is evidence
                with suppress(OSError):
                    self.staged.unlink()
            if isinstance(error, OSError):
                raise LadiError(f"the hot folder {self._folder}: {error.strerror}") from error
            raise
        sync_folder(self._folder)
        return True

    def arrived(self, receipt: str) -> bool | None:
        try:
            name, inode = json.loads(receipt)
            staged = Path(name)
            if staged.parent.stat().st_ino != inode or staged.with_suffix(LINKING).exists():
                return None
            return not staged.exists()
        except (OSError, ValueError):  # the folder is gone, or the job went over another link
            return None

    def close(self) -> None:
        pass

    def _is_taken(self, name: str) -> bool:
        """In this order, since a recall turns the first into the second."""
        return os.path.lexists(self._folder / name) or _recalled(self._folder / name).exists()


def take_back(file: Path, is_ours: Callable[[bytes], bool]) -> bool:
    """True if the job has been taken back, now or before a crash. False if the cutter has taken it away."""
    hidden = _recalled(file)
    with suppress(FileNotFoundError):
        if not hidden.exists() and is_ours(file.read_bytes()):
            file.rename(hidden)
    if not hidden.exists():
        file.parent.stat()  # raises if it is the folder that is missing
        return False
    sync_folder(file.parent)
    with suppress(OSError):
        now = hidden.stat().st_ctime  # by the share's own clock
        for old in file.parent.glob(f".*{RECALLED}"):
            if now - old.stat().st_ctime > RECALLED_KEPT_S:
                old.unlink()
    return True


def _recalled(file: Path) -> Path:
    return file.with_name(f".{file.name}{RECALLED}")


def _publish(staged: Path, path: Path) -> None:
    """Rename, but raise FileExistsError rather than replace a file."""
    try:
        _rename_without_replacing(staged, path)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOSYS):
            raise
        # NFS has no such rename. A link takes two steps, and the name in between says that the job may be out.
        linking = staged.rename(staged.with_suffix(LINKING))
        try:
            os.link(linking, path)
        except OSError as refusal:
            linking.rename(staged)
            if refusal.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS):
                raise
            staged.rename(path)  # it has no links either, so only the look at the name just now guards it
        else:
            linking.unlink()


def _rename_without_replacing(source: Path, target: Path) -> None:
    """Python has no call for it."""
    if ctypes.CDLL(None, use_errno=True).renameat2(AT_FDCWD, bytes(source), AT_FDCWD, bytes(target), RENAME_NOREPLACE):
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
