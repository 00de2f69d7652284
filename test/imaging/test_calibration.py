from pathlib import Path

import cv2
import numpy as np
import pytest

from ladi_ros.devices.cameras.rig import simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.calibration import load_calibration, parse_calibration, save_calibration

STORED = Path(__file__).with_name("calibration_v1.yaml")


def test_version_1_opens_and_means_what_it_meant(tmp_path):
    calibration = load_calibration(STORED)
    assert (calibration.placement, calibration.size) == (Placement(2.0, (5.0, -3.0)), (400, 300))
    assert calibration.cameras["left"].to_pixels(np.array([100.0, 500.0]), 1.5) == pytest.approx(
        (80.18, 73.97), abs=0.01
    )
    save_calibration(calibration, again := tmp_path / "again.yaml")
    assert again.read_text() == STORED.read_text()


def test_the_projection_is_opencvs_and_goes_both_ways():
    camera = simulated_calibration().cameras["left"]
    points = np.random.default_rng(0).uniform(0, (440, 720), (50, 2))
    shift = -cv2.Rodrigues(camera.rotation)[0] @ camera.position
    raised = np.pad(points, ((0, 0), (0, 1)), constant_values=3)
    pixels = cv2.projectPoints(raised, camera.rotation, shift, camera.lens.matrix, camera.lens.distortion)[0][:, 0]
    assert np.allclose(camera.to_pixels(points, 3), pixels)
    assert np.allclose(camera.to_table(pixels, 3), points, atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("version: 1", "version: 2", "format version 2; this release reads version 1"),
        ("format: ladi_calibration", "", "is not a calibration"),
        ("thickness_mm: 1.5", "thickness_mm: 1,5", "leather_thickness_mm must be a number"),
        ("thickness_mm: 1.5", "thickness_mm: 150", "from 0 to 20"),
        ("thickness_mm: 1.5", "thickness_mm: 1.5\nleather_thickness_mm: 3", "duplicate key"),
        ("mm_per_px: 2.0", "mm_per_px: .nan", "mm_per_px must be a number"),
        ("mm_per_px: 2.0", "", "lacks 'mm_per_px'"),
        ("[400, 300]", "[30000, 30000]", "200 megapixels"),
        ("plumb_bob", "equidistant", "not plumb_bob"),
        ("cameras:", "cameras: !!python/object/apply:os.getcwd", "YAML"),
    ],
)
def test_a_damaged_file_is_named(old, new, text):
    with pytest.raises(LadiError, match=text):
        parse_calibration(STORED.read_text().replace(old, new))


def test_another_drivers_camera_info_must_agree_or_be_blank():
    calibration = load_calibration(STORED)
    matrix = calibration.cameras["left"].lens.matrix
    calibration.check_lens("left", matrix * 1.005)
    calibration.check_lens("left", matrix * 0)
    sensor = matrix * [[2], [2], [1]] + np.outer((100, 40, 0), (0, 0, 1))
    calibration.check_lens("left", sensor, (100, 40), (2, 2))
    calibration.check_lens("left", matrix, binning=(2, 2))
    for wrong in ((matrix / 2,), (sensor, (0, 0), (2, 2)), (matrix, (100, 40))):
        with pytest.raises(LadiError, match="camera_info of left"):
            calibration.check_lens("left", *wrong)


@pytest.mark.parametrize("topic", ["/left/image_rect", "image_rect_color/compressed", "/undistorted/image"])
def test_a_rectified_topic_is_not_rectified_again(topic):
    calibration = load_calibration(STORED)
    calibration.check_topic("left", "/direct/rectangle/image_raw")
    with pytest.raises(LadiError, match="already rectified"):
        calibration.check_topic("left", topic)
    calibration.cameras["left"].lens.distortion[:] = 0
    calibration.check_topic("left", topic)
