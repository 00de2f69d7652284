"""The parts that every screen is made of. Users' text goes into labels only, never into markup or props."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from nicegui import ui

from ladi_ros.errors import LadiError
from ladi_ros.export.sheet import MM2_PER_FT2, MM2_PER_M2
from ladi_ros.export.style import OUTLINE, grade_colour, grade_hatch
from ladi_ros.hide import HideMap, Location
from ladi_ros.ros.console_client import Hide
from ladi_ros.store import record

WATCH_S, RETRY_S = 0.15, 2.0
SECOND_TAP_S = 0.6
STORED_OUTLINE = (255, 90, 255)
STATES = {  # its name, its icon and its tone
    record.HELD: ("Held", "front_hand", "warn"),
    record.DELIVERED: ("Sent to the cutter", "check_circle", "good"),
    record.PENDING: ("Waiting for the cutter", "schedule", "calm"),
    record.SENDING: ("Being sent", "send", "calm"),
    record.STORED: ("Stored for later", "inventory_2", "calm"),
    record.LOCATED: ("Located for cutting", "my_location", "good"),
    record.FILED: ("Saved, not sent", "folder", "calm"),
    record.REJECTED: ("Rejected", "block", "bad"),
    record.FAILED: ("Not inspected", "error", "bad"),
    record.INSPECTING: ("Being inspected", "hourglass_top", "calm"),
}
STANDINGS = STATES | {
    record.OUTDATED: ("Replaced by a later inspection", "history", "faint"),
    record.CORRECTION_UNSENT: ("Correction not sent", "sync_problem", "warn"),
}
NOTICE_ICONS = {"good": "check_circle", "warn": "warning", "bad": "error"}


def box(classes: str) -> ui.element:
    return ui.element().classes(classes)


def button(text: str, icon: str | None, on_click: Callable | None, classes: str = "", name: str = "") -> ui.button:
    made = ui.button(text, icon=icon, on_click=on_click, color=None).props("unelevated no-caps").classes(classes)
    made.props["aria-label"] = name or None
    return made


def stepping_button(text: str, icon: str, on_click: Callable) -> ui.button:
    """One that stays in place and does more each time, so a glove's second tap must not count."""
    return button(text, icon, None).on("click", on_click, [], throttle=SECOND_TAP_S, trailing_events=False)


def field(label: str, **options: Any) -> ui.input:
    return ui.input(label, **options).props("outlined stack-label maxlength=200 autocomplete=off spellcheck=false")


def choice(label: str, options: dict[str, str], **more: Any) -> ui.select:
    return ui.select(options, label=label, value="", **more).props("outlined stack-label")


def press(pressed: bool, element: ui.element) -> None:
    element.props["aria-pressed"] = "true" if pressed else "false"


def watch(value: Callable[[], object], on_change: Callable[[], Awaitable[object] | None]) -> None:
    """Call back at once and whenever the value changes. One that the cell does not answer is tried again."""
    seen: list[object] = []

    async def look() -> None:
        if seen != (now := [value()]):
            seen.clear()  # a call that fails half way must be repeated, even if the old value returns meanwhile
            try:
                if (work := on_change()) is not None:
                    await work
                seen[:] = now
            except LadiError:  # the banner says what is wrong
                await asyncio.sleep(RETRY_S)

    ui.timer(WATCH_S, look)


@contextmanager
def telling() -> Iterator[None]:
    """Show what goes wrong in the block. Also keeps the page at hand if the pressed button is removed meanwhile."""
    with ui.context.client:
        try:
            yield
        except LadiError as error:
            say(sentence(str(error)), "bad")


def say(text: str, tone: str = "good") -> None:
    look: dict[str, Any] = {"classes": f"notice {tone}", "icon": NOTICE_ICONS[tone]}
    ui.notify(text, position="bottom", timeout=10_000 if tone == "bad" else 4000, **look)


async def ask(question: str, detail: str, yes: str, warnings: Sequence[str] = (), tone: str = "primary") -> bool:
    # Persistent, or a glove's second tap would close it.
    with ui.dialog().props("persistent") as dialog, ui.card().classes("question"):
        ui.label(question).classes("title")
        ui.label(detail)
        for warning in warnings:
            ui.label(warning).classes("reason")
        with box("buttons"):
            button("Go back", None, lambda: dialog.submit(False))
            button(yes, None, lambda: dialog.submit(True), tone)
    return bool(await answer_of(dialog))


async def answer_of(dialog: ui.dialog) -> object:
    """Show a dialog once."""
    answer = await dialog
    if not dialog.is_deleted:  # as it is when the page has been closed
        dialog.delete()
    return answer


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%d %b %Y, %H:%M}"


def status(hide: Hide) -> None:
    name, icon, tone = STANDINGS[hide.standing]
    with box(f"status {tone}"):
        ui.icon(icon)
        ui.label(name)


def grade_key(grade: int) -> None:
    ink = "#" + bytes(grade_colour(grade)).hex()
    lines = (f"repeating-linear-gradient({-angle}deg, {ink} 0 1.5px, #0000 1.5px 7px)" for angle in grade_hatch(grade))
    box("key").style(f"color: {ink}; background: {', '.join(lines)}")


def areas(hide_map: HideMap) -> None:
    found = hide_map.areas
    with box("areas"):
        with box("usable"):
            ui.label(f"{found.usable / MM2_PER_M2:.2f} m² usable").classes("title")
            share = f"{found.usable / found.gross:.0%} of {found.gross / MM2_PER_M2:.2f} m²"
            ui.label(f"{found.usable / MM2_PER_FT2:.1f} ft² · {share}").classes("faint")
        for grade, area in found.by_grade.items():
            zones = counted(sum(zone.grade == grade for zone in hide_map.zones), "zone")
            with box("line"):
                grade_key(grade)
                ui.label(f"Grade {grade}: {zones}, {area / 100:.0f} cm²")
        ui.label(counted(len(hide_map.holes), "hole") + ("" if hide_map.zones else ", no zones"))
        if hide_map.suspects:
            ui.label(counted(len(hide_map.suspects), "unmarked suspect")).classes("warn")


def move(location: Location) -> None:
    with box("move"):
        ui.label(f"Turned {location.turn_deg:.0f}°, stretched by {location.stretch_mm:.1f} mm")
        for name, colour, line in (("Rim as stored", STORED_OUTLINE, "dashed"), ("Rim now", OUTLINE, "solid")):
            with box("line"):
                box("rim").style(f"border-top: 3px {line} #{bytes(colour).hex()}")
                ui.label(name)


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def hide_row(hide: Hide, detail: str) -> None:
    """A tap tells the page, since the list may have been made anew by the time that it arrives."""
    opening = "(event) => emitEvent('open_hide', event.currentTarget.dataset.capture)"
    with ui.element("button").classes("hide-row").on("click", js_handler=opening) as row:
        row.props["data-capture"] = hide.capture_id
        with box("who"):
            ui.label(hide.name).classes("name")
            ui.label(when(hide.time) + (f" · lot {hide.lot}" if hide.lot else "")).classes("faint")
        ui.label(detail).classes("detail")
        status(hide)
