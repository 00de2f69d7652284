"""Pictures of kinds that fail in other tools, which are kept outside the project."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json
from ladi_ros.imaging.reading import read_image

INPUTS = Path(__file__).parents[3] / "shared/inputs"
pytestmark = pytest.mark.skipif(not INPUTS.exists(), reason="../shared/inputs is not here")


def ladi(command, source, out, *options):
    calibration = (INPUTS / source).with_name("calibration.yaml")
    scale = ["--calibration", calibration] if calibration.exists() else ["--mm-per-px", 1]
    return main([command, *map(str, [INPUTS / source, *(options or scale), "--out", out])])


def assert_is_the_hide(out, rings):
    (found,) = map(read_json, out.glob("*.json"))
    assert found.areas.gross == pytest.approx(142_000, rel=0.01) and (len(found.zones), len(found.holes)) == (rings, 1)
    assert found.outline.bounds[::2] == pytest.approx((54, 594), abs=1.5)


@pytest.mark.parametrize(
    ("command", "source"),
    [
        *(("inspect", f"exif-calibrated/tag{tag}.jpg") for tag in (1, 3, 6)),
        ("inspect", "twelve-in-sixteen/declared12.tif"),
        ("replay", "binned-info/bag"),
        ("replay", "nv21/bag"),
    ],
)
def test_it_gives_the_hide(tmp_path, command, source):
    if command == "replay":
        pytest.importorskip("rclpy", reason="needs ROS 2")
    assert ladi(command, source, tmp_path) == 0
    assert_is_the_hide(tmp_path, 2 if "twelve" in source else 3)  # in grey, one ring is not there


def test_a_turned_tiff_is_its_control():
    assert np.array_equal(*(read_image(INPUTS / f"turned-tiff/{name}.tif") for name in ("turned", "control-lzw")))


@pytest.mark.parametrize(
    ("command", "source", "cause"),
    [
        ("inspect", "raw-preview/camera.dng", "raw file"),
        ("inspect", "twelve-in-sixteen/twelve.png", "12 bits"),
        ("inspect", "unequal-dpi/scan.png", "not square"),
        ("replay", "rectified-topic/bag", "already rectified"),
    ],
)
def test_it_is_refused_by_name(tmp_path, capsys, command, source, cause):
    assert ladi(command, source, tmp_path) == 1 and cause in capsys.readouterr().err


def lens(pattern, out):
    return main(["calibrate", "lens", *map(str, sorted(INPUTS.glob(pattern))), "--out", str(out)])


@pytest.mark.parametrize("views", ["half", "quarter"])
def test_views_with_mixed_tags_give_the_sensors_lens(tmp_path, views):
    assert lens(f"exif-lens/{views}*", tmp_path / "lens.yaml") == 0
    matrix = yaml.safe_load((tmp_path / "lens.yaml").read_text())["camera_matrix"]["data"]
    assert [matrix[0], matrix[2], matrix[5]] == pytest.approx([900, 494, 351], abs=2)


@pytest.mark.parametrize(("views", "cause"), [("mirror", "mirrored"), ("dict", "dictionary")])
def test_a_board_that_cannot_be_read_is_named(tmp_path, capsys, views, cause):
    assert lens(f"board-mirrored/{views}[01]*", tmp_path / "lens.yaml") == 1 and cause in capsys.readouterr().err
