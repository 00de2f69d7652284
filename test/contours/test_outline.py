import cv2
import numpy as np
import shapely

from ladi_ros.contours.outline import HOLE_ALLOWANCE_MM, trace_hide
from ladi_ros.hide import LEATHER, WORKBENCH, Placement


def disc(radius, hole_radius=0.0):
    """At 1 mm a pixel, centred 150.3 mm from the left and 140.6 mm from the bottom."""
    y, x = np.mgrid[:300, :320] + 0.5
    distance = np.hypot(x - 150.3, 300 - y - 140.6)
    leather = np.clip(radius - distance + 0.5, 0, 1) * np.clip(distance - hole_radius + 0.5, 0, 1)
    image = cv2.merge([np.uint8(np.rint(200 - 150 * leather))] * 3)
    return np.where(leather > 0.5, LEATHER, WORKBENCH).astype(np.uint8), image


def test_the_outline_is_true_to_a_quarter_pixel_and_placed_on_the_table():
    outline, _ = trace_hide(*disc(100), Placement(1.0, (1000, -50)))
    distances = np.hypot(*(shapely.get_coordinates(outline) - (1150.3, 90.6)).T)
    assert np.abs(distances - 100).max() < 0.25
    assert len(distances) < 150


def test_a_hole_is_covered_and_grown_by_its_allowance_only():
    _, (hole,) = trace_hide(*disc(100, 2.5), Placement(1.0))
    centre = shapely.Point(150.3, 140.6)
    assert hole.contains(centre.buffer(2.5))
    assert centre.buffer(2.5 + HOLE_ALLOWANCE_MM + 0.3).contains(hole)


def test_a_scrap_is_no_hide():
    assert trace_hide(*disc(5), Placement(1.0)) == (None, [])
