"""Review: the hides that wait for the operator, and those that are stored for later."""

from nicegui import run, ui

from ladi_ros.console.widgets import box, hide_row, watch
from ladi_ros.ros.console_client import ConsoleClient
from ladi_ros.store.record import PENDING, STORED, Search

LISTED = 100


class ReviewScreen(ui.element, default_classes="screen list"):
    def __init__(self, cell: ConsoleClient, count: ui.label) -> None:
        super().__init__()
        self._cell, self._count = cell, count
        self._listed: object = None
        watch(cell.news, self._refresh)

    async def _refresh(self) -> None:
        held, total = await run.io_bound(self._cell.search, Search(needs_review=True, limit=LISTED))
        pending, _ = await run.io_bound(self._cell.search, Search(states=(PENDING,), limit=LISTED))
        stored, in_store = await run.io_bound(self._cell.search, Search(states=(STORED,), limit=LISTED))
        to_send = [hide for hide in pending if hide.needs_ready]
        self._count.set_text(str(total + len(to_send) or ""))
        if self._listed == (listed := (held, total, to_send, stored, in_store)):
            return
        self._listed = listed
        with self.clear():
            for hide in to_send:
                hide_row(hide, "Send it when the cutter is ready.")
            for hide in held:
                hide_row(hide, hide.why_held or "The cutter has the earlier zones.")
            for hide in stored:
                hide_row(hide, "It can be corrected until it is located.")
            if older := total - len(held) + in_store - len(stored):
                ui.label(f"And {older} older ones, which History lists.").classes("faint")
            if not (held or to_send or stored):
                with box("message"):
                    ui.icon("task_alt")
                    ui.label("No hide is waiting for you").classes("title")
