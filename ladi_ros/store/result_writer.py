"""Keeps the slow work off the cutter's path: result files, table images and their pruning."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.export.hide_json import to_json
from ladi_ros.export.names import file_stem, free_stem
from ladi_ros.export.results import JSON, OVERLAY, add_suspects, has_result, remove_result, result_folders, write_result
from ladi_ros.files import write_whole
from ladi_ros.hide import Placement
from ladi_ros.store.database import Database
from ladi_ros.store.image_store import ImageStore
from ladi_ros.store.record import DELIVERED, FILED, Record
from ladi_ros.store.settings import StoreSettings
from ladi_ros.store.worker import Worker

PATIENCE_S = 15.0  # with an output folder on a share that hangs


class ResultWriter:
    """Images are 8-bit BGR, (height, width, 3)."""

    def __init__(self, database: Database, settings: StoreSettings) -> None:
        self._database, self._settings, self.image_store = database, settings, ImageStore(database)
        self._filer = Worker("results", PATIENCE_S)
        # These yield to the next hide and to the operator. Not by much, since that hide's goal may wait for them.
        self._background = Worker("background", PATIENCE_S, niceness=5)
        self._pictures = Worker("pictures", 10 * PATIENCE_S, niceness=5)
        self._latest_jpeg = self._pictures.submit(lambda: None)
        self._filing = threading.Lock()
        self.fault = ""  # why the latest work in the background failed

    @property
    def stuck(self) -> str:
        is_stuck = self._filer.is_stuck or self._background.is_stuck
        return f"the output folder {self._settings.output_folder} does not answer" * is_stuck

    def stem(self, record: Record) -> str:
        return file_stem(self._settings.file_name.format(hide_id=record.name, lot=record.lot))

    def file(self, capture_id: str, image: np.ndarray | None) -> list[Path]:
        """Write the hide's result files now or, if the output folder hangs, when it answers again."""
        # Pictures must not pile up behind it.
        shown, placement = None if self._filer.is_stuck else image, self._database.get(capture_id).placement
        filing = self._filer.submit(partial(self._file, capture_id, shown, placement))
        return filing.result() if self._filer.wait(filing) else []

    def refile_later(self, record: Record) -> None:
        self._later(self._background, lambda: self._file(record.capture_id, *self.backdrop(record)))

    def add_suspects_later(self, record: Record) -> None:
        self._later(self._background, lambda: self._add_suspects(record.capture_id, *self.backdrop(record)))

    def keep_later(self, record: Record, image: np.ndarray | None) -> None:
        """Waits for the picture before it first, so that frames never pile up in memory."""
        self._pictures.finish()
        if image is not None and (self._settings.keep_images or record.state not in (DELIVERED, FILED)):
            self._latest_jpeg = self._later(self._pictures, lambda: self.image_store.keep_jpeg(record, image))
            self._later(self._pictures, lambda: self.image_store.keep_png(record, image))
        self._pictures.submit(lambda: self._later(self._background, self._prune))

    def backdrop(self, record: Record) -> tuple[np.ndarray | None, Placement]:
        """Even if the picture is only just being kept."""
        self.finish_jpeg()
        return self.image_store.backdrop(self._database.get(record.capture_id))

    def finish_jpeg(self) -> None:
        self._pictures.wait(self._latest_jpeg)

    def finish_pictures(self) -> None:
        self._pictures.finish()

    def finish(self) -> None:
        self._pictures.finish()
        self._background.finish()

    def close(self) -> None:
        self._pictures.finish()
        for worker in (self._filer, self._background, self._pictures):  # the background work may ask for pictures
            worker.close()

    def _file(self, capture_id: str, image: np.ndarray | None, placement: Placement) -> list[Path]:
        """Write the hide's latest map to the output folder, in place of its own earlier files and of no others."""
        folder = self._settings.output_folder
        with self._filing:
            record, hide_map = self._database.get(capture_id), self._database.hide_map(capture_id)
            if hide_map is None or (record.outdated and not record.stem):  # a later map has its files' place
                return []
            stem = record.stem or free_stem(self.stem(record), lambda stem: has_result(folder, stem))
            self._database.annotate(capture_id, stem=stem, has_results=True, has_overlay=image is not None)
            formats = self._settings.formats
            return write_result(folder, stem, hide_map, image, placement, formats, **_facts(record))

    def _add_suspects(self, capture_id: str, image: np.ndarray | None, placement: Placement) -> None:
        """To the JSON and the overlay. The drawings stay untouched, since someone may be reading them."""
        with self._filing:
            record, hide_map = self._database.get(capture_id), self._database.hide_map(capture_id)
            for place in result_folders(self._settings.output_folder):
                if hide_map and record.stem and (described := place / (record.stem + JSON)).exists():
                    names = json.loads(described.read_bytes())["files"]
                    if image is not None and record.has_overlay:
                        files = [described, *(place / name for name in names)]
                        add_suspects(files, hide_map, image, placement, **_facts(record))
                    else:
                        write_whole(described, to_json(hide_map, **_facts(record), files=names).encode())

    def _prune(self) -> None:
        self.image_store.prune(self._settings.keep_images)
        folder = self._settings.output_folder
        with self._filing:
            # The overlays of a bag that is played are what was asked for, and stay as long as its other files.
            for record in self._database.closed_with("has_overlay AND has_goal", self._settings.keep_images):
                for place in result_folders(folder) if record.stem else ():
                    (place / (record.stem + OVERLAY)).unlink(missing_ok=True)
                self._database.annotate(record.capture_id, has_overlay=False)
                self._background.note_progress()
            for record in self._database.closed_with("has_results", self._settings.keep_results):
                if record.stem:
                    remove_result(folder, record.stem)
                self._database.annotate(record.capture_id, stem="", has_results=False, has_overlay=False)
                self._background.note_progress()

    def _later(self, worker: Worker, work: Callable[[], object]) -> Future:
        def attempt() -> None:
            try:
                work()
            except Exception as error:  # nobody else would hear of it
                self.fault = f"a hide's picture or result files could not be written: {error}"

        return worker.submit(attempt)


def _facts(record: Record) -> dict[str, Any]:
    """For the JSON."""
    names = ("capture_id", "hide_id", "lot", "stamp_ns", "recipe", "calibration")
    return {name: getattr(record, name) for name in names}
