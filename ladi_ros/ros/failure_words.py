"""A capture's failure as an operator can act on it."""

import re

from ladi_ros.config.nodes import NODES
from ladi_ros.msg import Failure
from ladi_ros.ros.health import plain_name

NAMES = "|".join([r"[\w/]+/camera_driver", *(name for name, role in NODES.items() if role.label and name != "cell")])
NODE_NAME = re.compile(rf"(?<![\w/'])({NAMES})\b(?![/.]\w)")  # but not within a path, or a quoted name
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
    text = NODE_NAME.sub(lambda found: (plain_name(found[0]) or found[0]).lower(), failure.text)
    text = text.removesuffix("; inspect again").rstrip(".")
    return f"{text[:1].upper()}{text[1:]}. {ADVICE.get(failure.code, '')}".strip()
