"""The console in Chromium beside a full-size cell: from a touch until the page shows its answer.

speed.py runs this as its part `console`. It uses the browser tests' fingers.
"""

import shutil
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import Any

import numpy as np
import shapely
from measuring import Table
from pictures import Bench
from playwright.sync_api import expect, sync_playwright
from running_cell import running_cell

from ladi_ros.hide import HideMap
from ladi_ros.ros.messages import hide_map_from_message
from ladi_ros.store import schema
from ladi_ros.store.database import FILE_NAME
from ladi_ros.store.record import Record

sys.path.append(str(Path(__file__).parents[1] / "test"))
from console.conftest import QUIET
from console.driving import Screen, running_console

STORED, APART_S, REPEATS = 50_000, 120, 3
TAP, OPENING = 1 / 15, 1 / 3  # of P
# By the page's own clock, so that Playwright's round trips do not count. Polling would take the page's processor.
AWAIT_TEXT = """(text) => { window.shown = new Promise((done, fail) => {
    let touched = 0;
    addEventListener("pointerup", (event) => (touched = event.timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(() => {
        const page = document.body.innerText;
        if (!touched || !page.includes(text) || page.includes("Loading the picture")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - touched)));
    });
    const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["class"] };
    observer.observe(document.body, changes);
    setTimeout(() => fail(new Error(`the page never showed "${text}"`)), 300_000);
}); }"""


def measure_console(table: Table, bench: Bench) -> None:
    with running_cell(bench, "console") as cell, sync_playwright() as playwright:
        maps = [hide_map_from_message(cell.inspect(f"hide-{number}").result.hide_map) for number in range(REPEATS)]
        for job in (cell.cell.folder / "cutter").iterdir():  # as the cutter does
            job.unlink()
        cell.rest()
        _fill(cell.cell.folder / "store")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        with running_console(SimpleNamespace(processes=cell.processes, wait=cell.client.wait)) as address:
            screen = Screen(browser, address, (1280, 800))
            screen.sees("Cell ready")
            table.time(f"Console: History with {STORED:,} hides", _until(screen, "m² passed", screen.tab, "History"))
            _review(table, screen, maps)
            _teach(table, screen, maps[-1])
            screen.page.context.close()


def _until(screen: Any, text: str, touch: Callable[..., object], *where: object) -> float:
    """Seconds from the finger's lifting until the text has been painted, with any picture."""
    screen.page.evaluate(AWAIT_TEXT, text)
    touch(*where)
    return screen.page.evaluate("shown") / 1000


def _review(table: Table, screen: Any, maps: list[HideMap]) -> None:
    times: dict[str, list[float]] = {"open": [], "tap": [], "edit": []}
    for number, hide_map in enumerate(maps):
        if number:
            screen.press("Back")
        times["open"].append(_until(screen, "Tap a zone", screen.rows().filter(has_text=f"hide-{number}").tap))
        spot = max(hide_map.zones, key=lambda zone: zone.shape.area).shape.representative_point().coords
        times["tap"].append(_until(screen, "is the worst", screen.draw, spot))
        times["edit"].append(_until(screen, "Tap a zone", screen.press, "Grade 3"))
    table.time("Console: opening a hide", median(times["open"]), OPENING)
    table.time("Console: a tap on a zone", median(times["tap"]), TAP)
    table.time("Console: an edit, until it is saved", median(times["edit"]), TAP)


def _teach(table: Table, screen: Any, hide_map: HideMap) -> None:
    """From the hide that is open, with a stroke each on the table, on clean leather and along a ring."""
    table.time("Console: a picture to teach from", _until(screen, "Still to", screen.press, "Teach from this picture"))
    ring = max((zone.shape for zone in hide_map.zones if zone.kind == "ring"), key=shapely.area)
    clean = hide_map.usable.buffer(-60).representative_point().buffer(30)
    strokes = {"Table": hide_map.outline.buffer(40), "Leather": clean, "Pen 1": ring.buffer(-3)}
    for brush, shape in strokes.items():
        screen.press(brush)
        expect(screen.button(brush)).to_have_attribute("aria-pressed", "true")
        path = shapely.line_interpolate_point(shape.exterior, np.linspace(0, min(shape.length, 300), 30))
        screen.draw(shapely.get_coordinates(path))
    table.time("Console: teaching, until its zones show", _until(screen, "Check that every", screen.press, "Try it"))


def _fill(store: Path) -> None:
    """Older hides, with no maps, which History does not read."""
    hide = schema.columns_of(Record("", state="delivered", gross_mm2=5e6, usable_mm2=4e6, revision=4))
    with closing(sqlite3.connect(store / FILE_NAME)) as sql, sql:
        for age in range(1, STORED - REPEATS + 1):
            ids = dict.fromkeys(("capture_id", "hide_id", "folded_id"), f"old-{age}")
            lots = dict.fromkeys(("lot", "folded_lot"), f"lot-{age // 200}")
            facts = {"number": -age, "time": time.time() - age * APART_S, "was_held": age % 10 == 0}
            schema.insert(sql, "hides", hide | ids | lots | facts)
