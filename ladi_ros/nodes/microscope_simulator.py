"""A microscope that streams simulated grain, as a USB microscope's driver would."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.config.settings import setting
from ladi_ros.ros import images, qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.simulation.micrograph_coats import COATS
from ladi_ros.simulation.micrographs import render_micrograph
from ladi_ros.species.analysis import analyse
from ladi_ros.species.model import Sample, train
from ladi_ros.species.model_file import save_model

UM_PER_PX = 4.0
SPOTS = 3


@dataclass(frozen=True)
class MicroscopeSettings:
    species: str = setting("cow", "What lies under the microscope.", choices=list(COATS))
    seed: int = setting(1000, "Chooses the specimen.", low=0)
    period_s: float = setting(1.5, "The time between images.", low=0.05, high=60)


class MicroscopeSimulator(LadiNode):
    def __init__(self) -> None:
        super().__init__("microscope_simulator")
        settings = self.declare(MicroscopeSettings)
        self._images = cycle([_grain(settings.species, settings.seed, spot) for spot in range(SPOTS)])
        self._publisher = self.create_publisher(Image, "microscope/image_raw", qos.FRAMES)
        self.create_timer(settings.period_s, self._publish)

    def _publish(self) -> None:
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id="microscope")
        self._publisher.publish(images.to_message(next(self._images), header))


def _grain(species: str, seed: int, spot: int = 0) -> np.ndarray:
    return render_micrograph(species, seed, UM_PER_PX, looks=["plain"], spot=spot).image


def simulated_species_nodes(folder: Path) -> dict[str, dict[str, Any]]:
    """Train a model of simulated grain in the folder. Gives the nodes that use it, for SimulatedCell.start."""
    samples = [
        Sample(species, str(seed), analyse(_grain(species, seed), UM_PER_PX).features)
        for species in COATS
        for seed in range(3)
    ]
    path = folder.absolute() / "simulated-species.model"
    save_model(train(samples), path)
    return {"microscope_simulator": {}, "species_identification": {"model": path, "um_per_px": UM_PER_PX}}


def main() -> int:
    return run(MicroscopeSimulator)
