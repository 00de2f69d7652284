"""A hide map as JSON and back, exactly. Shapes are GeoJSON polygons in millimetres."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import shapely
from shapely.errors import ShapelyError

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Location, Reason, Suspect, Zone

FORMAT, VERSION = "ladi_ros hide map", 1


def to_json(hide_map: HideMap, **extras: Any) -> str:
    """Extras are further top-level entries, such as the hide's id. Reading ignores them."""
    document = {
        "format": FORMAT,
        "format_version": VERSION,
        **extras,
        **(_location_entries(hide_map.location) if hide_map.location else {}),
        "status": hide_map.status,
        "reasons": [
            {"code": reason.code, "text": reason.text, "place": _place(reason.at)} for reason in hide_map.reasons
        ],
        "species": hide_map.species,
        "units": "mm",
        "areas_mm2": asdict(hide_map.areas),
        "outline": None if hide_map.outline is None else _geojson(hide_map.outline),
        "holes": [_geojson(hole) for hole in hide_map.holes],
        "zones": [
            {
                "grade": int(zone.grade),
                "kind": zone.kind,
                "uncertain": bool(zone.uncertain),
                "shape": _geojson(zone.shape),
            }
            for zone in hide_map.zones
        ],
        "suspects": [{"score": suspect.score, "shape": _geojson(suspect.shape)} for suspect in hide_map.suspects],
    }
    entries = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{\n " + ",\n ".join(entries) + "\n}\n"  # an entry a line: indenting would give each number its own


def from_json(text: str | bytes) -> HideMap:
    try:
        document = json.loads(text)
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}")
        if (version := document["format_version"]) > VERSION:
            raise LadiError(f"the hide map has format version {version}; this release reads up to {VERSION}")
        hide_map = HideMap(
            outline=None if document["outline"] is None else _polygon(document["outline"]),
            holes=tuple(_polygon(hole) for hole in document["holes"]),
            zones=tuple(
                Zone(_polygon(zone["shape"]), int(zone["grade"]), zone["kind"], zone["uncertain"])
                for zone in document["zones"]
            ),
            reasons=tuple(Reason(item["code"], item["text"], _place(item["place"])) for item in document["reasons"]),
            species=document["species"],
            suspects=tuple(
                Suspect(_polygon(item["shape"]), float(item["score"])) for item in document.get("suspects", ())
            ),
            location=_location(document["located"], document["located_from"]) if "located_from" in document else None,
        )
    except KeyError as error:
        raise LadiError(f"not a hide map: it lacks {error}") from error
    except (ValueError, TypeError, IndexError, ShapelyError) as error:
        raise LadiError(f"not a hide map: {error}") from error
    check_shapes(hide_map)
    return hide_map


def check_shapes(hide_map: HideMap) -> None:
    """Refuse a map from outside that no file could be trusted to show."""
    marked = [zone.shape for zone in hide_map.zones] + [suspect.shape for suspect in hide_map.suspects]
    for shape in (hide_map.outline or shapely.Polygon(), *hide_map.holes, *marked):
        if not shape.is_valid:
            raise LadiError(f"a shape of the hide map is not a valid polygon: {shapely.is_valid_reason(shape)}")
    if any(zone.grade < 1 for zone in hide_map.zones):
        raise LadiError("a zone of the hide map has a grade below 1")


def read_json(path: Path) -> HideMap:
    try:
        return from_json(path.read_bytes())
    except LadiError as error:
        raise LadiError(f"{path}: {error}") from error


def _location_entries(location: Location) -> dict[str, Any]:
    return {
        "located": {"turn_deg": location.turn_deg, "shift_mm": location.shift_mm, "stretch_mm": location.stretch_mm},
        "located_from": {"capture_id": location.stored_capture_id, "outline": _geojson(location.stored_outline)},
    }


def _location(move: dict[str, Any], source: dict[str, Any]) -> Location:
    x, y = map(float, move["shift_mm"])
    outline = _polygon(source["outline"])
    return Location(float(move["turn_deg"]), (x, y), float(move["stretch_mm"]), outline, str(source["capture_id"]))


def _place(point: Any) -> tuple[float, float] | None:
    return None if point is None else (float(point[0]), float(point[1]))


def _geojson(polygon: shapely.Polygon) -> dict[str, Any]:
    rings = [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(polygon)]
    return {"type": "Polygon", "coordinates": rings}


def _polygon(geojson: dict[str, Any]) -> shapely.Polygon:
    rings = [shapely.linearrings(ring) for ring in geojson["coordinates"]]  # far quicker than from lists
    return shapely.Polygon(rings[0], rings[1:]) if rings else shapely.Polygon()
