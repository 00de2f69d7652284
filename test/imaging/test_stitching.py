from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.stitching import Stitcher
from ladi_ros.inspection import inspect
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

RIG = simulated_calibration(size=(603, 397), mm_per_px=1.0)
GREY = np.full((397, 603, 3), 150, np.uint8)


def frames(rig, picture, z=None):
    z = rig.leather_thickness_mm if z is None else z
    return {name: photograph(camera, picture, rig.placement, z) for name, camera in rig.cameras.items()}


@pytest.mark.parametrize("size", [(603, 397), (640, 384), (65, 65), (57, 129)])
def test_every_pixel_comes_from_where_the_camera_sees_it(size):
    rig = simulated_calibration(["one"], size, 1.0)
    camera = replace(rig.cameras["one"], flat_field=np.full((2, 2, 3), (0.5, 1.0, 1.5)))
    frame = cv2.blur(np.random.default_rng(0).integers(0, 256, (*camera.lens.size[::-1], 3), np.uint8), (5, 5))
    points = rig.placement.to_mm(np.dstack(np.meshgrid(*map(np.arange, size))), size[1])
    x, y = np.moveaxis(camera.to_pixels(points, rig.leather_thickness_mm), 2, 0)
    exact = np.dstack([map_coordinates(colour.astype(float), (y, x), order=1) for colour in cv2.split(frame)])
    error = Stitcher(replace(rig, cameras={"one": camera})).stitch({"one": frame}) - exact * (0.5, 1.0, 1.5)
    assert error[exact < 165].std() < 1 and np.abs(error[exact < 165]).max() < 4


@pytest.mark.parametrize("names", [["one"], ["left", "right"], ["a", "b", "c"]])
def test_a_plain_table_comes_out_plain_and_dots_in_their_places(names):
    rig = simulated_calibration(names, RIG.size, 1.0)
    assert np.abs(Stitcher(rig).stitch(frames(rig, GREY)).astype(int) - 150).max() <= 2

    dots, centres = np.zeros_like(GREY), [(x, y) for y in (12, 200, 384) for x in (12, 201, 301, 402, 590)]
    for centre in centres:
        cv2.circle(dots, centre, 4, (200, 200, 200), -1)
    table = Stitcher(rig).stitch(frames(rig, dots))[..., 1]
    for x, y in centres:
        moments = cv2.moments(table[y - 10 : y + 11, x - 10 : x + 11])
        assert np.hypot(moments["m10"] / moments["m00"] - 10, moments["m01"] / moments["m00"] - 10) < 0.1


def test_the_leathers_thickness_is_allowed_for():
    picture = cv2.line(GREY.copy(), (0, 10), (603, 10), (0, 0, 0), 3)
    thick = frames(RIG, picture, z=8)
    rows = [Stitcher(replace(RIG, leather_thickness_mm=z)).stitch(thick)[:30, 100, 0] for z in (8, 0)]
    right, wrong = (np.average(np.arange(30), weights=np.maximum(140.0 - row, 0)) for row in rows)
    assert right == pytest.approx(10, abs=0.1) and abs(wrong - 10) > 3


def test_a_thin_mark_on_a_fold_along_the_seam_does_not_vanish():
    picture = cv2.line(GREY.copy(), (301, 0), (301, 397), (0, 0, 0), 1)
    table = Stitcher(RIG).stitch(frames(RIG, picture, z=RIG.leather_thickness_mm + 6))
    assert (150 - table[200, 290:312, 1].astype(int)).sum() > 0.6 * 150


def test_marks_that_cross_the_seam_stay_whole():
    rig = simulated_calibration(size=(900, 700), mm_per_px=0.8)
    hide = render_hide(1, rig.size, 0.8, marks=["ring"] * 14, holes=0)
    crossing = [mark for mark in hide.truth.marks if mark.zone.bounds[0] < 355 and mark.zone.bounds[2] > 365]
    hide_map, _ = inspect(Stitcher(rig).stitch(frames(rig, hide.image)), rig.placement)
    assert crossing and not score(hide_map, hide.truth).lost
    for mark in crossing:
        assert sum(zone.shape.buffer(0.5).contains(mark.zone) for zone in hide_map.zones) == 1


def test_what_cannot_be_stitched_is_named():
    stitcher, good = Stitcher(RIG), frames(RIG, GREY)
    with pytest.raises(LadiError, match="no frame from camera right"):
        stitcher.stitch({"left": good["left"]})
    with pytest.raises(LadiError, match=r"camera right gives \d+ x 100 pixels, but was calibrated at"):
        stitcher.stitch({**good, "right": good["right"][:100]})
    with pytest.raises(LadiError, match="left and right show different things"):
        stitcher.stitch({**good, "right": good["right"] // 2})
    with pytest.raises(LadiError, match="no camera sees the table at x = -200"):
        Stitcher(replace(RIG, placement=Placement(1.0, (-200, 0))))


def test_swapped_cameras_are_noticed():
    left, right = frames(RIG, render_hide(0, RIG.size, 1.0, marks=0).image).values()
    with pytest.raises(LadiError, match="swapped"):
        Stitcher(RIG).stitch({"left": right, "right": left})
