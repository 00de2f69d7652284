"""A capture's failure as an operator can act on it."""

import re

from ladi_ros.msg import Failure, Progress
from ladi_ros.ros.health import NEEDED, OPTIONAL, plain_name

STAGE_NODES = {
    Progress.LIGHTING: "lighting_control",
    Progress.CAMERA: "camera/camera_driver",
    Progress.PREPROCESSING: "preprocessing",
    Progress.SEGMENTATION: "segmentation",
    Progress.POSTPROCESSING: "postprocessing",
    Progress.SPECIES: "species_identification",
    Progress.DELIVERY: "cutter_interface",
}
NODE_NAME = re.compile(rf"\b({'|'.join(name for name in NEEDED | OPTIONAL if name != 'cell')})\b(?![/.]\w)")
AGAIN = "Inspect the hide again."
ADVICE = {
    Failure.ERROR: "Put that right, then inspect the hide again.",
    Failure.UNAVAILABLE: "Wait until the page says Cell ready, then inspect the hide again.",
    Failure.TIMEOUT: f"{AGAIN} If it fails twice, call maintenance.",
    Failure.DROPPED: AGAIN,
    Failure.INTERNAL: "This is a fault in the program. Put the hide aside, and call maintenance.",
    Failure.CANCELLED: "Nothing was sent to the cutter.",
}


def failure_words(failure: Failure) -> str:
    """What went wrong in the parts' plain names, and what to do."""
    text = NODE_NAME.sub(lambda found: plain_name(found[0]).lower(), failure.text).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}. {ADVICE.get(failure.code, '')}".strip()
