"""One camera: exposes a frame on each trigger, and publishes it with the capture's stamp."""

from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.interface import Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.imaging.lens import to_camera_info
from ladi_ros.ros import handover, images, qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.ros.topic_camera import TopicCamera
from ladi_ros.srv import TriggerCamera

CHECK_PERIOD_S = 3.0


class CameraDriver(LadiNode):
    def __init__(self) -> None:
        super().__init__("camera_driver")
        settings = self.declare(CameraSettings, lambda changed: self.camera.change(changed))
        namespace = self.get_namespace()
        driver = partial(TopicCamera, namespace=namespace) if settings.driver == "topic" else None
        self.camera = Camera(namespace.rsplit("/", 1)[-1] or "camera", settings, driver)
        self._images = self.create_publisher(Image, "image_raw", qos.FRAMES)
        self._infos = self.create_publisher(CameraInfo, "camera_info", qos.FRAMES)
        self.watch("camera", CHECK_PERIOD_S, self.camera.check)
        self.serve(TriggerCamera, "trigger", self._trigger)

    def close(self) -> None:
        self.camera.close()

    def _trigger(self, request: TriggerCamera.Request, _: TriggerCamera.Response) -> None:
        levels = tuple(request.lights.levels) or (1.0,)
        capture = request.capture
        frame = self.camera.grab(
            Scene(capture.hide_id, levels, image_only=capture.image_only, laid_again=capture.locate)
        )
        name = self.get_namespace().removeprefix(self.cell_namespace).strip("/") or self.camera.name
        header = Header(stamp=request.capture.stamp, frame_id=self.frames.of_camera(name))
        image = images.to_message(frame.pixels, header, frame.encoding)
        self._infos.publish(self._info(image))
        handover.publish(self, self._images, image)
        self.report(DiagnosticStatus.OK, "", "camera")

    def _info(self, image: Image) -> CameraInfo:
        """A matrix of zeros is how ROS says that a camera is not calibrated."""
        info = CameraInfo(header=image.header, width=image.width, height=image.height)
        if self.camera.lens and self.camera.lens.size == (image.width, image.height):
            known = to_camera_info(self.camera.name, self.camera.lens)
            info.distortion_model, info.d = known["distortion_model"], known["distortion_coefficients"]["data"]
            info.k, info.r, info.p = (
                known[f"{name}_matrix"]["data"] for name in ("camera", "rectification", "projection")
            )
        return info


def main() -> int:
    return run(CameraDriver)
