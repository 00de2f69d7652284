"""Cameras' frames to the table image: paired by stamp, rectified, evenly lit and stitched."""

from functools import partial

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image

from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.imaging.pairing import FrameSet, Pairing
from ladi_ros.imaging.settings import PreprocessingSettings
from ladi_ros.imaging.stitching import Stitcher
from ladi_ros.msg import Capture, Document, Failure, Progress, TableImage
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.base import LadiNode, Stage, run
from ladi_ros.srv import Announce, GetTable


class Preprocessing(LadiNode):
    def __init__(self) -> None:
        super().__init__("preprocessing")
        settings = self.declare(PreprocessingSettings)
        self._stitcher, self._document = None, Document()
        self._placement = Placement(settings.mm_per_px or 0.0)
        if settings.calibration:
            calibration = load_calibration(settings.calibration)
            settings.check_against(calibration)
            self._stitcher, self._placement = Stitcher(calibration), calibration.placement
            self._document = messages.document(settings.calibration.name, settings.calibration.read_bytes())
            self.create_publisher(Document, "calibration", qos.LATCHED).publish(self._document)

        self._pairing = Pairing(
            settings.cameras, settings.pairing_tolerance_s, settings.frame_timeout_s, self._join, self._give_up
        )
        self._matrices: dict[str, np.ndarray] = {}
        self._kept = TableImage()
        self._stage = Stage(self, Progress.PREPROCESSING)
        self._tables = self.create_publisher(TableImage, "table", qos.FRAMES)
        self._view = images.View(self, "table_image")
        for name in settings.cameras:
            images.subscribe_to_camera(self, Image, f"{name}/image_raw", partial(self._add, name))
            note_lens = partial(self._note_lens, name)
            self.create_subscription(CameraInfo, f"{name}/camera_info", note_lens, qos_profile_sensor_data)
        self.create_subscription(Failure, "failure", self._forget, qos.EVENTS)
        self.create_timer(0.2, self._pairing.expire)
        self.serve(Announce, "expect_frames", self._expect, diagnose=False)
        self.serve(GetTable, "get_table", self._get_table, diagnose=False)

    def _expect(self, request: Announce.Request, _: Announce.Response) -> None:
        self._pairing.expect(messages.nanoseconds(request.capture.stamp), request.capture, request.time_limit)

    def _forget(self, failure: Failure) -> None:
        self._pairing.abandon(lambda capture: capture.id == failure.capture.id)

    def _add(self, name: str, image: Image) -> None:
        self._pairing.add(name, messages.nanoseconds(image.header.stamp), image)

    def _note_lens(self, name: str, info: CameraInfo) -> None:
        self._matrices[name] = np.reshape(info.k, (3, 3))

    def _give_up(self, frames: FrameSet, text: str) -> None:
        self._stage.fail(self._capture(frames), Failure.TIMEOUT, text)

    def _join(self, frames: FrameSet) -> None:
        capture = self._capture(frames)
        with self._stage.working(capture):
            pictures = {name: _take_pixels(image) for name, image in frames.frames.items()}
            if self._stitcher:
                self._stitcher.calibration.check_lenses(self._matrices)
                picture = self._stitcher.stitch(pictures)
            else:
                (picture,) = pictures.values()
            pictures.clear()  # publishing makes copies, so let the frames go first
            header, placement = messages.header(capture), messages.placement_to_message(self._placement)
            image = images.to_message(picture, header)
            table = TableImage(header=header, capture=capture, placement=placement, image=image)
            if capture.image_only:
                self._kept = table
            else:
                self._kept = TableImage()
                self._tables.publish(table)
            self._view.show(image)

    def _capture(self, frames: FrameSet) -> Capture:
        capture = frames.job or messages.new_capture(Time(nanoseconds=max(frames.stamp, 0)).to_msg())
        capture.calibration, capture.calibration_digest = self._document.name, self._document.digest
        return capture

    def _get_table(self, request: GetTable.Request, response: GetTable.Response) -> None:
        if not request.capture_id or request.capture_id != self._kept.capture.id:
            raise LadiError("that table image is no longer kept; take another")
        response.table = self._kept


def _take_pixels(image: Image) -> np.ndarray:
    """Empties the message, which the executor would keep in memory until the table image is published."""
    pixels = images.to_bgr(image)
    image.data = b""
    return pixels


def main() -> int:
    return run(Preprocessing, feeds_this_pc=True)
