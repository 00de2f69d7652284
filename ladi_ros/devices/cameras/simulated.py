"""A camera that renders marked hides with known truth."""

import re
import zlib

from ladi_ros.devices.cameras.interface import CameraFault, Frame, Scene
from ladi_ros.devices.cameras.rig import photograph, under_lights
from ladi_ros.devices.cameras.settings import SimulatedCameraSettings
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.simulation.hides import SimulatedHide, render_hide, render_table

EMPTY_TABLE = "empty"  # a hide id that starts so leaves the table bare
ASKEW = "askew"  # and one that starts so lies partly beyond it


def simulated_hide(
    hide_id: str, settings: SimulatedCameraSettings, calibration: Calibration | None = None
) -> SimulatedHide:
    """The hide that lies on the table under this id. Every camera arrives at the same one, even after a restart."""
    number = re.search(r"\d{1,18}$", hide_id)
    seed = settings.seed + (int(number[0]) if number else zlib.crc32(hide_id.encode()))
    offset = (0.15 * hide_id.startswith(ASKEW), 0.0)
    return render_hide(seed, *_table(settings, calibration), settings.look, offset=offset)


class SimulatedCamera:
    """With a calibration it is the camera of that name in it. Without, it sees the whole table, undistorted."""

    def __init__(self, name: str, settings: SimulatedCameraSettings, calibration: Calibration | None) -> None:
        self._name, self._settings, self._calibration = name, settings, calibration
        self._triggers = 0
        render_table(size=(64, 64), look=settings.look)  # a wrong look stops start-up

    def expose(self, scene: Scene) -> Frame:
        settings, calibration = self._settings, self._calibration
        self._triggers += scene.attempt == 0
        fault = settings.fault if self._triggers % settings.fault_every == 0 else "none"
        if fault in ("unplugged", "partial"):
            raise CameraFault("does not answer" if fault == "unplugged" else "sent a partial frame")
        if scene.hide_id.startswith(EMPTY_TABLE):
            picture = render_table(settings.seed, *_table(settings, calibration), settings.look)
        else:
            picture = simulated_hide(scene.hide_id, settings, calibration).image
        picture = under_lights(picture, (0.0,) if fault == "dark" else scene.light_levels)
        if calibration:
            camera = calibration.cameras[self._name]
            picture = photograph(camera, picture, calibration.placement, calibration.leather_thickness_mm)
        return Frame(picture[: len(picture) // 2] if fault == "cropped" else picture)

    def check(self) -> str:
        return "simulated"

    def close(self) -> None:
        """Nothing is kept open."""


def _table(settings: SimulatedCameraSettings, calibration: Calibration | None) -> tuple[tuple[int, int], float]:
    return (calibration.size, calibration.placement.mm_per_px) if calibration else (settings.size, settings.mm_per_px)
