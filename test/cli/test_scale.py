import argparse

import cv2
import numpy as np
import pytest
from PIL import Image

from ladi_ros.cli.main import main
from ladi_ros.cli.scale import Scale
from ladi_ros.devices.cameras.rig import knocked, photograph, simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import read_json
from ladi_ros.imaging.calibration import load_calibration, save_calibration
from ladi_ros.imaging.drift import Reference
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

SIZE, MM_PER_PX = (560, 460), 0.8


@pytest.fixture(scope="module")
def hide():
    return render_hide(1, SIZE, MM_PER_PX, marks=["ring", "scar"], holes=1)


@pytest.fixture(autouse=True)
def distorted(tmp_path, monkeypatch, hide):
    """One camera's own frame, and labels painted on it."""
    monkeypatch.chdir(tmp_path)
    save_calibration(calibration := simulated_calibration(["only"], SIZE, MM_PER_PX), "table.yaml")
    view = (calibration.placement, calibration.leather_thickness_mm)
    camera = calibration.cameras["only"]
    cv2.imwrite("frame.png", photograph(camera, hide.image, *view))
    cv2.imwrite(
        "labels.png", 3 * (photograph(camera, np.dstack([np.uint8(hide.mask >= 3) * 200] * 3), *view)[..., 1] > 90)
    )


def scale():
    return Scale.from_arguments(argparse.Namespace(calibration="table.yaml"))


def test_a_distorted_frame_is_inspected_in_table_coordinates(tmp_path, hide):
    assert main(["inspect", "frame.png", "--calibration", "table.yaml", "--out", "out"]) == 0
    assert score(read_json(tmp_path / "out/frame.json"), hide.truth).faults() == []


def test_labels_are_rectified_with_their_frame(hide):
    image, labels = scale().read_labelled("frame.png", "labels.png")
    assert image.shape == hide.image.shape
    assert np.mean((labels == 3) == (hide.mask >= 3)) > 0.995


def test_a_picture_of_another_size_is_named(hide):
    cv2.imwrite("small.png", hide.image[:100])
    with pytest.raises(LadiError, match=r"small\.png: .*560 x 100"):
        scale().read("small.png")


@pytest.mark.parametrize("cameras", [["only"], ["left", "right"]])
def test_a_table_image_is_taken_as_it_is(hide, cameras):
    save_calibration(simulated_calibration(cameras, SIZE, MM_PER_PX), "table.yaml")
    cv2.imwrite("table.png", hide.image)
    assert np.array_equal(scale().read("table.png"), hide.image)


def test_one_frame_of_two_cameras_is_refused():
    save_calibration(simulated_calibration(size=SIZE, mm_per_px=MM_PER_PX), "table.yaml")
    with pytest.raises(LadiError, match=r"frame\.png: .*joins 2 cameras into a table image of 560 x 460"):
        scale().read("frame.png")


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1)])
def test_a_calibration_describes_the_sensor_whatever_the_tag_says(orientation, turns):
    expected = scale().read_labelled("frame.png", "labels.png")
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.open("frame.png").save("tagged.png", exif=exif)
    cv2.imwrite("upright.png", np.rot90(cv2.imread("labels.png"), turns))
    assert all(map(np.array_equal, scale().read_labelled("tagged.png", "upright.png"), expected))


def test_a_frame_is_compared_with_the_reference_that_the_cell_left(tmp_path, hide):
    calibration = load_calibration("table.yaml")
    reference = Reference(calibration, tmp_path / "table.reference.npz")
    reference.check({"only": cv2.imread("frame.png")})
    reference.save()
    scale().read("frame.png")
    camera = knocked(calibration.cameras["only"], (5, 0))
    cv2.imwrite("moved.png", photograph(camera, hide.image, calibration.placement, 1.5))
    with pytest.raises(LadiError, match=r"moved\.png: camera only has moved by [56]"):
        scale().read("moved.png")
