"""Frames from several cameras, and the jobs announced for them, sorted into captures by their stamps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

MOST_WAITING = 3  # frames are large
# Frames with a stamp that was seen before (an unset clock) belong together only if they arrive together.
REPEATED_STAMP_S = 2.0


@dataclass(eq=False)
class FrameSet:
    """Stamps are in nanoseconds. `job` is None if nobody announced the frames."""

    stamp: int
    deadline: float
    job: Any = None
    stamps: dict[str, int] = field(default_factory=dict)
    frames: dict[str, Any] = field(default_factory=dict)
    abandoned: bool = False  # its failure is known, so it only soaks up late frames


class Pairing:
    """Every set ends once: whole in `complete`, or in `fail` with a sentence that names the missing cameras."""

    def __init__(
        self,
        cameras: Sequence[str],
        tolerance_s: float,
        timeout_s: float,
        complete: Callable[[FrameSet], None],
        fail: Callable[[FrameSet, str], None],
    ) -> None:
        self._cameras, self._tolerance_ns, self._timeout_s = cameras, tolerance_s * 1e9, timeout_s
        self._complete, self._fail = complete, fail
        self._sets: list[FrameSet] = []
        self._last_stamps: dict[str, int] = {}

    def expect(self, stamp: int, job: Any, time_limit_s: float) -> None:
        self._sets = [old for old in self._sets if not (old.abandoned and self._near(old, stamp))]
        self._sets.append(FrameSet(stamp, monotonic() + (time_limit_s or self._timeout_s), job))

    def abandon(self, is_meant: Callable[[Any], bool]) -> None:
        """Forget a job that failed elsewhere."""
        for waiting in self._sets:
            if waiting.job is not None and is_meant(waiting.job):
                self._abandon(waiting)

    def add(self, camera: str, stamp: int, frame: Any) -> None:
        # A repeated stamp is a new capture. The earlier one must not be completed with its frames.
        for earlier in [old for old in self._sets if old.stamps.get(camera) == stamp]:
            self._give_up(earlier, "before the next capture came")
        self._sets = [old for old in self._sets if old.stamps.get(camera) != stamp]
        open_sets = [old for old in self._sets if camera not in old.stamps and self._near(old, stamp)]
        chosen = min(open_sets, key=lambda old: abs(old.stamp - stamp), default=None)
        if chosen is None:
            self._sets.append(chosen := FrameSet(stamp, float("inf")))
        repeated = chosen.job is None and stamp in (0, self._last_stamps.get(camera))
        chosen.stamps[camera] = self._last_stamps[camera] = stamp
        if not chosen.abandoned:
            chosen.frames[camera] = frame
            chosen.deadline = min(chosen.deadline, monotonic() + (REPEATED_STAMP_S if repeated else self._timeout_s))
        if len(chosen.stamps) == len(self._cameras):
            self._sets.remove(chosen)
            if not chosen.abandoned:
                self._complete(chosen)
        for oldest in [old for old in self._sets if old.frames][:-MOST_WAITING]:
            self._give_up(oldest, "before the next captures came")

    def expire(self) -> None:
        for late in [old for old in self._sets if monotonic() > old.deadline]:
            if late.abandoned:
                self._sets.remove(late)
            else:
                self._give_up(late, "in time")

    def _near(self, waiting: FrameSet, stamp: int) -> bool:
        return abs(waiting.stamp - stamp) <= self._tolerance_ns

    def _give_up(self, waiting: FrameSet, when: str) -> None:
        if not waiting.abandoned:
            missing = " or ".join(name for name in self._cameras if name not in waiting.stamps)
            self._abandon(waiting)
            if waiting.job is None:
                self._sets.remove(waiting)
            self._fail(waiting, f"no frame came from camera {missing} {when}")

    def _abandon(self, waiting: FrameSet) -> None:
        waiting.abandoned, waiting.deadline = True, monotonic() + self._timeout_s
        waiting.frames.clear()
