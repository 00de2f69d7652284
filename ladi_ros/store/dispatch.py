"""A capture's way through the store, from being opened to its one end. The cutter interface is this, on ROS."""

import fcntl
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import check_shapes
from ladi_ros.export.profile import Profile
from ladi_ros.export.results import result_folders
from ladi_ros.hide import HideMap, Placement
from ladi_ros.store import reinspection, review
from ladi_ros.store.database import Conflict, Database
from ladi_ros.store.delivery import Delivery, Link
from ladi_ros.store.record import DELIVERED, FAILED, FILED, HELD, INSPECTING, PENDING, SENDING, Record, Search
from ladi_ros.store.result_writer import ResultWriter
from ladi_ros.store.settings import StoreSettings

Table = tuple[np.ndarray, Placement]
FetchTable = Callable[[], Table | None]  # may wait, so it is called only once the cutter has its file
PATIENCE = 5.0  # seconds that a caller waits for the cutter before hearing that the hide is pending
LONGEST_TEXT = 256
FROM_CAPTURE = ("stamp_ns", "recipe", "recipe_digest", "calibration", "calibration_digest")


class Dispatch:
    """open, deliver, file, fail and overdue must be called from one thread at a time."""

    def __init__(self, settings: StoreSettings, link: Link, profile: Profile) -> None:
        self._settings, store = settings, settings.store_folder
        self.database = Database(store, create=True)
        self._lock = (store / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise LadiError(f"another cell is using the store {store}; give each its own store_folder") from None
        for folder in (store / "images", store / "documents", *result_folders(settings.output_folder)):
            for left_by_a_crash in folder.glob(".*.partial"):
                left_by_a_crash.unlink(missing_ok=True)
        self.result_writer = ResultWriter(self.database, settings)
        self.delivery = Delivery(self.database, link, profile, self.result_writer.stem, self.result_writer.refile_later)
        self._link, self._sender = link, ThreadPoolExecutor(1, "delivery")
        self._round: Future | None = None
        self._unrecorded: dict[str, tuple[Record, str]] = {}  # failures that wait for room on the disk
        with suppress(LadiError):  # a full disk lets nothing be sent either
            for interrupted in self.database.search(Search(states=(INSPECTING,))):
                self._withdraw(reinspection.earlier(self.database, interrupted))

    def close(self) -> None:
        self._sender.shutdown(cancel_futures=True)
        self.result_writer.close()
        self.database.close()
        self._lock.close()

    def knows(self, capture_id: str) -> bool:
        return capture_id in self._unrecorded or self.database.find(capture_id) is not None

    def open(self, capture: Record, time_limit: float) -> None:
        if not capture.capture_id or max(len(capture.hide_id), len(capture.lot)) > LONGEST_TEXT:
            raise LadiError(f"a capture needs an id, and a hide id and lot of at most {LONGEST_TEXT} characters")
        self.result_writer.fault = ""
        # The cell takes one goal at a time, so any other open hide is over. Its failure may still be on the way.
        for other in self.database.search(Search(states=(INSPECTING,))):
            self.database.annotate(other.capture_id, deadline=min(other.deadline, time.time() + PATIENCE))
        capture = replace(capture, state=INSPECTING, deadline=time.time() + time_limit)
        try:
            self._withdraw(reinspection.earlier(self.database, self.database.add(capture, "opened by a goal")))
        finally:  # last, since an earlier map is in doubt even if this look fails; and it names a full disk best
            self._check_room()

    def opened(self, capture_id: str) -> Record:
        record = self.database.get(capture_id)
        if record.state != INSPECTING or capture_id in self._unrecorded:
            raise LadiError(f"hide {record.name!r} has ended already ({record.note})")
        return record

    def deliver(self, capture: Record, hide_map: HideMap, table: FetchTable) -> tuple[Record, list[Path]]:
        """Record an opened capture's map, then send or hold it. If this raises, the cutter has got nothing."""
        record = self.opened(capture.capture_id)
        check_shapes(hide_map)
        hide_map, replaces, superseded = self._weigh_earlier(record, hide_map)
        fields = {name: getattr(capture, name) for name in FROM_CAPTURE} | {"replaces": replaces}
        if held := hide_map.status == "held":
            image = self._take_picture(record, table, keep=True)
            record = self.database.change(record, HELD, _why_held(hide_map), hide_map, **fields)
        else:
            record = self.send(self.database.change(record, PENDING, "ready", hide_map, **fields))
        files = [Path(record.file)] if record.state == DELIVERED and record.file else []
        try:
            self._supersede(superseded, record)
            image = image if held else self._take_picture(record, table, keep=False)
            files += self.result_writer.file(record.capture_id, image)
            self.result_writer.keep_later(record, None if held else image)
        except Exception as error:  # the hide's fate is settled, and the store has its map
            self.result_writer.fault = f"the result files of hide {record.name!r} could not be written: {error}"
        return record, files

    def file(self, capture: Record, hide_map: HideMap, table: FetchTable) -> tuple[Record, list[Path]]:
        """End a capture that no goal opened, as files in the output folder."""
        self._check_room()
        record = self.database.add(capture, "came with no goal", hide_map)
        weighed, replaces, superseded = self._weigh_earlier(record, hide_map)
        self.database.annotate(record.capture_id, replaces=replaces)
        self._supersede(superseded, record)
        if weighed.reasons != hide_map.reasons:
            record, hide_map = self.database.change(record, INSPECTING, "its id is not new", weighed), weighed
        held = hide_map.status == "held"
        image = self._take_picture(record, table, keep=held)
        files = self.result_writer.file(record.capture_id, image)
        record = self.database.change(record, *((HELD, _why_held(hide_map)) if held else (FILED, "ready")))
        self.result_writer.keep_later(record, None if held else image)
        return record, files

    def fail(self, capture: Record, why: str) -> bool:
        """False if the capture had ended already."""
        record = self.database.find(capture.capture_id)
        if capture.capture_id in self._unrecorded or (record and record.state != INSPECTING):
            return False
        self._unrecorded[capture.capture_id] = capture, why
        self._record_failures()
        return True

    def overdue(self) -> list[Record]:
        """Opened captures of which nothing has been heard in time."""
        self._record_failures()
        return [
            record for record in self.database.search(Search(states=(INSPECTING,))) if record.deadline < time.time()
        ]

    def send(self, record: Record, operator_ready: bool = False) -> Record:
        """Offer a pending hide now. A link that fails leaves it pending or held, and the delivery's fault says why."""
        if operator_ready or not self._link.needs_operator:
            attempt = self._sender.submit(self.delivery.send, record)
            if wait([attempt], PATIENCE).done and operator_ready and not attempt.result():
                raise LadiError(f"the cutter is not ready for hide {record.name!r}")
        return self.database.get(record.capture_id)

    def retry(self) -> None:
        """Start a round of the pending hides, unless one is under way."""
        if self._round is not None and self._round.done():
            finished, self._round = self._round, None
            finished.result()
        self._round = self._round or self._sender.submit(self.delivery.retry)

    def _take_picture(self, record: Record, table: FetchTable, keep: bool) -> np.ndarray | None:
        """A held hide's is kept at once: no cutter is waiting, and the operator cannot review without it."""
        if (fetched := table()) is None:
            return None
        image, placement = fetched
        x, y = placement.origin
        self.database.annotate(record.capture_id, mm_per_px=placement.mm_per_px, origin_x_mm=x, origin_y_mm=y)
        if keep:
            self.result_writer.image_store.keep_image(record, image)
        return image

    def _weigh_earlier(self, record: Record, hide_map: HideMap) -> tuple[HideMap, str, list[Record]]:
        """Withdraw its id's earlier maps. Gives it, held if they give cause; their numbers; and those to supersede."""
        self._withdraw(others := reinspection.earlier(self.database, record, hide_map))
        reasons, superseded = reinspection.weigh(self.database, others, hide_map)
        numbers = " ".join(str(other.number) for other in others)
        return replace(hide_map, reasons=(*hide_map.reasons, *reasons)), numbers, superseded

    def _supersede(self, superseded: list[Record], record: Record) -> None:
        """Only once the new map is recorded: if that fails, the operator can still release the earlier one."""
        for other in superseded:
            self.result_writer.finish()  # the new result files take the place of those that it may still be moving
            with suppress(Conflict):  # the operator was quicker
                stem = review.reject(self.database, other, "superseded by a later inspection").stem
                self.database.annotate(record.capture_id, stem=stem)

    def _withdraw(self, records: list[Record]) -> None:
        if any(record.state == SENDING for record in records):
            wait([self._sender.submit(lambda: None)], PATIENCE)  # it may yet land, or come back as pending
        for record in records:
            if held := reinspection.withdraw(self.database, record):
                self.result_writer.refile_later(held)
        self.delivery.recall()

    def _record_failures(self) -> None:
        with suppress(LadiError):
            for capture_id, (capture, why) in list(self._unrecorded.items()):
                record = self.database.find(capture_id) or self.database.add(replace(capture, state=FAILED), why)
                self._withdraw(reinspection.earlier(self.database, record))  # a full disk may have kept open() from it
                if record.state == INSPECTING:
                    self.database.change(record, FAILED, why)
                del self._unrecorded[capture_id]

    def _check_room(self) -> None:
        folder, needed = self._settings.store_folder, self._settings.min_free_mb
        if (free := shutil.disk_usage(folder).free / 1e6) < needed:
            raise LadiError(
                f"the disk of the store {folder} is full: {free:.0f} MB are free, and {needed:g} are needed"
            )


def _why_held(hide_map: HideMap) -> str:
    return " ".join(reason.text for reason in hide_map.reasons) or "No hide is in view."
