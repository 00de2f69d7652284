"""Takes pending hides to the cutter, each once.

The store says `sending` before the cutter can have anything. So after a crash or a broken link, a hide is either still
pending and safe to send, or sending, and then it is held unless the link can prove what happened.
"""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Protocol

from ladi_ros.errors import LadiError
from ladi_ros.export.formats import SUFFIXES, cutter_file
from ladi_ros.export.profile import Profile
from ladi_ros.hide import Reason
from ladi_ros.store.database import Conflict, Database
from ladi_ros.store.recall import INSPECTED_AGAIN, UNCONFIRMED, forget_file, hold, take_back
from ladi_ros.store.record import PENDING, SENDING, Kind, Record, Search
from ladi_ros.store.result_writer import ResultWriter
from ladi_ros.store.schema import DAMAGED, digest
from ladi_ros.store.worker import Worker

PATIENCE_S = 5.0  # that a caller waits for the cutter before hearing that the hide is pending


class Link(Protocol):
    needs_operator: bool  # the cutter cannot say that it is ready, so the operator must
    when_stuck: str  # the fault, if a step of this link is only ever slow because it hangs

    def send(self, stem: str, suffix: str, render: Callable[[], bytes], begin: Callable[[str, str], None]) -> bool:
        """False if the cutter is not ready. Calls begin(receipt, file) before the cutter can have any of the job."""

    def arrived(self, receipt: str) -> bool | None:
        """What became of a job that was begun: None if that cannot be known."""


class Delivery:
    """Only its own thread touches the link, so no caller waits longer than PATIENCE_S for a share that hangs."""

    def __init__(self, database: Database, link: Link, profile: Profile, results: ResultWriter) -> None:
        self._database, self._link, self._profile, self._results = database, link, profile, results
        self.worker = Worker("delivery", PATIENCE_S)
        self._round: Future | None = None
        self._arrived: set[str] = set()  # known to have arrived, while a full disk keeps the store from saying so
        self._send_fault = self._recall_fault = ""

    @property
    def fault(self) -> str:
        """Why the latest attempt to send a job, or to take one back, failed or does not end."""
        stuck = self._link.when_stuck * self.worker.is_stuck
        return stuck or "; ".join(filter(None, (self._send_fault, self._recall_fault)))

    def send(self, record: Record, operator_ready: bool = False) -> Record:
        """Offer a pending hide now. A link that fails leaves it pending or held, and the fault says why."""
        if operator_ready or not (self._link.needs_operator or self.worker.is_stuck):
            attempt = self.worker.submit(partial(self._send, record))
            if self.worker.wait(attempt) and operator_ready and not attempt.result():
                raise LadiError(f"the cutter is not ready for hide {record.name!r}")
        return self._database.get(record.capture_id)

    def recall(self) -> None:
        """Take back every file that is to go. What cannot be done now is done in a later round."""
        is_owed = self._database.to_recall() and not self.worker.is_stuck
        if is_owed and self.worker.wait(attempt := self.worker.submit(self._recall_all)):
            attempt.result()

    def retry(self) -> Future:
        """Start a round of recalls and pending hides, unless one is under way."""
        if self._round is not None and self._round.done():
            finished, self._round = self._round, None
            finished.result()
        self._round = self._round or self.worker.submit(self._go_round)
        return self._round

    def _go_round(self) -> None:
        """Offers the pending hides, oldest first, until the link fails."""
        try:
            self._settle_interrupted()
            self._recall_all()
            if not (pending := self._database.search(Search(states=(PENDING,)))):
                self._send_fault = ""
            for record in [] if self._link.needs_operator else reversed(pending):
                self.worker.note_progress()
                with suppress(Conflict):
                    self._send(record)
        except (LadiError, OSError) as error:
            self._send_fault = str(error)

    def _recall_all(self, link_is_up: bool = False) -> None:
        owed = [record for record in self._database.to_recall() if record.state != SENDING]
        faults = [self._recall(record, link_is_up) for record in owed]
        self._recall_fault = next(filter(None, faults), "")

    def _recall(self, record: Record, link_is_up: bool) -> str:
        """Returns the fault, if any."""
        try:
            if (now := take_back(self._database, record)).revision != record.revision:
                self._results.refile_later(now)
        except OSError as error:
            if not (link_is_up and isinstance(error, FileNotFoundError)):
                return f"the outdated job {record.file} cannot be taken back ({error.strerror}); it must not be cut"
            forget_file(self._database, record)  # its folder is gone, and is no longer the cell's
        return ""

    def _send(self, seen: Record) -> bool:
        """False if the cutter is not ready for it."""
        job = b""

        def render() -> bytes:
            nonlocal job
            job = self._job(seen)
            return job

        def begin(receipt: str, file: str) -> None:
            fields = {"receipt": receipt, "file": file, "file_digest": digest(job)}
            with self._database.transaction():
                if self._database.get(seen.capture_id).state == SENDING:  # another cell was quicker to the name
                    self._database.annotate(seen.capture_id, **fields)
                else:
                    self._database.apply(seen, Kind.SENDING, "on its way to the cutter", None, **fields)

        self._settle_interrupted()  # first, since the next job wipes out the evidence
        if (record := self._database.get(seen.capture_id, seen.revision)).state != PENDING:
            raise Conflict(f"hide {record.name!r} is {record.state}, not pending")
        cause = ""
        try:
            if sent := self._link.send(self._results.stem(record), SUFFIXES[self._profile.format], render, begin):
                self._arrived.add(record.capture_id)
        except Conflict:
            raise
        except (LadiError, OSError) as error:
            cause = str(error)
            raise
        finally:
            self._send_fault = cause
            if (record := self._database.get(record.capture_id)).state == SENDING:
                self._settle(record, cause)
        return sent

    def _job(self, seen: Record) -> bytes:
        """The cutter's file. A hide that cannot have one is held, or it would stand in the way of every later hide."""
        hide_map = self._database.hide_map(seen.capture_id)
        if self._database.is_outdated(seen):  # it was on its way, and came back, while its id was inspected again
            raise self._held(seen, INSPECTED_AGAIN)
        if hide_map is None or hide_map.status != "ready":
            raise self._held(seen, DAMAGED)
        self._recall_all(link_is_up=True)  # a hot folder that was away may be back with an outdated file
        for record in (self._database.get(seen.capture_id), *self._database.with_id_of(seen)):
            if record.recall:
                raise Conflict(f"the earlier job {record.file} cannot be taken back; remove it")
        try:
            return cutter_file(hide_map, self._profile)
        except Exception as error:
            raise self._held(seen, Reason("not_drawn", f"The cutter's file could not be made ({error}).")) from error

    def _held(self, seen: Record, reason: Reason) -> Conflict:
        self._results.refile_later(hold(self._database, seen, reason))
        return Conflict(f"hide {seen.name!r}: {reason.text}")

    def _settle_interrupted(self) -> None:
        for record in self._database.search(Search(states=(SENDING,))):
            self._settle(record, "the cutter interface was interrupted")

    def _settle(self, record: Record, cause: str) -> None:
        arrived = record.capture_id in self._arrived or self._link.arrived(record.receipt)
        with self._database.transaction():
            record = self._database.get(record.capture_id)
            if arrived:
                self._database.apply(record, Kind.DELIVERED, record.file or "the cutter has it", receipt="")
            elif arrived is False:
                back = self._database.apply(record, Kind.NOT_SENT, f"not sent: {cause}", receipt="", file="", recall="")
                if record.recall:  # its id was inspected again meanwhile
                    hold(self._database, back, INSPECTED_AGAIN)
            else:
                hold_unconfirmed(self._database, record, cause)
        self._arrived.discard(record.capture_id)


def hold_unconfirmed(database: Database, record: Record, cause: str) -> None:
    reason = Reason(UNCONFIRMED, f"The cutter may or may not have this hide; look there first ({cause}).")
    hold(database, record, reason, Kind.UNCONFIRMED, receipt="")
