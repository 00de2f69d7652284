"""Any camera, with a second try for frames that were lost."""

from dataclasses import replace

from ladi_ros.devices.cameras.aravis import AravisCamera
from ladi_ros.devices.cameras.folder import FolderCamera
from ladi_ros.devices.cameras.interface import CameraFault, Driver, Frame, Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.cameras.simulated import SimulatedCamera
from ladi_ros.devices.cameras.uvc import UvcCamera
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import load_calibration


class Camera:
    def __init__(self, name: str, settings: CameraSettings) -> None:
        self.name, self.settings = name, settings
        calibration = load_calibration(settings.calibration) if settings.calibration else None
        if calibration and name not in calibration.cameras:
            raise LadiError(f"{settings.calibration} has no camera {name}, only {', '.join(calibration.cameras)}")
        self.lens = calibration.cameras[name].lens if calibration else None
        self._driver: Driver
        if settings.driver == "simulated":
            self._driver = SimulatedCamera(name, settings.simulated, calibration)
        elif settings.driver == "folder" and settings.folder:
            self._driver = FolderCamera(settings.folder)
        else:
            self._driver = AravisCamera(settings) if settings.driver == "aravis" else UvcCamera(settings)

    def grab(self, scene: Scene) -> Frame:
        tries = self.settings.retries + 1
        for attempt in range(tries):
            try:
                return self._driver.expose(replace(scene, attempt=attempt))
            except CameraFault as error:
                # Closing also makes sure that a frame which is merely late cannot answer the next trigger.
                self.close()
                fault = error
        raise LadiError(f"camera {self.name}: {fault}" + (f" (tried {tries} times)" if tries > 1 else ""))

    def check(self) -> str:
        try:
            return self._driver.check()
        except CameraFault as fault:
            self.close()
            raise LadiError(f"camera {self.name}: {fault}") from fault

    def close(self) -> None:
        self._driver.close()
