"""lighting_control, two camera_drivers and preprocessing, driven as the cell drives them."""

import re

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from ladi_ros.msg import Document, Failure, LightState, TableImage
from ladi_ros.srv import Announce, GetTable, SetLights, TriggerCamera
from sensor_msgs.msg import CameraInfo

from ladi_ros.devices.cameras.rig import simulated_calibration
from ladi_ros.devices.cameras.settings import SimulatedCameraSettings
from ladi_ros.devices.cameras.simulated import simulated_hide
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import parse_calibration, save_calibration
from ladi_ros.ros import images, messages, qos

RIG = simulated_calibration(size=(640, 480), mm_per_px=1.2)


@pytest.fixture(scope="module")
def cell(module_graph, tmp_path_factory):
    graph, path = module_graph, tmp_path_factory.mktemp("rig") / "rig.yaml"
    save_calibration(RIG, path)
    graph.start("lighting_control", {"patterns": {"inspect": [100], "half": [50]}, "settle_s": 0})
    graph.start("preprocessing", {"cameras": list(RIG.cameras), "calibration": path})
    for name in RIG.cameras:
        graph.start(f"{name}/camera_driver", {"driver": "simulated", "calibration": path})
    graph.tables, graph.failures = graph.listen(TableImage, "table", qos.FRAMES), graph.listen(Failure, "failure")
    graph.diagnostics, graph.reference = (
        graph.listen(DiagnosticArray, "/diagnostics"),
        path.with_name("rig.reference.npz"),
    )
    graph.infos = graph.listen(CameraInfo, "left/camera_info")
    return graph


def capture(cell, second, pattern="inspect", cameras=("left", "right"), time_limit=60.0, hide_id="hide-3", **fields):
    job = messages.new_capture(Time(sec=second), hide_id=hide_id, **fields)
    lights = cell.call(SetLights, "set_lights", pattern=pattern).state
    cell.call(Announce, "expect_frames", capture=job, time_limit=time_limit)
    for name in cameras:
        cell.call(TriggerCamera, f"{name}/trigger", capture=job, lights=lights)
    return job


def latched(cell, kind, topic):
    received = cell.listen(kind, topic, qos.LATCHED)
    return cell.wait(lambda: received)[0]


def answer(cell, received, job):
    return cell.wait(lambda: [message for message in received if message.capture.id == job.id])[0]


def test_two_cameras_give_the_table_that_was_rendered(cell):
    job = capture(cell, 1)
    table = answer(cell, cell.tables, job)
    truth = simulated_hide("hide-3", SimulatedCameraSettings(), RIG)
    assert np.abs(images.to_bgr(table.image).astype(int) - truth.image).mean() < 2.5
    assert (table.header.stamp, table.capture.hide_id) == (job.stamp, "hide-3")
    assert messages.placement_from_message(table.placement) == RIG.placement
    info = cell.wait(lambda: cell.infos)[0]
    assert np.allclose(info.k, RIG.cameras["left"].lens.matrix.ravel()) and info.header.frame_id == "left"

    document = latched(cell, Document, "calibration")
    assert document.digest == table.capture.calibration_digest
    assert parse_calibration(bytes(document.content)).size == RIG.size


def test_the_picture_depends_on_the_lights(cell):
    full, half, off = (
        images.to_bgr(answer(cell, cell.tables, capture(cell, second, pattern)).image).mean()
        for second, pattern in enumerate(("inspect", "half", "off"), 10)
    )
    assert (half, off) == pytest.approx((full / 2, 0), abs=1)


def test_a_knocked_camera_is_named_even_after_a_restart(cell):
    assert not answer(cell, cell.tables, capture(cell, 15, hide_id="hide-4")).reasons and cell.reference.exists()
    cell.restart("preprocessing")
    cell.connect()
    (reason,) = answer(cell, cell.tables, capture(cell, 16, hide_id="knocked-5")).reasons
    assert reason.code == "camera_moved" and re.match(r"Camera left has moved by 1[0-2]\.\d mm", reason.text)
    cell.wait(
        lambda: any(
            one.status[0].level == DiagnosticStatus.WARN and "left has moved" in one.status[0].message
            for one in cell.diagnostics
        )
    )
    assert not answer(cell, cell.tables, capture(cell, 17, hide_id="hide-6")).reasons


def test_a_missing_camera_fails_the_capture_by_name(cell):
    failure = answer(cell, cell.failures, capture(cell, 20, cameras=["left"], time_limit=5.0))
    assert "camera right" in failure.text and failure.code == Failure.TIMEOUT


def test_an_image_only_capture_is_kept_and_not_published(cell):
    job = capture(cell, 30, image_only=True)

    def kept():
        try:
            return cell.call(GetTable, "get_table", capture_id=job.id).table
        except LadiError:
            return None

    assert cell.wait(kept).image.width == 640
    answer(cell, cell.tables, capture(cell, 31))
    assert job.id not in [table.capture.id for table in cell.tables]


def test_an_unknown_pattern_is_named(cell):
    with pytest.raises(LadiError, match="'disco'; known are half, inspect, off"):
        cell.call(SetLights, "set_lights", pattern="disco")


def test_the_lights_state_is_there_for_late_subscribers(cell):
    cell.call(SetLights, "set_lights", pattern="half")
    state = latched(cell, LightState, "lights")
    assert (state.pattern, list(state.levels)) == ("half", [0.5] * 8)
