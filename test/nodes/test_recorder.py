import json

import numpy as np
import pytest
from ament_index_python import get_package_share_path
from bags.making import TYPES, read_bag
from ladi_ros.msg import Capture
from ladi_ros.srv import TriggerCamera
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.bags.plan import Overrides, Plan
from ladi_ros.bags.reading import Bag
from ladi_ros.ros import images

FRAMES = "/camera/image_raw"


def frame(value):
    message = images.to_message(np.full((40, 60, 3), value, np.uint8), Header())
    message.header.stamp.sec = value
    return message


def recorded(folder):
    return (
        [message.decoded().data[0] for message in Bag(folder).messages([FRAMES])] if any(folder.glob("*.mcap")) else []
    )


def test_a_kill_loses_nothing_that_was_written_and_a_restart_goes_on(graph, tmp_path):
    bag = tmp_path / "bag"
    graph.start("recorder", {"bag": bag, "min_free_mb": 0})
    graph.start("preprocessing", {"mm_per_px": 0.7})
    publisher = graph.publisher(Image, "camera/image_raw", subscribers=2)
    for value in (1, 2):
        graph.wait(lambda value=value: value in recorded(bag) or publisher.publish(frame(value)))
    graph.wait(lambda: Bag(bag).counts["/parameters"] == 2)
    graph.kill("recorder")
    shots = list(Plan(Bag(bag), Overrides(), tmp_path / "documents").captures())
    assert {shot.job.stamp for shot in shots if shot.frames} == {10**9, 2 * 10**9}
    assert shots[0].parameters["preprocessing"]["mm_per_px"] == 0.7

    # Most camera drivers publish best-effort, which a reliable subscription does not hear.
    graph.destroy(publisher)
    graph.restart("recorder")
    graph.wait_for_nodes(["recorder"])
    publisher = graph.node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
    graph.wait(lambda: 3 in recorded(bag) or publisher.publish(frame(3)))
    graph.processes.stop()
    assert "published best-effort" in graph.processes.nodes["recorder"].output()
    messages = read_bag(bag)
    assert {message.data[0] for topic, message in messages if topic == FRAMES} == {1, 2, 3}
    assert json.loads(dict(messages)["/bag_format"].content.tobytes())["format_version"] == 2


def test_our_types_have_the_hashes_that_ros_gives_them():
    for name in ("Document", "HideMap", "Outcome", "Progress", "Failure", "HideRecord", "LightState"):
        described = json.loads((get_package_share_path("ladi_ros") / f"msg/{name}.json").read_text())
        hashes = {entry["type_name"]: entry["hash_string"] for entry in described["type_hashes"]}
        assert TYPES.hash_rihs01(f"ladi_ros/msg/{name}") == hashes[f"ladi_ros/msg/{name}"]


def test_a_new_exposure_shows_in_the_next_frame_and_in_the_bag(graph, tmp_path):
    graph.start("recorder", {"bag": (bag := tmp_path / "bag"), "min_free_mb": 0})
    graph.start("camera/camera_driver", {"driver": "simulated", "simulated": {"size": [200, 200]}})
    frames = graph.listen(Image, "camera/image_raw")

    def brightness():
        frames.clear()
        graph.call(TriggerCamera, "camera/trigger", capture=Capture(hide_id="empty"))
        return images.to_bgr(graph.wait(lambda: frames)[0]).mean()

    def in_the_bag():
        documents = (json.loads(one.decoded().content.tobytes()) for one in Bag(bag).messages(["/camera/parameters"]))
        return [(one["exposure_ms"], one["gain"]) for one in documents]

    before = brightness()
    changes = [Parameter(name, value=value).to_parameter_msg() for name, value in (("exposure_ms", 2.5), ("gain", 6))]
    answer = graph.call(SetParameters, "camera/camera_driver/set_parameters", parameters=changes)
    assert all(result.successful for result in answer.results), answer
    graph.wait(lambda: any(bag.glob("*.mcap")) and (2.5, 6) in in_the_bag())
    assert brightness() == pytest.approx(before / 2, rel=0.03) and in_the_bag()[0] == (10, "")
