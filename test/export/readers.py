"""Cutter files read back by code that had no part in writing them: rings by layer or pen, in the file's units."""

import io
from collections import defaultdict

import dxfgrabber
import numpy as np
import shapely
import svgelements
from ezdxf.addons.hpgl2 import api as hpgl
from ezdxf.addons.hpgl2.backend import Backend


def read_dxf(content):
    layers = defaultdict(list)
    for entity in dxfgrabber.read(io.StringIO(content.decode("cp1252"))).entities:
        assert entity.dxftype in ("POLYLINE", "LWPOLYLINE") and entity.is_closed
        layers[entity.layer].append(shapely.Polygon([point[:2] for point in entity.points]))
    return dict(layers)


def read_svg(content):
    """In millimetres from the page's bottom-left corner."""
    page = svgelements.SVG.parse(io.BytesIO(content))
    millimetre = svgelements.Length("1mm").value(ppi=96)
    return {
        group.id: [
            shapely.Polygon(np.array([(x, page.height - y) for x, y in polygon.points]) / millimetre)
            for polygon in group
        ]
        for group in page
    }


class _Pens(Backend):
    def __init__(self):
        self.rings = defaultdict(list)

    def draw_polyline(self, properties, points):
        rings, corners = self.rings[properties.pen_index], [(point.x / 40, point.y / 40) for point in points]
        if rings and rings[-1][-1] == corners[0] and rings[-1][0] != corners[0]:
            rings[-1] += corners[1:]
        else:
            rings.append(corners)

    def draw_paths(self, properties, paths, filled):
        raise AssertionError("only straight lines are expected")


def read_hpgl(content):
    """What a plotter would draw, in millimetres."""
    pens = _Pens()
    hpgl.Interpreter(hpgl.Plotter(pens)).run(hpgl.hpgl2_commands(hpgl.ENTER_HPGL2_MODE + content))
    assert all(ring[0] == ring[-1] for rings in pens.rings.values() for ring in rings)
    return {pen: [shapely.Polygon(ring) for ring in rings] for pen, rings in pens.rings.items()}


def good_leather(layers, outline="OUTLINE"):
    """As seen by a reader that fills every ring."""
    others = [ring for name, rings in layers.items() if name != outline for ring in rings]
    return shapely.union_all(layers[outline]) - shapely.union_all([shapely.Polygon(), *others])
