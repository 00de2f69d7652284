import os
import shutil

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import expect, sync_playwright

        if not (chromium := shutil.which("chromium")):
            raise ImportError("chromium is not on the path")
    except ImportError as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs Playwright and Chromium: {missing}")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Opens touch screens. None may raise in its scripts, or ask another server for anything."""
    from console.driving import Screen

    screens = []

    def open_page(address, size=(1024, 768)):
        screens.append(Screen(browser, address, size))
        return screens[-1]

    yield open_page
    for screen in screens:
        screen.page.context.close()
    assert [fault for screen in screens for fault in screen.faults] == []
