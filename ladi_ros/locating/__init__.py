"""Finding a stored hide in a new picture, and carrying its map over. Maps go in; a map and a move come out."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ladi_ros.config.node_settings import CellSettings
from ladi_ros.contours.shapes import on_grid
from ladi_ros.hide import HideMap, Location, Reason, Zone, moved
from ladi_ros.locating import holds
from ladi_ros.locating.carrying import carry
from ladi_ros.locating.finding import find
from ladi_ros.locating.fitting import Fit
from ladi_ros.locating.rim import Move
from ladi_ros.locating.signature import differences, nearly_as_good, radii, signature, unpack

__all__ = ["MAX_STRETCH_MM", "Located", "Move", "locate", "recognise", "signature"]

MAX_STRETCH_MM = CellSettings.max_stretch_mm
MOST_CANDIDATES = 8  # stored hides that are looked at closely
RIM_TOLERANCE_MM = 0.1  # of the stored outline in a location, which is only looked at
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Located:
    """With no `move` the hide was not found: its map is held, and has only what the new picture shows."""

    hide_map: HideMap

    @property
    def move(self) -> Move | None:
        location = self.hide_map.location
        return Move(location.turn_deg, location.shift_mm) if location else None

    @property
    def stretch_mm(self) -> float | None:
        """The most that the leather departs from the move."""
        return self.hide_map.location.stretch_mm if self.hide_map.location else None


def locate(
    stored: HideMap,
    seen: HideMap,
    max_stretch_mm: float = MAX_STRETCH_MM,
    unedited: HideMap | None = None,
    graded: bool = True,
) -> Located:
    """The stored map where the hide now lies. `seen` is the inspection of the new picture, in its own coordinates.

    `unedited` is the stored map before review. With it, ink whose zone the operator deleted or redrew stays as they
    left it; without it, such ink counts as a new mark. Leather that review cut from the outline, or made a hole, is
    still there, and becomes a zone. The reasons of both maps hold the result.

    A mark that is now of a worse grade takes that grade. Clear `graded` if `seen` was read without a recipe, as its
    marks are then all grade 1, whatever their pen.
    """
    stored, seen = _without_empty_shapes(_as_photographed(stored, unedited)), _without_empty_shapes(seen)
    found = find(stored, seen)
    if isinstance(found, Reason):
        own = [] if seen.outline is None and seen.reasons else [found]  # an empty table is not another hide
        return Located(replace(seen, reasons=(*own, *seen.reasons, *(replace(one, at=None) for one in stored.reasons))))
    earlier = [replace(one, at=one.at and holds.place(found(np.array([one.at]))[0])) for one in stored.reasons]
    location = Location(
        round(found.move.turn_deg, 4),
        (round(found.move.shift_mm[0], 3), round(found.move.shift_mm[1], 3)),
        round(found.most_stretched[0], 2),
        moved(found.outline.simplify(RIM_TOLERANCE_MM), lambda points: found.move(points).round(3)),
    )
    hide_map = replace(
        seen,
        zones=carry(stored, seen, found, unedited, graded),
        reasons=(*holds.changes(stored, seen, found, max_stretch_mm), *seen.reasons, *earlier),
        species=stored.species or seen.species,
        location=location,
    )
    return Located(hide_map)


def recognise(seen: HideMap, signatures: Mapping[Key, bytes], load: Callable[[Key], HideMap]) -> Key | Reason:
    """Which stored hide this is, or why that cannot be said. Only the few likely ones are loaded.

    The hide that is named may still be flipped, trimmed or overstretched: `locate` says so.
    """
    if not seen.outline or not signatures:
        return holds.reason("unknown_hide")
    keys, shapes, own = list(signatures), unpack(list(signatures.values())), radii(seen.outline)
    apart = np.minimum(differences(shapes, own).min(1), differences(shapes, own[::-1]).min(1))
    likely = np.argsort(apart)[: np.count_nonzero(apart <= nearly_as_good(apart.min()))]
    seen, fitting = _without_empty_shapes(seen), []
    for index in likely[:MOST_CANDIDATES]:
        found = find(_without_empty_shapes(load(keys[index])), seen, thorough=False)
        if isinstance(found, Fit) or found.code in ("flipped", "ambiguous"):
            fitting.append(keys[index])
    if not fitting:
        return holds.reason("unknown_hide")
    # A twin could be among those that were not looked at.
    unseen_twin = len(likely) > MOST_CANDIDATES and apart[likely[MOST_CANDIDATES]] < MAX_STRETCH_MM / 2
    return holds.reason("several_hides") if len(fitting) > 1 or unseen_twin else fitting[0]


def _as_photographed(stored: HideMap, unedited: HideMap | None) -> HideMap:
    """With the rim and holes that a new picture will show."""
    if not (unedited and unedited.outline and stored.outline):
        return stored
    if (stored.outline, stored.holes) == (unedited.outline, unedited.holes):
        return stored
    given_up = replace(unedited, zones=()).usable - replace(stored, zones=()).usable
    zones = [Zone(part, 1, "operator") for part in on_grid(given_up)]
    return replace(stored, outline=unedited.outline, holes=unedited.holes, zones=(*stored.zones, *zones))


def _without_empty_shapes(hide_map: HideMap) -> HideMap:
    zones = tuple(zone for zone in hide_map.zones if zone.shape)
    return replace(hide_map, outline=hide_map.outline or None, holes=tuple(filter(None, hide_map.holes)), zones=zones)
