"""Between our messages, in metres, and the library's plain data, in millimetres."""

import hashlib
import math
import uuid
from typing import Any

import numpy as np
import shapely
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Point32, Polygon
from std_msgs.msg import Header

from ladi_ros import hide, msg

# A Point32 tells micrometres apart up to 16 m, so shapes on that grid arrive exactly, and so stay valid.
GRID_MM = 0.001
table_frame = "table"  # a process has one node, which sets this from its parameters


def new_capture(stamp: Time, **fields: Any) -> msg.Capture:
    return msg.Capture(id=uuid.uuid4().hex, stamp=stamp, **fields)


def header(capture: msg.Capture) -> Header:
    return Header(stamp=capture.stamp, frame_id=table_frame)


def failure(capture: msg.Capture, stage: str, code: str, text: str) -> msg.Failure:
    return msg.Failure(header=header(capture), capture=capture, stage=stage, code=code, text=text)


def nanoseconds(stamp: Time) -> int:
    return stamp.sec * 10**9 + stamp.nanosec


def document(name: str, content: bytes) -> msg.Document:
    return msg.Document(name=name, digest=hashlib.sha256(content).hexdigest(), content=content)


def placement_to_message(placement: hide.Placement) -> msg.Placement:
    return msg.Placement(resolution=placement.mm_per_px / 1000, origin=_point(placement.origin))


def placement_from_message(message: msg.Placement) -> hide.Placement:
    return hide.Placement(_millimetres(message.resolution), _position(message.origin))


def reason_to_message(reason: hide.Reason) -> msg.Reason:
    return msg.Reason(code=reason.code, text=reason.text, at=[] if reason.at is None else [_point(reason.at)])


def reason_from_message(message: msg.Reason) -> hide.Reason:
    return hide.Reason(message.code, message.text, _position(message.at[0]) if message.at else None)


def hide_map_to_message(hide_map: hide.HideMap, capture: msg.Capture) -> msg.HideMap:
    message = msg.HideMap(
        header=header(capture),
        capture=capture,
        reasons=[reason_to_message(reason) for reason in hide_map.reasons],
        species=hide_map.species or "",
        gross_area=hide_map.areas.gross / 1e6,
        usable_area=hide_map.areas.usable / 1e6,
    )
    holes = [part.exterior for hole in hide_map.holes for part in _on_grid(hole)]
    if hide_map.outline is not None:
        outline = max(_on_grid(hide_map.outline), key=lambda part: part.area)
        message.outline = _polygon(outline.exterior)
        holes += outline.interiors
    message.holes = [_polygon(ring) for ring in holes]
    message.defects = [
        msg.Defect(
            exterior=_polygon(part.exterior),
            holes=[_polygon(ring) for ring in part.interiors],
            grade=int(zone.grade),
            kind=zone.kind,
            uncertain=bool(zone.uncertain),
        )
        for zone in hide_map.zones
        for part in _on_grid(zone.shape)
    ]
    message.suspects = [
        msg.Suspect(shape=_polygon(part.exterior), score=float(suspect.score))
        for suspect in hide_map.suspects
        for part in _on_grid(suspect.shape)
    ]
    message.location = [_location_to_message(hide_map.location)] if hide_map.location else []
    return message


def hide_map_from_message(message: msg.HideMap) -> hide.HideMap:
    return hide.HideMap(
        outline=shapely.Polygon(_ring(message.outline)) if message.outline.points else None,
        holes=tuple(shapely.Polygon(_ring(hole)) for hole in message.holes),
        zones=tuple(
            hide.Zone(
                shapely.Polygon(_ring(defect.exterior), [_ring(hole) for hole in defect.holes]),
                defect.grade,
                defect.kind,
                defect.uncertain,
            )
            for defect in message.defects
        ),
        reasons=tuple(reason_from_message(reason) for reason in message.reasons),
        species=message.species or None,
        suspects=tuple(hide.Suspect(shapely.Polygon(_ring(one.shape)), one.score) for one in message.suspects),
        location=_location_from_message(message.location[0]) if message.location else None,
    )


def _location_to_message(location: hide.Location) -> msg.Location:
    return msg.Location(
        stored_capture_id=location.stored_capture_id,
        turn=math.radians(location.turn_deg),
        shift=_point(location.shift_mm),
        stretch=location.stretch_mm / 1000,
        stored_outline=_polygon(location.stored_outline.exterior),
    )


def _location_from_message(message: msg.Location) -> hide.Location:
    turn_deg, outline = round(math.degrees(message.turn), 9), shapely.Polygon(_ring(message.stored_outline))
    shift_mm, stretch_mm = _position(message.shift), _millimetres(message.stretch)
    return hide.Location(turn_deg, shift_mm, stretch_mm, outline, message.stored_capture_id)


def _on_grid(shape: shapely.Polygon) -> list[shapely.Polygon]:
    """The shape on the grid: one polygon, unless it had a neck narrower than the grid."""
    rounded = shapely.transform(shape, lambda points: points.round(3))
    if rounded.is_valid:
        return [rounded]
    parts = shapely.get_parts(shapely.set_precision(shapely.make_valid(shape, method="structure"), GRID_MM))
    return [part for part in parts if part.area > 0]


def _polygon(ring: shapely.LinearRing) -> Polygon:
    return Polygon(points=[Point32(x=x, y=y) for x, y in (shapely.get_coordinates(ring)[:-1] / 1000).tolist()])


def _ring(polygon: Polygon) -> np.ndarray:
    return (np.array([(point.x, point.y) for point in polygon.points]) * 1000).round(3)


def _point(position: tuple[float, float]) -> Point:
    return Point(x=float(position[0]) / 1000, y=float(position[1]) / 1000)


def _position(point: Point) -> tuple[float, float]:
    return _millimetres(point.x), _millimetres(point.y)


def _millimetres(metres: float) -> float:
    return round(metres * 1000, 12)
