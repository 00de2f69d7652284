"""Frames from several cameras, and the jobs announced for them, sorted into captures by their stamps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

MOST_WAITING = 4  # frames are large
# Frames with a stamp that was seen before (an unset clock) belong together only if they arrive together.
REPEATED_STAMP_S = 2.0


@dataclass(eq=False)
class FrameSet:
    """Stamps are in nanoseconds. `job` is None if nobody announced the frames."""

    stamp: int
    deadline: float
    job: Any = None
    tolerance: float = 0.0  # a job takes only frames with exactly its stamp
    stamps: dict[str, int] = field(default_factory=dict)
    frames: dict[str, Any] = field(default_factory=dict)
    abandoned: bool = False  # its failure is known, so its late frames are thrown away


class Pairing:
    """Every set ends once: whole in `complete`, or in `fail` with a sentence that names the missing cameras.

    `clock` gives seconds. A replay passes the times at which the frames were recorded, and so pairs as the line did.
    """

    def __init__(
        self,
        cameras: Sequence[str],
        tolerance_s: float,
        timeout_s: float,
        complete: Callable[[FrameSet], None],
        fail: Callable[[FrameSet, str], None],
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._cameras, self._tolerance_ns, self._timeout_s = cameras, tolerance_s * 1e9, timeout_s
        self._complete, self._fail, self._clock = complete, fail, clock
        self._sets: list[FrameSet] = []  # those that have frames are in the order of their first
        self._last_stamps: dict[str, int] = {}

    def expect(self, stamp: int, job: Any, time_limit_s: float) -> None:
        self._sets = [old for old in self._sets if not (old.abandoned and old.stamp == stamp)]
        self._sets.append(FrameSet(stamp, self._clock() + (time_limit_s or self._timeout_s), job))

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
        chosen = self._set_for(camera, stamp)
        repeated = chosen.job is None and stamp in (0, self._last_stamps.get(camera))
        chosen.stamps[camera] = self._last_stamps[camera] = stamp
        if not chosen.abandoned:
            chosen.frames[camera] = frame
            chosen.deadline = min(chosen.deadline, self._clock() + (REPEATED_STAMP_S if repeated else self._timeout_s))
        # Streamed frames never push out a job's.
        waiting = [old for old in self._sets if old.frames and (old.job is None or chosen.job is not None)]
        whole = len(chosen.stamps) == len(self._cameras)
        # Each camera's frames keep their order, so the sets before a whole one will stay as they are.
        for earlier in waiting[: waiting.index(chosen) if whole and chosen in waiting else -MOST_WAITING]:
            self._give_up(earlier, "before the next capture came")
        if whole:
            self._sets.remove(chosen)
            if not chosen.abandoned:
                self._complete(chosen)

    def expire(self) -> None:
        for late in [old for old in self._sets if self._clock() >= old.deadline]:
            if late.abandoned:
                self._sets.remove(late)
            else:
                self._give_up(late, "in time")

    def _set_for(self, camera: str, stamp: int) -> FrameSet:
        # Within the tolerance, a fast camera's next frame must not stand in for one that was lost.
        interval = abs(stamp - self._last_stamps.get(camera, stamp)) or math.inf
        tolerance = min(self._tolerance_ns, 0.75 * interval)
        near = [
            old
            for old in self._sets
            if camera not in old.stamps and abs(old.stamp - stamp) <= min(old.tolerance, tolerance)
        ]
        new = FrameSet(stamp, math.inf, tolerance=tolerance)
        chosen = min(near, key=lambda old: (old.job is None, abs(old.stamp - stamp)), default=new)
        if not chosen.stamps:
            self._sets = [*(old for old in self._sets if old is not chosen), chosen]
        return chosen

    def _give_up(self, waiting: FrameSet, when: str) -> None:
        if not waiting.abandoned:
            missing = " or ".join(name for name in self._cameras if name not in waiting.stamps)
            if waiting.job is None:
                self._sets.remove(waiting)
            self._fail(waiting, f"no frame came from camera {missing} {when}")
            self._abandon(waiting)

    def _abandon(self, waiting: FrameSet) -> None:
        waiting.abandoned, waiting.deadline, waiting.frames = True, self._clock() + self._timeout_s, {}
