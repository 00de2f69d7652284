"""A light controller that only remembers its levels."""

from collections.abc import Sequence

from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import LadiError


class SimulatedLights:
    def __init__(self, settings: LightSettings) -> None:
        self._switches = settings.simulated
        self._levels = [0.0] * settings.channels
        self._times_on = 0

    def write(self, levels: Sequence[float]) -> None:
        self._times_on += any(levels)
        fault = self._switches.fault if any(levels) and self._times_on % self._switches.fault_every == 0 else "none"
        if fault == "unplugged":
            raise LadiError("the simulated light controller does not answer")
        self._levels = [0.0, *levels[1:]] if fault == "dead_channel" else list(levels)

    def read(self) -> Sequence[float]:
        return self._levels
