"""A replay's results: each capture's files, and its differences from an earlier run."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.bags.differences import compare, draw
from ladi_ros.bags.expectation import Expectation, Verdict
from ladi_ros.bags.plan import Plan, Shot
from ladi_ros.bags.recording import Job
from ladi_ros.errors import LadiError
from ladi_ros.export.names import free_stem
from ladi_ros.export.pictures import photo_png
from ladi_ros.export.results import JSON, has_result, result_folders, write_result
from ladi_ros.files import write_whole
from ladi_ros.hide import HideMap, Placement, Reason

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

    def run(self, inspect: Callable[[Shot], Inspected]) -> Iterator[Verdict]:
        for shot in self.plan.shots():
            start = time.monotonic()
            verdict = self._play(shot, inspect)
            yield replace(verdict, seconds=time.monotonic() - start)
        for file, fault in self.plan.bag.faults.items():
            yield Verdict(file.name, "failed", fault)
        for path in self.expectation.left() if self.expectation else ():
            yield Verdict(path.stem, "absent", differences=[f"the hide vanished: the bag has no capture for {path}"])

    def _play(self, shot: Shot, inspect: Callable[[Shot], Inspected]) -> Verdict:
        job = shot.job
        expected = self.expectation.take(job.id or shot.stem, shot.stem, self.plan.jobs) if self.expectation else None
        try:
            if shot.fault:
                raise NotInspected(shot.fault)
            found = inspect(shot)
        except NotInspected as error:
            fault = f"{error} (when recorded: {job.failure})" if job.failure else str(error)
            return Verdict(shot.stem, "skipped" if shot.excused and not expected else "failed", fault)
        # What the cell knew beyond the picture still counts: a wrong species, or lights that failed.
        failed = [Reason("failed_when_recorded", f"The cell failed this capture ({job.failure}).")] * bool(job.failure)
        hide_map = replace(found.hide_map, reasons=(*found.hide_map.reasons, *job.reasons, *failed))
        verdict = Verdict(self._write(shot, replace(found, hide_map=hide_map)), hide_map.status)
        verdict.reasons = [reason.text for reason in hide_map.reasons]
        picture = self.out / DIFFERENCES / f"{verdict.name}.png"
        picture.unlink(missing_ok=True)
        if expected and (differences := compare(expected, hide_map, self.tolerance_mm)):
            verdict.differences, verdict.picture = [difference.text for difference in differences], picture
            write_whole(picture, photo_png(draw(differences, hide_map, found.image, found.placement)))
        elif self.expectation and not expected and not job.failure and not self._replaced(job, self.expectation):
            verdict.differences = [f"the hide appeared: {self.expectation.folder} has no map of it"]
        return verdict

    def _replaced(self, job: Job, expectation: Expectation) -> bool:
        """Where a hide was inspected again, the cell may have kept the later map only."""
        again = (one for one in self.plan.jobs.values() if one.hide_id.casefold() == job.hide_id.casefold())
        return bool(job.hide_id) and any(one.time > job.time and expectation.knows(one.id) for one in again)

    def _write(self, shot: Shot, found: Inspected) -> str:
        """Replaces this capture's files from an earlier replay, and no others."""
        job, plan = shot.job, self.plan
        source = job.id or " ".join([str(plan.bag.path.resolve()), *plan.topics.values(), shot.stem])
        stem = free_stem(shot.stem, lambda stem: has_result(self.out, stem) and self._source(stem) != source)
        facts: dict[str, Any] = {"capture_id": job.id or shot.stem, "hide_id": job.hide_id, "lot": job.lot}
        facts |= {"stamp_ns": job.stamp, "recipe": shot.recipe_name, "source": source}
        write_result(self.out, stem, found.hide_map, found.image, found.placement, **facts)
        return stem

    def _source(self, stem: str) -> str | None:
        for folder in result_folders(self.out):
            try:
                return json.loads((folder / (stem + JSON)).read_bytes())["source"]
            except (OSError, ValueError, KeyError, TypeError):
                continue
        return None
