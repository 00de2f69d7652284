from dataclasses import replace

import numpy as np
import pytest
import shapely
from export.samples import HELD, IMAGE, OUTLINE, PLACEMENT, READY

from ladi_ros.export.overlay import draw_overlay
from ladi_ros.export.style import HOLD, grade_colour
from ladi_ros.hide import HideMap, Placement, Reason, Zone

SQUARE = Zone(shapely.box(30, 200, 90, 260), 1, "ring")


def painted(*zones):
    return (draw_overlay(HideMap(OUTLINE, zones=zones), IMAGE, PLACEMENT) != IMAGE).any(axis=2)


@pytest.mark.parametrize("size", [(300, 400), (2403, 2901), (3000, 20), (1, 5000)])
def test_a_zone_is_drawn_where_it_is_in_a_small_copy(size):
    image, (height, width) = np.zeros((*size, 3), np.uint8), size
    zone = Zone(shapely.box(100 + width, -50 + 0.2 * height, 100 + 1.8 * width, -50 + 0.8 * height), 1, "ring")
    overlay = draw_overlay(HideMap(None, zones=(zone,)), image, Placement(2.0, (100, -50)))
    assert max(overlay.shape) <= 2000 and not image.any()
    if min(size) > 100:
        rows, columns = np.nonzero((overlay == grade_colour(1)[::-1]).all(axis=2))
        lower_half = rows > len(overlay) * 0.7  # clear of the tag
        found = np.array([columns[lower_half].max(), rows.max()]) / overlay.shape[1::-1]
        assert found == pytest.approx((0.9, 0.9), abs=0.012)


def test_grades_differ_without_colour():
    insides = {painted(replace(SQUARE, grade=grade))[45:95, 35:85].tobytes() for grade in range(1, 6)}
    assert len(insides) == 5


def test_an_uncertain_zone_has_a_broken_edge():
    assert painted(SQUARE)[99, 35:85].all()
    assert 0.4 < painted(replace(SQUARE, uncertain=True))[100, 35:85].mean() < 0.9


def test_the_place_of_a_hold_is_ringed():
    def ringed(hide_map):
        return tuple(draw_overlay(hide_map, IMAGE, PLACEMENT)[49 + 32, 149]) == HOLD[::-1]

    assert ringed(HELD) and not ringed(READY)


def test_shapes_and_places_beyond_the_picture_do_no_harm():
    far = Zone(shapely.box(-900, -900, -800, -800), 2, "operator", uncertain=True)
    hide_map = HideMap(OUTLINE, zones=(far,), reasons=(Reason("x", "Überall " * 99, (1e5, -1e5)),))
    assert draw_overlay(hide_map, IMAGE, PLACEMENT).shape == IMAGE.shape
