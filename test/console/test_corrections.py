import numpy as np
import pytest
import shapely

from ladi_ros.console import corrections
from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Zone

LARGE, SMALL = Zone(shapely.box(100, 100, 300, 300), 2, "ring"), Zone(shapely.box(150, 150, 160, 160), 1, "ring")
BARE = HideMap(shapely.box(0, 0, 500, 500))
MARKED = HideMap(BARE.outline, zones=(LARGE, SMALL))


@pytest.mark.parametrize("seed", range(30))
def test_no_scribble_leaves_good_leather_under_or_inside_it(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-100, 600, (rng.integers(5, 40), 2)).tolist()
    line = shapely.LineString([*points, points[0]])
    enclosed = shapely.union_all(shapely.get_parts(shapely.polygonize([shapely.union_all([line])])))
    edited = corrections.add(BARE, points, 1)
    assert all(zone.shape.is_valid for zone in edited.zones)
    assert not edited.usable.intersects(line.buffer(1.5) | enclosed)


def test_a_straight_line_is_a_narrow_zone():
    (zone,) = corrections.add(BARE, [(100, 100), (200, 100)], 3).zones
    assert (zone.grade, zone.kind, zone.shape.bounds) == (3, "operator", (98, 98, 202, 102))


def test_a_redrawing_beside_the_hide_is_refused_and_deletes_nothing():
    with pytest.raises(LadiError, match="beside the hide"):
        corrections.redraw(MARKED, SMALL, [(600, 0), (700, 0), (700, 90)])


@pytest.mark.parametrize(
    ("point", "zone"), [((155, 155), SMALL), ((250, 250), LARGE), ((95, 200), LARGE), ((9, 9), None)]
)
def test_a_tap_picks_the_zone_that_is_meant(point, zone):
    assert corrections.zone_at(MARKED, point, 10) == zone


def test_a_zone_that_has_gone_is_not_mistaken_for_another():
    with pytest.raises(LadiError, match="Pick it again"):
        corrections.delete(corrections.delete(MARKED, LARGE), LARGE)


def test_only_leather_that_becomes_good_counts_as_freed():
    assert corrections.freed_mm2(MARKED, corrections.delete(MARKED, LARGE)) == pytest.approx(39_900, rel=0.01)
    assert corrections.freed_mm2(MARKED, corrections.delete(MARKED, SMALL)) == 0
    assert corrections.freed_mm2(MARKED, corrections.regrade(MARKED, LARGE, 3)) == 0


def test_an_endless_scribble_is_refused():
    with pytest.raises(LadiError, match="crosses itself too often"):
        corrections.add(BARE, np.random.default_rng(0).uniform(0, 500, (400, 2)).tolist(), 1)
