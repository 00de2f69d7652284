"""What a cell's bag says besides its frames: each capture's job, and the calibration, recipes and parameters."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ladi_ros.bags.reading import Bag, Message
from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason

VERSION = 2
FORMAT_TOPIC = "bag_format"
DOCUMENT = "ladi_ros/msg/Document"
FILES = ("calibration", "reference", "recipe")
STORED_MAP = "stored_map"  # a file too, but of one capture, whose id is its name
DOCUMENTS = (FORMAT_TOPIC, *FILES, STORED_MAP, "parameters")
EVENTS = ("progress", "hide_map", "failure", "outcome")
UNCHECKED = Reason("species_unchecked", "The species was not checked: the bag ends before the answer.")


@dataclass(slots=True)
class Job:
    """A capture as it was recorded."""

    id: str
    stamp: int
    time: int  # when it was last worked on
    hide_id: str = ""
    lot: str = ""
    recipe: str = ""
    recipe_digest: str = ""
    calibration_digest: str = ""
    image_only: bool = False
    locate: bool = False
    failure: str = ""
    reasons: tuple[Reason, ...] = ()  # for holding it, that did not come from its picture


def check_version(version: int, path: Path) -> None:
    if version > VERSION:
        raise LadiError(f"{path} has bag format version {version}; this release reads up to {VERSION}")


def namespaces(bag: Bag) -> list[str]:
    """Those of the cells in the bag, each with a slash at its end. A camera's own parameters make no cell."""
    topics = [topic for topic, kind in bag.kinds.items() if kind.startswith("ladi_ros/") and bag.counts[topic]]
    parts = (topic.rpartition("/") for topic in topics)
    return sorted({f"{space}/" for space, _, name in parts if name in (FORMAT_TOPIC, "calibration", *EVENTS)})


class Recording:
    """One cell's part of a bag; empty if `namespace` is None. Documents wait in `folder`, named by their digests."""

    def __init__(self, bag: Bag, namespace: str | None, folder: Path) -> None:
        self._bag, self._folder = bag, folder
        self._history: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        self._seen_in_picture: dict[str, set[str]] = {}
        self.jobs: dict[str, Job] = {}
        folder.mkdir(parents=True, exist_ok=True)
        names = {f"{namespace}{name}": name for name in (*DOCUMENTS, *EVENTS) if namespace}
        ours = [topic for topic in names if bag.kinds.get(topic, "").startswith("ladi_ros/")]
        for message in bag.messages(ours, by_index=True):
            try:
                (self._add_document if message.kind == DOCUMENT else self._add_event)(names[message.topic], message)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise LadiError(f"{bag.path}: a message on {message.topic} is not as a cell records it") from error

    def in_force(self, what: str, time: int = 0) -> Any:
        """A node's parameters, or the digest of "calibration", "reference", "recipe NAME" or "stored_map ID"."""
        history = self._history.get(what) or [(0, None)]
        # What is latched can reach a recorder just after the first frames.
        return next((value for since, value in reversed(history) if since <= time), history[0][1])

    def parameter(self, node: str, name: str, time: int = 0) -> Any:
        return (self.in_force(f"parameters {node}", time) or {}).get(name)

    def document(self, digest: str | None, what: str) -> Path:
        if not digest or not digest.isalnum() or not (self._folder / digest).exists():
            raise LadiError(f"the bag lacks {what}")
        return self._folder / digest

    def _add_document(self, topic: str, message: Message) -> None:
        document = message.decoded()
        content = document.content.tobytes()
        value: Any = hashlib.sha256(content).hexdigest()
        if value != document.digest:
            raise LadiError(f"{self._bag.path}: {document.name!r} on {message.topic} is damaged")
        if topic in (*FILES, STORED_MAP):
            (self._folder / value).write_bytes(content)
        else:
            value = dict(json.loads(content))
        if topic == FORMAT_TOPIC:
            check_version(value["format_version"], self._bag.path)
        history = self._history[f"{topic} {document.name}" if topic in ("recipe", STORED_MAP, "parameters") else topic]
        if not history or history[-1][1] != value:
            history.append((message.time, value))

    def _add_event(self, topic: str, message: Message) -> None:
        event = message.decoded()
        capture = event.capture
        stamp = capture.stamp.sec * 10**9 + capture.stamp.nanosec
        reasons = (UNCHECKED,) if capture.expected_species else ()  # until its outcome says more
        first = Job(capture.id, stamp, message.time, image_only=capture.image_only, reasons=reasons)
        job = self.jobs.setdefault(capture.id, first)
        job.locate = getattr(capture, "locate", False)  # which format 1 lacks
        for name in ("hide_id", "lot", "recipe", "recipe_digest", "calibration_digest"):
            setattr(job, name, getattr(capture, name) or getattr(job, name))
        if topic == "hide_map":
            job.time = message.time
            self._seen_in_picture[job.id] = {reason.code for reason in event.reasons}
            job.reasons = tuple(reason for reason in job.reasons if reason.code not in self._seen_in_picture[job.id])
        elif topic == "outcome":
            seen = self._seen_in_picture.pop(job.id, set())
            job.reasons = tuple(Reason(one.code, one.text) for one in event.reasons if one.code not in seen)
        failure = {"failure": event, "outcome": getattr(event, "failure", None)}.get(topic)
        if failure and failure.text and not job.failure:
            job.failure = f"{failure.stage}: {failure.text}"
