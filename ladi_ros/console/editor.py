"""The picture of a stored hide, with the tools that correct its zones."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from nicegui import events, ui

from ladi_ros.console import corrections
from ladi_ros.console.edit_session import EditSession
from ladi_ros.console.viewer import TOOL_LASSO, TOOL_MOVE, Viewer
from ladi_ros.console.widgets import box, button, counted, grade_key, press, stepping_button, telling
from ladi_ros.export.style import grade_colour
from ladi_ros.hide import Suspect, Zone

FEWEST_GRADES = 3
CLOSE_LOOK_MM = 100.0  # the picture's height at a suspect: every pixel shows, even at 0.2 mm each


class Editor(ui.element, default_classes="stage"):
    def __init__(self, on_edit: Callable[[], object]) -> None:
        super().__init__()
        self._on_edit = on_edit
        self._session: EditSession | None = None
        self._selected: Zone | None = None
        self._suspect: Suspect | None = None  # the one that is being looked at
        self._drawing, self._grade = False, 1
        self._tools_for: object = None
        self._steps: tuple[ui.button, ...] = ()
        with self:
            self.viewer = Viewer().on("tap", self._tap).on("stroke", self._stroke)
            self._hint = ui.label().classes("hint")
            self._tools = box("tools")

    def show(self, session: EditSession) -> None:
        if session is not self._session or not session.can_edit:
            self._session, self._selected, self._drawing = session, None, False
        if self._selected and self._selected not in session.hide_map.zones:
            self._selected, self._drawing = None, False
        if self._suspect not in session.hide_map.suspects or not session.can_edit:
            self._suspect = None
        self.viewer.show_picture(session.details.hide.capture_id if session.details.hide_map else "")
        shown = replace(session.hide_map, suspects=(self._suspect,)) if self._suspect else session.hide_map
        self.viewer.show_map(shown, self._selected)
        grade = self._selected.grade if self._selected else self._grade
        self.viewer.use(TOOL_LASSO if self._drawing else TOOL_MOVE, grade_colour(grade))
        # Buttons are made anew only when they differ, lest one vanish under a finger.
        mode = self._selected, self._drawing, grade, self._suspect, len(session.hide_map.suspects)
        if self._tools_for != (state := (session, session.can_edit, mode)):
            self._tools_for, self._steps = state, ()
            with self._tools.clear():
                self._hint.set_text(self._make_tools(session, grade) if session.can_edit else "")
        for step, possible in zip(self._steps, (session.can_undo, session.can_redo), strict=False):
            step.set_enabled(possible)

    def _make_tools(self, session: EditSession, grade: int) -> str:
        """Returns what to tell the operator."""
        zone, suspects = self._selected, session.hide_map.suspects
        if suspect := self._suspect:
            following = next(iter(suspects[suspects.index(suspect) + 1 :]), None)
            button("Make a zone", "add", partial(self._settle, session, suspect, True, following))
            button("Dismiss", "close", partial(self._settle, session, suspect, False, following))
            button("Skip", "skip_next", partial(self._look_at, following))
            return "Nobody marked this place, but it is unlike the rest of the hide."
        if self._drawing and zone:
            button("Cancel", "close", partial(self._switch, zone, False))
            return "Draw the zone's new edge with one finger. Two fingers move the picture."
        if not self._drawing and not zone:
            button("Add a zone", "gesture", partial(self._switch, None, True))
            self._steps = (
                stepping_button("Undo", "undo", lambda: self._apply(session.undo())),
                stepping_button("Redo", "redo", lambda: self._apply(session.redo())),
            )
            if suspects:
                button(counted(len(suspects), "suspect"), "search", partial(self._look_at, suspects[0]), "warn")
            return "Tap a zone to change it."
        for number in range(1, max(FEWEST_GRADES, 0, *(zone.grade for zone in session.hide_map.zones)) + 1):
            with button(str(number), None, partial(self._regrade, session, number), "grade", f"Grade {number}") as one:
                grade_key(number)
            press(number == grade, one)
        if zone:
            button("Redraw", "gesture", partial(self._switch, zone, True))
            button("Delete", "delete", partial(self._delete, session, zone))
        button("Cancel" if self._drawing else "Done", None, partial(self._switch, None, False))
        if zone:
            doubt = " The mark could also be read as a smaller zone." * zone.uncertain
            return f"Grade {zone.grade}, {zone.shape.area / 100:.0f} cm². Grade 1 is the worst.{doubt}"
        return "Draw round the defect with one finger. Two fingers move the picture."

    def _switch(self, selected: Zone | None, drawing: bool) -> None:
        self._selected, self._drawing, self._grade = selected, drawing, 1
        self._suspect = None
        if self._session:
            self.show(self._session)

    def _look_at(self, suspect: Suspect | None) -> None:
        """With none, at the whole hide again."""
        self._suspect = suspect
        if suspect:
            self.viewer.look_at(suspect.shape.centroid.coords[0], max(CLOSE_LOOK_MM, suspect.shape.length))
        else:
            self.viewer.run_method("fit")
        if self._session:
            self.show(self._session)

    async def _settle(self, session: EditSession, suspect: Suspect, as_zone: bool, following: Suspect | None) -> None:
        note = "suspect made a zone" if as_zone else "suspect dismissed"
        with telling():
            await session.edit(partial(corrections.settle, suspect=suspect, as_zone=as_zone), note)
            self._look_at(following)
            self._on_edit()

    def _tap(self, event: events.GenericEventArguments) -> None:
        if self._session and self._session.can_edit and not (self._drawing or self._suspect):
            self._switch(corrections.zone_at(self._session.hide_map, event.args["point"], event.args["reach"]), False)

    async def _stroke(self, event: events.GenericEventArguments) -> None:
        if not (self._session and self._drawing):
            return
        points = event.args["points"]
        if zone := self._selected:
            await self._apply(self._session.edit(partial(corrections.redraw, zone=zone, points=points), "zone redrawn"))
        else:
            add = partial(corrections.add, points=points, grade=self._grade)
            await self._apply(self._session.edit(add, f"zone of grade {self._grade} added"))

    async def _regrade(self, session: EditSession, grade: int) -> None:
        if not (zone := self._selected):
            self._grade = grade
            self.show(session)
        elif grade != zone.grade:
            note = f"zone regraded from {zone.grade} to {grade}"
            await self._apply(session.edit(partial(corrections.regrade, zone=zone, grade=grade), note))

    async def _delete(self, session: EditSession, zone: Zone) -> None:
        await self._apply(session.edit(partial(corrections.delete, zone=zone), f"zone of grade {zone.grade} deleted"))

    async def _apply(self, edit: Awaitable[None]) -> None:
        with telling():
            await edit
            self._switch(None, False)
            self._on_edit()
