"""One stored hide: why it is held, its areas and its past, and what can be done with it."""

from collections.abc import Callable
from functools import partial

from nicegui import run, ui

from ladi_ros.console.corrections import freed_mm2
from ladi_ros.console.edit_session import EditSession
from ladi_ros.console.editor import Editor
from ladi_ros.console.reports import show_sheet
from ladi_ros.console.widgets import (
    STANDINGS,
    STATES,
    areas,
    ask,
    box,
    button,
    move,
    say,
    sentence,
    status,
    telling,
    watch,
    when,
)
from ladi_ros.ros.console_client import ConsoleClient
from ladi_ros.store.record import (
    DELIVERED,
    EARLIER_MAP,
    FAILED,
    FILED,
    HELD,
    LOCATED,
    MAYBE_THIS_MAP,
    NOTHING,
    PENDING,
    SENDING,
    STORED,
    Kind,
)
from ladi_ros.store.reinspection import ALREADY_SENT, shows_the_hide

DROP = "drop_correction"
DECISIONS = {  # its button, its icon, its question, and what follows
    "release_hide": ("Release", "check", "Release {}?", "It goes to the cutter with the zones that you see."),
    "reject_hide": ("Reject", "block", "Reject {}?", "It will not be cut unless it is inspected again."),
    "redeliver_hide": ("Send again", "replay", "Send {} again?", "The cutter has had it once. Remove that job there."),
    "confirm_hide": ("The cutter has it", "done_all", "Does the cutter have {}?", "It will not be sent again."),
    "cutter_ready": ("Send to the cutter", "send", "Is the cutter ready for {}?", "The job is sent at once."),
    DROP: ("Drop the correction", "undo", "Drop the correction of {}?", "It gets back the zones that were sent."),
}
CUTTER_MAY_HAVE = {
    EARLIER_MAP: "The cutter may have an earlier map of this hide, and could cut it. Remove that job there.",
    MAYBE_THIS_MAP: "The cutter may have this map already, and could cut it. Remove that job there.",
}
SENDS = ("release_hide", "redeliver_hide", "cutter_ready")
OUTDATED = "This id has been inspected again since, so this map can no longer be sent."
SETTLED_BY_LOOKING = {
    "untaught_ink",
    "faint_ink",
    "edited",
    "suspect",
}  # the others ask for something to be done at the table or the cutter


class HideScreen(ui.element, default_classes="screen split"):
    def __init__(self, cell: ConsoleClient, on_back: Callable[[], object], on_teach: Callable[[str], object]) -> None:
        super().__init__()
        self._cell, self._on_back, self._on_teach = cell, on_back, on_teach
        self._session: EditSession | None = None
        self._offered: object = None
        self._deciding = False
        with self:
            self._editor = Editor(self._show)
            with box("panel"):
                with box("line"):
                    button("", "arrow_back", on_back, name="Back")
                    self._name = ui.label().classes("title")
                self._facts = box("facts")
                self._decisions = box("decisions")
            watch(lambda: (self.visible, cell.news()), self._refresh)

    async def open(self, capture_id: str) -> bool:
        with telling():
            self._session = EditSession(self._cell, await run.io_bound(self._cell.details, capture_id))
            self._show()
            return True
        return False

    async def _refresh(self) -> None:
        if self.visible and (session := self._session):
            before = session.details
            if await session.refresh():
                say("The zones have just been changed on another screen.", "warn")
            if session.details != before:
                self._show()

    def _show(self) -> None:
        if not (session := self._session):
            return
        hide = session.details.hide
        self._editor.show(session)
        self._name.set_text(hide.name)
        with self._facts.clear():
            self._tell(session)
        if self._offered != (offered := (session, _decisions(session), _advised(session))):
            self._offered = offered
            with self._decisions.clear():
                for service in offered[1]:
                    tone = "primary" if service == offered[2] else ""
                    button(*DECISIONS[service][:2], partial(self._decide, session, service), tone)

    def _tell(self, session: EditSession) -> None:
        hide, hide_map = session.details.hide, session.hide_map
        status(hide)
        if session.details.inspected_again:
            ui.label(OUTDATED).classes("reason")
        for reason in hide_map.reasons:
            with box("reason"):
                ui.label(reason.text)
                if reason.at:
                    button("Show me", "my_location", partial(self._editor.viewer.look_at, reason.at))
        if hide.state == HELD and hide_map.outline and hide_map.outline_in_doubt:
            ui.label("This outline may not be the hide's, so it cannot be released. Inspect it again.").classes(
                "reason"
            )
        if hide.state == LOCATED:
            ui.label("Its map has gone to the cutting table. Make any change to the located hide there.")
        if hide.state in (FAILED, PENDING):
            ui.label(sentence(hide.note))
        if hide.correction_unsent and not session.details.inspected_again:
            ui.label("The cutter has the earlier zones. Press Send again to give it these.").classes("reason")
        elif warning := _cutter_warning(session):
            ui.label(warning).classes("reason")
        if hide_map.location:
            move(hide_map.location)
        if shows_the_hide(hide, hide_map):
            areas(hide_map)
        if session.details.hide_map:
            with box("buttons"):
                button("Report", "description", partial(show_sheet, self._cell, hide.capture_id))
                button("Teach", "brush", partial(self._on_teach, hide.capture_id), name="Teach from this picture")
        with box("faint"):
            for name, text in {"Lot": hide.lot, "Recipe": hide.recipe or "none", "Species": hide.species}.items():
                if text:
                    ui.label(f"{name}: {text}")
        with box("faint past"):
            for event in reversed([event for event in session.details.events[1:] if event.kind != Kind.SUSPECTED]):
                what = sentence(event.note) if event.kind in (Kind.EDITED, Kind.OUTDATED) else STATES[event.state][0]
                ui.label(f"{when(event.time)} · {what.rstrip('.')}")

    async def _decide(self, session: EditSession, service: str) -> None:
        if self._deciding:  # a glove often taps twice
            return
        self._deciding = True
        with telling():
            try:
                await session.settled()
                seen, (yes, _, question, detail) = session.details.hide, DECISIONS[service]
                warnings, tone = _warnings(session) * (service in SENDS), "primary"
                if service == "release_hide" and seen.store_only:
                    detail = "It is stored with the zones that you see, and goes to the cutter when it is located."
                if service == "reject_hide":
                    tone = "bad"
                    if seen.cutter != NOTHING:
                        detail, warnings = "Nothing more is sent.", [CUTTER_MAY_HAVE[seen.cutter]]
                if await ask(question.format(seen.name), detail, yes, warnings, tone):
                    await (session.drop_correction(seen) if service == DROP else session.decide(service, seen))
                    self._show()
                    say(
                        f"{seen.name}: {STANDINGS[session.details.hide.standing][0].lower()}.",
                        "warn" if session.details.hide.state == HELD else "good",
                    )
                    if not session.details.hide.needs_ready and session.details.hide.state != HELD:
                        self._on_back()
            finally:
                self._deciding = False


def _is_sendable(session: EditSession) -> bool:
    details, hide_map = session.details, session.hide_map
    return shows_the_hide(details.hide, hide_map) and not (hide_map.outline_in_doubt or details.inspected_again)


def _decisions(session: EditSession) -> list[str]:
    hide, sendable = session.details.hide, _is_sendable(session)
    if hide.state in (HELD, FILED):
        return ["confirm_hide"] * session.unconfirmed + ["reject_hide"] + ["release_hide"] * sendable
    if hide.state in (PENDING, STORED):
        return ["reject_hide"] + ["cutter_ready"] * hide.needs_ready
    return ([DROP] * hide.correction_unsent + ["redeliver_hide"]) * (hide.state == DELIVERED and sendable)


def _advised(session: EditSession) -> str:
    """The decision that stands out, if any does."""
    hide = session.details.hide
    if not _is_sendable(session):
        return "reject_hide"
    if {reason.code for reason in session.hide_map.reasons} - SETTLED_BY_LOOKING:
        return ""
    return "redeliver_hide" if hide.correction_unsent else "cutter_ready" if hide.needs_ready else "release_hide"


def _cutter_warning(session: EditSession) -> str:
    """Unless the hide's state or one of its reasons says so already."""
    hide, codes = session.details.hide, {reason.code for reason in session.hide_map.reasons}
    is_said = hide.state in (DELIVERED, SENDING, LOCATED) or session.unconfirmed or ALREADY_SENT.code in codes
    return "" if is_said else CUTTER_MAY_HAVE.get(hide.cutter, "")


def _warnings(session: EditSession) -> list[str]:
    """What to weigh before a hide goes to the cutter."""
    warnings = [why.text for why in session.hide_map.reasons]
    warnings += filter(None, [_cutter_warning(session)])
    if session.details.first_map and (freed := freed_mm2(session.details.first_map, session.hide_map)):
        warnings.append(f"{max(freed / 100, 0.1):.1f} cm² that the cell had marked will be offered as good leather.")
    return list(dict.fromkeys(warnings))
