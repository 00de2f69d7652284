"""The manual keeps up with the nodes. test_line.py compares it with their topics and services."""

import runpy
from pathlib import Path

from ladi_ros.config.nodes import NODES

ROOT = Path(__file__).parents[2]


def test_every_node_has_its_table_of_parameters_and_it_is_current():
    script, page = runpy.run_path(str(ROOT / "scripts/parameter_tables.py")), (ROOT / "docs/nodes.md").read_text()
    assert {found[2] for found in script["TABLE"].finditer(page)} == {*NODES, "every_node"}
    assert page == script["current_page"](), "run: scripts/env python scripts/parameter_tables.py"


def test_the_table_of_nodes_has_every_executable():
    assert {path.stem for path in ROOT.glob("ladi_ros/nodes/[a-z]*.py")} == {*NODES, "player"}
