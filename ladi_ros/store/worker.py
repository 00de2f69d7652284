"""A thread for work on a folder or link that may hang, so that no caller hangs with it."""

import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any


class Worker:
    """Does its work in order. It is a daemon, unlike a pool's threads, so a hanging share cannot keep a node alive."""

    def __init__(self, name: str, patience_s: float, niceness: int = 0) -> None:
        self.patience_s = patience_s
        self._work: queue.SimpleQueue[tuple[Future, Callable[[], Any]] | None] = queue.SimpleQueue()
        self._step_began: float | None = None
        self._thread = threading.Thread(target=self._run, args=[niceness], name=name, daemon=True)
        self._thread.start()

    @property
    def is_stuck(self) -> bool:
        return self._patience_left() <= 0

    def submit(self, work: Callable[[], Any]) -> Future:
        self._work.put((future := Future[Any](), work))
        return future

    def note_progress(self) -> None:
        """For long work to call between its steps."""
        self._step_began = time.monotonic()

    def wait(self, future: Future) -> bool:
        """Whether it was done in time. Once the thread is stuck, nobody waits at all."""
        return bool(wait([future], max(0.0, self._patience_left())).done)

    def finish(self) -> None:
        """Wait for all the work so far, unless it gets stuck."""
        last = None if self.is_stuck or not self._thread.is_alive() else self.submit(lambda: None)
        while last and not self.wait(last) and not self.is_stuck:
            pass

    def close(self) -> None:
        """Ends after the work so far, unless that gets stuck."""
        self._work.put(None)
        while self._thread.is_alive() and not self.is_stuck:
            self._thread.join(self._patience_left())

    def _patience_left(self) -> float:
        began = self._step_began
        return self.patience_s - (0.0 if began is None else time.monotonic() - began)

    def _run(self, niceness: int) -> None:
        os.nice(niceness)  # on Linux, of this thread alone
        while self._do(self._work.get()):
            pass

    def _do(self, job: tuple[Future, Callable[[], Any]] | None) -> bool:
        if job and (future := job[0]).set_running_or_notify_cancel():
            self.note_progress()
            try:
                future.set_result(job[1]())
            except Exception as error:
                future.set_exception(error)
            self._step_began = None
        return job is not None
