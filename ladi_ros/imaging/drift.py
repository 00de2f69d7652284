"""Whether each camera is still where it was calibrated, and the file that keeps its landmarks."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.hide import Reason
from ladi_ros.imaging.calibration import Calibration, CameraCalibration
from ladi_ros.imaging.landmarks import LEAST_SUPPORT, Landmarks

VERSION = 1
MAX_DRIFT_MM = 1.0
PARTS = ("corners", "pixels", "repeats", "confirmed")


@dataclass(frozen=True)
class Drift:
    camera: str
    text: str
    moved: bool = False  # so hides are held
    warning: bool = False
    mm: float = 0.0  # if it could be measured

    def __str__(self) -> str:
        return f"camera {self.camera} {self.text}"

    @property
    def reason(self) -> Reason:
        return Reason("camera_moved", f"Camera {self.camera} {self.text}. Put it back, or calibrate again.")


def reference_beside(calibration_file: Path) -> Path | None:
    """None for the shipped calibration: the package is not written to, and a simulated table changes with its look."""
    shipped = calibration_file.parts[-2:] == ("config", "simulated_calibration.yaml")
    return None if shipped else calibration_file.with_suffix(".reference.npz")


class Reference:
    """Each camera's landmarks. With a path they follow that file, which may be replaced or deleted at any time."""

    def __init__(self, calibration: Calibration, path: Path | None, limit_mm: float = MAX_DRIFT_MM) -> None:
        self._calibration, self._path, self._limit_mm = calibration, path, limit_mm
        self.landmarks: dict[str, Landmarks] = {}
        self.content = b""  # the landmarks, as a file
        self._on_disk = b""
        self._follow_file()

    def check(self, frames: Mapping[str, np.ndarray]) -> list[Drift]:
        """Compare each camera's frame (rows, columns, BGR), and learn from it what is not known yet."""
        self._follow_file()
        before = dict(self.landmarks)
        found = [self._check(name, frame) for name, frame in frames.items()]
        if self.landmarks != before:
            self.content = self._packed()
        return found

    def save(self) -> None:
        if self._path and self.content != self._on_disk:
            write_whole(self._path, self.content)
            self._on_disk = self.content

    def _check(self, name: str, frame: np.ndarray) -> Drift:
        blind = Drift(name, "sees too little that stays fixed, so a knock would go unnoticed", warning=True)
        if (known := self.landmarks.get(name)) is None:
            if (chosen := Landmarks.choose(self._calibration, name, frame)).support < 2 * LEAST_SUPPORT:
                return blind
            self.landmarks[name] = chosen
            return Drift(name, "had no reference to compare with")
        if (motion := known.measure(frame)) is None:
            lost = "has moved or is covered: it no longer sees what was fixed around the table"
            return Drift(name, lost, moved=True) if known.confirmed else blind
        if motion.drift_mm > self._limit_mm:
            return Drift(
                name, f"has moved by {motion.drift_mm:.1f} mm since it was calibrated", True, mm=motion.drift_mm
            )
        if not known.confirmed:
            self.landmarks[name] = known.keep(motion, frame)
        if motion.faint:
            return Drift(
                name, "sees only a faint texture, perhaps its sensor's own, so a knock may go unnoticed", warning=True
            )
        text = f"has drifted by {motion.drift_mm:.1f} mm of the {self._limit_mm:g} mm allowed"
        return Drift(name, text, warning=motion.drift_mm > self._limit_mm / 2, mm=motion.drift_mm)

    def _follow_file(self) -> None:
        content = self._path.read_bytes() if self._path and self._path.exists() else b""
        if content != self._on_disk:
            self.landmarks = self._unpacked(content) if content else {}
            self.content = self._on_disk = content

    def _packed(self) -> bytes:
        arrays: dict = {"version": VERSION}
        for name, landmarks in self.landmarks.items():
            key = _key(self._calibration.cameras[name])
            arrays |= {f"{key}_{part}": getattr(landmarks, part) for part in PARTS}
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    def _unpacked(self, content: bytes) -> dict[str, Landmarks]:
        try:
            arrays = dict(np.load(io.BytesIO(content)))
            if arrays["version"] > VERSION:
                raise LadiError(f"{self._path} has format version {arrays['version']}; this release reads {VERSION}")
            return {
                name: Landmarks(camera.mm_per_px, *(arrays[f"{key}_{part}"] for part in PARTS))
                for name, camera in self._calibration.cameras.items()
                if f"{(key := _key(camera))}_corners" in arrays
            }
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
            raise LadiError(f"{self._path} is damaged; if no camera has moved, delete it") from None


def _key(camera: CameraCalibration) -> str:
    """Landmarks belong to one place of one lens, so a new calibration leaves the old ones behind."""
    numbers = np.concatenate([camera.position, camera.rotation, camera.lens.matrix.ravel()])
    return hashlib.sha256(numbers.astype("<f8").tobytes()).hexdigest()[:16]
