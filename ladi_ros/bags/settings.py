"""The recorder's settings."""

from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import REQUIRED, setting


@dataclass(frozen=True)
class RecorderSettings:
    bag: Path = setting(REQUIRED, "The bag's folder. An earlier recording there is continued.")
    cameras: tuple[str, ...] = setting(("camera",), "The cameras to record, by their namespaces.")
    split_mb: float = setting(1000.0, "Once a file is this large, the next capture starts a new one.", low=0)
    min_free_mb: float = setting(1000.0, "With less free space, recording pauses to leave the cell room.", low=0)
