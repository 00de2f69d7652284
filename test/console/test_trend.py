from datetime import datetime

from ladi_ros.console.trend import trend
from ladi_ros.store.record import Total


def hide(time, passed_mm2=2e6, holds=0):
    return Total(datetime.fromisoformat(time).timestamp(), 1, holds, passed_mm2)


def test_quarters_are_summed_by_the_hour_and_idle_hours_stay():
    name, periods = trend(
        [
            hide("2026-03-02 10:05", holds=1),
            hide("2026-03-02 08:45"),
            hide("2026-03-02 08:30", 0, 1),
            hide("2026-03-02 08:10", 0, 1),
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
