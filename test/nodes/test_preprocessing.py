"""Preprocessing fed by someone else's camera driver, with no cell."""

import numpy as np
from ladi_ros.msg import Failure, TableImage
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.ros import images, qos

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
