"""The entrance for frames that nobody announced. A stream gives more of them than can be inspected."""

from collections.abc import Callable
from time import monotonic

from ladi_ros.imaging.pairing import FrameSet


class Admission:
    """Lets one such capture in when no other is under way. Only the newest waits; the others are counted."""

    def __init__(self, admit: Callable[[FrameSet], None], clock: Callable[[], float] = monotonic) -> None:
        self._admit, self._clock = admit, clock
        self._under_way: dict[str, float] = {}  # each capture's deadline, in case its end is never heard of
        self._waiting: FrameSet | None = None
        self.dropped_frames = 0

    @property
    def busy(self) -> bool:
        return bool(self._under_way)

    def begin(self, capture_id: str, time_limit_s: float) -> None:
        self._under_way[capture_id] = self._clock() + time_limit_s

    def end(self, capture_id: str) -> None:
        self._under_way.pop(capture_id, None)
        self.advance()

    def offer(self, frames: FrameSet) -> None:
        if self._waiting:
            self.drop(self._waiting)
        self._waiting = frames
        self.advance()

    def drop(self, frames: FrameSet) -> None:
        self.dropped_frames += len(frames.stamps)

    def advance(self) -> None:
        self._under_way = {one: deadline for one, deadline in self._under_way.items() if deadline > self._clock()}
        if self._waiting and not self.busy:
            frames, self._waiting = self._waiting, None
            self._admit(frames)
