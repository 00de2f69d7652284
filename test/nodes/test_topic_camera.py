"""`driver: topic`, on another package's driver that this test plays."""

import json
import subprocess
import sys
from collections import deque

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from ladi_ros.srv import TriggerCamera
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from ladi_ros.cli.calibration_folder import CalibrationFolder
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibrating.board import Board
from ladi_ros.ros import images, messages, qos

SETTINGS = {"driver": "topic", "topic": "/vendor/image", "timeout_s": 30}


class Vendor:
    """Its frames show `scene` as a grey level. Running freely, it publishes each one a frame late."""

    def __init__(self, graph, kind=Image, profile=qos.FRAMES, clock=None):
        self.scene, self._kind, self._rng = 0, kind, np.random.default_rng(0)
        self._clock = clock or (lambda: graph.node.get_clock().now().to_msg())
        self.publisher = graph.node.create_publisher(kind, "/vendor/image", profile)
        self._queue = deque()

    def expose(self):
        pixels = self.scene + self._rng.integers(0, 2, (48, 64, 3), np.uint8)
        header = Header(stamp=self._clock())
        if self._kind is Image:
            return images.to_message(pixels, header, "rgb8")
        return CompressedImage(header=header, format="png", data=cv2.imencode(".png", pixels)[1].tobytes())

    def run(self):
        self._queue.append(self.expose())
        if len(self._queue) > 1:
            self.publisher.publish(self._queue.popleft())


def served(graph, frames, second):
    stamp = Time(sec=second)
    graph.call(TriggerCamera, "left/trigger", capture=messages.new_capture(stamp, hide_id=str(second)))
    return images.to_bgr(graph.wait(lambda: [one for one in frames if one.header.stamp == stamp])[0]).min()


@pytest.mark.parametrize(
    "kind", [{}, {"kind": CompressedImage, "profile": qos_profile_sensor_data, "clock": Time}], ids=["raw", "no clock"]
)
def test_a_free_running_camera_serves_no_frame_from_before_the_goal(graph, kind):
    vendor = Vendor(graph, **kind)
    graph.node.create_timer(0.2, vendor.run)
    graph.start("left/camera_driver", SETTINGS)
    frames = graph.listen(Image, "left/image_raw")
    for vendor.scene in (50, 100, 150):
        assert served(graph, frames, vendor.scene) == vendor.scene
    assert len(frames) == 3


def test_a_triggered_camera_and_its_faults(graph):
    vendor, sent = Vendor(graph), []

    def trigger(_, response):
        if vendor.scene != "frozen":
            sent.append(vendor.expose() if vendor.scene else None)
        if sent[-1]:
            sent[-1].header.stamp = graph.node.get_clock().now().to_msg()
            vendor.publisher.publish(sent[-1])
        return Trigger.Response(success=bool(sent[-1]), message="overheated")

    graph.node.create_service(Trigger, "/vendor/trigger", trigger)
    graph.start("left/camera_driver", SETTINGS | {"trigger_service": "/vendor/trigger"})
    frames = graph.listen(Image, "left/image_raw")
    graph.wait(vendor.publisher.get_subscription_count)
    vendor.scene = 70
    assert served(graph, frames, 1) == 70
    for vendor.scene, cause in (("frozen", "is frozen"), (0, "/vendor/trigger failed: overheated")):
        with pytest.raises(LadiError, match=f"camera left: {cause}"):
            served(graph, frames, 2)


def test_its_own_topic_is_refused(graph):
    assert "itself publishes /left/image_raw" in graph.refusal("left/camera_driver", SETTINGS | {"topic": "image_raw"})


def test_the_doctor_and_calibrate_take_pictures_with_it(graph, tmp_path):
    vendor = Vendor(graph)
    vendor.scene = 120
    graph.node.create_timer(0.2, vendor.run)
    sections = {"/**/camera_driver": SETTINGS, "/**/preprocessing": {"mm_per_px": 1}}
    sections["/**/lighting_control"] = {"driver": "simulated"}
    (tmp_path / "cell.yaml").write_text(json.dumps({name: {"ros__parameters": one} for name, one in sections.items()}))
    CalibrationFolder(tmp_path / "views").set_board(Board(columns=5, rows=5, square_mm=10))
    environment = graph.processes.environment | {"HOME": str(tmp_path)}
    for words, said in (("doctor", "a whole frame of 64 x 48"), ("calibrate capture views empty", "brightness 12")):
        command = [sys.executable, "-m", "ladi_ros", *words.split(), "--config", "cell.yaml"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert said in done.stdout and done.returncode == 0, done.stdout + done.stderr
