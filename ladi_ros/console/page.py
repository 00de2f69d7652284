"""One open page: its tabs, the banner of faults, and the screens."""

from functools import partial
from pathlib import Path

from nicegui import ui

from ladi_ros.console.hide_screen import HideScreen
from ladi_ros.console.history_screen import HistoryScreen
from ladi_ros.console.review_screen import ReviewScreen
from ladi_ros.console.run_screen import LocateScreen, RunScreen
from ladi_ros.console.shared_state import SharedState
from ladi_ros.console.teach_screen import TeachScreen
from ladi_ros.console.widgets import box, button, press, say, watch

STYLE, SCANNER = Path(__file__).with_name("style.css"), Path(__file__).with_name("scanner.js")
TABS = {"Run": "play_arrow", "Locate": "my_location", "Review": "front_hand", "Teach": "brush", "History": "history"}
AWAY = "The cell is not answering. This page will carry on by itself when it is back."


class Page:
    def __init__(self, shared: SharedState) -> None:
        self._health, self._tab = shared.cell.health, "Run"
        ui.add_css(STYLE)
        ui.add_head_html(f"<script>{SCANNER.read_text(encoding='utf-8')}</script>")
        ui.on("scanned", lambda scan: say(f"Scanned {scan.args}. It is the hide id in Run."))
        ui.on("open_hide", lambda tap: self._open(tap.args))
        ui.colors(primary="#58a6ff")
        with ui.element("nav"):
            self._tabs = {name: button(name, icon, partial(self._show, name), "tab") for name, icon in TABS.items()}
            with self._tabs["Review"]:
                waiting = ui.label().classes("count")
            self._lamp = ui.label().classes("lamp")
        self._faults = box("faults").props("role=alert")
        self._goals = {"Run": RunScreen(shared, self._open), "Locate": LocateScreen(shared, self._open)}
        self._teach = TeachScreen(shared)
        self._hide = HideScreen(shared.cell, lambda: self._show(self._tab), self._teach_from)
        review, history = ReviewScreen(shared.cell, waiting), HistoryScreen(shared.cell)
        self._screens = {**self._goals, "Review": review, "Teach": self._teach, "History": history}
        self._show("Run")
        self._show_health()
        watch(self._health.faults, self._show_health)

    def _show(self, tab: str, hide_open: bool = False) -> None:
        self._tab = tab
        for name, screen in self._screens.items():
            screen.set_visibility(name == tab and not hide_open)
            press(name == tab, self._tabs[name])
        self._hide.set_visibility(hide_open)
        if tab in self._goals and not hide_open:
            self._goals[tab].await_scan()

    async def _open(self, capture_id: str) -> None:
        if await self._hide.open(capture_id):
            self._show(self._tab, hide_open=True)

    async def _teach_from(self, capture_id: str) -> None:
        self._show("Teach")
        await self._teach.begin(capture_id)

    def _show_health(self) -> None:
        faults = self._health.faults() if self._health.alive() else [AWAY]
        self._lamp.set_text("Needs attention" if faults else "Cell ready")
        self._lamp.classes(replace="lamp bad" if faults else "lamp good")
        with self._faults.clear():
            for fault in faults:
                ui.label(fault)
