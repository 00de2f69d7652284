"""Reports from the store: a sheet for a hide, and a table for a lot."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime

from ladi_ros.errors import LadiError
from ladi_ros.export.names import file_stem
from ladi_ros.export.sheet import MM2_PER_FT2, MM2_PER_M2, move_in_words, sheet_html
from ladi_ros.hide import HideMap
from ladi_ros.store.database import Database
from ladi_ros.store.image_store import ImageStore
from ladi_ros.store.record import EARLIER_MAP, MAYBE_THIS_MAP, NOTHING, THIS_MAP, Kind, Record, Search

TEXT_COLUMNS = ("hide_id", "lot", "time", "state", "was_held", "species", "recipe", "calibration", "note", "capture_id")
AREA_COLUMNS = ("gross_m2", "usable_m2", "gross_ft2", "usable_ft2", "usable_percent", "zones", "holes", "holes_m2")
CUTTER_HAS = {
    NOTHING: "nothing of this hide",
    THIS_MAP: "this map",
    MAYBE_THIS_MAP: "this map, perhaps",
    EARLIER_MAP: "an earlier map, NOT this one",
}


@dataclass(frozen=True)
class Report:
    file_name: str
    media_type: str
    content: bytes


def hide_sheet(database: Database, capture_id: str) -> Report:
    record, hide_map = database.get(capture_id), database.hide_map(capture_id)
    if hide_map is None:
        raise LadiError(f"hide {record.name!r} was not inspected ({record.note})")
    edits = sum(event.kind == Kind.EDITED for event in database.events(capture_id))
    facts = {
        "Lot": record.lot or "none",
        "Inspected": _local_time(record),
        "Species": record.species or "not identified",
        "Recipe": _document(record.recipe, record.recipe_digest) or "none (untaught)",
        "Calibration": _document(record.calibration, record.calibration_digest) or "none (plain scale)",
        "Edits": str(edits or "none"),
        "The cutter has": CUTTER_HAS[record.cutter],
        "Capture": record.capture_id[:12],
    }
    if location := hide_map.location:
        facts["Located"] = f"from capture {location.stored_capture_id[:12]}: {move_in_words(location)}"
    image, placement = ImageStore(database).backdrop(record)
    page = sheet_html(record.name, record.standing, [*facts.items()], hide_map, image, placement)
    return Report(f"{file_stem(record.name)}.html", "text/html", page.encode())


def lot_table(database: Database, lot: str) -> Report:
    """A row for each hide, the oldest first. One that was not inspected has empty figures, never zeros."""
    if not (records := database.search(Search(lot=lot))):
        raise LadiError(f"the store has no hides of lot {lot!r}")
    rows = [_row(database, record) for record in reversed(records) if record.counted]
    grades = sorted(
        {name for row in rows for name in row if name.startswith("grade_")}, key=lambda name: (len(name), name)
    )
    columns = [*TEXT_COLUMNS, *AREA_COLUMNS, *grades, "passed_m2", "cutter"]
    table = csv.DictWriter(text := io.StringIO(), columns, quoting=csv.QUOTE_NONNUMERIC)
    table.writeheader()
    table.writerows(dict.fromkeys(grades if "zones" in row else (), 0) | row for row in rows)
    # Excel needs the byte order mark to read UTF-8.
    return Report(f"lot-{file_stem(lot)}.csv" if lot else "no-lot.csv", "text/csv", text.getvalue().encode("utf-8-sig"))


def _row(database: Database, record: Record) -> dict[str, object]:
    totals = {"passed_m2": round(record.passed_mm2 / MM2_PER_M2, 4), "cutter": record.cutter}
    return _texts(record) | _figures(database.hide_map(record.capture_id)) | totals


def _texts(record: Record) -> dict[str, object]:
    texts = {name: getattr(record, name) for name in TEXT_COLUMNS}
    texts |= {"hide_id": record.name, "time": _local_time(record), "was_held": "yes" if record.was_held else "no"}
    return {name: _no_formula(text) for name, text in texts.items()}


def _no_formula(text: str) -> str:
    """Spreadsheets run a cell that starts with one of these, even in quotes."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r", "\n")) else text


def _figures(hide_map: HideMap | None) -> dict[str, object]:
    if hide_map is None:
        return {}
    areas = hide_map.areas
    square_metres = {"gross": areas.gross, "usable": areas.usable, "holes": areas.holes}
    square_metres |= {f"grade_{grade}": area for grade, area in areas.by_grade.items()}
    return {
        **{f"{name}_m2": round(area / MM2_PER_M2, 4) for name, area in square_metres.items()},
        "gross_ft2": round(areas.gross / MM2_PER_FT2, 2),
        "usable_ft2": round(areas.usable / MM2_PER_FT2, 2),
        "usable_percent": round(100 * areas.usable / (areas.gross or 1), 1),
        "zones": len(hide_map.zones),
        "holes": len(hide_map.holes),
    }


def _document(name: str, digest: str) -> str:
    return f"{name} ({digest[:12]})" if name and digest else name


def _local_time(record: Record) -> str:
    return datetime.fromtimestamp(record.time).astimezone().isoformat(" ", "seconds")
