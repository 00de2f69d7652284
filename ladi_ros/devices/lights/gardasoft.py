"""Gardasoft RT and PP controllers, by the ASCII commands of the RTxxx user manual, over TCP or RS-232.

A command ends with a carriage return, and its answer with the prompt `>`.
"""

import re
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import serial

from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import LadiError

CONTINUOUS_MODE = 0
LONGEST_ANSWER = 1000
HARMLESS_EVENTS = (128, 138)  # a light was connected; SafePower has finished training
ERRORS = {
    1: "a value is invalid",
    2: "the command is unknown",
    5: "a value is out of range",
    19: "the light has no rating",
    44: "the controller is too hot",
    129: "the light has no rating",
    130: "over temperature",
    131: "over current",
    132: "the light's rating could not be sensed",
}


class GardasoftLights:
    def __init__(self, settings: LightSettings) -> None:
        self._settings = settings
        self._port = settings.port or 30313
        place = f"at {settings.host}:{self._port}" if settings.host else f"on {settings.serial_port}"
        self._name = f"the Gardasoft controller {place}"

    def write(self, levels: Sequence[float]) -> None:
        self._ask([f"RS{channel},{round(level * 100, 1):g}" for channel, level in enumerate(levels, 1)])

    def read(self) -> Sequence[float]:
        reports = self._ask([f"ST{channel + 1}" for channel in range(self._settings.channels)])
        levels = [self._level(channel, report) for channel, report in enumerate(reports, 1)]
        # ST gives the setting, not what the light does. GR clears a fault as it reports it, so ask when it matters.
        if any(levels):
            for channel, code in re.findall(r"Evt\s*(\d+)\s*,\s*(\d+)", self._ask(["GR"])[0]):
                if int(code) not in HARMLESS_EVENTS:
                    raise LadiError(f"{self._name} reports {_meaning(code)} on channel {channel}")
        return levels

    def _level(self, channel: int, report: str) -> float:
        # The brightness is called S or SE, by series.
        found = re.search(rf"CH\s*0?{channel}\s*,\s*MD\s*(\d+).*?\bSE?\s*(\d+\.?\d*)", report, re.DOTALL)
        if not found:
            raise LadiError(f"{self._name} gives a status that cannot be read: {report.strip()!r}")
        if int(found[1]) != CONTINUOUS_MODE:
            raise LadiError(f"channel {channel} of {self._name} is not in continuous mode")
        return float(found[2]) / 100

    def _ask(self, commands: list[str]) -> list[str]:
        """Over a new connection each time, so that a controller that restarted or hung up costs no capture."""
        settings = self._settings
        try:
            with ExitStack() as stack:
                line: Any
                if settings.host:
                    link = stack.enter_context(
                        socket.create_connection((settings.host, self._port), settings.timeout_s)
                    )
                    line = link.makefile("rwb", buffering=0)
                else:
                    line = serial.Serial(settings.serial_port, settings.baud or 115200, timeout=settings.timeout_s)
                stack.enter_context(line)
                return [self._exchange(line, command) for command in commands]
        except OSError as error:
            raise LadiError(f"{self._name} does not answer: {error.strerror or error}") from error

    def _exchange(self, line: Any, command: str) -> str:
        line.write(f"{command}\r".encode())
        answer = ""
        while not answer.endswith(">"):
            if not (byte := line.read(1)) or len(answer) > LONGEST_ANSWER:
                raise LadiError(f"{self._name} does not answer {command}")
            answer += byte.decode("latin-1")
        if refusal := re.search(r"Err\s*(\d+)", answer):
            raise LadiError(f"{self._name} refuses {command} with {_meaning(refusal[1])}")
        return answer


def _meaning(code: str) -> str:
    return f"error {code} ({ERRORS.get(int(code), 'see its manual')})"
