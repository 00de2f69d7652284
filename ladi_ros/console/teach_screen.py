"""Teach: paint a few strokes on a picture, see what the cell makes of them, and save the recipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np
from nicegui import events, run, ui

from ladi_ros.console.lesson import Lesson, Stroke, Trial, brush_name
from ladi_ros.console.shared_state import SharedState
from ladi_ros.console.viewer import TOOL_BRUSH, TOOL_MOVE, Viewer, css
from ladi_ros.console.widgets import ask, box, button, counted, field, press, say, stepping_button, telling
from ladi_ros.errors import LadiError
from ladi_ros.export.style import Colour, grade_colour
from ladi_ros.hide import FIRST_PEN, LEATHER, UNLABELLED, WORKBENCH, Placement
from ladi_ros.imaging.reading import MAX_PENS

BROAD_PX, FINE_PX = 26, 10
HINTS = {
    UNLABELLED: "Drag to move the picture.",
    WORKBENCH: "Paint a stroke or two on bare table.",
    LEATHER: "Paint a few strokes on clean leather, light and dark. Keep off the marks.",
    FIRST_PEN: "Zoom in, and trace along a line or two of this pen. Pen 1 is the worst grade.",
}


class TeachScreen(ui.element, default_classes="screen split"):
    def __init__(self, shared: SharedState) -> None:
        super().__init__()
        self._shared, self._cell = shared, shared.cell
        self._lesson = shared.unsaved
        self._trial: Trial | None = None
        self._brush, self._working = WORKBENCH, ""
        with self:
            with box("stage"):
                self._viewer = Viewer().on("stroke", self._paint)
                with box("message") as self._message:
                    ui.icon("brush")
                    ui.label("Teach the cell a leather and its pens").classes("title")
                    ui.label("Lay a marked hide on the table, and take a picture.")
                self._findings = box("findings")
                self._hint = ui.label().classes("hint")
            with box("panel"):
                self._take = button("Take a picture", "photo_camera", lambda: self.begin())
                with box("facts") as self._kit, box("brushes") as self._palette:
                    self._brushes = {UNLABELLED: button("Move", "pan_tool", partial(self._choose, UNLABELLED))}
                    stepping_button("Undo", "undo", self._undo)
                    for label in (WORKBENCH, LEATHER, FIRST_PEN):
                        self._add_brush(label)
                    self._more = button("Add a pen", None, self._add_pen, "more")
                self._try = button("Try it", "auto_fix_high", self._run_trial, "primary last")
                self._name = field("Recipe name")
                self._save = button("Save the recipe", "save", self._keep, "primary")
        while self._lesson and any(stroke.label > max(self._brushes) for stroke in self._lesson.strokes):
            self._add_pen()
        self._show()

    async def begin(self, capture_id: str = "") -> None:
        """On a stored hide's picture, or on a new one."""
        with telling(), self._busy("Getting the picture…"):
            question = "Start again on another picture?", "The strokes on this one will be dropped.", "Start again"
            if self._lesson and self._lesson.strokes and not await ask(*question):
                return
            lesson = Lesson(*await run.io_bound(self._fetch, capture_id))
            self._lesson, self._trial, self._brush = lesson, None, WORKBENCH
            self._shared.lessons[lesson.key] = self._shared.unsaved = lesson

    def _fetch(self, capture_id: str) -> tuple[np.ndarray, Placement]:
        if not capture_id:
            return self._cell.photograph()
        picture = self._cell.picture(capture_id, "png")
        return cv2.imdecode(np.frombuffer(picture.content, np.uint8), cv2.IMREAD_COLOR), picture.placement

    @contextmanager
    def _busy(self, text: str) -> Iterator[None]:
        self._working = text
        self._show()
        try:
            yield
        finally:
            self._working = ""
            self._show()

    def _add_brush(self, label: int) -> None:
        self._brushes[label] = button(brush_name(label), None, partial(self._choose, label), "brush")
        self._brushes[label].style(f"--ink: {css(_colour(label))}")

    def _add_pen(self) -> None:
        with self._palette:
            self._add_brush(label := max(self._brushes) + 1)
        self._more.set_visibility(label < FIRST_PEN + MAX_PENS - 1)
        self._choose(label)

    def _choose(self, label: int) -> None:
        self._brush = label
        self._show()

    def _paint(self, event: events.GenericEventArguments) -> None:
        if self._lesson and self._brush:
            self._lesson.strokes += (Stroke(self._brush, event.args["points"], event.args["width"]),)
            self._shared.unsaved = self._lesson
            self._show()

    def _undo(self) -> None:
        if self._lesson:
            self._lesson.strokes = self._lesson.strokes[:-1]
            self._show()

    async def _run_trial(self) -> None:
        if self._lesson and not self._working:
            with telling(), self._busy("Learning from your strokes…"):
                self._trial = await run.io_bound(self._lesson.trial)

    async def _keep(self) -> None:
        if self._working or not (trial := self._trial):
            return
        with telling(), self._busy("Saving…"):
            if not (name := (self._name.value or "").strip()):
                raise LadiError("Give the recipe a name first.")
            taken = name in await run.io_bound(self._cell.recipes)
            if not taken or await ask(f"Replace {name}?", "There is a recipe of this name already.", "Replace"):
                await run.io_bound(self._cell.save_recipe, name, trial.recipe, taken)
                self._shared.recipe, self._shared.unsaved = name, None
                say(f"Saved. Run now uses {name}.")

    def _show(self) -> None:
        lesson = self._lesson
        if self._trial and lesson and self._trial.strokes != lesson.strokes:
            self._trial = None  # only what has been seen can be saved
        tried = self._trial is not None
        shown = {self._message: not lesson, self._viewer: lesson, self._kit: lesson, self._try: lesson and not tried}
        for element, visible in (shown | {self._name: tried, self._save: tried}).items():
            element.set_visibility(bool(visible))
        self._take.classes(replace="" if lesson else "primary huge").set_enabled(not self._working)
        hint = (
            "If this is right, name it and save. If not, paint more." if tried else HINTS[min(self._brush, FIRST_PEN)]
        )
        self._hint.set_text(self._working or (hint if lesson else ""))
        for slow in (self._take, self._try):
            slow.props["loading"] = bool(self._working)
        if lesson:
            self._try.set_enabled(not self._working and not lesson.missing())
            self._show_lesson(lesson)

    def _show_lesson(self, lesson: Lesson) -> None:
        for label, brush in self._brushes.items():
            press(label == self._brush, brush)
        tool = TOOL_BRUSH if self._brush else TOOL_MOVE
        self._viewer.use(tool, _colour(self._brush), FINE_PX if self._brush >= FIRST_PEN else BROAD_PX)
        self._viewer.show_picture(lesson.key)
        self._viewer.show_map(found := self._trial.hide_map if self._trial else None)
        self._viewer.show_strokes([_drawn(stroke, tagged=not found) for stroke in lesson.strokes])
        with self._findings.clear():
            if found:
                totals = f"{counted(len(found.zones), 'zone')} and {counted(len(found.holes), 'hole')}"
                ui.label(f"Found {totals}. Check that every mark has its zone.")
                for text in dict.fromkeys(reason.text for reason in found.reasons):
                    ui.label(text).classes("reason")
            elif missing := lesson.missing():
                ui.label(f"Still to paint: {', '.join(map(brush_name, missing))}.")


def _colour(label: int) -> Colour:
    if label >= FIRST_PEN:
        return grade_colour(label - FIRST_PEN + 1)
    return (90, 200, 255) if label == WORKBENCH else (255, 255, 255)


def _drawn(stroke: Stroke, tagged: bool) -> dict[str, object]:
    look = {"colour": css(_colour(stroke.label)), "tag": brush_name(stroke.label) * tagged, "top": stroke.points[0]}
    return {"points": stroke.points, "width": stroke.width_mm, **look}
