"""Marks that the simulator's pens do not make, drawn on its bare hides."""

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.inspection import inspect
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import Look

MM_PER_PX = 0.55
COARSE_GREY = Look((112, 118, 110), (40, 90, 150), ((0, 0, 0),), grain=0.075, grain_mm=1.3, glare=0, creases=0)
CHALK = (225, 225, 225)


class Sheet:
    def __init__(self, seed):
        self.hide = render_hide(seed, (900, 750), MM_PER_PX, COARSE_GREY, marks=0, holes=0)
        self.image, self.middle = self.hide.image.astype(np.float32), self.hide.truth.outline.centroid.coords[0]
        self.rng = np.random.default_rng(seed)

    def arc(self, radius, degrees=360, shift=0):
        turn = np.radians(np.linspace(0, degrees, 80))
        return np.c_[np.cos(turn) * radius + shift, np.sin(turn) * 0.85 * radius] + self.middle

    def draw(self, points, colour, width_mm=2.5, opacity=0.9, speckled=False):
        ink = np.zeros(self.image.shape[:2], np.float32)
        line = self.hide.placement.to_pixels(np.asarray(points), len(ink)).round().astype(np.int32)
        cv2.polylines(ink, [line], False, (opacity,), round(width_mm / MM_PER_PX) - 1)
        if speckled:
            ink *= cv2.GaussianBlur(self.rng.standard_normal(ink.shape), (0, 0), 0.7) > 0
        self.image += cv2.GaussianBlur(ink, (0, 0), 0.5)[..., None] * (np.array(colour) - self.image)

    def assert_gives_up(self, *shapes):
        hide_map = inspect(self.image.astype(np.uint8), self.hide.placement)[0]
        marked = shapely.union_all(shapes)
        assert hide_map.reasons == () and (marked & hide_map.usable).area < 0.03 * marked.area
        assert all(zone.shape.intersects(marked) for zone in hide_map.zones)


@pytest.fixture(params=range(3))
def sheet(request):
    return Sheet(request.param)


def test_crossing_rings_whose_colours_average_to_the_leathers(sheet):
    rings = sheet.arc(20), sheet.arc(20, shift=12)
    sheet.draw(rings[0], (62, 188, 60))
    sheet.draw(rings[1], (162, 48, 160))
    sheet.assert_gives_up(*map(shapely.Polygon, rings))


def test_an_open_ring_in_chalk(sheet):
    sheet.draw(sheet.arc(24, 320), CHALK, 4, speckled=True)
    sheet.assert_gives_up(shapely.Polygon(sheet.arc(24, 320)))


def test_a_scar_in_chalk(sheet):
    sheet.draw(line := sheet.arc(70, 55), CHALK, 4, speckled=True)
    sheet.assert_gives_up(shapely.LineString(line).buffer(1.5))


def test_a_ring_as_faint_as_a_crease(sheet):
    sheet.draw(sheet.arc(24), (25, 25, 25), opacity=0.36)
    sheet.assert_gives_up(shapely.Polygon(sheet.arc(24)))


def test_a_pen_that_barely_shows_holds_the_hide_once_a_short_mark_by_it_is_in_doubt(sheet):
    sheet.draw(sheet.arc(24), (25, 25, 25), opacity=0.36)
    for shift in (-90, 60):
        sheet.draw(sheet.arc(24, 50, shift), (25, 25, 25), opacity=0.36)
    hide_map = inspect(sheet.image.astype(np.uint8), sheet.hide.placement)[0]
    assert [reason.code for reason in hide_map.reasons] == ["faint_ink"]


def test_a_scar_that_runs_beside_the_rim(sheet):
    beside = sheet.hide.truth.outline.buffer(-3).exterior
    line = shapely.get_coordinates(shapely.line_interpolate_point(beside, np.arange(200, 250, 2)))
    sheet.draw(line, (200, 60, 30))
    sheet.assert_gives_up(shapely.LineString(line).buffer(1))
