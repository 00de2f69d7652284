"""The settings of preprocessing."""

from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import check_camera_names, setting
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.imaging.drift import MAX_DRIFT_MM, Reference, reference_beside


@dataclass(frozen=True)
class PreprocessingSettings:
    cameras: tuple[str, ...] = setting(("camera",), "The cameras' names, which are their namespaces.")
    calibration: Path | None = setting(None, "The table's calibration file, from `ladi calibrate`.")
    mm_per_px: float | None = setting(None, "The scale of one camera that has no calibration.", low=0.01, high=10)
    pairing_tolerance_s: float = setting(0.1, "Frames with stamps this close are one capture.", low=0, high=10)
    frame_timeout_s: float = setting(20.0, "How long a frame waits for those of the other cameras.", low=0.1, high=3600)
    max_drift_mm: float | None = setting(
        MAX_DRIFT_MM, "Hides are held once a camera's view has moved further. Empty: not checked.", low=0.2, high=50
    )
    reference: Path | None = setting(None, "The file of what stays fixed in each view. Empty: beside the calibration.")

    def __post_init__(self) -> None:
        check_camera_names(self.cameras)
        if self.calibration and self.mm_per_px:
            raise LadiError("set calibration or mm_per_px, not both")
        if not self.calibration and len(self.cameras) > 1:
            raise LadiError("calibration must be set to join several cameras")
        if not self.calibration and not self.mm_per_px:
            raise LadiError("calibration or mm_per_px must be set")

    def check_against(self, calibration: Calibration) -> None:
        if set(calibration.cameras) != set(self.cameras):
            raise LadiError(
                f"cameras is {', '.join(self.cameras)}, but {self.calibration} is for {', '.join(calibration.cameras)}"
            )

    def reference_for(self, calibration: Calibration) -> Reference | None:
        if not self.calibration or not self.max_drift_mm:
            return None
        return Reference(calibration, self.reference or reference_beside(self.calibration), self.max_drift_mm)
