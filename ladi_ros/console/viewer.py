"""The picture with its zones. Zooming, panning and drawing happen in the browser: see viewer.js."""

from collections.abc import Sequence
from typing import Any

import shapely
from nicegui import ui

from ladi_ros.console.widgets import STORED_OUTLINE, button
from ladi_ros.export import style
from ladi_ros.hide import HideMap, Zone

TOOL_MOVE, TOOL_LASSO, TOOL_BRUSH = "move", "lasso", "brush"
SUSPECT_CLEARANCE_MM = 5.0  # or its line would cover a fine cut
ZOOMS = (("Zoom in", "add", "zoomBy(2)"), ("Zoom out", "remove", "zoomBy(0.5)"), ("Whole hide", "fit_screen", "fit()"))


class Viewer(ui.element, component="viewer.js", dependencies=["painter.js"]):
    """Emits `tap` (point, reach) and `stroke` (points, width), in millimetres."""

    def __init__(self) -> None:
        super().__init__()
        with self, ui.element().classes("zoom"):
            for name, icon, call in ZOOMS:
                button("", icon, None, name=name).on("click", js_handler=f"() => getElement({self.id}).{call}")
            self._eye = button("", "visibility", self._toggle_bare, name="Show or hide the zones")

    def show_picture(self, key: str) -> None:
        if self.props.get("picture") != (url := key and f"/picture/{key}"):
            self.props["picture"] = url
            self._set_bare(False)

    def show_map(self, hide_map: HideMap | None, selected: Zone | None = None) -> None:
        hide_map = hide_map or HideMap(None)
        shapes = [_shape(hide_map.location.stored_outline, STORED_OUTLINE, dashed=True)] if hide_map.location else []
        shapes += [_shape(hide_map.outline, style.OUTLINE)] if hide_map.outline else []
        shapes += [_shape(hole, style.HOLE) for hole in hide_map.holes]
        around = (suspect.shape.buffer(SUSPECT_CLEARANCE_MM, 4) for suspect in hide_map.suspects)
        shapes += [_shape(shape, style.SUSPECT, dashed=True, tag="!") for shape in around]
        for zone in sorted(hide_map.zones, key=lambda zone: (zone == selected, -zone.grade)):
            look = {"hatch": style.grade_hatch(zone.grade), "dashed": zone.uncertain, "selected": zone == selected}
            tag = f"{zone.grade}{'?' * zone.uncertain}"
            shapes.append(_shape(zone.shape, style.grade_colour(zone.grade), tag=tag, **look))
        self.props["shapes"] = shapes
        self.props["places"] = [list(reason.at) for reason in hide_map.reasons if reason.at]
        self._set_bare(False)

    def show_strokes(self, strokes: Sequence[dict[str, Any]]) -> None:
        self.props["strokes"] = list(strokes)

    def use(self, tool: str, colour: style.Colour = (255, 255, 255), width_px: int = 4) -> None:
        self.props.update(tool=tool, ink=css(colour), nib=width_px)

    def look_at(self, point: Sequence[float], height_mm: float = 300.0) -> None:
        self.run_method("lookAt", *point, height_mm)

    def _toggle_bare(self) -> None:
        self._set_bare(not self.props["bare"])

    def _set_bare(self, bare: bool) -> None:
        self.props["bare"] = bare
        self._eye.set_icon("visibility_off" if bare else "visibility")


def css(colour: style.Colour) -> str:
    return "#" + bytes(colour).hex()


def _shape(polygon: shapely.Polygon, colour: style.Colour, **look: Any) -> dict[str, Any]:
    """Rings travel as SVG paths: one string is far cheaper to send and to watch than thousands of lists."""
    rings = (shapely.get_coordinates(ring).ravel() for ring in shapely.get_rings(polygon))
    path = "".join("M" + " ".join(f"{number:.2f}" for number in ring) + "Z" for ring in rings)
    top = max(polygon.exterior.coords, key=lambda point: point[1])
    return {"path": path, "box": polygon.bounds, "top": top, "colour": css(colour), **look}
