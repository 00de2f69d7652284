"""The store's part in locating: which stored hide lies on a table, and whether its map may be handed out."""

from dataclasses import dataclass, replace

from ladi_ros.export.sheet import move_in_words
from ladi_ros.hide import HideMap, Reason
from ladi_ros.locating import recognise, signature
from ladi_ros.locating.stored_map import StoredMap
from ladi_ros.store.database import Database
from ladi_ros.store.record import HELD, LOCATED, REJECTED, STORED, Kind, Record, Search, clipped

FINISHED_RECOGNISED = 200  # hides that were located or rejected, and may be laid on the table once more
NOT_STORED = "No hide is stored under the id {}. Check the id, or inspect the hide anew."
STORED_HELD = "Hide {} is held in the store. Review and release it there, then locate it again."
STORED_REJECTED = "Hide {} was rejected, and must not be cut."
DOUBTED_SINCE = "This looks like {}, which was {} after this hide was stored. Check it before it is cut."
SAME_AREA = 0.03  # the share by which two layings of a hide may differ
ELSEWHERE = "The cell {} has located this hide too, and its cutter may have the job. Remove it there."


@dataclass(frozen=True)
class Found:
    """The map has a location only if the stored hide was found, and may be cut. Otherwise its reasons say why not."""

    hide_map: HideMap
    stored: Record | None = None
    stored_map: StoredMap | None = None


def find(database: Database, capture: Record, seen: HideMap, cell: str, max_stretch_mm: float) -> Found:
    """For a capture of the cell with this namespace. Once its map is handed out, the stored hide cannot be changed."""
    if seen.outline is None:
        return Found(seen)
    if isinstance(stored := _choose(database, capture.tidied(), seen), Reason):
        return Found(_held(seen, stored))
    if stored.state not in (STORED, LOCATED):
        code, text = ("stored_held", STORED_HELD) if stored.state == HELD else ("stored_rejected", STORED_REJECTED)
        return Found(_held(seen, Reason(code, text.format(stored.name))), stored)
    maps = database.hide_maps(stored.capture_id)
    stored_map = StoredMap(stored.capture_id, replace(maps[-1], suspects=()), maps[0], max_stretch_mm)
    if maps[0].outline is None:  # damaged: without it, no less is given up
        stored_map = replace(stored_map, unedited=stored_map.reviewed)
    hide_map = stored_map.carried_to(seen, graded=bool(capture.recipe))
    if location := hide_map.location:
        if others := [other for other in stored.located_by.split() if other != cell]:
            hide_map = _held(hide_map, Reason("located_elsewhere", ELSEWHERE.format(others[-1])))
        if twin := _doubted_since(database, stored, seen):
            hide_map = _held(hide_map, Reason("doubted_since", DOUBTED_SINCE.format(twin.name, twin.state)))
        note = f"located by the cell {cell} as capture {capture.capture_id}: {move_in_words(location)}"
        # A capture in this store says itself what the cutter has. Of another cell's, nothing more is heard.
        sent_shapes = stored.sent_shapes if database.find(capture.capture_id) else stored.shapes
        # This fails if the hide was edited, rejected or inspected again since it was read.
        database.apply(stored, Kind.LOCATED, note, located_by=" ".join([*others, cell]), sent_shapes=sent_shapes)
    return Found(hide_map, stored, stored_map)


def note_map(database: Database, record: Record, hide_map: HideMap) -> None:
    """Call as a capture's first map is recorded."""
    if record.store_only and hide_map.outline:
        database.keep_signature(record, signature(hide_map.outline))
    if hide_map.location and record.counted:  # it now stands for the hide, if that was stored here
        database.annotate(hide_map.location.stored_capture_id, counted=False)


def _choose(database: Database, capture: Record, seen: HideMap) -> Record | Reason:
    def photographed(capture_id: str) -> HideMap:
        return database.first_map(capture_id) or HideMap(None)

    if capture.hide_id:
        kept = (one for one in database.with_id_of(capture) if one.store_only and one.gross_mm2 and not one.outdated)
        named = [one for one in kept if one.is_same_id(capture)]
        if len(named) < 2:
            return named[0] if named else Reason("not_stored", NOT_STORED.format(clipped(capture.hide_id)))
        outlines = {one.capture_id: photographed(one.capture_id).outline for one in named}  # an id of several lots
        signatures = {capture_id: signature(outline) for capture_id, outline in outlines.items() if outline}
    else:
        signatures = database.signatures(FINISHED_RECOGNISED)
    chosen = recognise(seen, signatures, photographed)
    return chosen if isinstance(chosen, Reason) else database.get(chosen)


def _doubted_since(database: Database, stored: Record, seen: HideMap) -> Record | None:
    """A later inspection of this same hide under another id, which was held or rejected."""
    maps = {
        other.capture_id: first
        for other in database.search(Search(states=(HELD, REJECTED), since=stored.time))
        if other.number > stored.number and not (other.locate or other.outdated)
        if abs(other.gross_mm2 - stored.gross_mm2) < SAME_AREA * stored.gross_mm2
        if (first := database.first_map(other.capture_id))
    }
    signatures = {capture_id: signature(one.outline) for capture_id, one in maps.items() if one.outline}
    chosen = recognise(seen, signatures, maps.__getitem__)
    if isinstance(chosen, Reason):
        return database.get(next(iter(maps))) if chosen.code == "several_hides" else None
    return database.get(chosen)


def _held(hide_map: HideMap, reason: Reason) -> HideMap:
    return replace(hide_map, reasons=(reason, *hide_map.reasons))
