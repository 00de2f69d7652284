"""The manual and the shipped configuration keep up with the nodes."""

import dataclasses
import importlib
import re
from pathlib import Path

import pytest

from ladi_ros.config.node_settings import CellSettings, PostprocessingSettings, SegmentationSettings
from ladi_ros.config.settings import describe

ROOT = Path(__file__).parents[2]
SOURCES = {path.stem: path.read_text() for path in ROOT.glob("ladi_ros/[nr]o*s/*.py")}
SETTINGS = {name: found[1] for name, source in SOURCES.items() if (found := re.search(r"self\.declare\((\w+)", source))}
MANUAL = "\n".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
NODES = (ROOT / "docs/nodes.md").read_text()


def names(kind):
    for field in dataclasses.fields(kind):
        yield from names(field.type) if dataclasses.is_dataclass(field.type) else [field.name]


@pytest.mark.parametrize("node", sorted(SETTINGS))
def test_every_node_and_parameter_is_in_the_manual(node):
    kind = getattr(importlib.import_module(f"ladi_ros.nodes.{node}"), SETTINGS[node])
    assert node in NODES
    assert [name for name in names(kind) if not re.search(rf"[`.]{name}[`.:]", MANUAL)] == []


@pytest.mark.parametrize("settings", [CellSettings(), SegmentationSettings(), PostprocessingSettings()])
def test_the_tables_have_the_declared_defaults_ranges_and_meanings(settings):
    for name, value, rule in describe(settings):
        (row,) = [line for line in NODES.splitlines() if line.startswith(f"| `{name}` |")]
        default, limits, meaning = (cell.strip(" `") for cell in row.split("|")[2:5])
        assert (limits, meaning) == (rule.limits, rule.description)
        assert not isinstance(value, float) or float(default) == value


def test_every_topic_and_service_is_in_the_manual():
    made = r"(?:create_publisher|create_subscription|serve|View)\(\s*[\w.]+,\s*\"([\w/]+)\""
    found = set(re.findall(made, "\n".join(SOURCES.values())))
    assert {"table", "deliver", "overlay"} <= found
    assert [name for name in found if not re.search(rf"[`/]{name.lstrip('/')}`", MANUAL)] == []
