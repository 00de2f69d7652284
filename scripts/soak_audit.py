"""What must be true after a soak. Each audit yields whatever is not."""

import io
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import ezdxf
import numpy as np
import shapely

from ladi_ros.export.hide_json import read_json
from ladi_ros.store.database import FILE_NAME, Database
from ladi_ros.store.image_store import ImageStore
from ladi_ros.store.record import Search

ENDS = ("delivered", "held", "failed")
Jobs = list[tuple[str, bytes]]


def audit_ends(store: Database, told: dict[str, str], jobs: Jobs, outcomes: list[str]) -> Iterator[str]:
    """The caller, the store and the cutter agree on one end for each hide."""
    received, tally = Counter(Path(name).stem for name, _ in jobs), Counter[str]()
    for name, heard in told.items():
        records = store.search(Search(hide_id=name))
        states = [event.state for record in records for event in store.events(record.capture_id)]
        ends = [state for state in states if state in ENDS]
        if not records and heard in ("failed", "nothing"):  # the goal ended before it reached the store
            tally["failed before it was recorded"] += 1
            ends = ["failed"]
        elif len(records) != 1 or len(ends) != 1 or heard not in ("nothing", "pending", *ends):
            yield f"{name}: the caller heard {heard}, and the store has {states}"
        unconfirmed = ends == ["held"] and "sending" in states
        tally.update(["held as unconfirmed"] if unconfirmed else ends[: len(records)])
        if (count := received.pop(name, 0)) not in ((0, 1) if unconfirmed else (ends == ["delivered"],)):
            yield f"{name}: it ended as {ends}, and the cutter got it {count} times"
    yield from (f"the cutter got {name}, which is no hide" for name in received)
    yield from (f"capture {capture} had {count} outcomes" for capture, count in Counter(outcomes).items() if count > 1)
    print(f"{len(told)} hides: {dict(tally)}")


def audit_files(
    store: Database, disk: Path, jobs: Jobs, outlines: dict[str, shapely.Polygon], pictures: Path
) -> Iterator[str]:
    """Every file is whole, and shows its own hide. Reading a part of a DXF or JSON file raises."""
    drawings = [*jobs, *((path.name, path.read_bytes()) for path in disk.rglob("*.dxf"))]
    found = [(Path(name).stem, _dxf_outline(content)) for name, content in drawings]
    found += [(path.stem, read_json(path).outline) for path in disk.rglob("*.json")]
    records = store.search(Search())
    # A frame that outlives a restart of preprocessing comes with no goal, and only its stamp says whose it is.
    by_stamp = {record.stamp_ns: record.hide_id for record in records if record.hide_id}
    owners = {record.name: record.hide_id or by_stamp[record.stamp_ns] for record in records}
    for record in records:
        if hide_map := store.hide_map(record.capture_id):
            found.append((record.name, hide_map.outline))
        picture = cv2.imread(str(pictures / f"{owners[record.name]}.png"))
        if record.has_image and not np.array_equal(ImageStore(store).image(record), picture):
            yield f"{record.name}: the store has another picture"
    for name, outline in found:
        if outline and (nearest := _nearest(outline, owners[name], outlines)) != owners[name]:
            yield f"{name}: a file or the store has the map of {nearest}"
    yield from (f"{path} is not whole" for path in disk.rglob("[!.]*.png") if cv2.imread(str(path)) is None)
    yield from (f"{path} was left behind" for path in disk.rglob(".*"))
    with closing(sqlite3.connect(store.folder / FILE_NAME)) as sql:
        yield from (text for (text,) in sql.execute("PRAGMA integrity_check") if text != "ok")


def _nearest(outline: shapely.Geometry, likely: str, outlines: dict[str, shapely.Polygon]) -> str:
    if (outline ^ outlines[likely]).area < 0.01 * outline.area:
        return likely
    return min(outlines, key=lambda name: (outline ^ outlines[name]).area)


def _dxf_outline(content: bytes) -> shapely.Geometry:
    rings = ezdxf.read(io.StringIO(content.decode())).modelspace().query("*[layer=='OUTLINE']")
    return shapely.union_all([shapely.Polygon(ring.get_points("xy")) for ring in rings])
