"""Any camera, with a second try for frames that were lost, and a refusal of frames that were seen before."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ladi_ros.devices.cameras.aravis import AravisCamera
from ladi_ros.devices.cameras.folder import FolderCamera
from ladi_ros.devices.cameras.interface import CameraFault, Driver, Frame, Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.cameras.uvc import UvcCamera
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import load_calibration

FRAMES_REMEMBERED = 1000
DRIVERS: dict[str, Callable[[CameraSettings], Driver]] = {
    "aravis": AravisCamera,
    "uvc": UvcCamera,
    "folder": FolderCamera,
}


class Camera:
    """`driver` makes the drivers that need ROS. While `commissioning`, a real camera reads no calibration."""

    def __init__(
        self,
        name: str,
        settings: CameraSettings,
        driver: Callable[[CameraSettings], Driver] | None = None,
        commissioning: bool = False,
    ) -> None:
        self.name, self.settings = name, settings
        file, calibration = settings.calibration, None
        if file and (not commissioning or (settings.driver == "simulated" and file.exists())):
            calibration = load_calibration(file, name)
            calibration.check_topic(name, settings.topic)
        self.lens = calibration.cameras[name].lens if calibration else None
        if settings.driver == "simulated":
            from ladi_ros.devices.cameras.simulated import SimulatedCamera  # the simulator needs 30 MB of libraries

            self._driver: Driver = SimulatedCamera(name, settings, calibration)
        else:
            self._driver = (driver or DRIVERS[settings.driver])(settings)
        self._seen: dict[int, str] = {}  # the hide id of each frame, by its checksum

    def grab(self, scene: Scene) -> Frame:
        tries = self.settings.retries + 1
        for attempt in range(tries):
            try:
                return self._unless_repeated(self._driver.expose(replace(scene, attempt=attempt)), scene)
            except CameraFault as error:
                # Closing also makes sure that a frame which is merely late cannot answer the next trigger.
                self.close()
                fault = error
        raise LadiError(f"camera {self.name}: {fault}" + (f" (tried {tries} times)" if tries > 1 else ""))

    def change(self, settings: CameraSettings) -> None:
        """Use another exposure or gain from the next frame on."""
        self.close()
        self.settings = self._driver.settings = settings

    def check(self) -> str:
        try:
            return self._driver.check()
        except CameraFault as fault:
            self.close()
            raise LadiError(f"camera {self.name}: {fault}") from fault

    def close(self) -> None:
        self._driver.close()

    def _unless_repeated(self, frame: Frame, scene: Scene) -> Frame:
        """A sensor's noise never repeats. A blank frame has none, and the inspection names it as dark or blown out."""
        is_file = self.settings.driver == "folder"  # which may be asked for one hide's picture twice
        if self.settings.allow_repeats or (is_file and scene.image_only) or not np.ptp(frame.pixels[::8, ::8]):
            return frame
        checksum = zlib.crc32(np.ascontiguousarray(frame.pixels[1:]).data)  # the first row may hold a counter
        if checksum in self._seen and not (is_file and self._seen[checksum] == scene.hide_id):
            self.close()
            raise LadiError(
                f"camera {self.name}: is frozen: it repeats the frame that it gave for {self._seen[checksum]!r}"
            )
        self._seen[checksum] = scene.hide_id
        if len(self._seen) > FRAMES_REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return frame
