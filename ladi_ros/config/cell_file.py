"""The cell's YAML file, read without ROS as its nodes would read it. Launch files import this: it needs only PyYAML."""

import argparse
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from ladi_ros.config.nodes import NODES, with_cameras
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError

S = TypeVar("S")
PARAMETERS = "ros__parameters"


def add_config_arguments(parser: argparse.ArgumentParser) -> None:
    default = Path("~/ladi/hardware.yaml")
    parser.add_argument("--config", type=Path, default=default, metavar="FILE", help=f"the cell's file ({default})")
    parser.add_argument("--namespace", default="", help="the cell's namespace, if the file names one")


class CellFile:
    def __init__(self, path: Path, namespace: str = "") -> None:
        self.path, self._namespace = path.expanduser(), namespace
        if not self.path.exists():
            raise LadiError(f"there is no {self.path}; copy config/hardware.yaml there, or give --config")
        self._sections: dict[str, dict[str, Any]] = {}
        for name, value in _flat(read_yaml(self.path) or {}, "/"):
            section, found, parameter = name.partition(f"/{PARAMETERS}/")
            if found:
                self._sections.setdefault("/" + section.strip("/"), {})[parameter.replace("/", ".")] = value
            elif not name.endswith(PARAMETERS):
                raise LadiError(f"{self.path}: {name.strip('/')} must stand under a node's name and then {PARAMETERS}")

    def values(self, node: str) -> dict[str, Any]:
        """By dotted name, for a node such as "cell" or "left/camera_driver". Later sections override earlier ones."""
        return {name: value for section in self._sections_for(node) for name, value in self._sections[section].items()}

    def settings(self, kind: type[S], node: str) -> S:
        from ladi_ros.config.settings import from_parameters  # it needs pydantic, which launch files cannot import

        return from_parameters(kind, self.values(node), f"{self.path.name}, {node}")

    def cameras(self) -> list[str]:
        names = self.values("cell").get("cameras", ["camera"])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise LadiError(f"{self.path.name}: cameras must be a list of names in square brackets, not {names!r}")
        return names

    def check_sections(self, cameras: Sequence[str]) -> str:
        """Faults that no node would notice, as it would run on its defaults."""
        if not self._sections:
            raise LadiError(f"{self.path} sets nothing; start from a copy of config/hardware.yaml")
        if strays := sorted(set(self._sections) - set(self._sections_for(*with_cameras(NODES, cameras)))):
            raise LadiError(f"the section {strays[0]} is for no node of this cell; check its name and namespace")
        return f"every section of {self.path} is for a node"

    def has_section(self, node: str) -> bool:
        """One of its own: a section for every node does not count."""
        return self._sections_for(node) != self._sections_for("any_node")

    def _sections_for(self, *nodes: str) -> list[str]:
        return [section for section in self._sections if any(self._applies(section, node) for node in nodes)]

    def _applies(self, section: str, node: str) -> bool:
        wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
        pattern = "".join(wildcards.get(part, f"/{re.escape(part)}") for part in section.strip("/").split("/"))
        return bool(re.fullmatch(pattern, "/" + f"{self._namespace}/{node}".strip("/")))


def write_cell_file(path: Path, nodes: Mapping[str, Mapping[str, Any]]) -> Path:
    """Each node's parameters: for any namespace, unless its name starts with a slash."""
    sections = {str(PurePosixPath("/**", name)): {PARAMETERS: values} for name, values in nodes.items() if values}
    path.write_text(json.dumps(sections, default=str, ensure_ascii=False, indent=1), encoding="utf-8")
    return path


def _flat(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flat(item, f"{name.rstrip('/')}/{str(key).strip('/')}")
    else:
        yield name, value
