"""The manual keeps up with the source. test_line.py compares it with the nodes' topics and services."""

import argparse
import importlib
import re
import runpy
import shlex
from pathlib import Path

import pytest

from ladi_ros.config.nodes import NODES

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("docs/**/*.md"), *ROOT.glob("*.md"), ROOT / "benchmarks/README.md"])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
CODE = re.compile(r"^```.*?^```", re.M | re.S)


def test_every_node_has_its_table_of_parameters_and_it_is_current():
    script, page = runpy.run_path(str(ROOT / "scripts/parameter_tables.py")), (ROOT / "docs/nodes.md").read_text()
    assert {found[2] for found in script["TABLE"].finditer(page)} == {*NODES, "every_node"}
    assert page == script["current_page"](), "run: scripts/env python scripts/parameter_tables.py"


def test_the_table_of_nodes_has_every_executable():
    assert {path.stem for path in ROOT.glob("ladi_ros/nodes/[a-z]*.py")} == {*NODES, "player"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\(([^)]*)\)", (ROOT / "docs/README.md").read_text()))
    assert {str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/**/*.md")} - listed == {"README.md"}


@every_page
def test_the_commands_shown_are_accepted(page):
    for line in re.findall(r"^(?:scripts/env )?ladi (.*)", "\n".join(CODE.findall(page.read_text())), re.M):
        command, *words = shlex.split(re.sub(r"[][]", "", line), comments=True)
        parser = argparse.ArgumentParser(allow_abbrev=False)
        importlib.import_module(f"ladi_ros.cli.{command}").add_arguments(parser)
        parser.parse_args(words)
