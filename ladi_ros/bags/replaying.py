"""A replay's results: each capture's files, and its differences from an earlier run."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.bags.differences import compare, draw
from ladi_ros.bags.expectation import CaptureResult, Expectation
from ladi_ros.bags.plan import Plan, RecordedCapture
from ladi_ros.bags.recording import Job
from ladi_ros.errors import LadiError
from ladi_ros.export.names import free_stem
from ladi_ros.export.pictures import photo_png
from ladi_ros.export.results import JSON, has_result, read_entries, result_folders, write_result
from ladi_ros.files import write_whole
from ladi_ros.hide import HideMap, Placement, Reason
from ladi_ros.locating import holds

DIFFERENCES = "differences"


class NotInspected(LadiError):
    """This capture failed. The next one may not."""


@dataclass(frozen=True)
class Inspected:
    hide_map: HideMap
    image: np.ndarray
    placement: Placement


@dataclass(frozen=True)
class Replay:
    plan: Plan
    out: Path
    expectation: Expectation | None = None
    tolerance_mm: float = 0.5

    def run(self, inspect: Callable[[RecordedCapture], Inspected]) -> Iterator[CaptureResult]:
        for recorded in self.plan.captures():
            start = time.monotonic()
            result = self._play(recorded, inspect)
            yield replace(result, seconds=time.monotonic() - start)
        for file, fault in self.plan.bag.faults.items():
            yield CaptureResult(file.name, "failed", fault)
        for path in self.expectation.left() if self.expectation else ():
            yield CaptureResult(
                path.stem, "absent", differences=[f"the hide vanished: the bag has no capture for {path}"]
            )

    def _play(self, recorded: RecordedCapture, inspect: Callable[[RecordedCapture], Inspected]) -> CaptureResult:
        job = recorded.job
        expected = (
            self.expectation.take(job.id or recorded.stem, recorded.stem, self.plan.jobs) if self.expectation else None
        )
        try:
            if recorded.fault:
                raise NotInspected(recorded.fault)
            found = inspect(recorded)
        except NotInspected as error:
            fault = f"{error} (when recorded: {job.failure})" if job.failure else str(error)
            return CaptureResult(recorded.stem, "skipped" if recorded.excused and not expected else "failed", fault)
        # What the cell knew beyond the picture still counts: a wrong species, or lights that failed.
        failed = [Reason("failed_when_recorded", f"The cell failed this capture ({job.failure}).")] * bool(job.failure)
        hide_map, reasons = _located(recorded, found.hide_map) if job.locate else (found.hide_map, job.reasons)
        hide_map = replace(hide_map, reasons=(*hide_map.reasons, *reasons, *failed))
        result = CaptureResult(self._write(recorded, replace(found, hide_map=hide_map)), hide_map.status)
        result.reasons = [reason.text for reason in hide_map.reasons]
        picture = self.out / DIFFERENCES / f"{result.name}.png"
        picture.unlink(missing_ok=True)
        if expected and (differences := compare(expected, hide_map, self.tolerance_mm)):
            result.differences, result.picture = [difference.text for difference in differences], picture
            write_whole(picture, photo_png(draw(differences, hide_map, found.image, found.placement)))
        elif self.expectation and not expected and not job.failure and not self._replaced(job, self.expectation):
            result.differences = [f"the hide appeared: {self.expectation.folder} has no map of it"]
        return result

    def _replaced(self, job: Job, expectation: Expectation) -> bool:
        """Where a hide was inspected again, the cell may have kept the later map only."""
        again = (one for one in self.plan.jobs.values() if one.hide_id.casefold() == job.hide_id.casefold())
        return bool(job.hide_id) and any(one.time > job.time and expectation.knows(one.id) for one in again)

    def _write(self, recorded: RecordedCapture, found: Inspected) -> str:
        """Replaces this capture's files from an earlier replay, and no others."""
        job, plan = recorded.job, self.plan
        source = job.id or " ".join([str(plan.bag.path.resolve()), *plan.topics.values(), recorded.stem])
        stem = free_stem(recorded.stem, lambda stem: has_result(self.out, stem) and self._source(stem) != source)
        facts: dict[str, Any] = {"capture_id": job.id or recorded.stem, "hide_id": job.hide_id, "lot": job.lot}
        facts |= {"stamp_ns": job.stamp, "recipe": recorded.recipe_name, "source": source}
        write_result(self.out, stem, found.hide_map, found.image, found.placement, **facts)
        return stem

    def _source(self, stem: str) -> str | None:
        results = (read_entries(folder / (stem + JSON)) for folder in result_folders(self.out))
        return next((entries["source"] for entries in results if "source" in entries), None)


def _located(recorded: RecordedCapture, seen: HideMap) -> tuple[HideMap, tuple[Reason, ...]]:
    """The map, and those of the recorded reasons that locating it again does not decide anew."""
    if (
        recorded.stored_map is None
    ):  # the store gave no map, and the cell's reasons say why, unless the bag is cut short
        return seen, recorded.job.reasons or (holds.NOT_LOCATED,)
    hide_map = recorded.stored_map.carried_to(seen, graded=recorded.recipe is not None)
    return hide_map, tuple(reason for reason in recorded.job.reasons if reason.code not in holds.TEXTS)
