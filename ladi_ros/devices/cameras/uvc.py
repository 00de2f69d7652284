"""USB Video Class cameras, through OpenCV's Video4Linux backend."""

from pathlib import Path

import cv2

from ladi_ros.devices.cameras.interface import CameraFault, Driver, Frame, Scene
from ladi_ros.devices.cameras.settings import CameraSettings

BY_ID = Path("/dev/v4l/by-id")
NO_DROP = Path("/sys/module/uvcvideo/parameters/nodrop")
MANUAL_EXPOSURE = 1  # V4L2_EXPOSURE_MANUAL
LARGEST = 32_000  # the driver picks the nearest size that the camera has


class UvcCamera(Driver):
    """UVC has no trigger, and queues old frames. So the stream starts anew for each picture."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings

    def expose(self, scene: Scene) -> Frame:
        device = self._device()
        video = cv2.VideoCapture(str(device), cv2.CAP_V4L2)
        try:
            if not video.isOpened():
                raise CameraFault(f"cannot open {device}: is it in use, and is this user in the group video?")
            self._configure(video)
            for _ in range(self.settings.uvc.skip_frames + 1):
                whole, pixels = video.read()
                if not whole:
                    raise CameraFault(f"{device} sent no whole frame")
        finally:
            video.release()
        height, width = pixels.shape[:2]
        if (self.settings.width or width, self.settings.height or height) != (width, height):
            raise CameraFault(f"does not have the width and height that are set; its nearest is {width} x {height}")
        return Frame(pixels)

    def check(self) -> str:
        return str(self._device())

    def _device(self) -> Path:
        # The kernel only flags such a frame, and OpenCV ignores the flag.
        if NO_DROP.exists() and NO_DROP.read_text().strip() != "0":
            raise CameraFault(
                "this kernel passes on corrupt frames; put the line `options uvcvideo nodrop=0` "
                "into /etc/modprobe.d/ladi.conf, and restart"
            )
        if self.settings.address:
            if not Path(self.settings.address).exists():
                raise CameraFault(f"there is no {self.settings.address}")
            return Path(self.settings.address)
        # udev names each camera usb-VENDOR_MODEL_SERIAL-video-index0.
        for link in BY_ID.glob("*-video-index0"):
            if link.name.endswith(f"_{self.settings.serial}-video-index0"):
                return link
        raise CameraFault(f"serial {self.settings.serial} not found in {BY_ID}")

    def _configure(self, video: cv2.VideoCapture) -> None:
        settings = self.settings
        video.set(cv2.CAP_PROP_FOURCC, int.from_bytes(settings.uvc.fourcc.encode(), "little"))
        video.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width or LARGEST)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height or LARGEST)
        # Not every camera has these three.
        video.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        video.set(cv2.CAP_PROP_AUTO_WB, 0)
        if not video.set(cv2.CAP_PROP_GAIN, settings.gain or 0) and settings.gain:  # V4L2 raises 0 to the lowest
            raise CameraFault("has no gain to set")
        exposure = max(1, round(settings.exposure_ms * 10))  # V4L2 counts 100 µs
        video.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
        video.set(cv2.CAP_PROP_EXPOSURE, exposure)
        if abs(video.get(cv2.CAP_PROP_EXPOSURE) - exposure) > 0.1 * exposure:  # V4L2 clamps a value in silence
            raise CameraFault(f"refuses an exposure of {settings.exposure_ms:g} ms")
