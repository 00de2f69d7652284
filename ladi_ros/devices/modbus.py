"""What the lights and the PLC share of Modbus."""

import logging
from typing import Any

from ladi_ros.errors import LadiError

EXCEPTIONS = {1: "illegal function", 2: "illegal address", 3: "illegal value", 4: "device failure", 6: "device busy"}

# pymodbus would print each failure a second time, with a dump of frames.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


def checked(answer: Any, device: str, address: int) -> Any:
    if answer.isError():
        cause = EXCEPTIONS.get(answer.exception_code, f"exception {answer.exception_code}")
        raise LadiError(f"{device} refuses address {address}: {cause}")
    return answer
