"""The nodes and `ladi inspect` give the same hide map."""

import json
from pathlib import Path

import cv2
import pytest
from ladi_ros.msg import Outcome
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json
from ladi_ros.ros import images
from ladi_ros.simulation.hides import render_hide

PHOTOS = Path(__file__).parents[3] / "shared/bench/photos/S2"


def start_pipeline(graph, folder, mm_per_px, **segmentation):
    graph.start("preprocessing", {"mm_per_px": mm_per_px})
    graph.start("segmentation", {"recipes": folder, **segmentation})
    graph.start("postprocessing")
    folders = {f"{name}_folder": folder / name for name in ("output", "hot", "store")}
    folders["hot_folder"].mkdir(parents=True, exist_ok=True)
    graph.start("cutter_interface", folders)
    graph.connect()


def teach_and_inspect(folder, image, labels, mm_per_px):
    scale, recipe = ["--mm-per-px", str(mm_per_px)], str(folder / "lot.recipe")
    assert main(["teach", str(image), "--labels", str(labels), *scale, "--out", recipe]) == 0
    main(["inspect", str(image), *scale, "--recipe", recipe, "--out", str(folder / "cli")])
    (result,) = (folder / "cli").rglob("*.json")
    return read_json(result)


def assert_same(found, expected):
    """To the micrometre that a message resolves."""
    assert [(zone.grade, zone.kind) for zone in found.zones] == [(zone.grade, zone.kind) for zone in expected.zones]
    shapes = [[one.outline, *one.holes, *(zone.shape for zone in one.zones)] for one in (found, expected)]
    assert all(first.equals_exact(second, 0.001) for first, second in zip(*shapes, strict=True))
    assert found.reasons == expected.reasons
    assert expected.zones


def test_frames_with_no_cell_and_one_stamp_are_each_filed(graph, tmp_path):
    hide = render_hide(3)
    cv2.imwrite(str(tmp_path / "hide.png"), hide.image)
    cv2.imwrite(str(tmp_path / "labels.png"), hide.labels)
    expected = teach_and_inspect(tmp_path, tmp_path / "hide.png", tmp_path / "labels.png", 0.8)
    start_pipeline(graph, tmp_path, 0.8, default_recipe="lot")
    outcomes, camera = graph.listen(Outcome, "outcome"), graph.publisher(Image, "camera/image_raw")

    for _ in range(2):
        camera.publish(images.to_message(hide.image, Header()))
    graph.wait(lambda: len(outcomes) == 2)

    assert [outcome.state for outcome in outcomes] == [Outcome.FILED] * 2
    first, second = (tmp_path / "output").glob("*.json")
    assert_same(read_json(first), expected)
    assert_same(read_json(second), expected)
    assert not list((tmp_path / "hot").iterdir())


@pytest.mark.skipif(not PHOTOS.is_dir(), reason="the bench's photographs are not beside this checkout")
def test_a_photograph_through_the_folder_camera(graph, tmp_path):
    mm_per_px = json.loads((PHOTOS / "a.truth.json").read_text())["mm_per_px"]
    expected = teach_and_inspect(tmp_path, PHOTOS / "a.jpg", PHOTOS / "a.labels.png", mm_per_px)
    graph.start("cell")
    graph.start("lighting_control")
    graph.start("camera/camera_driver", {"driver": "folder", "folder": PHOTOS})
    start_pipeline(graph, tmp_path, mm_per_px)

    graph.inspect(hide_id="a", recipe="lot")
    (result,) = (tmp_path / "output").rglob("a.json")
    assert_same(read_json(result), expected)
