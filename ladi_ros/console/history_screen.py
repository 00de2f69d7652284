"""History: search the store, and see usable area and holds over time."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from nicegui import run, ui

from ladi_ros.console.reports import download_lot
from ladi_ros.console.trend import Period, trend
from ladi_ros.console.widgets import STATES, box, button, choice, counted, field, hide_row, sentence, watch
from ladi_ros.ros.console_client import ConsoleClient, Hide
from ladi_ros.store.record import FAILED, Search

ROWS = 30
LAST_SECOND = 2**31 - 1  # that a ROS time can hold
TEXT = {"color": "#c3ccd8", "fontSize": 15}


class HistoryScreen(ui.element, default_classes="screen history"):
    def __init__(self, cell: ConsoleClient) -> None:
        super().__init__()
        self._cell = cell
        self._offset = 0
        self._listed: object = None
        self._searched: Search | None = None
        with self:
            with box("filters"):
                self._id, self._lot = field("Part of an id"), field("Whole lot name")
                for search_field in (self._id, self._lot):
                    search_field.classes("takes-scans")
                self._since, self._until = _date_field("From"), _date_field("To")
                self._state = choice("Status", {"": "Any"} | {state: words[0] for state, words in STATES.items()})
            with box("plots"):
                self._summary = ui.label().classes("title")
                self._chart = box("chart")
                self._table = button("", "download", lambda: download_lot(cell, self._search().lot or ""))
            self._rows = box("list")
            watch(self._search, lambda: self._turn_to(0))
            watch(lambda: (self.visible, self._search(), self._offset, cell.news()), self._refresh)

    def _search(self) -> Search:
        return Search(
            text=(self._id.value or "").strip(),
            lot=(self._lot.value or "").strip() or None,
            states=(self._state.value,) if self._state.value else (),
            since=_midnight(self._since.value, 0),
            until=_midnight(self._until.value, 1),
        )

    def _turn_to(self, offset: int) -> None:
        self._offset = offset

    async def _refresh(self) -> None:
        if not self.visible:
            return
        search, offset = self._search(), self._offset
        if self._searched != search:  # what is shown must never pass for the answer to another search
            self._searched, self._listed = search, None
            self._summary.set_text("")
            self._chart.clear()
            self._table.set_enabled(False)
            with self._rows.clear():
                ui.label("Waiting for the store…").classes("message")
        hides, total = await run.io_bound(self._cell.search, replace(search, limit=ROWS, offset=offset))
        self._table.set_text("Table of this lot (CSV)" if search.lot else "Type a lot to get its table")
        self._table.set_enabled(bool(search.lot and total))
        if self._listed != (hides, total):
            self._listed = hides, total
            self._list(hides, offset, total)
        totals = await run.io_bound(self._cell.totals, search)
        name, periods = trend(totals)
        usable, holds = sum(period.usable_m2 for period in periods), sum(period.holds for period in periods)
        which = counted(sum(total.hides for total in totals), "hide")
        self._summary.set_text(f"{which} · {usable:.1f} m² passed · {counted(holds, 'hold')}")
        with self._chart.clear():
            ui.echart(_chart(name, periods), renderer="svg")

    def _list(self, hides: list[Hide], offset: int, total: int) -> None:
        with self._rows.clear():
            for hide in hides:
                area = f"{hide.usable_mm2 / 1e6:.2f} m²" if hide.gross_mm2 and hide.counted else ""
                hide_row(hide, sentence(hide.note) if hide.state == FAILED else area)
            if not total:
                ui.label("No hide matches.").classes("message")
            with box("buttons"):
                if offset:
                    button("Newer", "expand_less", lambda: self._turn_to(max(0, offset - ROWS)))
                if offset + ROWS < total:
                    button("Older", "expand_more", lambda: self._turn_to(offset + ROWS))


def _date_field(label: str) -> ui.input:
    """The browser's own calendar button is too small for a glove, so the whole field opens it."""
    return field(label).props("type=date").on("click", js_handler="(event) => event.target.showPicker?.()")


def _midnight(text: str | None, days_later: int) -> float:
    """0 for no date. One that is half typed can be in any year."""
    try:
        day = date.fromisoformat(text or "")
    except ValueError:
        return 0.0
    day = min(max(day, date(1971, 1, 1)), date(2039, 1, 1)) + timedelta(days_later)
    return min(datetime.combine(day, time.min).timestamp(), LAST_SECOND)


def _chart(period_name: str, periods: list[Period]) -> dict[str, Any]:
    """Two plots over one time axis."""
    plots = [
        (f"Usable m² passed, by {period_name}", "#3fb950", [round(period.usable_m2, 2) for period in periods]),
        (f"Holds, by {period_name}", "#ffd33d", [period.holds for period in periods]),
    ]
    labels, lines = [period.label for period in periods], {"lineStyle": {"color": "#303947"}}
    options: dict[str, Any] = {
        "animation": False,
        "textStyle": {"fontFamily": "Roboto"},
        "tooltip": {"trigger": "axis"},
    }
    for index, (title, colour, values) in enumerate(plots):
        on = {"gridIndex": index, "axisLabel": TEXT}
        parts = {
            "title": {"text": title, "top": f"{50 * index}%", "left": 0, "textStyle": TEXT | {"fontSize": 17}},
            "grid": {"top": f"{50 * index + 10}%", "height": "31%", "left": 48, "right": 12},
            "xAxis": {"data": labels, **on},
            "yAxis": {"minInterval": index, "splitNumber": 3, "splitLine": lines, **on},
            "series": {"type": "bar", "data": values, "color": colour, "barMaxWidth": 48}
            | {"xAxisIndex": index, "yAxisIndex": index},
        }
        for key, part in parts.items():
            options.setdefault(key, []).append(part)
    return options
