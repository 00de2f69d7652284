"""Keeps the slow work off the cutter's path: result files, table images and their pruning."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from ladi_ros.export.names import file_stem, free_stem
from ladi_ros.export.results import OVERLAY, has_result, result_folders, write_result
from ladi_ros.store.database import Database
from ladi_ros.store.image_store import CLOSED, ImageStore
from ladi_ros.store.record import Record
from ladi_ros.store.settings import StoreSettings


class ResultWriter:
    def __init__(self, database: Database, settings: StoreSettings) -> None:
        self._database, self._settings, self.image_store = database, settings, ImageStore(database)
        self._worker = ThreadPoolExecutor(
            1, "result_writer", os.nice, (15,)
        )  # this thread alone yields to the next hide
        self._filing = threading.Lock()
        self.fault = ""  # why the latest work in the background failed

    def stem(self, record: Record) -> str:
        return file_stem(self._settings.file_name.format(hide_id=record.name, lot=record.lot))

    def file(self, capture_id: str, image: np.ndarray | None) -> list[Path]:
        """Write the hide's latest map to the output folder, in place of its own earlier files and of no others."""
        folder = self._settings.output_folder
        with self._filing:
            record, hide_map = self._database.get(capture_id), self._database.hide_map(capture_id)
            if hide_map is None:
                return []
            stem = record.stem or free_stem(self.stem(record), lambda stem: has_result(folder, stem))
            self._database.annotate(capture_id, stem=stem)
            facts = ("capture_id", "hide_id", "lot", "stamp_ns", "recipe", "calibration")
            extras = {name: getattr(record, name) for name in facts}
            return write_result(folder, stem, hide_map, image, record.placement, self._settings.formats, **extras)

    def refile_later(self, record: Record) -> None:
        self._later(lambda: self.file(record.capture_id, self.image_store.image(record)))

    def keep_later(self, record: Record, image: np.ndarray | None) -> None:
        """Waits for earlier work first, so that frames never pile up in memory."""
        self.finish()
        if image is not None and (self._settings.keep_images or record.state not in CLOSED):
            self._later(lambda: self.image_store.keep_image(record, image))
        self._later(self.prune)

    def prune(self) -> None:
        for record in self.image_store.prune(self._settings.keep_images):
            if record.stem and record.deadline:  # the overlays of a replayed bag are what was asked for, and stay
                for folder in result_folders(self._settings.output_folder):
                    (folder / (record.stem + OVERLAY)).unlink(missing_ok=True)

    def finish(self) -> None:
        self._worker.submit(lambda: None).result()

    def close(self) -> None:
        self._worker.shutdown()

    def _later(self, work: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                work()
            except Exception as error:  # nobody else would hear of it
                self.fault = f"a hide's picture or result files could not be written: {error}"

        self._worker.submit(attempt)
