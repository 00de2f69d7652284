"""Takes pending hides to the cutter, each once.

The store says `sending` before the cutter can have anything. So after a crash or a broken link, a hide is either still
pending and safe to send, or sending, and then it is held unless the link can prove what happened.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from ladi_ros.errors import LadiError
from ladi_ros.export.formats import SUFFIXES, cutter_file
from ladi_ros.export.profile import Profile
from ladi_ros.hide import Reason
from ladi_ros.store.database import Conflict, Database
from ladi_ros.store.recall import UNCONFIRMED, digest, forget_file, take_back
from ladi_ros.store.record import DELIVERED, HELD, PENDING, SENDING, Record, Search


class Link(Protocol):
    needs_operator: bool  # the cutter cannot say that it is ready, so the operator must

    def send(self, stem: str, suffix: str, render: Callable[[], bytes], begin: Callable[[str, str], None]) -> bool:
        """False if the cutter is not ready. Calls begin(receipt, file) before the cutter can have any of the job."""

    def arrived(self, receipt: str) -> bool | None:
        """What became of a job that was begun: None if that cannot be known."""


class Delivery:
    def __init__(
        self,
        database: Database,
        link: Link,
        profile: Profile,
        stem: Callable[[Record], str],
        on_recall: Callable[[Record], None],
    ) -> None:
        self._database, self._link, self._profile, self._stem = database, link, profile, stem
        self._on_recall = on_recall
        self._one_at_a_time = threading.RLock()
        self._arrived: set[str] = set()  # known to have arrived, while a full disk keeps the store from saying so
        self._send_fault = self._recall_fault = ""

    @property
    def fault(self) -> str:
        """Why the latest attempt to send a job, or to take one back, failed."""
        return "; ".join(filter(None, (self._send_fault, self._recall_fault)))

    def retry(self) -> None:
        """Settle what a crash left open, then offer the pending hides, oldest first, until the link fails."""
        try:
            with self._one_at_a_time:
                for record in self._database.search(Search(states=(SENDING,))):
                    self._settle(record, "the cutter interface was interrupted")
            self.recall()
            if not (pending := self._database.search(Search(states=(PENDING,)))):
                self._send_fault = ""
            for record in [] if self._link.needs_operator else reversed(pending):
                with suppress(Conflict):
                    self.send(record)
        except (LadiError, OSError) as error:
            self._send_fault = str(error)

    def recall(self, link_is_up: bool = False) -> None:
        """Take back every file that is to go. Never during a send, which may give a new job such a file's name."""
        faults = []
        if self._database.to_recall():
            with self._one_at_a_time:
                owed = [record for record in self._database.to_recall() if record.state != SENDING]
                faults = [self._recall(record, link_is_up) for record in owed]
        self._recall_fault = next(filter(None, faults), "")

    def _recall(self, record: Record, link_is_up: bool) -> str:
        """Returns the fault, if any."""
        try:
            if (now := take_back(self._database, record)).revision != record.revision:
                self._on_recall(now)
        except OSError as error:
            if not (link_is_up and isinstance(error, FileNotFoundError)):
                return f"the outdated job {record.file} cannot be taken back ({error.strerror}); it must not be cut"
            forget_file(self._database, record)  # its folder is gone, and is no longer the cell's
        return ""

    def send(self, seen: Record) -> bool:
        """Offer a pending hide. False if the cutter is not ready for it."""

        job = b""

        def begin(receipt: str, file: str) -> None:
            fields: dict[str, Any] = {"receipt": receipt, "file": file, "file_digest": digest(job)}
            self._database.change(seen, SENDING, "on its way to the cutter", **fields)

        def render() -> bytes:
            nonlocal job
            hide_map = self._database.hide_map(seen.capture_id)
            if hide_map is None or hide_map.status != "ready":
                raise Conflict(f"hide {seen.name!r} is not ready")
            self.recall(link_is_up=True)  # a hot folder that was away may be back with an outdated file
            for record in (self._database.get(seen.capture_id), *self._database.with_id_of(seen)):
                if record.recall:
                    raise Conflict(f"the earlier job {record.file} cannot be taken back; remove it")
            try:
                job = cutter_file(hide_map, self._profile)
            except Exception as error:  # left pending, it would stand in the way of every later hide
                reason = Reason("not_drawn", f"The cutter's file could not be made ({error}).")
                self._database.change(seen, HELD, reason.text, replace(hide_map, reasons=(reason,)))
                raise Conflict(reason.text) from error
            return job

        with self._one_at_a_time:
            if (record := self._database.get(seen.capture_id, seen.revision)).state != PENDING:
                raise Conflict(f"hide {record.name!r} is {record.state}, not pending")
            cause = ""
            try:
                if sent := self._link.send(self._stem(record), SUFFIXES[self._profile.format], render, begin):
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

    def _settle(self, record: Record, cause: str) -> None:
        arrived = record.capture_id in self._arrived or self._link.arrived(record.receipt)
        out: dict[str, Any] = {"receipt": "", "jobs_out": record.jobs_out + 1}
        if arrived:
            self._database.change(record, DELIVERED, record.file or "the cutter has it", **out)
            self._arrived.discard(record.capture_id)
        elif arrived is False:
            self._database.change(record, PENDING, f"not sent: {cause}", receipt="", file="", recall="")
        elif hide_map := self._database.hide_map(record.capture_id):
            reason = Reason(UNCONFIRMED, f"The cutter may or may not have this hide; look there first ({cause}).")
            self._database.change(record, HELD, reason.text, replace(hide_map, reasons=(reason,)), **out)
