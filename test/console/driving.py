"""The real nodes, `ladi console` as a process, and fingers on its page."""

import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import cv2
import numpy as np
from playwright.sync_api import expect

from ladi_ros.simulation.hides import render_hide

MM_PER_PX = 0.8


class Line:
    """A cell whose camera sees whatever was last laid on the table."""

    def __init__(self, graph, folder, mm_per_px=MM_PER_PX, **cutter):
        self.graph, self.folder, self.hot_folder = graph, folder, folder / "cutter"
        self.hot_folder.mkdir()
        (folder / "table").mkdir()
        self.lay()
        folders = {"hot_folder": self.hot_folder, "output_folder": folder / "out", "store_folder": folder / "store"}
        self.nodes = {
            "cell": {},
            "lighting_control": {"driver": "simulated", "patterns": {"inspect": [100]}},
            "camera/camera_driver": {"driver": "folder", "folder": folder / "table", "allow_repeats": True},
            "preprocessing": {"mm_per_px": mm_per_px},
            "segmentation": {"recipes": folder / "recipes"},
            "postprocessing": {"suspects": "off"},
            "cutter_interface": folders | {"hold_same_hide": False} | cutter,
        }
        for name, parameters in self.nodes.items():
            graph.start(name, parameters)

    def lay(self, held=False, **options):
        """A held hide reaches out of the picture."""
        plain = {"seed": 3, "size": (800, 660), "mm_per_px": MM_PER_PX, "marks": ["ring"] * 4, "holes": 1}
        return self.show(render_hide(**plain | options, offset=(0.12 * held, 0)))

    def show(self, hide):
        cv2.imwrite(str(self.folder / "table" / "table.bmp"), hide.image)
        return hide

    def inspect(self, hide_id, held=False, **fields):
        self.lay(held)
        result = self.graph.inspect(hide_id=hide_id, **fields)
        assert (result.outcome.state == "held") == held, result.outcome
        return result


@contextmanager
def running_console(graph, *options):
    """Gives the console's address. It must end cleanly at Ctrl-C, and have logged no fault."""
    log = graph.processes.folder / f"console-{len(list(graph.processes.folder.glob('console-*')))}.log"
    environment = {name: value for name, value in graph.processes.environment.items() if "PYTEST" not in name}
    command = [sys.executable, "-m", "ladi_ros", "console", "--port", "0", *map(str, options)]
    with log.open("w") as file:
        process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
    try:
        graph.wait(lambda: "console is at" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield re.search(r"console is at (\S+)", log.read_text())[1]
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in log.read_text(), log.read_text()


class Screen:
    def __init__(self, browser, address, size):
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_context(viewport=viewport, has_touch=True, reduced_motion="reduce").new_page()
        self.page.set_default_timeout(60_000)
        self.faults, self._keys_end = [], 0.0
        own = (address, "data:", "blob:")
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("request", lambda request: request.url.startswith(own) or self.faults.append(request.url))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self._touch = self.page.context.new_cdp_session(self.page)
        self.page.goto(address)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).tap()

    def scan(self, text):
        """Keys 5 ms apart by their own stamps, however busy the machine is, and then Enter."""
        self._keys_end = start = max(time.time(), self._keys_end + 1)
        for index, key in enumerate([*text, "Enter"]):
            event = {"key": key, "code": key, "timestamp": start + index * 0.005}
            event |= {"text": "\r", "windowsVirtualKeyCode": 13} if key == "Enter" else {"text": key}
            for kind in ("keyDown", "keyUp"):
                self._touch.send("Input.dispatchKeyEvent", event | {"type": kind})

    def tap_twice(self, name):
        expect(self.button(name)).to_be_enabled()
        self.button(name).evaluate("button => (button.click(), button.click())")

    def in_full_view(self, text):
        """Not under or beyond anything, so that nobody has to scroll for it."""
        expect(self.text(text).first).to_be_in_viewport(ratio=0.99)

    def tab(self, name):
        (tab := self.page.locator("nav").get_by_role("button", name=name)).tap()
        expect(tab).to_have_attribute("aria-pressed", "true")  # or the next tap may aim at the screen that is going

    def answer(self, name):
        self.page.get_by_role("dialog").get_by_role("button", name=name).tap()
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).filter(visible=True).fill(text)

    def pick(self, label, option):
        self.page.locator(".q-select:visible", has_text=label).tap()
        self.page.get_by_role("option", name=option, exact=True).tap()
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def text(self, text):
        return self.page.get_by_text(text).filter(visible=True)

    def sees(self, *texts):
        for text in texts:
            expect(self.text(text).first).to_be_visible()

    def rows(self):
        return self.page.locator(".hide-row:visible")

    def open_hide(self, tab, hide_id):
        self.tab(tab)
        self.rows().filter(has_text=hide_id).first.tap()
        expect(self.button("Back")).to_be_visible()

    def view(self):
        """Once the picture is there and still: where its origin is on the screen, and the pixels per millimetre."""
        viewer = self.page.locator(".viewer:visible")
        canvas = viewer.locator("canvas")
        expect(viewer).to_have_attribute("aria-busy", "false")
        expect(viewer.locator(".viewer-note")).to_have_count(0)
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(canvas).to_have_attribute("data-view", re.compile('"still":true'))
        view, box = json.loads(canvas.get_attribute("data-view")), canvas.bounding_box()
        return np.add(view["origin"], (box["x"], box["y"])), view["scale"]

    def on_screen(self, points_mm):
        origin, scale = self.view()
        return origin + np.asarray(points_mm) * (scale, -scale)

    def draw(self, points_mm):
        """One finger along points of the table. One point is a tap."""
        self.touch(self.on_screen(points_mm))

    def touch(self, *paths):
        for step, spots in enumerate(zip(*paths, strict=True)):
            fingers = [{"x": float(x), "y": float(y), "id": finger} for finger, (x, y) in enumerate(spots)]
            kind = "touchMove" if step else "touchStart"
            self._touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        self._touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
