"""The settings of camera_driver."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path

from ladi_ros.config.settings import REQUIRED, setting
from ladi_ros.errors import LadiError

# GenICam's names for pixel formats, and ROS's.
ENCODINGS = {
    "BayerRG8": "bayer_rggb8",
    "BayerGR8": "bayer_grbg8",
    "BayerGB8": "bayer_gbrg8",
    "BayerBG8": "bayer_bggr8",
    "RGB8": "rgb8",
    "RGB8Packed": "rgb8",
    "BGR8": "bgr8",
    "BGR8Packed": "bgr8",
    "Mono8": "mono8",
}
FAULTS = ("none", "unplugged", "partial", "dark", "cropped", "frozen", "knocked")


@dataclass(frozen=True)
class AravisSettings:
    pixel_format: str | None = setting(None, "Empty: the first of these that the camera has.", choices=list(ENCODINGS))
    features: str = setting("", "More GenICam features to set first, as `Name=value Name=value`.")
    search_network: bool = setting(False, "Broadcast on every network to find a GigE camera by its serial number.")


@dataclass(frozen=True)
class UvcSettings:
    fourcc: str = setting("YUYV", "How frames travel over USB.", choices=("YUYV", "MJPG"))
    skip_frames: int = setting(3, "Frames to drop while the sensor starts.", low=1, high=100)


@dataclass(frozen=True)
class SimulatedCameraSettings:
    seed: int = setting(0, "Added to the number that ends the hide id, to choose the hide.", low=0)
    look: str = setting("brown-on-green", "The colours of leather, table and pens, by the simulator's name for them.")
    size: tuple[int, int] = setting((1100, 900), "The picture's size, without a calibration.", low=200, high=14000)
    mm_per_px: float = setting(0.8, "The picture's scale, without a calibration.", low=0.05, high=10)
    optics: Path | None = setting(None, "A calibration file that has the true cameras. Empty: the one in calibration.")
    fault: str = setting("none", "What goes wrong.", choices=FAULTS)
    fault_every: int = setting(1, "The fault strikes every so many triggers.", low=1)
    knock_mm: float = setting(10.0, "How far the view of a knocked camera moves.", low=0, high=200)


@dataclass(frozen=True)
class CameraSettings:
    driver: str = setting(REQUIRED, "The kind of camera.", choices=("aravis", "uvc", "topic", "simulated", "folder"))
    address: str = setting("", "A GigE camera's IPv4 address, or a UVC camera's device, such as /dev/video0.")
    serial: str = setting("", "The serial number of a USB camera. A GigE camera with an address is checked against it.")
    exposure_ms: float = setting(10.0, "Exposure time.", low=0.001, high=10_000, live=True)
    gain: float | None = setting(None, "Gain in the camera's own unit, usually dB. Empty: the lowest.", live=True)
    width: int | None = setting(None, "Picture width in pixels. Empty: the camera's largest.", low=16, high=32_000)
    height: int | None = setting(None, "Picture height in pixels. Empty: the camera's largest.", low=16, high=32_000)
    timeout_s: float = setting(2.0, "How long to wait for a frame, beyond its exposure.", low=0.05, high=60)
    retries: int = setting(2, "How often a lost or partial frame is taken again.", low=0, high=10)
    allow_repeats: bool = setting(False, "Pass a frame that repeats an earlier one, as a folder's do in time.")
    topic: str = setting("", "The Image or CompressedImage topic of another ROS driver.")
    trigger_service: str = setting("", "That driver's std_srvs/Trigger service. Empty: the camera runs freely.")
    latency_ms: float = setting(
        100.0, "How long after its exposure ends a free-running camera's frame may be stamped.", low=0, high=10_000
    )
    folder: Path | None = setting(None, "The pictures that the folder camera serves.")
    calibration: Path | None = setting(None, "The table's calibration file, for camera_info and simulated optics.")
    aravis: AravisSettings = field(default_factory=AravisSettings)
    uvc: UvcSettings = field(default_factory=UvcSettings)
    simulated: SimulatedCameraSettings = field(default_factory=SimulatedCameraSettings)

    @property
    def is_usb3_vision(self) -> bool:
        return self.driver == "aravis" and not self.address and not self.aravis.search_network

    def __post_init__(self) -> None:
        # Otherwise one forgotten line would send made-up hides to a real cutter.
        if self.driver in ("simulated", "folder") and (self.address or self.serial or self.topic):
            raise LadiError(f"address, serial or topic is set, but driver is {self.driver}; set aravis, uvc or topic")
        if self.driver in ("folder", "topic") and not getattr(self, self.driver):
            raise LadiError(f"the {self.driver} camera needs {self.driver} to be set")
        if self.driver in ("aravis", "uvc") and not (self.address or self.serial):
            raise LadiError(f"the {self.driver} camera needs address or serial to be set")
        if self.driver == "aravis" and self.address:
            try:
                ipaddress.IPv4Address(self.address)
            except ValueError:
                raise LadiError(f"address must be four numbers, like 192.168.10.2, not {self.address!r}") from None
