from dataclasses import replace

import pytest
import shapely

from ladi_ros.hide import HideMap, Zone
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score


@pytest.fixture(scope="module")
def truth():
    return render_hide(0, (440, 360), 2.0, marks=["ring", "scar"], holes=2).truth


def test_the_truth_has_no_faults(truth):
    assert score(truth.hide_map(), truth).faults(graded=True, waste=0, edge_mm=0.001) == []


def test_a_ring_left_unfilled_is_lost(truth):
    ring, found = truth.marks[0], truth.hide_map()
    ink_only = Zone(shapely.LineString(ring.strokes[0]).buffer(4), 1, "stroke")
    assert score(replace(found, zones=(ink_only, found.zones[1])), truth).lost == (ring,)


def test_lost_holes_and_wrong_pens(truth):
    found = truth.hide_map()
    result = score(replace(found, holes=found.holes[:1], zones=[replace(z, grade=1) for z in found.zones]), truth)
    assert (result.lost, result.lost_holes, result.wrong_pen) == ((), truth.holes[1:], truth.marks[1:])
    assert (len(result.faults()), len(result.faults(graded=True))) == (1, 2)


def test_a_false_zone_is_waste(truth):
    found = truth.hide_map()
    patch = found.usable.buffer(-40).representative_point().buffer(20)
    result = score(replace(found, zones=(*found.zones, Zone(patch, 1, "ring"))), truth)
    assert result.false_zones == (patch,)
    assert result.waste == pytest.approx(100 * patch.area / truth.outline.area)


@pytest.mark.parametrize(("grown", "overhang"), [(2, 2), (-2, 0)])
def test_edge_error_and_overhang(truth, grown, overhang):
    result = score(replace(truth.hide_map(), outline=truth.outline.buffer(grown)), truth)
    assert (result.edge_mm, result.overhang_mm) == pytest.approx((2, overhang), abs=0.1)


def test_no_outline_loses_everything(truth):
    assert score(HideMap(None), truth).lost == truth.marks
