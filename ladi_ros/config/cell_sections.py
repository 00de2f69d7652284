"""Faults in the cell's file that no node would notice, as it would run on its defaults. For the doctor and launch."""

from collections.abc import Sequence

from ladi_ros.config.cell_file import CellFile
from ladi_ros.errors import LadiError

# Besides each camera's camera_driver.
NODES = (
    "cell",
    "cutter_interface",
    "lighting_control",
    "microscope_simulator",
    "postprocessing",
    "preprocessing",
    "recorder",
    "segmentation",
    "species_identification",
)


def check_sections(file: CellFile, cameras: Sequence[str]) -> str:
    if not file.sections_for_none_of([]):
        raise LadiError(f"{file.path} sets nothing; start from a copy of config/hardware.yaml")
    if strays := file.sections_for_none_of([*NODES, *(f"{name}/camera_driver" for name in cameras)]):
        raise LadiError(f"the section {strays[0]} is for no node of this cell; check its name and namespace")
    return f"every section of {file.path} is for a node"


def has_section(file: CellFile, node: str) -> bool:
    """One of its own: a section for every node does not count."""
    return bool(set(file.sections_for_none_of(["any_node"])) - set(file.sections_for_none_of([node])))
