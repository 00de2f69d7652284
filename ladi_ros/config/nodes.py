"""The one table of nodes. Launch files import it, so it needs only the standard library."""

from collections.abc import Iterable

# The nodes that every cell needs, in the order of their work, and the stage of a capture that fails without each.
CELL = {
    "cell": "",
    "lighting_control": "lighting",
    "camera_driver": "camera",
    "preprocessing": "preprocessing",
    "segmentation": "segmentation",
    "postprocessing": "postprocessing",
    "cutter_interface": "delivery",
}
VISION = ("preprocessing", "segmentation", "postprocessing")
NODES = (*CELL, "species_identification", "microscope_simulator", "recorder")


def with_cameras(nodes: Iterable[str], cameras: Iterable[str]) -> list[str]:
    """Names within the cell's namespace, where camera_driver stands for one for each camera."""
    drivers = [f"{camera}/camera_driver" for camera in cameras]
    return [name for node in nodes for name in (drivers if node == "camera_driver" else [node])]
