"""The cell's side of the exchange with the PLC: one edge of `start` is one hide, and nothing else is."""

import math
import time
from collections.abc import Callable

from ladi_ros.devices.plc.registers import OPEN, RESULTS, STARTS, STATES, UNKNOWN, Answer, Link, to_text, to_words
from ladi_ros.devices.plc.settings import PlcSettings
from ladi_ros.errors import LadiError

JOB = ("hide_id", "lot", "recipe")


class Handshake:
    def __init__(self, settings: PlcSettings, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings, self._clock = settings, clock
        self.link = Link(settings)
        self.answer = Answer.NONE
        self.asking = False  # a start is set, and awaits its answer
        self._beat: int | None = None
        self._beat_changed = -math.inf
        self._armed = False  # start has been seen at 0, and the PLC has been alive ever since
        self._hide_id: str | None = None

    @property
    def alive(self) -> bool:
        return self._clock() - self._beat_changed < self._settings.heartbeat_timeout_s

    def read(self) -> dict[str, str | bool] | None:
        """The fields of a goal, once for each start. Raises LadiError for a lost link, and ValueError for bad text."""
        try:
            (beat,), (start,) = self.link.read("plc_heartbeat"), self.link.read("start")
            if not self.alive:
                self._forget()
            if self._beat not in (None, beat):
                self._beat_changed = self._clock()
            self._beat, armed, self._armed = beat, self._armed, self.alive and not start
            if not start:
                self.answer, self.asking = Answer.NONE, False
            elif armed:
                texts = {name: self.link.read(name) for name in JOB}
                self.asking = True
                flags = {STARTS[start]: True} if start in STARTS else {}
                return {**{name: to_text(words, self._settings) for name, words in texts.items()}, **flags}
            elif not self.answer and not self.asking:
                self.answer = Answer.IGNORED
            return None
        except LadiError:
            self._lose()
            raise

    def reply(self, answer: Answer) -> None:
        """To the start that read() gave, unless the PLC has since taken it back."""
        if self.asking:
            self.answer, self.asking = answer, False

    def write(self, state: str, result: str, hide_id: str | None) -> None:
        """In an order in which the PLC never sees one hide's result beside another's id, or beside a new answer.

        With no hide (None) the PLC keeps the id and result that it has, but UNKNOWN replaces a result that is open.
        """
        try:
            if hide_id is not None:
                if hide_id != self._hide_id:
                    self.link.write("result", [0])
                self.link.write("result_hide_id", to_words(hide_id, self._settings))
                self._hide_id = hide_id
                self.link.write("result", [RESULTS.index(result) if result in RESULTS else 0])
            elif result == UNKNOWN and self.link.read("result")[0] in map(RESULTS.index, OPEN):
                self.link.write("result", [RESULTS.index(UNKNOWN)])
            self.link.write("state", [STATES.index(state) if self.alive else 0])
            self.link.write("answer", [self.answer])
            self.link.write("cell_heartbeat", [int(self._clock()) % 2**15])
        except LadiError:
            self._lose()
            raise

    def _lose(self) -> None:
        self._beat, self._beat_changed, self._hide_id = None, -math.inf, None
        self._forget()

    def _forget(self) -> None:
        """The PLC may have gone on to another hide unseen, so an earlier answer no longer holds."""
        self.answer, self.asking, self._armed = Answer.NONE, False, False
