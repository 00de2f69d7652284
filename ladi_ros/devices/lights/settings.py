"""The settings of lighting_control."""

from dataclasses import dataclass, field

from ladi_ros.config.settings import setting
from ladi_ros.errors import LadiError

OFF = "off"


@dataclass(frozen=True)
class ModbusSettings:
    unit: int = setting(1, "The controller's unit (slave) id.", low=0, high=255)
    kind: str = setting("holding", "Dimmers are holding registers; relays are coils.", choices=("holding", "coil"))
    addresses: tuple[int, ...] = setting(
        tuple(range(8)), "Each channel's register or coil, counted from 0: register 40001 is 0.", low=0, high=65535
    )
    full_scale: int = setting(100, "The register value that means 100 %.", low=1, high=65535)
    readback_inputs: tuple[int, ...] = setting(
        (), "Input registers with each channel's actual level. Empty: read back what was written.", low=0, high=65535
    )
    parity: str = setting("E", "Parity of an RTU line: even, odd or none.", choices=("E", "O", "N"))
    stop_bits: int = setting(1, "Stop bits of an RTU line.", choices=(1, 2))

    def __post_init__(self) -> None:
        if len(set(self.addresses)) < len(self.addresses):
            raise LadiError("modbus.addresses has the same address twice")


@dataclass(frozen=True)
class SimulatedLightSettings:
    fault: str = setting("none", "What goes wrong.", choices=("none", "unplugged", "dead_channel"))
    fault_every: int = setting(1, "The fault strikes every so many times that the lights go on.", low=1)


@dataclass(frozen=True)
class LightSettings:
    driver: str = setting("simulated", "The kind of controller.", choices=("simulated", "modbus", "gardasoft"))
    host: str = setting("", "The controller's address, if it is on Ethernet.")
    port: int | None = setting(None, "Its TCP port. Empty: 502 for Modbus, 30313 for Gardasoft.", low=1, high=65535)
    serial_port: str = setting("", "Its serial device, such as /dev/ttyUSB0, in place of a host.")
    baud: int | None = setting(None, "Line speed. Empty: 19200 for Modbus, 115200 for Gardasoft.", low=300, high=4e6)
    timeout_s: float = setting(1.0, "How long to wait for each answer.", low=0.05, high=30)
    channels: int = setting(8, "How many channels there are.", low=1, high=64)
    patterns: dict[str, tuple[float, ...]] = setting(
        {"inspect": (100.0,)}, "Named patterns: per cent for each channel, or one value for all.", low=0, high=100
    )
    settle_s: float = setting(0.1, "How long the lights need to become steady.", low=0, high=10)
    idle_off_s: float = setting(60.0, "Lights that were left on go off after this time.", low=0.1, high=86400)
    modbus: ModbusSettings = field(default_factory=ModbusSettings)
    simulated: SimulatedLightSettings = field(default_factory=SimulatedLightSettings)

    def __post_init__(self) -> None:
        if self.driver == "simulated" and (self.host or self.serial_port):
            raise LadiError("host or serial_port is set, but driver is simulated; set driver to modbus or gardasoft")
        if self.driver != "simulated" and bool(self.host) == bool(self.serial_port):
            raise LadiError(f"{self.driver} lights need either host or serial_port")
        if OFF in self.patterns:
            raise LadiError("patterns.off is built in, and cannot be changed")
        lists = {f"patterns.{name}": levels for name, levels in self.patterns.items() if len(levels) != 1}
        if self.driver == "modbus":
            lists["modbus.addresses"] = self.modbus.addresses
            if self.modbus.readback_inputs:
                lists["modbus.readback_inputs"] = self.modbus.readback_inputs
        for name, values in lists.items():
            if len(values) != self.channels:
                raise LadiError(f"{name} has {len(values)} values, but channels is {self.channels}")

    def levels(self, pattern: str) -> tuple[float, ...]:
        """From 0 to 1, for each channel."""
        patterns = {**self.patterns, OFF: (0.0,)}
        if pattern not in patterns:
            raise LadiError(f"there is no light pattern {pattern!r}; known are {', '.join(patterns)}")
        return tuple(percent / 100 for percent in patterns[pattern]) * (self.channels // len(patterns[pattern]))
