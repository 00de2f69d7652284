"""Named patterns on any controller: written, read back, settled, and off again when idle."""

import time
from collections.abc import Sequence
from typing import Protocol

from ladi_ros.devices.lights.gardasoft import GardasoftLights
from ladi_ros.devices.lights.modbus import ModbusLights
from ladi_ros.devices.lights.settings import OFF, LightSettings
from ladi_ros.devices.lights.simulated import SimulatedLights
from ladi_ros.errors import LadiError

TOLERANCE = 0.02


class Controller(Protocol):
    """Levels run from 0 to 1. A failure is a LadiError, and the next call tries afresh."""

    def write(self, levels: Sequence[float]) -> None: ...

    def read(self) -> Sequence[float]: ...


def controller_for(settings: LightSettings) -> Controller:
    if settings.driver == "modbus":
        return ModbusLights(settings)
    return GardasoftLights(settings) if settings.driver == "gardasoft" else SimulatedLights(settings)


class Lighting:
    def __init__(self, settings: LightSettings) -> None:
        self.settings = settings
        self.pattern: str | None = None  # None while it is not known what the lights do
        self.levels: tuple[float, ...] = ()
        self._controller = controller_for(settings)
        self._switched_at = 0.0

    def show(self, pattern: str) -> None:
        """Returns once the lights are steady. Switching off fails if they had not stayed as they were set."""
        self.settings.levels(pattern)
        try:
            if pattern == OFF and self.pattern not in (OFF, None):
                self._confirm(self.pattern, "changed while they were on")
        finally:
            self._switch(pattern)

    def tend(self) -> None:
        """Call now and then: switches off idle lights and those in an unknown state, and notices a lost controller."""
        if self.pattern == OFF:
            self._confirm(OFF, "came on by themselves")
        elif self.pattern is None or time.monotonic() - self._switched_at > self.settings.idle_off_s:
            self._switch(OFF)

    def close(self) -> None:
        self._switch(OFF)

    def _switch(self, pattern: str) -> None:
        self.pattern = None
        self._controller.write(self.settings.levels(pattern))
        if pattern != OFF or self.settings.modbus.readback_inputs:
            time.sleep(self.settings.settle_s)
        self._confirm(pattern, f"did not take the pattern {pattern}")
        self._switched_at = time.monotonic()

    def _confirm(self, pattern: str, complaint: str) -> None:
        self.pattern = None
        self.levels = tuple(self._controller.read())
        for channel, (wanted, actual) in enumerate(zip(self.settings.levels(pattern), self.levels, strict=True), 1):
            if abs(wanted - actual) > TOLERANCE:
                raise LadiError(f"the lights {complaint}: channel {channel} reads {actual:.0%}, not {wanted:.0%}")
        self.pattern = pattern
