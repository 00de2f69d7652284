"""Rewrites the parameter tables in docs/nodes.md from the nodes' declarations: scripts/env python THIS_FILE"""

import dataclasses
import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ladi_ros.config.node_settings import Frames
from ladi_ros.config.settings import REQUIRED

PAGE = Path(__file__).parents[1] / "docs" / "nodes.md"
TABLE = re.compile(r"(<!-- parameters of (\w+) -->\n)(?:\|.*\n)*")


def current_page() -> str:
    return TABLE.sub(lambda found: found[1] + table(found[2]), PAGE.read_text(encoding="utf-8"))


def table(node: str) -> str:
    if node == "every_node":
        lines = rows(Frames, "frames.")
    else:
        module = importlib.import_module(f"ladi_ros.nodes.{node}")
        (kind,) = re.findall(r"self\.declare\(\s*(\w+)", Path(module.__file__).read_text(encoding="utf-8"))
        lines = rows(getattr(module, kind))
    return "| Parameter | Default | Meaning |\n|---|---|---|\n" + "".join(lines)


def rows(kind: Any, prefix: str = "") -> Iterator[str]:
    for field in dataclasses.fields(kind):
        if dataclasses.is_dataclass(field.type):
            yield from rows(field.type, f"{prefix}{field.name}.")
            continue
        rule = field.metadata["rule"]
        default = field.default if field.default_factory is REQUIRED else field.default_factory()
        shown = "required" if default is REQUIRED else "" if default in (None, "", ()) else f"`{as_yaml(default)}`"
        limits = f" ({rule.limits})" if rule.limits else ""
        yield f"| `{prefix}{field.name}` | {shown} | {rule.description}{limits}{' **Live.**' * rule.live} |\n"


def as_yaml(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_yaml(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, Path) and value.is_relative_to(Path.home() / "ladi"):
        return f"~/{value.relative_to(Path.home())}"
    return f"{value:g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
