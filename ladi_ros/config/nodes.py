"""The one table of nodes. Launch files import it, so it needs only the standard library."""

from collections import namedtuple
from collections.abc import Iterable
from pathlib import PurePosixPath

# The nodes that every cell needs, in the order of their work. Each has the stage of a capture that fails without it,
# and the name that an operator knows it by.
Role = namedtuple("Role", ["stage", "label"], defaults=["", ""])
CELL = {
    "cell": Role(label="Cell controller"),
    "lighting_control": Role("lighting", "Lights"),
    "camera_driver": Role("camera", "Camera"),
    "preprocessing": Role("preprocessing", "Picture joining"),
    "segmentation": Role("segmentation", "Mark finding"),
    "postprocessing": Role("postprocessing", "Zone drawing"),
    "cutter_interface": Role("delivery", "Cutter link"),
}
UNLABELLED = dict.fromkeys(["plc_interface", "microscope_simulator", "recorder"], Role())
NODES = {**CELL, "species_identification": Role(label="Microscope"), **UNLABELLED}
# The stages that another node can take over, each with the topic that it takes, but for frames, and the one it gives.
VISION_TOPICS = {
    "preprocessing": ("", "table"),
    "segmentation": ("table", "classes"),
    "postprocessing": ("classes", "hide_map"),
}
VISION = tuple(VISION_TOPICS)


def with_cameras(nodes: Iterable[str], cameras: Iterable[str]) -> list[str]:
    """Names within the cell's namespace, where camera_driver stands for one for each camera."""
    drivers = [f"{camera}/camera_driver" for camera in cameras]
    return [name for node in nodes for name in (drivers if node == "camera_driver" else [node])]


def cell_namespace(pushed: str, given: str) -> str:
    """A relative namespace lies within one that an including launch file has pushed.

    Such a file often calls its own argument `namespace`, which launch then hands on to ours. That one counts once.
    """
    outer, inner = PurePosixPath("/", pushed), PurePosixPath(given)
    return str(outer if outer.parts[-len(inner.parts) :] == inner.parts else outer / inner)
