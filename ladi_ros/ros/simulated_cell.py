"""The whole cell on simulated hardware, as config/simulation.yaml describes it, with all its files in one folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.nodes import CELL, with_cameras
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.cameras.simulated import simulated_hide
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.msg import Outcome
from ladi_ros.ros import images
from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import Processes, config_file
from ladi_ros.segmentation.recipes.recipe import save_recipe
from ladi_ros.segmentation.recipes.teaching import teach
from ladi_ros.simulation.hides import SimulatedHide
from ladi_ros.srv import GetTable


class SimulatedCell:
    def __init__(self, processes: Processes, client: Client, folder: Path, calibration: Path | None = None) -> None:
        self._processes, self._client = processes, client
        self.folder = folder.absolute()
        self.config = config_file("simulation.yaml")
        self.calibration_file = calibration or config_file("simulated_calibration.yaml")
        self.calibration = load_calibration(self.calibration_file)
        self._camera = CellFile(self.config).settings(CameraSettings, "camera_driver")
        # Each node's name, and the parameters that it gets on top of the configuration. Change them before start().
        names = with_cameras(CELL, self.calibration.cameras)
        self.nodes: dict[str, dict[str, Any]] = {name: {"calibration": self.calibration_file} for name in names}
        self.nodes["segmentation"]["recipes"] = self.folder / "recipes"
        self.nodes["cutter_interface"].update(
            output_folder=self.folder, hot_folder=self.folder / "cutter", store_folder=self.folder / "store"
        )

    def start(self, more: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        """Start the nodes, with more nodes or parameters if given, and wait until all are running."""
        for name, parameters in (more or {}).items():
            self.nodes.setdefault(name, {}).update(parameters)
        (self.folder / "cutter").mkdir(parents=True, exist_ok=True)
        for name, parameters in self.nodes.items():
            self._processes.start(name, parameters, [self.config])
        self._client.wait_for_nodes(self.nodes)

    def hide(self, hide_id: str) -> SimulatedHide:
        """What lies on the table under this id, with its truth."""
        return simulated_hide(hide_id, self._camera.simulated, self.calibration)

    def teach(self, recipe: str, hide_id: str = "sample-0") -> None:
        """Make a recipe from the cameras' picture of a hide, and the few strokes that a person would paint on it."""
        outcome = self._client.inspect(hide_id=hide_id, image_only=True).outcome
        if outcome.state != Outcome.CAPTURED:
            raise LadiError(f"there is no picture to teach from: {outcome.failure.text}")
        table = self._client.call(GetTable, "get_table", capture_id=outcome.capture.id).table
        taught = teach(images.to_bgr(table.image), self.hide(hide_id).labels, self.calibration.placement.mm_per_px)
        save_recipe(taught, self.folder / "recipes" / f"{recipe}.recipe")
