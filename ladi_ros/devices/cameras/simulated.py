"""A camera that renders marked hides with known truth, and the calibration board."""

import re
import zlib
from functools import lru_cache

import cv2
import numpy as np

from ladi_ros.devices.cameras import rig
from ladi_ros.devices.cameras.interface import CameraFault, Driver, Frame, Scene
from ladi_ros.devices.cameras.settings import CameraSettings, SimulatedCameraSettings
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import Calibration, load_calibration
from ladi_ros.simulation.hides import SimulatedHide, render_hide, render_table
from ladi_ros.simulation.looks import Look, random_look
from ladi_ros.simulation.relaying import laid_again

EMPTY_TABLE = "empty"  # a hide id that starts so leaves the table bare
ASKEW = "askew"  # and one that starts so lies partly beyond it
FAULTS_BY_ID = ("frozen", "knocked")  # and one that starts so meets that fault in the first camera
BOARD_THICKNESS_MM = 5.0
FRESH_NOISE = 200  # samples whose last bit is new in each exposure
_bare_table = lru_cache(1)(render_table)  # every view of the board shows it


def simulated_hide(
    hide_id: str, settings: SimulatedCameraSettings, calibration: Calibration | None = None
) -> SimulatedHide:
    """The hide that lies on the table under this id. Every camera arrives at the same one, even after a restart."""
    offset = (0.15 * hide_id.startswith(ASKEW), 0.0)
    return render_hide(settings.seed + _number(hide_id), *_table(settings, calibration), offset=offset)


class SimulatedCamera(Driver):
    """With a calibration it is the camera of that name in it. Without, it sees the whole table, undistorted."""

    def __init__(self, name: str, settings: CameraSettings, calibration: Calibration | None) -> None:
        self._name, self.settings, self._first_settings = name, settings, settings
        self._optics = load_calibration(settings.simulated.optics, name) if settings.simulated.optics else calibration
        self._triggers, self._last_laid = 0, ""
        self._last: Frame | None = None
        render_table(size=(64, 64), look=settings.simulated.look)  # a wrong look stops start-up

    def expose(self, scene: Scene) -> Frame:
        self._triggers += scene.attempt == 0
        fault = self._fault(scene.hide_id)
        if fault in ("unplugged", "partial"):
            raise CameraFault("does not answer" if fault == "unplugged" else "sent a partial frame")
        if fault == "frozen" and self._last:
            return self._last
        picture = self._picture(scene, fault)
        if self.settings is not self._first_settings:
            picture = cv2.convertScaleAbs(
                picture, alpha=_sensitivity(self.settings) / _sensitivity(self._first_settings)
            )
        spots = np.random.default_rng(self._triggers).integers(picture.size, size=FRESH_NOISE)
        picture.flat[spots] ^= picture.flat[spots] > 1
        self._last = Frame(picture[: len(picture) // 2] if fault == "cropped" else picture)
        return self._last

    def check(self) -> str:
        return "simulated"

    def _fault(self, hide_id: str) -> str:
        is_first = not self._optics or self._name == next(iter(self._optics.cameras))
        settings = self.settings.simulated
        planned = settings.fault if self._triggers % settings.fault_every == 0 else "none"
        return next((fault for fault in FAULTS_BY_ID if is_first and hide_id.startswith(fault)), planned)

    def _picture(self, scene: Scene, fault: str) -> np.ndarray:
        settings, optics = self.settings.simulated, self._optics
        if scene.board or scene.hide_id.startswith(EMPTY_TABLE):
            picture = _bare_table(settings.seed, *_table(settings, optics)).copy()
        elif scene.laid_again:  # with no id, it is the hide that was inspected last
            picture = laid_again(simulated_hide(scene.hide_id or self._last_laid, settings, optics))[0].image
        else:
            picture, self._last_laid = simulated_hide(scene.hide_id, settings, optics).image, scene.hide_id
        picture = rig.under_lights(picture, (0.0,) if fault == "dark" else scene.light_levels)
        if not optics:
            if scene.board or fault == "knocked":
                raise LadiError(f"camera {self._name}: set simulated.optics, so that it has a place over the table")
            return picture
        camera = optics.cameras[self._name]
        if fault == "knocked":
            camera = rig.knocked(camera, (0.8 * settings.knock_mm, 0.6 * settings.knock_mm))
        frame = rig.photograph(camera, picture, optics.placement, optics.leather_thickness_mm)
        if not scene.board:
            return frame
        if scene.board_points is None:
            pose = rig.held_board(scene.board, camera, _number(scene.hide_id))
        else:
            pose = rig.lying_board(scene.board, scene.board_points, BOARD_THICKNESS_MM)
        return rig.photograph_board(camera, scene.board, *pose, frame)


def _number(hide_id: str) -> int:
    number = re.search(r"\d{1,18}$", hide_id)
    return int(number[0]) if number else zlib.crc32(hide_id.encode())


def _sensitivity(settings: CameraSettings) -> float:
    return settings.exposure_ms * 10 ** ((settings.gain or 0) / 20)


def _table(
    settings: SimulatedCameraSettings, calibration: Calibration | None
) -> tuple[tuple[int, int], float, Look | str]:
    """A cell keeps its table from hide to hide, so a random look follows the seed alone."""
    look = random_look(settings.seed) if settings.look == "random" else settings.look
    if calibration:
        return calibration.size, calibration.placement.mm_per_px, look
    return settings.size, settings.mm_per_px, look
