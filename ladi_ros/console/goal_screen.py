"""What Run and Locate share: name the hide, press the button, and see what became of it."""

from collections.abc import Callable

from nicegui import run, ui

from ladi_ros.console.shared_state import Run, SharedState
from ladi_ros.console.viewer import Viewer
from ladi_ros.console.widgets import areas, box, button, choice, field, move, say, sentence, status, telling, watch
from ladi_ros.ros.console_client import Hide, HideDetails
from ladi_ros.store.record import HELD, Search, trimmed
from ladi_ros.store.reinspection import shows_the_hide

UNTAUGHT = {"": "None (any mark is grade 1)"}
LOOKED_BACK = 30
STAGES = {
    "lighting": "Switching on the lights",
    "camera": "Taking the picture",
    "preprocessing": "Straightening the picture",
    "segmentation": "Finding the marks",
    "postprocessing": "Drawing the zones",
    "species": "Checking the species",
    "delivery": "Handing over",
}


class GoalScreen(ui.element, default_classes="screen split"):
    locates: bool
    id_words: tuple[str, str]  # the field's label, and its hint
    start_words: tuple[str, str]  # the button's text, and its icon
    idle_words: tuple[str, str, str]  # an icon, a title, and what to do
    busy_word: str

    def __init__(self, shared: SharedState, on_open: Callable[[str], object]) -> None:
        super().__init__()
        self._shared, self._cell, self._on_open = shared, shared.cell, on_open
        self._shown: HideDetails | None = None
        self._started, self._primed = False, False
        with self:
            with box("stage"):
                self._viewer = Viewer()
                self._message = box("message")
                self._result = box("result")
            with box("panel"):
                name, hint = self.id_words
                self._hide_id = field(name, placeholder=hint).classes("large hide-id")  # see scanner.js
                self._add_fields()
                self._recipe = choice("Recipe", dict(UNTAUGHT)).on("popup-show", self._list_recipes)
                self._recipe.on("popup-hide", self._picked)
                self._inspect = button(*self.start_words, self._start, "primary huge")
                self._stop = button("Stop", "stop", lambda: shared.stop.set(), "last")
            self._show_run()
            watch(lambda: shared.run, self._show_run)
            watch(lambda: (shared.run and shared.run.capture_id, self._cell.news()), self._show_result)
            watch(self._cell.health.alive, self._enable)  # apart, since _prepare can wait long for a node
            watch(self._cell.health.alive, self._prepare)

    @property
    def _run(self) -> Run | None:
        """The latest, if it was started on this tab."""
        now = self._shared.run
        return now if now and now.locates == self.locates else None

    def await_scan(self) -> None:
        self.client.run_javascript("awaitScan()")  # see scanner.js

    def _add_fields(self) -> None:
        """Any between the id and the recipe."""

    def _job(self) -> dict[str, object]:
        """The goal's fields that those give."""
        return {}

    def _go_on_from(self, latest: Hide) -> None:
        self._show_recipe(self._recipe.value or latest.recipe)

    def _picked(self) -> None:
        self.await_scan()

    def _show_recipe(self, name: str) -> None:
        self._recipe.set_options({**self._recipe.options, name: name or UNTAUGHT[""]}, value=name)  # type: ignore[dict-item]

    async def _prepare(self) -> None:
        """A new page goes on as the latest hide of its tab did."""
        if not self._primed:
            hides, _ = await run.io_bound(self._cell.search, Search(limit=LOOKED_BACK))
            if hides:
                self._go_on_from(min(hides, key=lambda hide: hide.locate != self.locates))
            self._primed = True
            self._enable()
        await self._fill_recipes()

    async def _list_recipes(self) -> None:
        with telling():
            await self._fill_recipes()

    async def _fill_recipes(self) -> None:
        # A chosen recipe that has gone stays chosen, so that the hide fails by name and is not inspected untaught.
        names = [*await run.io_bound(self._cell.recipes), self._recipe.value]
        if (options := UNTAUGHT | {name: name for name in names if name}) != self._recipe.options:
            self._recipe.set_options(options)

    def _enable(self) -> None:
        busy = bool(self._shared.run and self._shared.run.under_way)
        self._inspect.set_enabled(self._primed and not busy and self._cell.health.is_alive("cell"))
        self._stop.classes(replace="last" if busy else "last invisible")  # its place is kept free of Inspect

    def _start(self) -> None:
        # The id is cleared when a hide is done, so this also keeps a second tap from making a second job of it.
        if (hide_id := trimmed(self._hide_id.value or "")) or self.locates:
            self._started = True
            self._shared.start(hide_id, self._recipe.value, self.locates, **self._job())
            self._show_run()
        else:
            say("Scan or type the hide id first.", "warn")
        self.await_scan()

    def _show_run(self) -> None:
        now = self._run
        self._enable()
        if not (now and self._shown and self._shown.hide.capture_id == now.capture_id):
            self._shown = None  # the last hide's result must never pass for this one's
            self._result.clear()
            self._viewer.set_visibility(False)
            with self._message.clear():
                self._tell(now)
        if now and not now.under_way and self._started:
            self._started = False
            if now.capture_id and trimmed(self._hide_id.value or "") == now.hide_id:
                self._hide_id.value = ""

    async def _show_result(self) -> None:
        if not (now := self._run) or not now.capture_id:
            return
        details = await run.io_bound(self._cell.details, now.capture_id)
        if now != self._shared.run or details == self._shown:
            return
        self._shown, hide, hide_map = details, details.hide, details.hide_map
        self._message.clear()
        self._viewer.set_visibility(True)
        self._viewer.show_picture(hide.capture_id)
        self._viewer.show_map(hide_map)
        with self._result.clear():
            with box("who"):
                status(hide)
                ui.label(hide.name if hide.hide_id else "Not recognised").classes("name")
            if hide_map and shows_the_hide(hide, hide_map):
                areas(hide_map)
            if hide.state == HELD or hide.correction_unsent:
                button("Review it", "front_hand", lambda: self._on_open(hide.capture_id), "warn")
            elif hide.needs_ready:
                button("Send it", "send", lambda: self._on_open(hide.capture_id), "warn")
            else:
                button("Open", "open_in_full", lambda: self._on_open(hide.capture_id))
            if hide_map and hide_map.location:
                move(hide_map.location)
            if hide_map and hide_map.reasons:
                ui.label(" ".join(dict.fromkeys(reason.text for reason in hide_map.reasons))).classes("reason")

    def _tell(self, now: Run | None) -> None:
        if now is None:
            icon, title, advice = self.idle_words
            ui.icon(icon)
            ui.label(title).classes("title")
            ui.label(advice)
        elif now.failure:
            ui.icon("error").classes("bad")
            ui.label(f"No result for {now.hide_id or 'this hide'}").classes("title")
            ui.label(sentence(now.failure))
        else:
            ui.label(f"{self.busy_word} {now.hide_id or 'the hide'}").classes("title")
            stages = [stage for stage in STAGES if stage != "species" or stage == now.stage]
            current = stages.index(now.stage) if now.under_way else len(stages)
            with box("stages"):
                for index, stage in enumerate(stages):
                    with box("line" + (" now" if index == current else " done" if index < current else "")):
                        ui.spinner() if index == current else ui.icon("check" if index < current else "more_horiz")
                        ui.label(STAGES[stage])
