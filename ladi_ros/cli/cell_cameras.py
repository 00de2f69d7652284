"""The cell's cameras, for the commands that commission it."""

from functools import partial

from ladi_ros.cli.ros import require_ros
from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.settings import CameraSettings


def open_camera(name: str, settings: CameraSettings, namespace: str) -> Camera:
    """The table need not be calibrated yet. Only another package's driver needs ROS."""
    if settings.driver != "topic":
        return Camera(name, settings, commissioning=True)
    require_ros()
    from ladi_ros.ros.topic_camera import TopicCamera

    driver = partial(TopicCamera, namespace="/" + f"{namespace}/{name}".strip("/"))
    return Camera(name, settings, driver, commissioning=True)
