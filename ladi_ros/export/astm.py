"""DXF for the garment trade's software, by ASTM D6673, which grew out of AAMA's format. The hide is one piece."""

import io
import time

import numpy as np
from ezdxf.addons import gerber_D6673
from ezdxf.document import Drawing

from ladi_ros.export.drawing import layers
from ladi_ros.export.profile import MM_PER_UNIT, Profile
from ladi_ros.hide import HideMap

PIECE = "HIDE"
BOUNDARY, TURN_POINTS = {"layer": "1"}, {"layer": "2"}


def to_astm(hide_map: HideMap, profile: Profile) -> bytes:
    metric, document = profile.units == "mm", Drawing.new("R12")
    decimals, unit = (2 if metric else 4), MM_PER_UNIT[profile.units]  # as the standard counts
    piece = document.blocks.new(PIECE, dxfattribs=dict(BOUNDARY))
    for layer in layers(hide_map, profile, unit / 10**decimals):
        for ring in layer.rings:
            corners = np.round(ring / unit, decimals).tolist()
            piece.add_polyline2d(corners, close=True, dxfattribs={"layer": layer.name})
            for corner in corners:  # or an importer may draw curves through them, which cut into a zone
                piece.add_point(corner, dxfattribs=TURN_POINTS)
    for text in (f"Piece Name:{PIECE}", "Quantity:1,0"):
        piece.add_text(text, dxfattribs=BOUNDARY)
    space = document.modelspace()
    space.add_blockref(PIECE, (0, 0), dxfattribs=BOUNDARY)
    style = {
        "Style Name": PIECE,
        "Creation Date": time.strftime("%d-%m-%Y"),
        "Creation Time": time.strftime("%H-%M"),
        "Author": "ladi_ros",
        "Sample Size": "",
        "Grade Rule Table": "",
        "Units": "METRIC" if metric else "ENGLISH",
        "ASTM/D13Proposal 1 Version": "D6673-10",
    }
    for name, value in style.items():
        space.add_text(f"{name}:{value}", dxfattribs=BOUNDARY)
    gerber_D6673.export_stream(document, text_file := io.StringIO())  # with no header, and no block but the piece
    return text_file.getvalue().encode("ascii")
