"""What to replay: each capture of a bag with its frames, and the setup and recipe to inspect it with."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ladi_ros.bags.frames import Frame, frame_sets
from ladi_ros.bags.reading import Bag
from ladi_ros.bags.recording import FORMAT_TOPIC, STORED_MAP, Job, Recording
from ladi_ros.bags.topics import choose_cell, choose_topics, image_topics
from ladi_ros.config.node_settings import PostprocessingSettings, SegmentationSettings
from ladi_ros.config.settings import describe
from ladi_ros.errors import LadiError, UsageError
from ladi_ros.export.names import file_stem
from ladi_ros.imaging.drift import reference_beside
from ladi_ros.imaging.settings import PreprocessingSettings
from ladi_ros.locating.stored_map import StoredMap

KINDS = {"segmentation": SegmentationSettings, "postprocessing": PostprocessingSettings}
# The settings that are taken from a bag, by node.
REPLAYED = {
    node: [name for name, default, _ in describe(kind()) if not isinstance(default, Path) and name != "default_recipe"]
    for node, kind in KINDS.items()
}


@dataclass(frozen=True)
class Overrides:
    """What the user says instead of the bag. `cameras` are those of the calibration."""

    topics: Sequence[str] = ()
    calibration: Path | None = None
    cameras: Sequence[str] = ()
    mm_per_px: float | None = None
    recipe: Path | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # of segmentation and postprocessing, by name


@dataclass
class RecordedCapture:
    """A capture to replay or, if `fault` says why, one that cannot be."""

    job: Job
    stem: str  # the same in every replay of this bag
    frames: dict[str, Frame] = field(default_factory=dict)
    fault: str = ""
    excused: bool = False  # the fault is the recorded run's, or its recorder's end
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    recipe: Path | None = None
    recipe_name: str = ""
    reference: Path | None = None  # of what stays fixed in the cameras' views
    stored_map: StoredMap | None = None  # that the cell carried over to it


class Plan:
    """`folder` is for the bag's documents."""

    def __init__(self, bag: Bag, overrides: Overrides, folder: Path) -> None:
        self.bag, self._overrides, self._folder = bag, overrides, folder
        image_topics(bag)
        cell = choose_cell(bag, overrides.topics)
        self._recording = recording = Recording(bag, cell, folder)
        described = recording.in_force("parameters preprocessing") or recording.in_force(FORMAT_TOPIC) or {}
        recorded = described.get("cameras", [])
        own = [f"{cell}{camera}/image_raw{suffix}" for camera in recorded for suffix in ("", "/compressed")]
        has_scale = overrides.calibration or overrides.mm_per_px
        cameras = (overrides.cameras if has_scale else recorded) or ["camera"]
        self.topics = choose_topics(bag, cameras, overrides.topics, own)
        if not set(self.topics.values()) <= set(own):  # another camera's frames: the cell's documents do not apply
            self._recording = recording = Recording(bag, None, folder)
        if not (has_scale or recording.in_force("calibration") or recording.parameter("preprocessing", "mm_per_px")):
            raise UsageError(f"{bag.path} carries no calibration for these frames: give --mm-per-px or --calibration")
        self._stems: Counter[str] = Counter()
        self.jobs = recording.jobs

    def captures(self) -> Iterator[RecordedCapture]:
        """Every capture once. Pictures that were taken only to teach from are left out."""
        jobs: dict[int, deque[Job]] = defaultdict(deque)
        for recorded in self.jobs.values():
            jobs[recorded.stamp].append(recorded)
        unfinished: RecordedCapture | None = None
        announced = [job.stamp for job in self.jobs.values() if job.hide_id or job.image_only or job.locate]
        limits = map(self._recorded, ("pairing_tolerance_s", "frame_timeout_s"))
        for frames in frame_sets(self.bag, self.topics, announced, *limits):
            first = next(iter(frames.values()))
            known = (jobs[frame.stamp].popleft() for frame in frames.values() if jobs.get(frame.stamp))
            job = next(known, None) or self._unannounced(first)
            if job.image_only:
                continue
            if unfinished:
                yield unfinished
            capture = self._capture(job, frames)
            unfinished = capture if len(frames) < len(self.topics) else None
            if not unfinished:
                yield capture
        if unfinished:  # a kill may have come between two cameras' frames
            yield replace(unfinished, excused=unfinished.excused or bool(self.bag.cut_short))
        for job in (job for queue in jobs.values() for job in queue if not job.image_only):
            capture = self._capture(job, {})
            yield replace(capture, excused=capture.excused or bool(self.bag.cut_short))

    def parameters(self, job: Job | None = None) -> dict[str, dict[str, Any]]:
        """By node. Only what decides a result is taken from the bag: never a path, and no device's settings."""
        overrides, recording, time = self._overrides, self._recording, job.time if job else 0
        digest = job.calibration_digest if job else ""
        if overrides.calibration:
            scale: dict[str, Any] = {"calibration": str(overrides.calibration.absolute())}
        elif overrides.mm_per_px:
            scale = {"mm_per_px": overrides.mm_per_px}
        elif not digest and (mm_per_px := recording.parameter("preprocessing", "mm_per_px", time)):
            scale = {"mm_per_px": mm_per_px}
        else:
            file = recording.document(digest or recording.in_force("calibration", time), "this capture's calibration")
            scale = {"calibration": str(file)}
        if "calibration" in scale:  # the node learns in a copy, and leaves the user's reference alone
            scale |= {
                "reference": str(self._folder / "reference"),
                "max_drift_mm": self._recorded("max_drift_mm", time),
            }
        recipes = {"recipes": str(self._folder / "recipes"), "default_recipe": ""}
        return {
            "preprocessing": {"cameras": list(self.topics), **scale},
            "segmentation": self._settings_of("segmentation", time) | recipes,
            "postprocessing": self._settings_of("postprocessing", time),
        }

    def _settings_of(self, node: str, time: int) -> dict[str, Any]:
        given = (self._recording.in_force(f"parameters {node}", time) or {}) | dict(self._overrides.settings)
        return {name: given[name] for name in REPLAYED[node] if name in given}

    def _recorded(self, setting: str, time: int = 0) -> Any:
        """One of preprocessing's settings, or its default."""
        value = self._recording.parameter("preprocessing", setting, time)
        return getattr(PreprocessingSettings, setting) if value is None else value

    def _unannounced(self, frame: Frame) -> Job:
        recipe = self._recording.parameter("segmentation", "default_recipe", frame.message.time)
        return Job("", frame.stamp, frame.message.time, recipe=recipe or "")

    def _capture(self, job: Job, frames: dict[str, Frame]) -> RecordedCapture:
        name = file_stem(job.hide_id or f"frame-{job.stamp // 10**9}-{job.stamp % 10**9:09}")
        self._stems[name] += 1
        stem = name if self._stems[name] == 1 else f"{name}~{self._stems[name]}"
        capture = RecordedCapture(job, stem, excused=bool(job.failure))
        try:
            if missing := [topic for camera, topic in self.topics.items() if camera not in frames]:
                raise LadiError(f"the bag has no frame for it on {' or '.join(missing)}")
            if faults := [frame.fault for frame in frames.values() if frame.fault]:
                raise LadiError(faults[0])
            capture.frames, capture.parameters, capture.recipe = frames, self.parameters(job), self._recipe(job)
            capture.reference = self._reference(job)
            if digest := self._recording.in_force(f"{STORED_MAP} {job.id}"):
                capture.stored_map = StoredMap.from_bytes(self._recording.document(digest, "its map").read_bytes())
            capture.recipe_name = self._overrides.recipe.stem if self._overrides.recipe else job.recipe
        except LadiError as error:
            capture.fault = str(error)
        return capture

    def _reference(self, job: Job) -> Path | None:
        beside = self._overrides.calibration and reference_beside(self._overrides.calibration)
        if beside and beside.exists():
            return beside
        digest = self._recording.in_force("reference", job.time)
        return digest and self._recording.document(digest, "its cameras' reference")

    def _recipe(self, job: Job) -> Path | None:
        if self._overrides.recipe or not job.recipe:
            return self._overrides.recipe
        digest = job.recipe_digest or self._recording.in_force(f"recipe {job.recipe}", job.time)
        return self._recording.document(digest, f"the recipe {job.recipe!r}; give one with --recipe")
