"""The settings of plc_interface."""

from dataclasses import asdict, dataclass, field

from ladi_ros.config.settings import REQUIRED, setting
from ladi_ros.errors import LadiError

TEXTS = ("hide_id", "lot", "recipe", "result_hide_id")


def _address(default: int, description: str) -> int:
    return setting(default, description, low=0, high=65535)


@dataclass(frozen=True)
class Registers:
    """Holding registers of the PLC, counted from 0."""

    plc_heartbeat: int = _address(0, "Read: the PLC keeps changing it.")
    start: int = _address(1, "Read: a change from 0 starts a hide: 1 inspects, 2 stores, 3 locates.")
    hide_id: int = _address(10, "Read: text.")
    lot: int = _address(30, "Read: text.")
    recipe: int = _address(50, "Read: text.")
    cell_heartbeat: int = _address(100, "Written: counts the seconds.")
    answer: int = _address(101, "Written: what became of the start.")
    state: int = _address(102, "Written: what the cell is doing.")
    result: int = _address(103, "Written: where the latest hide stands.")
    result_hide_id: int = _address(110, "Written: that hide's id, as text.")


@dataclass(frozen=True)
class PlcSettings:
    host: str = setting(REQUIRED, "The PLC's address. It is the Modbus TCP server.")
    port: int = setting(502, "Its TCP port.", low=1, high=65535)
    unit: int = setting(1, "Its unit id.", low=0, high=255)
    period_s: float = setting(0.1, "How often the registers are read and written.", low=0.01, high=5)
    timeout_s: float = setting(1.0, "How long to wait for each answer.", low=0.05, high=30)
    heartbeat_timeout_s: float = setting(5.0, "A PLC whose heartbeat rests this long has stopped.", low=0.2, high=600)
    text_registers: int = setting(16, "The length of each text, at two bytes a register.", low=1, high=120)
    low_byte_first: bool = setting(False, "Whether a register's first character is in its low byte.")
    registers: Registers = field(default_factory=Registers)

    def __post_init__(self) -> None:
        if not self.host:
            raise LadiError("host must be set to the PLC's address")
        if self.heartbeat_timeout_s < 2 * self.period_s:
            raise LadiError("heartbeat_timeout_s must be at least twice period_s")
        owners: dict[int, str] = {}
        for name, first in asdict(self.registers).items():
            if first + self.length(name) > 65536:
                raise LadiError(f"registers.{name} runs past the last register, 65535")
            for address in range(first, first + self.length(name)):
                if owners.setdefault(address, name) != name:
                    raise LadiError(f"registers.{name} and registers.{owners[address]} both use register {address}")

    def length(self, name: str) -> int:
        return self.text_registers if name in TEXTS else 1
