"""DXF: one closed polyline a ring."""

import io
from collections.abc import Iterator

import ezdxf
import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.lwpolyline import LWPolylinePoints
from ezdxf.lldxf.types import DXFTag

from ladi_ros.export.drawing import layers
from ladi_ros.export.profile import MM_PER_UNIT, Profile
from ladi_ros.hide import HideMap

GRID_MM = 0.001
INSUNITS = {"inch": 1, "mm": 4, "cm": 5, "m": 6}
COLOUR_NUMBERS = (3, 4, 1, 30, 6, 5)  # green, cyan, red, orange, magenta, blue


class _Corners(LWPolylinePoints):
    """Writes all of a ring's corners as one piece of text. Tag by tag, they cost more than the rest of the file."""

    def __init__(self, corners: np.ndarray) -> None:
        super().__init__()
        self._corners = corners

    def __len__(self) -> int:
        return len(self._corners)

    def dxftags(self) -> Iterator[DXFTag]:
        yield DXFTag(10, "\n 10\n".join(f"{x}\n 20\n{y}" for x, y in self._corners.tolist()))


def to_dxf(hide_map: HideMap, profile: Profile) -> bytes:
    old = profile.dxf_version == "R12"  # has neither units nor light polylines
    document = Drawing.new("R12") if old else ezdxf.new("R2000", units=INSUNITS[profile.units])
    space = document.modelspace()
    drawn, unit = layers(hide_map, profile, GRID_MM), MM_PER_UNIT[profile.units]
    if drawn:  # some importers take the drawing's size from its header
        everything = np.vstack([ring for layer in drawn for ring in layer.rings]) / unit
        space.dxf.extmin, space.dxf.extmax = (*everything.min(0).tolist(), 0), (*everything.max(0).tolist(), 0)
    for number, layer in enumerate(drawn):
        if layer.name not in document.layers:
            document.layers.add(layer.name, color=COLOUR_NUMBERS[min(number, len(COLOUR_NUMBERS) - 1)])
        for ring in layer.rings:
            corners, attributes = np.round(ring / unit, 8), {"layer": layer.name}
            if old:
                space.add_polyline2d(corners.tolist(), close=True, dxfattribs=attributes)
            else:
                polyline = space.add_lwpolyline([], close=True, dxfattribs=attributes)
                polyline.lwpoints = _Corners(corners)
    document.write(text := io.StringIO())
    return document.encode(text.getvalue())
