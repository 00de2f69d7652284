"""`ladi replay` and playback.launch.py, with the real nodes."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import shapely
from bags.making import compressed, document, image, read_bag, write_bag

from ladi_ros.bags.differences import compare
from ladi_ros.bags.testing import assert_replay_matches
from ladi_ros.export.hide_json import read_json
from ladi_ros.imaging.calibration import parse_calibration
from ladi_ros.inspection import inspect
from ladi_ros.simulation.hides import render_hide

STORED = Path(__file__).parents[1] / "bags/data"
SMALL_HIDE = "smallest_hide_m2=0.05"  # as the stored bag's is
EXAMPLE = Path(__file__).parents[2] / "examples/own_segmentation.py"


def ladi(*words, statuses=(0,)):
    done = subprocess.run([sys.executable, "-m", "ladi_ros", *map(str, words)], capture_output=True, text=True)
    assert done.returncode in statuses, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    ladi("demo", "--hides", 1, "--out", folder / "run", "--record", folder / "bag")
    return folder


def test_a_recorded_demo_replays_exactly_with_nothing_but_its_bag(demo, tmp_path):
    for recipe in demo.glob("run/**/*.recipe"):
        recipe.unlink()
    assert_replay_matches(demo / "bag", demo / "run", tmp_path, tolerance_mm=0)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"hide-1.dxf", "hide-1.json", "hide-1.overlay.png", "junit.xml"}
    assert {zone.grade for zone in read_json(tmp_path / "hide-1.json").zones} == {1, 2}  # so the recipe was used


def test_a_mark_that_is_painted_out_is_named(demo, tmp_path):
    recorded, messages = read_json(demo / "run/hide-1.json"), read_bag(demo / "bag")
    calibration = parse_calibration(dict(messages)["/calibration"].content.tobytes().decode())
    edges = [recorded.outline.exterior, *recorded.holes]
    mark = max(
        (zone for zone in recorded.zones if zone.kind == "ring"),
        key=lambda zone: min(zone.shape.distance([*edges, *(one.shape for one in recorded.zones if one is not zone)])),
    )
    for topic, frame in messages:
        if topic.endswith("image_raw"):
            camera = calibration.cameras[topic.split("/")[1]]
            corners = camera.to_pixels(shapely.get_coordinates(mark.shape.buffer(3)), calibration.leather_thickness_mm)
            pixels = frame.data.reshape(frame.height, frame.width, 3)
            patch = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [corners.round().astype(np.int32)], 1)
            frame.data = cv2.inpaint(pixels, patch, 5, cv2.INPAINT_TELEA).ravel()

    with pytest.raises(AssertionError) as failure:
        assert_replay_matches(write_bag(tmp_path / "painted", messages), demo / "run", tmp_path / "out")
    left, bottom, right, top = mark.shape.bounds
    name = f"at x {(left + right) / 2:.0f}, y {(bottom + top) / 2:.0f} mm vanished"
    assert name in str(failure.value)
    reported = ElementTree.parse(tmp_path / "out/junit.xml").find("*/testcase[@name='hide-1']/failure").text
    assert name in reported and reported.count("vanished") == 1
    assert cv2.imread(str(tmp_path / "out/differences/hide-1.png")) is not None


def test_a_knocked_camera_holds_its_hide_in_replay_too(demo, tmp_path):
    """The bag's one capture with its left frame moved, so only the reference in the bag can tell."""
    messages = read_bag(demo / "bag")
    for frame in (frame for topic, frame in messages if topic == "/left/image_raw"):
        frame.data = np.roll(frame.data.reshape(frame.height, frame.width, 3), 5, axis=1).ravel()
    done = ladi("replay", write_bag(tmp_path / "knocked", messages), "--out", tmp_path, statuses=(3,))
    assert "Camera left has moved by 4." in done.stdout
    assert [reason.code for reason in read_json(tmp_path / "held/hide-1.json").reasons] == ["camera_moved"]


def mosaic(bgr, pattern):
    raw = np.empty(bgr.shape[:2], np.uint8)
    for index, colour in enumerate(pattern):
        raw[index // 2 :: 2, index % 2 :: 2] = bgr[index // 2 :: 2, index % 2 :: 2, "bgr".index(colour)]
    return raw


def test_every_encoding_gives_its_hide_though_all_stamps_are_equal_and_one_frame_is_bad(tmp_path):
    hide = render_hide(3, (420, 340), 1.0, marks=["ring"], holes=1)
    bgr, grey = hide.image, cv2.cvtColor(hide.image, cv2.COLOR_BGR2GRAY)

    def deep(pixels, order):
        return (pixels.astype(np.uint16) * 256 + 77).astype(f"{order}u2")

    exact = [
        image(bgr, padding=2),
        image(bgr[..., ::-1], encoding="rgb8"),
        image(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGBA), encoding="rgba8"),
        image(deep(bgr, "<"), encoding="bgr16", padding=1),
        image(deep(bgr[..., ::-1], ">"), encoding="rgb16"),
    ]
    bayer = [image(mosaic(bgr, name), encoding=f"bayer_{name}8") for name in ("rggb", "bggr", "gbrg", "grbg")]
    mono = [image(grey, encoding="mono8"), image(deep(grey, ">"), encoding="mono16")]
    frames = [*exact, *bayer, *mono, image(bgr, encoding="32FC1"), image(bgr)]
    bag = write_bag(tmp_path / "bag", [("/some/camera", frame) for frame in frames], "SQLITE3", "MESSAGE", True)
    done = ladi("replay", bag, "--mm-per-px", 1, "--out", tmp_path / "out", statuses=(1,))

    assert done.stderr.count("\n") == 1 and "~12: failed: images of encoding '32FC1'" in done.stderr
    results = {int(f"{path.stem}~1".split("~")[1]): path for path in tmp_path.glob("out/**/*.json")}
    assert sorted(results) == [*range(1, 12), 13]
    in_colour, in_grey = (inspect(one, hide.placement)[0] for one in (bgr, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)))
    assert in_colour.zones
    for number, expected in {**dict.fromkeys((1, 2, 3, 4, 5, 13), in_colour), 10: in_grey, 11: in_grey}.items():
        assert compare(expected, read_json(results[number]), 0.05) == [], number
    for number in (6, 7, 8, 9):  # a wrong pattern would swap the colours
        overlay = cv2.imread(str(results[number].with_suffix(".overlay.png")))
        assert np.median(np.abs(overlay.astype(int) - bgr), axis=(0, 1)).max() < 5
        assert read_json(results[number]).outline.hausdorff_distance(in_colour.outline) < 3


def test_compressed_frames_replay_across_a_change_of_the_cells_setup(tmp_path):
    hide = render_hide(3, (420, 340), 1.0, marks=["ring"], holes=1)
    messages = [("/bag_format", document("bag", {"format_version": 1}))]
    for time, (scale, codec) in enumerate(((1.0, "png"), (1.25, "jpg"))):
        messages.append(("/parameters", document("preprocessing", {"cameras": ["top"], "mm_per_px": scale})))
        messages.append(("/top/image_raw/compressed", compressed(hide.image, time, codec)))
    ladi("replay", write_bag(tmp_path / "bag", messages), "--out", tmp_path / "out")
    maps = sorted(tmp_path.glob("out/**/*.json"), key=lambda path: path.name)
    areas = [read_json(path).outline.area / hide.truth.outline.area for path in maps]
    assert areas == pytest.approx([1, 1.25**2], rel=0.02)


def test_a_plain_node_can_replace_a_stage(tmp_path):
    """The example takes only light colours for ink, so the blue ring shows whose classes were used."""
    picture = np.full((400, 500, 3), (88, 122, 62), np.uint8)
    cv2.ellipse(picture, (250, 200), (210, 160), 0, 0, 360, (48, 78, 128), -1)
    for x, ink in ((160, (200, 60, 30)), (340, (230, 230, 240))):
        cv2.circle(picture, (x, 200), 40, ink, 4)
    bag = write_bag(tmp_path / "bag", [("/camera", image(picture))])
    stage = f"segmentation={shlex.join([sys.executable, str(EXAMPLE)])}"
    ladi("replay", bag, "--mm-per-px", 1, "--replace", stage, "--out", tmp_path / "out", statuses=(0, 3))
    ((zone,),) = (read_json(path).zones for path in tmp_path.glob("out/**/*.json"))
    assert zone.shape.centroid.x == pytest.approx(340, abs=2)


def test_a_bag_of_format_1_replays(tmp_path):
    """Never record this bag anew: users' bags must open in every later release. Later releases may move an edge."""
    assert_replay_matches(STORED / "format_1", STORED / "format_1_results", tmp_path, tolerance_mm=5, set=SMALL_HIDE)
    assert json.loads((tmp_path / "hide-1.json").read_text())["recipe"] == "sample"


@pytest.mark.parametrize(("options", "passes"), [([], True), (["margin_mm:=12"], False)])
def test_the_launch_file_plays_a_bag_and_ends_with_its_verdict(graph, tmp_path, options, passes):
    pytest.importorskip("launch_ros", reason="needs launch and launch_ros, which come with a ROS 2 installation")
    from nodes.test_launch import LAUNCH

    words = [f"bag:={STORED / 'format_1'}", f"expect:={STORED / 'format_1_results'}", "tolerance_mm:=5", *options]
    words.append(f"set:={SMALL_HIDE}")
    environment = {name: value for name, value in graph.processes.environment.items() if name != "LADI_PARENT_PID"}
    command = [sys.executable, "-c", LAUNCH, "playback.launch.py", *words]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert (done.returncode == 0, "no difference" in done.stdout) == (passes, passes), done.stdout + done.stderr
    assert (tmp_path / "ladi-playback/hide-1.dxf").is_file()
