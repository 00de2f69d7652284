"""What is done about defects that nobody marked."""

from dataclasses import replace

import numpy as np

from ladi_ros.contours.shapes import on_grid
from ladi_ros.hide import HideMap, Placement, Suspect, Zone
from ladi_ros.inspection import holds
from ladi_ros.segmentation.suspects.search import find_suspects

MODES = ("show", "zone", "hold", "off")
POINTED_AT = 5


def second_look(hide_map: HideMap, image: np.ndarray, placement: Placement, mode: str, margin_mm: float) -> HideMap:
    """The map with its suspects. `show` changes nothing else, so the cutter's file need not wait for it."""
    if mode == "off" or hide_map.outline_in_doubt:
        return hide_map
    suspects = find_suspects(image, hide_map, placement)
    zones = [zone for suspect in suspects for zone in as_zones(suspect, margin_mm)] if mode == "zone" else []
    places = [np.array(suspect.shape.centroid.coords[0]) for suspect in suspects[:POINTED_AT]]
    reasons = [holds.reason("suspect", place) for place in places] if mode == "hold" else []
    return replace(hide_map, suspects=suspects, zones=(*hide_map.zones, *zones), reasons=(*hide_map.reasons, *reasons))


def as_zones(suspect: Suspect, margin_mm: float) -> list[Zone]:
    return [Zone(part, 1, "suspect", True) for part in on_grid(suspect.shape.buffer(margin_mm, 4))]
