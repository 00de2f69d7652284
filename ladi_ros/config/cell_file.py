"""The cell's YAML file, read without ROS as its nodes would read it."""

import argparse
import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from ladi_ros.config.settings import fill, nest
from ladi_ros.config.yaml_files import read_yaml
from ladi_ros.errors import LadiError

S = TypeVar("S")
PARAMETERS = "ros__parameters"
# Every node gets these, whether it has a use for them or not.
FOR_ALL = {"cameras", "calibration", "use_sim_time", "start_type_description_service", "qos_overrides"}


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

    def settings(self, kind: type[S], node: str) -> S:
        """Of a node such as "cell" or "left/camera_driver". Later sections override earlier ones."""
        given: dict[str, Any] = {}
        for section, values in self._sections.items():
            if self._applies(section, node):
                given |= values
        ignored = FOR_ALL - {field.name for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
        try:
            return fill(kind, nest({name: value for name, value in given.items() if name.split(".")[0] not in ignored}))
        except LadiError as error:
            raise LadiError(f"{self.path.name}, {node}: {error}") from error

    def sections_for_none_of(self, nodes: list[str]) -> list[str]:
        return [section for section in self._sections if not any(self._applies(section, node) for node in nodes)]

    def _applies(self, section: str, node: str) -> bool:
        wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
        pattern = "".join(wildcards.get(part, f"/{re.escape(part)}") for part in section.strip("/").split("/"))
        return bool(re.fullmatch(pattern, "/" + f"{self._namespace}/{node}".strip("/")))


def _flat(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flat(item, f"{name.rstrip('/')}/{str(key).strip('/')}")
    else:
        yield name, value
