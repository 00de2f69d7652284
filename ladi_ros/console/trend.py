"""Usable area and holds over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ladi_ros.store.record import Total

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)


@dataclass
class Period:
    label: str
    usable_m2: float = 0.0  # of the hides that passed, at once or after review
    holds: int = 0


def trend(totals: Sequence[Total]) -> tuple[str, list[Period]]:
    """The name of a period that suits the totals' span, and every such period from the first to the last."""
    if not totals:
        return "day", []
    times = [datetime.fromtimestamp(total.start) for total in totals]
    first, span = min(times), max(times) - min(times)
    if span < 2 * DAY:
        name, step, form, start = "hour", HOUR, "%a %H:%M", first.replace(minute=0, second=0, microsecond=0)
    else:
        name, step, form = ("day", DAY, "%d %b") if span < 90 * DAY else ("week", WEEK, "%d %b %Y")
        start = datetime.combine(first, datetime.min.time()) - (first.weekday() * DAY if step == WEEK else 0 * DAY)
    periods = [Period(f"{start + index * step:{form}}") for index in range((max(times) - start) // step + 1)]
    for time, total in zip(times, totals, strict=True):
        period = periods[(time - start) // step]
        period.usable_m2 += total.passed_mm2 / 1e6
        period.holds += total.holds
    return name, periods
