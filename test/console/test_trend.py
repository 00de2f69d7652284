from datetime import datetime

from ladi_ros.console.trend import trend
from ladi_ros.store.record import Record


def hide(time, state="delivered", was_held=False):
    return Record("", time=datetime.fromisoformat(time).timestamp(), state=state, was_held=was_held, usable_mm2=2e6)


def test_only_hides_that_passed_count_as_usable_and_idle_hours_stay():
    name, periods = trend(
        [
            hide("2026-03-02 10:05", was_held=True),
            hide("2026-03-02 08:59"),
            hide("2026-03-02 08:30", "held", True),
            hide("2026-03-02 08:10", "rejected", True),
        ]
    )
    assert name == "hour"
    assert [(one.label[-5:], one.usable_m2, one.holds) for one in periods] == [
        ("08:00", 2, 2),
        ("09:00", 0, 0),
        ("10:00", 2, 1),
    ]


def test_longer_spans_go_by_day_and_by_week_from_monday():
    name, periods = trend([hide("2026-03-02 23:50"), hide("2026-03-05 00:10")])
    assert (name, [one.usable_m2 for one in periods]) == ("day", [2, 0, 0, 2])
    name, periods = trend([hide("2026-03-04 12:00"), hide("2026-09-01 12:00")])
    assert (name, periods[0].label, len(periods)) == ("week", "02 Mar 2026", 27)
    assert trend([])[1] == []
