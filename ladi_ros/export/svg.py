"""SVG at true size: a group a layer. The page's bottom-left corner is the origin unless the hide reaches beyond it."""

from xml.sax.saxutils import quoteattr

import numpy as np

from ladi_ros.export.drawing import layers
from ladi_ros.export.profile import MM_PER_UNIT, Profile
from ladi_ros.hide import HideMap

GRID_MM = 0.001


def to_svg(hide_map: HideMap, profile: Profile) -> bytes:
    drawn, unit = layers(hide_map, profile, GRID_MM), MM_PER_UNIT[profile.units]
    corners = np.vstack([(0, 0), (1, 1), *(ring for layer in drawn for ring in layer.rings)])
    (left, bottom), (right, top) = np.floor(corners.min(0)), np.ceil(corners.max(0))
    view = " ".join(f"{value / unit:.12g}" for value in (left, 0, right - left, top - bottom))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
        f' width="{right - left:.0f}mm" height="{top - bottom:.0f}mm" viewBox="{view}">',
    ]
    for layer in drawn:
        name, colour = quoteattr(layer.name), bytes(layer.colour).hex()
        lines.append(
            f'<g id={name} inkscape:groupmode="layer" inkscape:label={name}'
            f' fill="none" stroke="#{colour}" stroke-width="{1 / unit:.4g}">'
        )
        for ring in layer.rings:
            points = np.round((ring * (1, -1) + (0, top)) / unit, 8).tolist()
            lines.append('<polygon points="{}"/>'.format(" ".join(f"{x:.12g},{y:.12g}" for x, y in points)))
        lines.append("</g>")
    return "\n".join([*lines, "</svg>", ""]).encode()
