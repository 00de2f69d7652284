import io
import re
from dataclasses import replace
from pathlib import Path

import dxfgrabber
import ezdxf
import numpy as np
import pytest
import shapely
from export.readers import good_leather, read_dxf, read_hpgl, read_svg
from export.samples import OUTLINE, READY, random_map
from shapely import affinity

from ladi_ros.config.settings import fill
from ladi_ros.errors import LadiError
from ladi_ros.export.formats import cutter_file
from ladi_ros.export.profile import Profile, load_profile
from ladi_ros.hide import HideMap, Zone

PROFILES = {
    "R2000": Profile(),
    "R12": Profile(dxf_version="R12"),
    "hpgl": Profile(format="hpgl", tool_down=True),
    "svg": Profile(format="svg"),
}
PEN_NAMES = {1: "OUTLINE", 2: "HOLE", 3: "DEFECT_1", 4: "DEFECT_2", 5: "DEFECT_3"}
SHIPPED = sorted((Path(__file__).parents[2] / "config" / "cutters").glob("*.yaml"))
each_format = pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)


def read_back(hide_map, profile):
    content = cutter_file(hide_map, profile)
    if profile.format == "hpgl":
        return {PEN_NAMES[pen]: rings for pen, rings in read_hpgl(content).items()}
    return {"dxf": read_dxf, "svg": read_svg}[profile.format](content)


@each_format
def test_each_shape_is_read_back_in_its_place_and_layer(profile):
    layers = read_back(READY, profile)
    expected = [OUTLINE, READY.holes[0], READY.zones[0].shape, READY.zones[1].shape]
    assert list(layers) == ["OUTLINE", "HOLE", "DEFECT_1", "DEFECT_2"]
    for (ring,), shape in zip(layers.values(), expected, strict=True):
        assert ring.hausdorff_distance(shape) < 0.25


@pytest.mark.parametrize("name", ["R2000", "R12", "hpgl"])
@pytest.mark.parametrize(
    ("x_axis", "y_axis", "corner"),
    [
        ("right", "up", (280, 240)),
        ("left", "up", (-280, 240)),
        ("up", "left", (240, -280)),
        ("down", "left", (-240, -280)),
    ],
)
def test_origin_and_axes(name, x_axis, y_axis, corner):
    profile = replace(PROFILES[name], origin_x_mm=100, origin_y_mm=50, x_axis=x_axis, y_axis=y_axis)
    (outline,) = read_back(READY, profile)["OUTLINE"]
    assert shapely.MultiPoint(outline.exterior.coords).distance(shapely.Point(corner)) < 0.01  # the tip at (380, 290)
    assert outline.exterior.is_ccw


@pytest.mark.parametrize(
    ("units", "millimetres", "code"), [("mm", 1, 4), ("cm", 10, 5), ("m", 1000, 6), ("inch", 25.4, 1)]
)
def test_units(units, millimetres, code, tmp_path):
    (outline,) = read_back(READY, Profile(units=units))["OUTLINE"]
    assert affinity.scale(outline, millimetres, millimetres, origin=(0, 0)).hausdorff_distance(OUTLINE) < 0.001
    (outline,) = read_back(READY, Profile(format="svg", units=units))["OUTLINE"]
    assert outline.hausdorff_distance(OUTLINE) < 0.001, "an SVG is at true size in any units"
    (tmp_path / "a.dxf").write_bytes(cutter_file(READY, Profile(units=units)))
    document = ezdxf.readfile(tmp_path / "a.dxf")
    assert document.header["$EXTMAX"][0] == pytest.approx(380 / millimetres)
    assert document.header["$INSUNITS"] == code and not document.audit().has_errors


def test_an_svg_page_holds_a_hide_beyond_the_origin():
    (outline,) = read_back(READY, Profile(format="svg", origin_x_mm=100, origin_y_mm=50))["OUTLINE"]
    assert outline.hausdorff_distance(affinity.translate(OUTLINE, -20, -10)) < 0.001


def test_names_and_pens_with_the_last_serving_further_grades():
    hide_map = replace(READY, zones=(*READY.zones, Zone(shapely.box(30, 100, 50, 120), 7, "ring")))
    named = Profile(outline_layer="Kontur", hole_layer="Löcher", defect_layers=("Q 1", "Q2"))
    for profile in (named, replace(named, format="svg")):
        counts = {name: len(rings) for name, rings in read_back(hide_map, profile).items()}
        assert counts == {"Kontur": 1, "Löcher": 1, "Q 1": 1, "Q2": 2}
    pens = read_hpgl(cutter_file(hide_map, replace(PROFILES["hpgl"], outline_pen=8, hole_pen=6, defect_pens=(1, 2))))
    assert {pen: len(rings) for pen, rings in pens.items()} == {8: 1, 6: 1, 1: 1, 2: 2}


@pytest.mark.parametrize("seed", range(24))
def test_no_defect_is_uncovered_and_nothing_overhangs(seed):
    tolerance, shortest = [(0.2, 0.5), (0.01, 0), (3, 2)][seed % 3]
    profile = replace(list(PROFILES.values())[seed % 4], tolerance_mm=tolerance, shortest_segment_mm=shortest)
    hide_map = random_map(seed)
    if profile.format == "svg":  # whose reader counts from the page's corner
        profile = replace(profile, origin_x_mm=-200, origin_y_mm=-200)
    layers = {
        name: [affinity.translate(ring, profile.origin_x_mm, profile.origin_y_mm) for ring in rings]
        for name, rings in read_back(hide_map, profile).items()
    }
    assert (good_leather(layers) - hide_map.usable).area < 1e-9
    assert good_leather(layers).area > hide_map.usable.buffer(-max(2.5, 3 * tolerance)).area
    for zone in hide_map.zones:
        assert (zone.shape - shapely.union_all(layers[f"DEFECT_{zone.grade}"])).area < 1e-9
    for rings in layers.values():
        assert all(ring.is_valid for ring in rings)
        assert sum(ring.area for ring in rings) == pytest.approx(shapely.union_all(rings).area, abs=5), "no overlaps"
        for ring in rings:
            short = np.hypot(*np.diff(ring.exterior.coords, axis=0).T) < shortest - 1e-6
            assert not (short & np.roll(short, 1) & np.roll(short, 2)).any()


def test_a_smooth_curve_loses_corners_and_no_more_leather_than_the_tolerance():
    circle = shapely.Point(0, 0).buffer(100, quad_segs=2000)
    layers = read_back(HideMap(circle.buffer(50), zones=(Zone(circle, 1, "ring"),)), Profile(tolerance_mm=1))
    (zone,), (outline,) = layers["DEFECT_1"], layers["OUTLINE"]
    assert len(zone.exterior.coords) < 70
    assert circle.buffer(1.02).covers(zone) and outline.covers(circle.buffer(48.98))


def test_good_leather_inside_a_zone_stays_good():
    band = OUTLINE - OUTLINE.buffer(-10)
    layers = read_back(HideMap(OUTLINE, zones=(Zone(band, 1, "edge"),)), Profile())
    assert good_leather(layers).area == pytest.approx(OUTLINE.buffer(-10).area, rel=0.01)


@each_format
def test_odd_maps_still_give_files(profile):
    assert read_back(HideMap(None), profile) == {}
    assert read_back(HideMap(shapely.Point(5.00001, 5).buffer(0.0001)), profile) == {}
    corner_to_corner = tuple(Zone(shapely.box(n, n, n + 10, n + 10), 1, "ring") for n in (40, 50))
    assert len(read_back(HideMap(OUTLINE, zones=corner_to_corner), profile)["DEFECT_1"]) == 1


@pytest.mark.parametrize(
    "profile", [Profile(), *map(load_profile, SHIPPED)], ids=["default", *(p.stem for p in SHIPPED)]
)
def test_no_profile_lowers_a_tool_unless_told_to(profile):
    job = cutter_file(READY, replace(profile, format="hpgl"))
    assert b"PU800,400;" in job and b"PD" not in job and read_hpgl(job) == {}


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"x_axis": "down"}, "right angles"),
        ({"defect_layers": ["outline"]}, "read as leather"),
        ({"outline_layer": "DEFECT_2"}, "read as leather"),
        ({"defect_pens": [3, 1]}, "read as leather"),
        ({"hole_layer": "a\n0\nEOF"}, "layer name"),
        ({"hole_layer": "two words", "dxf_version": "R12"}, "R12"),
        ({"dxf_version": "ASTM", "outline_layer": "1", "hole_layer": "2"}, "ASTM needs"),
        ({"units": "feet"}, "units must be one of"),
        ({"tolerance": 1}, "did you mean tolerance_mm"),
    ],
)
def test_wrong_profiles_are_named(values, complaint):
    with pytest.raises(LadiError, match=complaint):
        fill(Profile, values)


def test_an_empty_profile_is_not_the_default(tmp_path):
    (tmp_path / "a.yaml").touch()
    with pytest.raises(LadiError, match="empty"):
        load_profile(tmp_path / "a.yaml")


@pytest.mark.parametrize(("units", "millimetres", "word"), [("mm", 1, "METRIC"), ("inch", 25.4, "ENGLISH")])
def test_astm_has_one_piece_with_every_zone_cut_out(units, millimetres, word):
    (path,), hide_map = [path for path in SHIPPED if "astm" in path.name], random_map(1)
    file = dxfgrabber.read(io.StringIO(cutter_file(hide_map, replace(load_profile(path), units=units)).decode("ascii")))
    (piece,), layers = file.blocks, {"1": [], "11": []}
    assert [entity.name for entity in file.entities if entity.dxftype == "INSERT"] == [piece.name]
    assert f"Units:{word}" in [entity.text for entity in file.entities if entity.dxftype == "TEXT"]
    lines = [entity for entity in piece if entity.dxftype == "POLYLINE"]
    for line in lines:
        layers[line.layer].append(shapely.Polygon(np.array(line.points)[:, :2] * millimetres))
    assert (good_leather(layers, "1") - hide_map.usable).area < 1e-6
    assert good_leather(layers, "1").area > hide_map.usable.buffer(-2.5).area
    turns = {entity.point[:2] for entity in piece if entity.layer == "2"}
    assert turns == {point[:2] for line in lines for point in line.points}


def test_no_shipped_profile_puts_shapes_where_astm_has_points_and_notches():
    for profile in map(load_profile, SHIPPED):
        assert not {profile.hole_layer, *profile.defect_layers} & set("234567")


@pytest.mark.parametrize("degrees", [0.7, 30, -135])
def test_a_turned_cutter_gets_every_zone_whole(degrees):
    layers = read_back(READY, Profile(origin_x_mm=100, origin_y_mm=50, rotation_deg=degrees))
    back = {
        name: [affinity.translate(affinity.rotate(ring, degrees, (0, 0)), 100, 50) for ring in rings]
        for name, rings in layers.items()
    }
    assert back["OUTLINE"][0].covers(OUTLINE.buffer(-0.25))
    assert (good_leather(back) - READY.usable).area < 1e-6


def test_hpgl_counts_in_the_profiles_unit():
    job = cutter_file(READY, Profile(format="hpgl", hpgl_unit_mm=0.01))
    assert max(map(int, re.findall(rb"PU(\d+),", job))) == pytest.approx(38000, abs=25)  # the tip at 380 mm
