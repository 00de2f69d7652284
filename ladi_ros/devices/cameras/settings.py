"""The settings of camera_driver."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.settings import setting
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
    fault: str = setting("none", "What goes wrong.", choices=("none", "unplugged", "partial", "dark", "cropped"))
    fault_every: int = setting(1, "The fault strikes every so many triggers.", low=1)


@dataclass(frozen=True)
class CameraSettings:
    driver: str = setting("simulated", "The kind of camera.", choices=("simulated", "folder", "aravis", "uvc"))
    address: str = setting("", "A GigE camera's IPv4 address, or a UVC camera's device, such as /dev/video0.")
    serial: str = setting("", "The serial number of a USB camera. A GigE camera with an address is checked against it.")
    exposure_ms: float = setting(10.0, "Exposure time.", low=0.001, high=10_000)
    gain: float = setting(0.0, "Gain in the camera's own unit, which is dB for most GenICam cameras.", low=0)
    width: int | None = setting(None, "Picture width in pixels. Empty: the camera's largest.", low=16, high=32_000)
    height: int | None = setting(None, "Picture height in pixels. Empty: the camera's largest.", low=16, high=32_000)
    timeout_s: float = setting(2.0, "How long to wait for a frame, beyond its exposure.", low=0.05, high=60)
    retries: int = setting(2, "How often a lost or partial frame is taken again.", low=0, high=10)
    folder: Path | None = setting(None, "The pictures that the folder camera serves.")
    calibration: Path | None = setting(None, "The table's calibration file, for camera_info and simulated optics.")
    aravis: AravisSettings = field(default_factory=AravisSettings)
    uvc: UvcSettings = field(default_factory=UvcSettings)
    simulated: SimulatedCameraSettings = field(default_factory=SimulatedCameraSettings)

    def __post_init__(self) -> None:
        # Otherwise one forgotten line would send made-up hides to a real cutter.
        if self.driver in ("simulated", "folder") and (self.address or self.serial):
            raise LadiError(f"address or serial is set, but driver is {self.driver}; set driver to aravis or uvc")
        if self.driver == "folder" and not self.folder:
            raise LadiError("the folder camera needs folder to be set")
        if self.driver in ("aravis", "uvc") and not (self.address or self.serial):
            raise LadiError(f"the {self.driver} camera needs address or serial to be set")
        if self.driver == "aravis" and self.address:
            try:
                ipaddress.IPv4Address(self.address)
            except ValueError:
                raise LadiError(f"address must be four numbers, like 192.168.10.2, not {self.address!r}") from None


def check_drivers(file: CellFile, cameras: Sequence[str]) -> None:
    for name in cameras:
        file.settings(_NamedDriver, f"{name}/camera_driver")


@dataclass(frozen=True)
class _NamedDriver(CameraSettings):
    driver: str = ""

    def __post_init__(self) -> None:
        if not self.driver:
            raise LadiError("driver must be set, such as aravis or uvc, or the cell would inspect simulated hides")
