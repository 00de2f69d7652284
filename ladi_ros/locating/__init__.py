"""Finding a stored hide in a new picture, and carrying its map over. Maps go in; a map and a move come out."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import shapely

from ladi_ros.hide import HideMap, Reason
from ladi_ros.locating import holds
from ladi_ros.locating.carrying import carry
from ladi_ros.locating.finding import find
from ladi_ros.locating.fitting import Fit
from ladi_ros.locating.rim import Move
from ladi_ros.locating.signature import differences, nearly_as_good, radii, signature, unpack

__all__ = ["MAX_STRETCH_MM", "Located", "Move", "locate", "recognise", "signature"]

MAX_STRETCH_MM = 15.0
MOST_CANDIDATES = 8  # stored hides that are looked at closely
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Located:
    """With no `move` the hide was not found: its map is held, and has only what the new picture shows."""

    hide_map: HideMap
    move: Move | None = None
    stretch_mm: float | None = None  # the most that the leather departs from the move
    stored_outline: shapely.Polygon | None = None  # after the move alone, to show beside the new one

    def entry(self) -> dict[str, Any] | None:
        """As `located` in a hide map's JSON."""
        if self.move is None or self.stretch_mm is None:
            return None
        return {
            "turn_deg": round(self.move.turn_deg, 4),
            "shift_mm": [round(part, 3) for part in self.move.shift_mm],
            "stretch_mm": round(self.stretch_mm, 2),
        }


def locate(
    stored: HideMap,
    seen: HideMap,
    max_stretch_mm: float = MAX_STRETCH_MM,
    unedited: HideMap | None = None,
    graded: bool = True,
) -> Located:
    """The stored map where the hide now lies. `seen` is the inspection of the new picture, in its own coordinates.

    `unedited` is the stored map before review. With it, ink whose zone the operator deleted or redrew stays as they
    left it; without it, such ink counts as a new mark. The reasons of both maps hold the result.

    A mark that is now of a worse grade takes that grade. Clear `graded` if `seen` was read without a recipe, as its
    marks are then all grade 1, whatever their pen.
    """
    stored, seen = _without_empty_shapes(stored), _without_empty_shapes(seen)
    found = find(stored, seen)
    if isinstance(found, Reason):
        own = [] if seen.outline is None and seen.reasons else [found]  # an empty table is not another hide
        return Located(replace(seen, reasons=(*own, *seen.reasons, *(replace(one, at=None) for one in stored.reasons))))
    earlier = [replace(one, at=one.at and holds.place(found(np.array([one.at]))[0])) for one in stored.reasons]
    hide_map = replace(
        seen,
        zones=carry(stored, seen, found, unedited, graded),
        reasons=(*holds.changes(stored, seen, found, max_stretch_mm), *seen.reasons, *earlier),
        species=stored.species or seen.species,
    )
    return Located(hide_map, found.move, found.most_stretched[0], shapely.transform(found.outline, found.move))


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


def _without_empty_shapes(hide_map: HideMap) -> HideMap:
    zones = tuple(zone for zone in hide_map.zones if zone.shape)
    return replace(hide_map, outline=hide_map.outline or None, holes=tuple(filter(None, hide_map.holes)), zones=zones)
