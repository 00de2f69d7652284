"""Fixtures for tests on real ROS 2. Where there is none, those tests are left out."""

import signal
from importlib.util import find_spec

import pytest

HAS_ROS = find_spec("rclpy") is not None
collect_ignore = [] if HAS_ROS else ["nodes"]


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and the commands that we interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_report_header():
    return None if HAS_ROS else "no ROS 2 here, so test/nodes is left out: `scripts/env pytest` runs everything"


def _graph(folder):
    pytest.importorskip("rclpy", reason="needs ROS 2: run `scripts/env pytest`")
    from harness import running_graph

    with running_graph(folder / "logs") as graph:
        yield graph


@pytest.fixture
def graph(tmp_path):
    """An empty DDS domain for this test: see harness.Graph."""
    yield from _graph(tmp_path)


@pytest.fixture(scope="module")
def module_graph(tmp_path_factory):
    """The same for a whole module, whose tests then share nodes that are slow to start."""
    yield from _graph(tmp_path_factory.mktemp("graph"))
