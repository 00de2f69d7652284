"""A capture's way through the store, from being opened to its one end. The cutter interface is this, on ROS."""

import fcntl
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import check_shapes
from ladi_ros.export.profile import Profile
from ladi_ros.export.results import result_folders
from ladi_ros.hide import HideMap, Placement, Reason, Suspect
from ladi_ros.locating.holds import NOT_LOCATED
from ladi_ros.store import finding, reinspection
from ladi_ros.store.database import Database
from ladi_ros.store.delivery import Delivery, Link, hold_unconfirmed
from ladi_ros.store.recall import hold
from ladi_ros.store.record import (
    DELIVERED,
    INSPECTING,
    LOCATED,
    LONGEST_TEXT,
    PENDING,
    SENDING,
    STORED,
    USERS_TEXTS,
    Kind,
    Record,
    Search,
)
from ladi_ros.store.result_writer import ResultWriter
from ladi_ros.store.settings import StoreSettings

Table = tuple[np.ndarray, Placement]  # 8-bit BGR, (height, width, 3)
FetchTable = Callable[[], Table | None]  # may wait, so it is called only once the cutter has its file
LAST_WORD_S = 5.0  # for the failure of a capture that is over, which may still be on the way
INHERITED_S = 60.0  # for a capture that was open when this process began
FROM_CAPTURE = ("stamp_ns", "recipe", "recipe_digest", "calibration", "calibration_digest")
FROM_STORED = ("hide_id", "lot")  # which a goal that locates need not know
RESTORED = Reason(
    "restored", "The store was restored from a backup. This hide may have been edited, rejected or cut since."
)


class Dispatch:
    """Goals must come from one thread at a time. Captures without a goal may come from another."""

    def __init__(self, settings: StoreSettings, link: Link, profile: Profile) -> None:
        self._settings, store = settings, settings.store_folder
        store.mkdir(parents=True, exist_ok=True)
        self._lock = (store / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.database = Database(store, create=True)
            self._doubt_a_backup()
        except (BlockingIOError, LadiError) as error:
            self._lock.close()
            if isinstance(error, LadiError):
                raise
            raise LadiError(f"another cell is using the store {store}; give each its own store_folder") from None
        for folder in (store / "images", store / "documents", *result_folders(settings.output_folder)):
            for left_by_a_crash in folder.glob(".*.partial"):
                left_by_a_crash.unlink(missing_ok=True)
        self.result_writer = ResultWriter(self.database, settings)
        self.delivery = Delivery(self.database, link, profile, self.result_writer)
        self._deadlines: dict[str, float] = {}  # of the open captures, by the steady clock
        self._unrecorded: dict[str, tuple[Record, str]] = {}  # failures that wait for room on the disk
        self._early_suspects: dict[str, tuple[Suspect, ...]] = {}  # of one capture, whose map is still on its way
        self._failing = threading.RLock()
        for interrupted in self.database.search(Search(states=(INSPECTING,))):
            self._deadlines[interrupted.capture_id] = time.monotonic() + INHERITED_S
            with suppress(LadiError):  # a full disk lets nothing be sent either
                self._withdraw(reinspection.of_same_id(self.database, interrupted))

    def close(self) -> None:
        self.delivery.worker.close()
        self.result_writer.close()
        self.database.close()
        self._lock.close()

    def knows(self, capture_id: str) -> bool:
        return capture_id in self._unrecorded or self.database.find(capture_id) is not None

    def is_open(self, capture_id: str) -> bool:
        return capture_id in self._deadlines

    def open(self, capture: Record, time_limit: float) -> None:
        _check_texts(capture)
        self.result_writer.fault, now = "", time.monotonic()
        # The cell takes one goal at a time, so any other open hide is over.
        self._deadlines = {
            other: min(deadline, now + LAST_WORD_S) for other, deadline in self._deadlines.copy().items()
        }
        try:
            record = self._add(replace(capture, has_goal=True), "opened by a goal")
            self._deadlines[record.capture_id] = now + time_limit
            self._withdraw(reinspection.of_same_id(self.database, record))
        finally:  # last, since an earlier map is in doubt even if this look fails; and it names a full disk best
            self._check_room()

    def opened(self, capture_id: str) -> Record:
        record = self.database.get(capture_id)
        if record.state != INSPECTING or capture_id in self._unrecorded:
            raise LadiError(f"hide {record.name!r} has ended already ({record.note})")
        return record

    def deliver(self, capture: Record, hide_map: HideMap, table: FetchTable) -> tuple[Record, list[Path]]:
        """Record an opened capture's map, then send or hold it. If this raises, the cutter has got nothing."""
        record, capture = self.opened(capture.capture_id), capture.tidied()
        names = FROM_CAPTURE + FROM_STORED * record.locate
        return self._end(replace(record, **{name: getattr(capture, name) for name in names}), hide_map, table)

    def file(self, capture: Record, hide_map: HideMap, table: FetchTable) -> tuple[Record, list[Path]]:
        """End a capture that no goal opened, as files in the output folder."""
        _check_texts(capture)
        self._check_room()
        return self._end(self._add(capture, "came with no goal"), hide_map, table)

    def fail(self, capture: Record, why: str) -> bool:
        """False if the capture had ended already."""
        with self._failing:
            record = self.database.find(capture.capture_id)
            if capture.capture_id in self._unrecorded or (record and record.state != INSPECTING):
                return False
            self._unrecorded[capture.capture_id] = capture, why
            self._deadlines.pop(capture.capture_id, None)
            self._record_failures()
            return True

    def add_suspects(self, capture_id: str, suspects: tuple[Suspect, ...]) -> None:
        """Keep them with the hide. They change neither its state nor the cutter's file."""
        with self.database.transaction():
            if (hide_map := self.database.hide_map(capture_id)) is None:
                self._early_suspects = {capture_id: suspects}
            elif suspects and hide_map.outline and not hide_map.suspects:
                record, found = self.database.get(capture_id), replace(hide_map, suspects=suspects)
                self.result_writer.add_suspects_later(self.database.apply(record, Kind.SUSPECTED, record.note, found))

    def overdue(self) -> list[Record]:
        """Opened captures of which nothing has been heard in time."""
        self._record_failures()
        now = time.monotonic()
        return [self.database.get(capture_id) for capture_id, limit in self._deadlines.copy().items() if limit < now]

    def _add(self, capture: Record, note: str) -> Record:
        """Until it has a map, an earlier capture of its id, or the stored one, stands for the hide."""
        capture = capture.tidied()
        known = any(other.counted and other.is_same_id(capture) for other in self.database.with_id_of(capture))
        return self.database.open(replace(capture, counted=not (known or capture.locate)), note)

    def _end(self, record: Record, hide_map: HideMap, table: FetchTable) -> tuple[Record, list[Path]]:
        check_shapes(hide_map)
        if record.locate and not (hide_map.location or hide_map.reasons):
            hide_map = replace(hide_map, reasons=(NOT_LOCATED,))
        earlier = reinspection.compare(self.database, record, hide_map)
        if earlier or not record.has_goal:
            self._withdraw([one.record for one in earlier] or reinspection.of_same_id(self.database, record))
            self.result_writer.finish()  # the new result files take the place of those that it may still be moving
            earlier = reinspection.compare(self.database, record, hide_map)
        reasons = [*hide_map.reasons, *dict.fromkeys(reason for one in earlier for reason in one.reasons)]
        repeats = self._settings.hold_same_hide and record.has_goal and reinspection.shows_the_hide(record, hide_map)
        if same_hide := repeats and reinspection.left_on_the_table(self.database, record, hide_map):
            reasons.append(same_hide)
        hide_map = replace(hide_map, reasons=tuple(reasons))
        # No cutter waits for a held hide, and the operator cannot review it without its picture.
        image = self._take_picture(record, table, keep=True) if (held := hide_map.status == "held") else None
        record = self._record_map(record, hide_map, earlier, is_repeat=bool(same_hide))
        if record.state == PENDING:
            record = self.delivery.send(record)
        files = [Path(record.file)] if record.state == DELIVERED and record.file else []
        try:
            image = image if held else self._take_picture(record, table, keep=False)
            files += self.result_writer.file(record.capture_id, image)
            self.result_writer.keep_later(record, None if held else image)
        except Exception as error:  # the hide's fate is settled, and the store has its map
            self.result_writer.fault = f"the result files of hide {record.name!r} could not be written: {error}"
        return record, files

    def _record_map(
        self, record: Record, hide_map: HideMap, earlier: list[reinspection.Earlier], is_repeat: bool
    ) -> Record:
        """With what it does to the earlier captures, at one stroke: if this fails, those can still be released."""
        kind, note = Kind.STORED if record.store_only else Kind.READY if record.has_goal else Kind.FILED, "ready"
        if hide_map.status == "held":
            kind, note = Kind.HELD, " ".join(reason.text for reason in hide_map.reasons) or "No hide is in view."
        fields = {name: getattr(record, name) for name in FROM_CAPTURE + FROM_STORED}
        fields["counted"] = not is_repeat and (record.counted or reinspection.shows_the_hide(record, hide_map))
        sent = (one.record.capture_id for one in earlier if reinspection.ALREADY_SENT in one.reasons)
        with self.database.transaction():
            hide_map = replace(hide_map, suspects=self._early_suspects.pop(record.capture_id, hide_map.suspects))
            record = self.database.apply(record, kind, note, hide_map, sent_shapes=next(sent, ""), **fields)
            for one in earlier:
                reinspection.outdate(self.database, one, record)
            finding.note_map(self.database, record, hide_map)
        self._deadlines.pop(record.capture_id, None)
        return record

    def _take_picture(self, record: Record, table: FetchTable, keep: bool) -> np.ndarray | None:
        if (fetched := table()) is None:
            return None
        image, placement = fetched
        x, y = placement.origin
        self.database.annotate(record.capture_id, mm_per_px=placement.mm_per_px, origin_x_mm=x, origin_y_mm=y)
        if keep:
            self.result_writer.image_store.keep_jpeg(record, image)
            self.result_writer.image_store.keep_png(record, image)
        return image

    def _withdraw(self, records: list[Record]) -> None:
        for record in records:
            if held := reinspection.withdraw(self.database, record):
                self.result_writer.refile_later(held)
        if records:
            self.delivery.recall()

    def _doubt_a_backup(self) -> None:
        """What it has yet to send may have been sent, edited or rejected since it was made."""
        if self.database.is_restored():
            with self.database.transaction():
                self.database.begin_history()
                for record in self.database.search(Search(states=(PENDING, SENDING))):
                    hold_unconfirmed(self.database, record, "the store was copied, or restored from a backup")
                for record in self.database.search(Search(states=(STORED, LOCATED))):
                    # One that a cutter has had is held if it is located again.
                    if record.state == STORED or not any(one.sent_shapes for one in self.database.with_id_of(record)):
                        hold(self.database, record, RESTORED)

    def _record_failures(self) -> None:
        with self._failing, suppress(LadiError):
            for capture_id, (capture, why) in list(self._unrecorded.items()):
                record = self.database.find(capture_id) or self._add(capture, "came with no goal")
                if record.state == INSPECTING:
                    # A full disk may have kept open() from it.
                    self._withdraw(reinspection.of_same_id(self.database, record))
                    self.database.apply(record, Kind.FAILED, why)
                del self._unrecorded[capture_id]

    def _check_room(self) -> None:
        folder, needed = self._settings.store_folder, self._settings.min_free_mb
        if (free := shutil.disk_usage(folder).free / 1e6) < needed:
            raise LadiError(
                f"the disk of the store {folder} is full: {free:.0f} MB are free, and {needed:g} are needed"
            )


def _check_texts(capture: Record) -> None:
    if not capture.capture_id or any(len(getattr(capture, name)) > LONGEST_TEXT for name in USERS_TEXTS):
        raise LadiError(f"a capture needs an id, and a hide id, lot and recipe of at most {LONGEST_TEXT} characters")
