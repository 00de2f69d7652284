import asyncio

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `scripts/env pytest`")

from ladi_ros.console import widgets
from ladi_ros.errors import LadiError


def test_a_watcher_that_failed_half_way_is_called_again_when_the_old_value_returns(monkeypatch):
    looks, shown = [], []
    monkeypatch.setattr(widgets.ui, "timer", lambda seconds, look: looks.append(look))
    monkeypatch.setattr(widgets, "RETRY_S", 0)

    def show():
        shown.append(state)
        if state == "away":
            raise LadiError("not answering")

    widgets.watch(lambda: state, show)
    for state in ("ready", "ready", "away", "ready", "ready"):  # noqa: B007 (both callbacks read it)
        asyncio.run(looks[0]())
    assert shown == ["ready", "away", "ready"]
