"""At the level of polygons, with the errors of tracing."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Reason, Zone, moved
from ladi_ros.locating import locate, recognise, signature
from ladi_ros.simulation import shapes
from ladi_ros.simulation.hides import Truth
from ladi_ros.simulation.marks import lay_out
from ladi_ros.simulation.relaying import STRETCHES, Laying, judge, random_laying, traced, trimmed

TURNED = Laying(117.0, (1500.0, 300.0))


@cache
def skin(seed=0, marks=("edge", "ring", "open ring", "scar", "dot"), holes=(20, 8)):
    rng = np.random.default_rng(seed)
    outline = shapes.hide_outline(rng, (0, 0, 900, 750))
    drawn, cut = lay_out(rng, outline, marks, holes, 2, (1.5, 4))
    return Truth(outline, tuple(cut), tuple(drawn))


def trace(truth, ink=True, seed=0):
    return traced(np.random.default_rng(seed), truth, ink)


def seen(laying=TURNED, ink=True, truth=None):
    return trace(laying.truth(truth or skin()), ink, seed=1)


def codes(located):
    return [reason.code for reason in located.hide_map.reasons]


def in_grade(hide_map, grade):
    return replace(hide_map, zones=tuple(replace(zone, grade=grade) for zone in hide_map.zones))


def free_spot(radius):
    """A disc of good leather on the stored skin."""
    return skin().hide_map().usable.buffer(-radius - 25).representative_point().buffer(radius)


def good_share(located, shape, laying=TURNED):
    return (laying.shape(shape) & located.hide_map.usable).area / shape.area


def test_a_ring_stays_closed_though_each_row_is_rounded_differently():
    ring = shapely.box(0, 0, 9, 9) - shapely.box(3, 3, 6, 6)
    now = moved(ring, lambda points: points + 1e-12 * np.arange(len(points))[:, None])
    assert now.equals_exact(ring, 1e-9)


@pytest.mark.parametrize("turn_deg", [0, 43.7, 180, -91])
def test_a_rigid_move_is_found_within_half_a_millimetre(turn_deg):
    laying, stored = Laying(turn_deg, (2000, -350)), trace(skin())
    located = locate(stored, seen(laying, ink=False))
    points = shapely.get_coordinates(stored.outline)
    assert codes(located) == []
    assert np.hypot(*(located.move(points) - laying.points(points)).T).max() < 0.5
    assert located.stretch_mm < 0.3
    assert shapely.hausdorff_distance(located.hide_map.location.stored_outline, laying.shape(stored.outline)) < 0.5
    for before, after in zip(stored.zones, located.hide_map.zones, strict=True):
        assert shapely.hausdorff_distance(laying.shape(before.shape), after.shape) < 0.5
        assert replace(after, shape=before.shape) == before


@pytest.mark.parametrize("ink", [True, False])
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(STRETCHES)))
def test_stretched_leather_keeps_every_zone(seed, kind, ink):
    truth = skin(seed)
    laying, stored = random_laying(np.random.default_rng(seed), truth.outline, 10, kind), trace(truth)
    now = seen(laying, ink, truth)
    located = locate(stored, now)
    carried = judge(stored, laying, located.hide_map)
    assert codes(located) == []
    assert (located.hide_map.outline, located.hide_map.holes) == (now.outline, now.holes)
    assert len(located.hide_map.zones) == len(stored.zones)
    assert located.stretch_mm == pytest.approx(10, abs=1)
    assert carried.lost == 0 and carried.exposed_mm < 0.3
    assert 0 < carried.growth < (0.12 if ink else 0.3)


def test_the_judge_sees_zones_that_were_only_moved_as_one_piece():
    laying, stored = random_laying(np.random.default_rng(0), skin().outline, 10), trace(skin())
    rigid = Laying(laying.turn_deg, laying.shift_mm)
    zones = tuple(replace(zone, shape=rigid.shape(zone.shape)) for zone in stored.zones)
    carried = judge(stored, laying, replace(seen(laying), zones=zones))
    assert carried.lost >= 2 and carried.exposed_mm > 2


@pytest.mark.parametrize("seed", range(3))
def test_what_is_not_the_whole_hide_as_stored_is_held_with_its_reason(seed):
    rng, truth = np.random.default_rng(seed), skin(seed)
    stored, cut = trace(truth), trimmed(rng, truth, 25)

    def located(truth, stretch_mm=8, flipped=False, stored=stored, **options):
        laying = random_laying(rng, truth.outline, stretch_mm, flipped=flipped)
        return locate(stored, seen(laying, False, truth), **options)

    assert codes(wrong := located(skin(seed + 1))) == ["other_hide"]
    assert wrong.move is None and wrong.hide_map.location is None and not wrong.hide_map.zones
    assert codes(located(truth, flipped=True)) == ["flipped"]
    assert codes(located(cut)) == ["piece_missing"]
    assert "piece_missing" in codes(located(trimmed(rng, truth, 160)))
    assert codes(located(truth, stored=trace(cut))) == ["piece_added"]
    assert codes(located(truth, 19)) == ["stretched"]
    assert codes(located(truth, 19, max_stretch_mm=25)) == []
    assert codes(located(truth, 8, max_stretch_mm=5)) == ["stretched"]


def test_a_part_cut_from_the_middle_is_held_and_pointed_at():
    part = free_spot(30)
    located = locate(trace(skin()), seen(truth=replace(skin(), holes=(*skin().holes, part))))
    assert codes(located) == ["piece_missing"]
    assert TURNED.shape(part).contains(shapely.Point(located.hide_map.reasons[0].at))


PANEL = shapely.box(0, 0, 800, 500)
HOLES = (shapely.Point(150, 120).buffer(8), shapely.Point(600, 200).buffer(6))


@pytest.mark.parametrize(
    "outline",
    [
        PANEL,
        shapely.box(0, 0, 500, 500),
        shapely.Point(0, 0).buffer(300, 64),
        shapely.Polygon([(0, 0), (600, 0), (300, 900)]),
    ],
    ids=["oblong", "square", "round", "its own mirror image"],
)
def test_a_symmetric_shape_fits_in_two_ways(outline):
    truth = Truth(outline, (), ())
    located = locate(trace(truth), seen(truth=truth))
    assert codes(located) == ["ambiguous"] and located.move is None


def test_holes_tell_which_way_a_panel_lies_and_which_panel_it_is():
    truth = Truth(PANEL, HOLES, ())
    located = locate(trace(truth), seen(truth=truth))
    assert codes(located) == [] and located.move.turn_deg == pytest.approx(TURNED.turn_deg, abs=0.05)
    assert codes(locate(trace(truth), seen(replace(TURNED, flipped=True), truth=truth))) == ["flipped"]
    other = Truth(PANEL, (shapely.Point(400, 90).buffer(8), shapely.Point(330, 260).buffer(6)), ())
    assert codes(locate(trace(truth), seen(truth=other))) == ["other_hide"]


def test_new_marks_are_added_also_inside_a_zone_of_a_better_grade():
    stored, spot = trace(skin()), free_spot(30)
    stored = replace(stored, zones=(*stored.zones, Zone(spot, 3, "operator")))
    new = Zone(TURNED.shape(spot.centroid.buffer(5)), 1, "stroke")
    located = locate(stored, replace(seen(), zones=(*seen().zones, new)))
    assert located.hide_map.zones[len(stored.zones) :] == (new,)
    assert good_share(located, spot) == 0


def test_a_mark_that_was_made_larger_adds_its_new_part():
    ring = max((zone for zone in seen().zones if zone.kind == "ring"), key=lambda zone: zone.shape.area)
    tail = shapely.Point(ring.shape.exterior.coords[0]).buffer(6)
    located = locate(trace(skin()), replace(seen(), zones=(replace(ring, shape=ring.shape | tail),)))
    assert (tail & located.hide_map.usable).area < 0.1


def test_stored_grades_stand_when_the_ink_is_read_again_without_a_recipe():
    stored = trace(skin())
    untaught = replace(seen(), zones=tuple(replace(zone, grade=1) for zone in seen().zones))
    grades = [zone.grade for zone in locate(stored, untaught, graded=False).hide_map.zones]
    assert grades == [zone.grade for zone in stored.zones] and 2 in grades


@pytest.mark.parametrize(("before", "now"), [(2, 1), (3, 2), (1, 2), (2, 2)])
def test_a_mark_redrawn_in_another_pen_has_the_worse_grade(before, now):
    stored = trace(skin())
    located = locate(in_grade(stored, before), in_grade(seen(), now))
    worst = shapely.union_all([zone.shape for zone in located.hide_map.zones if zone.grade == min(before, now)])
    assert all((TURNED.shape(zone.shape) & worst).area > 0.9 * zone.shape.area for zone in stored.zones)
    assert len(located.hide_map.zones) == len(stored.zones) * (2 if now < before else 1)


def test_the_operators_grade_stands_until_the_pen_is_worse_than_the_one_they_judged():
    first = in_grade(trace(skin()), 2)
    for now, worst in ((2, 3), (1, 1)):
        located = locate(in_grade(first, 3), in_grade(seen(), now), unedited=first)
        assert min(zone.grade for zone in located.hide_map.zones) == worst


def test_a_deleted_zone_stays_deleted_only_if_the_unedited_map_shows_that_it_was_judged():
    first = trace(skin())
    deleted = next(zone for zone in first.zones if zone.kind == "ring")
    reviewed = replace(first, zones=tuple(zone for zone in first.zones if zone != deleted))
    assert good_share(locate(reviewed, seen(), unedited=first), deleted.shape) > 0.99
    assert good_share(locate(reviewed, seen()), deleted.shape) < 0.03


def test_a_redrawn_zone_stays_as_the_operator_drew_it():
    first = trace(skin())
    ring = max((zone for zone in first.zones if zone.kind == "ring"), key=lambda zone: zone.shape.area)
    smaller = Zone(ring.shape.centroid.buffer(6), 2, "operator")
    reviewed = replace(first, zones=tuple(smaller if zone == ring else zone for zone in first.zones))
    located = locate(reviewed, seen(), unedited=first)
    assert good_share(located, smaller.shape) == 0
    assert good_share(located, ring.shape - smaller.shape.buffer(1)) > 0.99


def test_a_hole_that_no_longer_shows_becomes_a_zone():
    stored = trace(skin())
    located = locate(stored, seen(truth=replace(skin(), holes=skin().holes[:1])))
    assert codes(located) == [] and len(located.hide_map.holes) == 1
    assert good_share(located, stored.holes[1]) == 0


def test_the_reasons_of_either_map_hold_the_result():
    stored = replace(trace(skin()), reasons=(Reason("rejected", "Rejected", (400.0, 300.0)),), species="goat")
    located = locate(stored, seen())
    assert codes(located) == ["rejected"] and located.hide_map.species == "goat"
    assert located.hide_map.reasons[0].at == pytest.approx(TURNED.points(np.array([400, 300])), abs=0.5)
    assert codes(locate(trace(skin()), replace(seen(), reasons=(Reason("dark", "Dark"),)))) == ["dark"]


def test_maps_with_nothing_to_fit_are_held():
    assert codes(locate(trace(skin()), HideMap(None, reasons=(Reason("no_hide", "No hide"),)))) == ["no_hide"]
    for outline in (None, shapely.Polygon()):
        assert codes(locate(HideMap(outline), seen())) == ["no_stored_outline"]
    assert codes(locate(HideMap(shapely.box(0, 0, 1, 1)), seen())) == ["other_hide"]


def test_one_hide_is_recognised_among_many_of_which_few_are_loaded():
    maps = {f"hide-{seed}": skin(seed, (), ()).hide_map() for seed in range(40)}
    signatures, loaded = {name: signature(one.outline) for name, one in maps.items()}, []

    def answer(seed, **how):
        truth = skin(seed, (), ())
        now = seen(random_laying(np.random.default_rng(seed), truth.outline, 10, **how), truth=truth)
        found = recognise(now, signatures, lambda name: loaded.append(name) or maps[name])
        return getattr(found, "code", found)

    assert (answer(7), answer(23, flipped=True)) == ("hide-7", "hide-23")
    assert len(loaded) <= 4 and {len(one) for one in signatures.values()} == {256}
    assert answer(99) == "unknown_hide"
    maps["twin"], signatures["twin"] = maps["hide-7"], signatures["hide-7"]
    assert answer(7) == "several_hides"
    assert recognise(seen(), {}, maps.get).code == "unknown_hide"
    with pytest.raises(LadiError, match="damaged"):
        recognise(seen(), {"short": b"12"}, maps.get)


def test_a_signature_means_the_same_in_every_release():
    radii = np.frombuffer(signature(shapely.box(100, 100, 900, 500)), "<u2") / 4
    assert radii[::32] == pytest.approx([400, 200, 400, 200], abs=3)
