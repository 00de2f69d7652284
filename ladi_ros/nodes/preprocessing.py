"""Cameras' frames to the table image: paired by stamp, checked, rectified, evenly lit and stitched."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image

from ladi_ros.errors import LadiError
from ladi_ros.hide import Placement, Reason
from ladi_ros.imaging.admission import Admission
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.imaging.drift import Reference
from ladi_ros.imaging.pairing import FrameSet, Pairing
from ladi_ros.imaging.seams import seams_of
from ladi_ros.imaging.settings import PreprocessingSettings
from ladi_ros.imaging.stitching import Stitcher
from ladi_ros.msg import Capture, Document, Failure, HideMap, Outcome, Progress, TableImage
from ladi_ros.ros import handover, images, messages, qos, transforms
from ladi_ros.ros.base import LadiNode, Stage, run
from ladi_ros.srv import Announce, GetTable


class Preprocessing(LadiNode):
    def __init__(self) -> None:
        super().__init__("preprocessing")
        self._settings = settings = self.declare(PreprocessingSettings)
        self._stitcher, self._document = None, Document()
        self._placement = Placement(settings.mm_per_px or 0.0)
        if settings.calibration:
            calibration = load_calibration(settings.calibration)
            settings.check_against(calibration)
            self._stitcher, self._placement = Stitcher(calibration), calibration.placement
            self._seams, self._reference = seams_of(calibration), settings.reference_for(calibration)
            self._document = messages.document(settings.calibration.name, settings.calibration.read_bytes())
            self.create_publisher(Document, "calibration", qos.LATCHED).publish(self._document)
            transforms.publish_cameras(self, calibration)
        self._references, self._published_reference = self.create_publisher(Document, "reference", qos.LATCHED), b""

        self._pairing = Pairing(
            settings.cameras, settings.pairing_tolerance_s, settings.frame_timeout_s, self._offer, self._give_up
        )
        self._admission = Admission(self._join)
        self._infos: dict[str, CameraInfo] = {}
        self._kept = TableImage()
        self._stage = Stage(self, Progress.PREPROCESSING)
        self._tables = self.create_publisher(TableImage, "table", qos.FRAMES)
        self._view = images.View(self, "table_image")
        for name in settings.cameras:
            images.subscribe_to_camera(self, Image, f"{name}/image_raw", partial(self._add, name))
            note_info = partial(self._infos.__setitem__, name)
            self.create_subscription(CameraInfo, f"{name}/camera_info", note_info, qos_profile_sensor_data)
        self.create_subscription(Failure, "failure", self._forget, qos.EVENTS)
        self._maps = self.create_subscription(HideMap, "hide_map", self._hear_end, qos.EVENTS)
        self._outcomes = self.create_subscription(Outcome, "outcome", self._hear_end, qos.EVENTS)
        self.create_timer(0.2, self._tick)
        self.serve(Announce, "expect_frames", self._expect, diagnose=False)
        self.serve(GetTable, "get_table", self._get_table, diagnose=False)

    def _expect(self, request: Announce.Request, _: Announce.Response) -> None:
        self._pairing.expect(messages.nanoseconds(request.capture.stamp), request.capture, request.time_limit)
        self._admission.begin(request.capture.id, request.time_limit or self._settings.frame_timeout_s)

    def _forget(self, failure: Failure) -> None:
        self._pairing.abandon(lambda capture: capture.id == failure.capture.id)
        self._admission.end(failure.capture.id)

    def _hear_end(self, message: HideMap | Outcome) -> None:
        if isinstance(message, Outcome) or not self._outcomes.get_publisher_count():
            self._admission.end(message.capture.id)

    def _tick(self) -> None:
        self._pairing.expire()
        self._admission.advance()
        if dropped := self._admission.dropped_frames:
            self.report(DiagnosticStatus.OK, f"{dropped} streamed frames dropped", "stream")

    def _add(self, name: str, image: Image) -> None:
        self._pairing.add(name, messages.nanoseconds(image.header.stamp), image)

    def _offer(self, frames: FrameSet) -> None:
        (self._admission.offer if frames.job is None else self._join)(frames)

    def _give_up(self, frames: FrameSet, text: str) -> None:
        if frames.job is None and self._admission.busy:
            self._admission.drop(frames)
        else:
            self._stage.fail(self._capture(frames), Failure.TIMEOUT, text)

    def _join(self, frames: FrameSet) -> None:
        capture = self._capture(frames)
        awaited = self._maps.get_publisher_count() and not capture.image_only
        self._admission.begin(capture.id, self._settings.frame_timeout_s if awaited else 0)
        with self._stage.working(capture):
            picture, reasons = self._table_image({name: _take_pixels(image) for name, image in frames.frames.items()})
            header, placement = messages.header(capture), messages.placement_to_message(self._placement)
            image = images.to_message(picture, header)
            table = TableImage(header=header, capture=capture, placement=placement, image=image)
            table.reasons = [messages.reason_to_message(reason) for reason in reasons]
            if capture.image_only:
                self._kept = table
            else:
                self._kept = TableImage()
                handover.publish(self, self._tables, table)
            self._view.show(image)

    def _table_image(self, pictures: dict[str, np.ndarray]) -> tuple[np.ndarray, list[Reason]]:
        if not self._stitcher:
            return pictures.popitem()[1], []
        for name, info in self._infos.items():
            offset, binning = (info.roi.x_offset, info.roi.y_offset), (info.binning_x, info.binning_y)
            self._stitcher.calibration.check_lens(name, np.reshape(info.k, (3, 3)), offset, binning)
        self._stitcher.check(pictures)  # first, or the reference would learn from a wrong frame
        with ThreadPoolExecutor(1) as beside:  # the other checks use only one core
            picture = beside.submit(self._stitcher.stitch, pictures)
            moved = self._check_drift(self._reference, pictures) if self._reference else []
            reasons = moved or [reason for seam in self._seams if (reason := seam.check(pictures))]
        return picture.result(), reasons

    def _check_drift(self, reference: Reference, pictures: dict[str, np.ndarray]) -> list[Reason]:
        drifts = reference.check(pictures)
        for drift in drifts:
            # Not an error, which would keep a PLC from starting the capture that clears it.
            level = DiagnosticStatus.WARN if drift.moved or drift.warning else DiagnosticStatus.OK
            self.report(level, str(drift), f"drift of {drift.camera}")
        if reference.content != self._published_reference:
            self._published_reference = reference.content
            self._references.publish(messages.document("reference", reference.content))
        try:
            reference.save()
        except OSError as error:
            text = f"a knock would go unnoticed over a restart, since the reference cannot be saved: {error}"
            self.report(DiagnosticStatus.WARN, text, "reference")
        return [drift.reason for drift in drifts if drift.moved]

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
