"""Preprocessing fed by someone else's camera driver, with no cell."""

import itertools
import re

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from ladi_ros.msg import Failure, HideMap, TableImage
from ladi_ros.srv import Announce
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.ros import images, messages, qos

PICTURE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


def test_plain_frames_pass_unchanged_and_each_is_a_capture(graph):
    graph.start("preprocessing", {"mm_per_px": 2})
    tables, failures = graph.listen(TableImage, "table"), graph.listen(Failure, "failure")
    camera = graph.publisher(Image, "camera/image_raw", qos.FRAMES)
    for count in (1, 2):
        camera.publish(images.to_message(PICTURE, Header()))
        graph.wait(lambda count=count: len(tables) == count)
    assert tables[0].capture.id != tables[1].capture.id
    assert np.array_equal(images.to_bgr(tables[1].image), PICTURE) and tables[1].placement.resolution == 0.002

    camera.publish(Image(width=64, height=48, step=192, encoding="bgr8", data=bytes(10)))
    assert "cannot be read from 10 bytes" in graph.wait(lambda: failures)[0].text

    graph.destroy(camera)
    camera = graph.publisher(Image, "camera/image_raw", qos_profile_sensor_data)
    graph.wait(lambda: len(tables) > 2 or camera.publish(images.to_message(PICTURE, Header())))
    assert "best-effort" in graph.processes.nodes["preprocessing"].output()


def test_a_flood_is_dropped_and_counted_and_a_goal_goes_first(graph):
    graph.start("preprocessing", {"mm_per_px": 2, "frame_timeout_s": 600})
    tables, diagnostics = graph.listen(TableImage, "table"), graph.listen(DiagnosticArray, "/diagnostics")
    maps, camera = graph.publisher(HideMap, "hide_map"), graph.publisher(Image, "camera/image_raw")
    stamps, job = itertools.count(1), messages.new_capture(Time(sec=10**6), hide_id="goal")

    def dropped():
        return max([0, *(int(n) for one in diagnostics for n in re.findall(r"(\d+) streamed", one.status[0].message))])

    def stream():
        camera.publish(images.to_message(PICTURE, Header(stamp=Time(sec=next(stamps)))))

    graph.wait(lambda: dropped() >= 5 or stream())
    graph.call(Announce, "expect_frames", capture=job, time_limit=600.0)
    maps.publish(HideMap(capture=tables[0].capture))
    camera.publish(images.to_message(PICTURE, Header(stamp=job.stamp)))
    graph.wait(lambda: len(tables) == 2)
    assert tables[1].capture.hide_id == "goal"
    maps.publish(HideMap(capture=job))
    graph.wait(lambda: len(tables) == 3)
    assert tables[2].header.stamp.sec == next(stamps) - 1  # the newest
