"""An earlier run's results, and how a replay compares with them."""

import json
from collections.abc import Container
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import FORMAT, read_json
from ladi_ros.export.results import JSON, result_folders
from ladi_ros.hide import HideMap


@dataclass
class CaptureResult:
    """How one capture fared."""

    name: str
    status: str  # "ready", "held", "failed", "skipped", or "absent" from the bag
    fault: str = ""
    reasons: list[str] = field(default_factory=list)  # why it is held
    differences: list[str] = field(default_factory=list)
    picture: Path | None = None
    seconds: float = 0.0


class Expectation:
    """The hide maps in a folder that the cell, `ladi inspect` or `ladi replay` wrote. Each can be taken once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ids: dict[Path, str] = {}
        for path in sorted(path for place in result_folders(folder) for path in place.glob(f"[!.]*{JSON}")):
            try:
                entries = json.loads(path.read_bytes())
            except ValueError as error:
                raise LadiError(f"{path} is not valid JSON: {error}") from error
            if isinstance(entries, dict) and entries.get("format") == FORMAT:
                self._ids[path] = str(entries.get("capture_id", ""))
        if not self._ids:
            raise LadiError(f"there are no hide maps in {folder} to compare with")
        self._by_id = {capture_id: path for path, capture_id in self._ids.items()}
        self._by_stem = {path.stem: path for path in self._ids}

    def knows(self, capture_id: str) -> bool:
        return capture_id in self._by_id

    def take(self, capture_id: str, stem: str, recorded_ids: Container[str]) -> HideMap | None:
        """The same capture's map or, failing that, one of the same name that is no other recorded capture's."""
        path = self._by_id.get(capture_id) or self._by_stem.get(stem)
        if path not in self._ids or (self._ids[path] != capture_id and self._ids[path] in recorded_ids):
            return None
        del self._ids[path]
        found = read_json(path)  # the cell may have withdrawn it later, which says nothing of this capture
        return replace(found, reasons=tuple(reason for reason in found.reasons if reason.code != "inspected_again"))

    def left(self) -> list[Path]:
        return list(self._ids)


def junit_xml(suite_name: str, results: list[CaptureResult]) -> bytes:
    """A test case for each capture: a difference is a failure, and a capture with no result an error."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=_printable(suite_name), tests=str(len(results)))
    for result in results:
        names = {"classname": _printable(suite_name), "name": _printable(result.name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
        lines = [_printable(line) for line in (result.fault, *result.differences) if line]
        if lines:
            tag = {"failed": "error", "skipped": "skipped"}.get(result.status, "failure")
            ElementTree.SubElement(case, tag, message="; ".join(lines)).text = "\n".join(lines)
        if result.picture:  # GitLab and Jenkins show a file that is named so
            ElementTree.SubElement(case, "system-out").text = f"[[ATTACHMENT|{_printable(str(result.picture))}]]"
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
