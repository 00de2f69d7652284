import re
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from imaging import boards

from ladi_ros.cli.calibration_folder import CalibrationFolder
from ladi_ros.cli.main import main
from ladi_ros.devices.cameras.rig import simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.imaging.calibrating.detection import find_board
from ladi_ros.imaging.calibrating.flat_field import flat_fields
from ladi_ros.imaging.calibrating.lens_fit import fit_lens
from ladi_ros.imaging.calibrating.table import Table, calibrate
from ladi_ros.imaging.calibration import load_calibration, save_calibration
from ladi_ros.imaging.reading import read_image
from ladi_ros.imaging.stitching import Stitcher

ROOT = Path(__file__).parents[2]
PHOTOS = ROOT.parent / "shared" / "data" / "calibration"
real_photos = pytest.mark.skipif(not PHOTOS.exists(), reason="OpenCV's sample photos are not in ../shared")

# A table of 3 x 2.5 m, with pixels nearly four times as coarse as a real one's, so that it renders quickly.
RIG = simulated_calibration(size=(1500, 1250), mm_per_px=2.0)
BOARD = Board(columns=11, rows=7, square_mm=90)
AREA = np.array([[0.0, 0], [3000, 2500]])
SOLVE = ["--table", "0", "0", "3000", "2500", "--board-thickness-mm", "5"]


def ladi(*words):
    return main(["calibrate", *map(str, words)])


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return boards.photograph_session(tmp_path_factory.mktemp("views"), RIG, BOARD)


@pytest.fixture(scope="module")
def views(session):
    return {name: session.views(name) for name in RIG.cameras}


def test_two_cameras_put_points_within_half_a_millimetre_over_three_metres(session, tmp_path, capsys):
    out = tmp_path / "table.yaml"
    out.write_text("the one before")
    assert ladi("solve", session.path, *SOLVE, "--out", out) == 0
    found = load_calibration(out)
    assert boards.errors_mm(RIG, found).max() < 0.5
    assert "100.20% of its size across and 99.90% down" in capsys.readouterr().out
    assert (tmp_path / "table.yaml.previous").read_text() == "the one before"

    info = yaml.safe_load((tmp_path / "table.left.camera_info.yaml").read_text())
    assert info["camera_matrix"]["data"][0] == pytest.approx(RIG.cameras["left"].lens.matrix[0, 0], rel=0.002)
    assert (info["distortion_model"], info["projection_matrix"]["cols"]) == ("plumb_bob", 4)

    # The cameras differ by 15 % and darken by 20 % to their corners.
    table = cv2.blur(Stitcher(found).stitch({name: session.empty_table(name) for name in RIG.cameras}), (25, 25))
    assert np.abs(table / table.mean(axis=(0, 1)) - 1).max() < 0.025


def test_a_poor_result_is_refused_and_not_written(session, tmp_path, capsys):
    shutil.copytree(session.path, tmp_path / "views")
    folder = CalibrationFolder(tmp_path / "views")
    folder.add_points("lying-04", folder.points()["lying-04"] + (0, 4))
    assert ladi("solve", folder.path, *SOLVE, "--out", tmp_path / "table.yaml") == 1
    assert re.search(r"lying-04 is [2-4]\.\d+ mm off for camera left", capsys.readouterr().err)
    assert not list(tmp_path.glob("table*"))


@pytest.mark.parametrize(
    ("spoil", "text"),
    [
        (lambda points: {name: pair * (1, -1) for name, pair in points.items()}, "x points right when y points up"),
        (lambda points: {**points, "lying-01": points["lying-01"][::-1]}, "lying-01 .* A and B"),
        (lambda points: {name: pair / 25.4 for name, pair in points.items()}, "A and B are .* mm apart"),
        (lambda points: {**points, "lying-01": None}, "missing for lying-01"),
    ],
    ids=["mirrored", "swapped", "inches", "missing"],
)
def test_wrong_points_are_named(session, views, spoil, text):
    points = {name: pair for name, pair in spoil(session.points()).items() if pair is not None}
    with pytest.raises(LadiError, match=text):
        calibrate(BOARD, views, points, Table(AREA, 5, 1.5)).check(1.0)


def test_a_part_of_the_table_that_no_view_supports_is_named(session, views):
    lower = {
        name: replace(seen, lying=[view for view in seen.lying if view.name < "lying-07"])
        for name, seen in views.items()
    }
    with pytest.raises(LadiError, match="near x = .*, y = 2500 mm.*add a view"):
        calibrate(BOARD, lower, session.points(), Table(AREA, 5, 1.5)).check(1.0)


def test_a_lens_needs_tilted_views(views):
    with pytest.raises(LadiError, match="focal length is not certain"):
        fit_lens("left", BOARD, views["left"].lying)


def test_the_flat_field_ignores_stains_and_the_floor_but_refuses_a_hide(session):
    left, clean = {"left": RIG.cameras["left"]}, session.empty_table("left")
    stained = cv2.circle(clean.copy(), (400, 600), 40, (20, 20, 20), -1)
    stained[:20] = 0
    gains, reference = (flat_fields(left, {"left": image}, AREA)["left"] for image in (stained, clean))
    assert np.abs(gains / reference - 1)[2:-2, 3:].max() < 0.02
    with pytest.raises(LadiError, match="not empty"):
        flat_fields(left, {"left": cv2.circle(clean.copy(), (400, 600), 300, (40, 70, 130), -1)}, AREA)
    with pytest.raises(LadiError, match="too dark"):
        flat_fields(left, {"left": clean // 20}, AREA)


@pytest.mark.parametrize("board", [BOARD, Board("chessboard", 10, 7, 70), Board("chessboard", 7, 10, 70)], ids=str)
@pytest.mark.parametrize("degrees", [5, 100, 185, 260])
def test_corners_are_found_where_they_are_at_any_turn(board, degrees):
    camera = RIG.cameras["left"]
    axes, a = boards.lying_pose(board, (700, 1200), degrees, 0)
    view = find_board(board, boards.render(camera, board, axes, a, np.random.default_rng(0)), "")
    truth = camera.to_pixels((board.corners @ axes.T + a)[:, :2], 0)
    assert len(view.ids) == len(truth) and np.abs(view.pixels - truth[view.ids]).max() < 0.2


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (lambda: BOARD.picture(50)[:, ::-1], "mirrored"),
        (lambda: replace(BOARD, dictionary="5X5_250").picture(50), "of a 5X5 dictionary, not of 4X4_100"),
    ],
)
def test_why_no_board_is_found_is_named(tmp_path, capsys, picture, cause):
    cv2.imwrite(str(tmp_path / "view.png"), picture())
    assert ladi("lens", tmp_path / "view.png", "--columns", 11, "--rows", 7, "--out", tmp_path / "lens.yaml") == 1
    assert cause in capsys.readouterr().err


def test_the_board_prints_at_true_size(tmp_path, capsys):
    assert ladi("board", tmp_path) == 0
    box = re.search(rb"/MediaBox \[ ?0 0 ([\d.]+) ([\d.]+)", (tmp_path / "board.pdf").read_bytes())
    assert [float(points) / 72 * 25.4 for points in box.groups()] == pytest.approx([830, 590], abs=0.01)
    assert "830 x 590 mm" in capsys.readouterr().out and CalibrationFolder(tmp_path).board() == Board()
    assert ladi("board", tmp_path, "--rows", 8) == 2


def test_capture_keeps_what_each_camera_can_use(session, tmp_path, capsys):
    cameras = {
        f"/**/{name}/camera_driver": {"ros__parameters": {"driver": "folder", "folder": str(tmp_path / name)}}
        for name in RIG.cameras
    }
    shared = {"/**": {"ros__parameters": {"cameras": list(RIG.cameras), "calibration": "not made yet"}}}
    (tmp_path / "cell.yaml").write_text(yaml.safe_dump(cameras | shared))
    for name, picture in (("left", "lying-01"), ("right", "empty-01")):
        (tmp_path / name).mkdir()
        shutil.copy(session.path / name / f"{picture}.jpg", tmp_path / name)
    folder = CalibrationFolder(tmp_path / "views")
    folder.set_board(BOARD)
    capture, (a, b) = ["capture", folder.path, "--config", tmp_path / "cell.yaml"], session.points()["lying-01"]

    assert ladi(*capture, "lying") == 2
    assert ladi(*capture, "lying", "--a", *a, "--b", *(b + 50)) == 1
    assert ladi(*capture, "lying", "--a", *a, "--b", *b) == 0
    assert ladi(*capture, "tilted", "--count", 2, "--every", 0) == 0
    assert ladi(*capture, "empty") == 0
    assert [path.stem for path in folder.pictures("left", "")] == ["empty-01", "lying-01", "tilted-01", "tilted-02"]
    assert [path.stem for path in folder.pictures("right", "")] == ["empty-01"]
    assert np.array_equal(folder.points()["lying-01"], [a, b])
    capsys.readouterr()
    assert ladi("solve", folder.path, *SOLVE, "--out", tmp_path / "table.yaml") == 1
    assert "camera left has 1 views of the board lying, and needs 3" in capsys.readouterr().err


def test_the_manuals_rehearsal_finds_the_true_cameras(tmp_path, monkeypatch, capsys):
    """With pixels twice as coarse, to save time."""
    pytest.importorskip("rclpy", reason="the doctor asks for ROS 2")
    save_calibration(truth := simulated_calibration(size=(900, 700), mm_per_px=1.6), tmp_path / "truth.yaml")
    (folder := tmp_path / "ladi/rehearsal").joinpath("cutter").mkdir(parents=True)
    shipped = (ROOT / "config/rehearsal.yaml").read_text()
    (folder / "cell.yaml").write_text(re.sub(r"package://\S+", str(tmp_path / "truth.yaml"), shipped))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(folder)
    rehearsal = (ROOT / "docs/guide/3-commission.md").read_text().split("## Rehearsal")[1]
    for line in re.findall(r"^ladi (.*)", rehearsal, re.M):
        assert main(line.split()) == 0, (line, capsys.readouterr())
    assert capsys.readouterr().out.count("ok     drift: camera") == 2
    assert boards.errors_mm(truth, load_calibration("calibration.yaml")).max() < 0.5


@real_photos
def test_on_real_photos_the_focal_length_is_within_one_per_cent_of_opencvs(tmp_path):
    board = ["--kind", "chessboard", "--columns", 10, "--rows", 7, "--square-mm", 25]
    assert ladi("lens", *sorted(PHOTOS.glob("left*.jpg")), *board, "--out", tmp_path / "left.yaml") == 0
    ours = np.reshape(yaml.safe_load((tmp_path / "left.yaml").read_text())["camera_matrix"]["data"], (3, 3))
    stored = cv2.FileStorage(str(PHOTOS / "left_intrinsics.yml"), cv2.FILE_STORAGE_READ)
    assert ours.diagonal() == pytest.approx(stored.getNode("camera_matrix").mat().diagonal(), rel=0.01)


@real_photos
def test_a_real_charuco_photo_shows_a_flat_board_from_the_front():
    board = Board(columns=5, rows=7, square_mm=40, marker_share=0.5, dictionary="6X6_250")
    view = find_board(board, read_image(PHOTOS / "choriginal.jpg"), "")
    homography = cv2.findHomography(board.corners[view.ids], view.pixels)[0]
    assert len(view.ids) == 24 and np.linalg.det(homography) < 0  # y is up on the board, and down in the picture
    assert np.abs(cv2.perspectiveTransform(board.corners[None, view.ids], homography)[0] - view.pixels).max() < 1
