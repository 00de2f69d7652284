"""ladi report: a printable sheet for each hide in the store, and a CSV table for each lot."""

import argparse
import sys
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path

from ladi_ros.errors import FAILED, READY, LadiError
from ladi_ros.export.names import claim_name
from ladi_ros.files import write_whole
from ladi_ros.store.database import Database
from ladi_ros.store.record import Search, folded
from ladi_ros.store.report import hide_sheet, lot_table
from ladi_ros.store.settings import StoreSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    store = StoreSettings().store_folder
    parser.add_argument("store", type=Path, nargs="?", default=store, metavar="STORE", help="default: ~/ladi/store")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the reports")
    parser.add_argument("--lot", help="only this lot")
    parser.add_argument("--hide", default="", metavar="ID", help="only this hide")
    parser.add_argument("--since", type=_day, metavar="YYYY-MM-DD", help="only hides of this day or later")
    parser.add_argument("--until", type=_day, metavar="YYYY-MM-DD", help="only hides of this day or earlier")
    parser.add_argument("--no-sheets", action="store_true", help="write only the tables")


def run(args: argparse.Namespace) -> int:
    """The filters choose the sheets and the lots. A lot's table always has the whole lot."""
    database = Database(args.store)
    since, until = _midnight(args.since), _midnight(args.until, days_later=1)
    records = database.search(Search(hide_id=args.hide, lot=args.lot, since=since, until=until))[::-1]
    if not records:
        raise LadiError(f"no hide in {args.store} matches")
    lots = {folded(record.lot): record.lot for record in reversed(records)}  # each as it was first spelt
    jobs = [partial(lot_table, database, lot) for lot in lots.values()]
    if not args.no_sheets:
        inspected = [record for record in records if record.shapes]
        inspected.sort(key=lambda record: record.outdated or not record.counted)  # the plain name is the valid map's
        jobs += [partial(hide_sheet, database, record.capture_id) for record in inspected]
    status, written = READY, set[str]()
    for make in jobs:
        try:
            report = make()
            name = Path(report.file_name)
            write_whole(path := args.out / claim_name(name.stem, name.suffix, written), report.content)
            print(path)
        except LadiError as error:
            print(f"ladi report: {error}", file=sys.stderr)
            status = FAILED
    database.close()
    return status


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date like 2026-03-31") from None


def _midnight(day: date | None, days_later: int = 0) -> float:
    return datetime.combine(day + timedelta(days_later), time()).timestamp() if day else 0.0
