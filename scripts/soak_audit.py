"""What must be true after a soak. Each audit yields whatever is not."""

import io
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import ezdxf
import numpy as np
import shapely

from ladi_ros.export.hide_json import read_json
from ladi_ros.hide import HideMap
from ladi_ros.store.database import FILE_NAME, Database
from ladi_ros.store.image_store import ImageStore
from ladi_ros.store.record import THIS_MAP, Kind, Search
from ladi_ros.store.transitions import HANDOVERS

ENDS = ("delivered", "stored", "held", "failed")
AGAIN = ", laid again"  # ends the name of a located hide's truth
SIMPLIFIED_MM = 0.5  # the most that the default profile moves an edge, on average


@dataclass(frozen=True)
class Truth:
    outline: shapely.Geometry
    thumbnail: np.ndarray

    @staticmethod
    def of(outline: shapely.Geometry, image: np.ndarray) -> "Truth":
        return Truth(outline, _thumbnail(image))


def audit_ends(store: Database, told: dict[str, list[str]], outcomes: list[str]) -> Iterator[str]:
    """The caller and the store agree on how each inspection ended."""
    tally = Counter[str]()
    for name, heard in told.items():
        records = store.search(Search(hide_id=name))[::-1]
        if not records and heard in (["failed"], ["nothing"]):  # the goal ended before it reached the store
            tally["failed before it was recorded"] += 1
            continue
        ends = [next((one for one in store.events(record.capture_id) if one.state in ENDS), None) for record in records]
        states = [end.state if end else "no end" for end in ends]
        agree = (one in ("nothing", "pending", state) for one, state in zip(heard, states, strict=False))
        if len(heard) != len(states) or "no end" in states or not all(agree):
            yield f"{name}: the caller heard {heard}, and the store has {states}"
        tally.update(end.kind.value for end in ends if end)
    yield from (f"capture {capture} had {count} outcomes" for capture, count in Counter(outcomes).items() if count > 1)
    unasked = sum(not record.hide_id for record in store.search(Search()))
    print(f"{len(told)} hides: {dict(tally)}; {unasked} frames with no goal")


def audit_cutter(store: Database, jobs: list[tuple[str, bytes]]) -> Iterator[str]:
    """The cutter's own record of what it read agrees with what the store says that it has."""
    read, records = defaultdict(list), defaultdict(list)
    for file, content in jobs:
        read[Path(file).stem.partition("~")[0]].append(_good_leather(content))
    for record in store.search(Search()):
        records[record.name].append(record)
    for name, (latest, *earlier) in records.items():
        sent, sure, asked = [], 0, 1
        for event in (event for record in (*earlier[::-1], latest) for event in store.events(record.capture_id)):
            sent += [event] * (event.kind in HANDOVERS)
            sure += (event.kind == Kind.DELIVERED) - (event.kind == Kind.WITHDRAWN)
            asked += event.kind in (Kind.RELEASED, Kind.REDELIVERY)
        got = read.pop(name, [])
        if not sure <= len(got) <= min(len(sent), asked):
            yield f"{name}: it was sent {len(sent)} times, and the cutter got it {len(got)} times"
        elif latest.cutter == THIS_MAP and not (got and _shows(got[-1], store.hide_map(latest.capture_id))):
            yield f"{name}: the cutter has another map than the store says"
    yield from (f"the cutter got {name}, which is no hide" for name in read)
    print(f"the cutter read {len(jobs)} jobs")


def audit_files(store: Database, disk: Path, truths: dict[str, Truth]) -> Iterator[str]:
    """Every file is whole, and shows its own hide. Reading a part of a DXF or JSON file raises."""
    records = store.search(Search())
    # A frame that outlives a restart of preprocessing comes with no goal, and only its stamp says whose it is.
    by_stamp = {record.stamp_ns: record.hide_id for record in records if record.hide_id}
    for record in records:
        owner, hide_map = record.hide_id or by_stamp.get(record.stamp_ns, "flood"), store.hide_map(record.capture_id)
        if owner.startswith(("flood", "knocked")):  # not the table's picture, or not where the hide lies
            continue
        owner += AGAIN * record.locate
        if record.has_image and (image := ImageStore(store).image(record)) is not None:
            seen = _thumbnail(image)
            if min(truths, key=lambda name: np.abs(truths[name].thumbnail - seen).mean()) != owner:
                yield f"{record.name}: the store has another picture"
        if hide_map and hide_map.outline and (nearest := _nearest(hide_map.outline, owner, truths)) != owner:
            held_for = "".join(f", held as {reason.code}" for reason in hide_map.reasons)
            yield f"{record.name}: the store has the map of {nearest}{held_for}"
        for path in disk.glob(f"out/**/{record.stem}.json") if record.stem else ():
            drawing = path.with_suffix(".dxf")
            if read_json(path).zones != (hide_map and hide_map.zones):
                yield f"{path} has another map than the store"
            elif drawing.exists() and not _shows(_good_leather(drawing.read_bytes()), hide_map):
                yield f"{drawing} has another map than the store"
    yield from (f"{path} is not whole" for path in disk.rglob("[!.]*.png") if cv2.imread(str(path)) is None)
    yield from (f"{path} was left behind" for path in disk.rglob(".*") if path.suffix != ".recalled")
    with closing(sqlite3.connect(store.folder / FILE_NAME)) as sql:
        yield from (text for (text,) in sql.execute("PRAGMA integrity_check") if text != "ok")


def _thumbnail(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (56, 46), interpolation=cv2.INTER_AREA).astype(np.int16)


def _nearest(outline: shapely.Geometry, likely: str, truths: dict[str, Truth]) -> str:
    """Among hides whose outline fits at all: one that lies askew may have a wrong one, and is held."""
    fits = (name for name in (likely, *truths) if _is_near(outline, truths[name].outline))
    return next(fits, likely if likely.startswith("askew") else "no hide")


def _is_near(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    return abs(one.area - other.area) < 0.02 * one.area and (one ^ other).area < 0.02 * one.area


def _shows(good_leather: shapely.Geometry, hide_map: HideMap | None) -> bool:
    return bool(hide_map and (good_leather ^ hide_map.usable).area <= SIMPLIFIED_MM * hide_map.usable.length)


def _good_leather(content: bytes) -> shapely.Geometry:
    inside, outside = [shapely.Polygon()], [shapely.Polygon()]
    for ring in ezdxf.read(io.StringIO(content.decode())).modelspace():
        (inside if ring.dxf.layer == "OUTLINE" else outside).append(shapely.Polygon(ring.get_points("xy")))
    return shapely.union_all(inside) - shapely.union_all(outside)
