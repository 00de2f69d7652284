"""All that a cell's locating of one hide depended on besides its picture, so that a replay can do it again."""

import json
from dataclasses import dataclass, replace

from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import from_json, to_json
from ladi_ros.hide import HideMap
from ladi_ros.locating import locate


@dataclass(frozen=True)
class StoredMap:
    capture_id: str
    reviewed: HideMap
    unedited: HideMap
    max_stretch_mm: float

    def carried_to(self, seen: HideMap, graded: bool) -> HideMap:
        """Where the hide lies in `seen`. The result has no location if it is not there. See `locate`."""
        found = locate(self.reviewed, seen, self.max_stretch_mm, self.unedited, graded).hide_map
        return replace(found, location=found.location and replace(found.location, stored_capture_id=self.capture_id))

    def to_bytes(self) -> bytes:
        """The reviewed map's JSON, with the rest as further entries."""
        more = {"capture_id": self.capture_id, "max_stretch_mm": self.max_stretch_mm}
        return to_json(self.reviewed, **more, unedited=json.loads(to_json(self.unedited))).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "StoredMap":
        reviewed, entries = from_json(content), json.loads(content)
        try:
            unedited = from_json(json.dumps(entries["unedited"]))
            return cls(str(entries["capture_id"]), reviewed, unedited, float(entries["max_stretch_mm"]))
        except (KeyError, TypeError, ValueError) as error:
            raise LadiError(f"not a stored map: {error}") from error
