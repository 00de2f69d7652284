"""What the numbers in the PLC's registers mean, and the link that reads and writes them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Literal

from pymodbus import ModbusException
from pymodbus.client import ModbusTcpClient

from ladi_ros.devices.modbus import checked
from ladi_ros.devices.plc.settings import PlcSettings
from ladi_ros.errors import LadiError

# Each is written as its place in the list. A register that nobody has written yet reads as not ready, with no result.
STATES = ("not_ready", "idle", "busy", "table_free", "held", "fault")
RESULTS = ("", "inspecting", "delivered", "pending", "held", "rejected", "failed", "unknown", "stored", "located")
OPEN = ("inspecting", "pending", "held")  # results that can still change
UNKNOWN = "unknown"  # the cell was lost with the hide in hand, and only the store can tell
STARTS = {2: "store_only", 3: "locate"}  # the goal's flag for these values of `start`; any other inspects and delivers


class Answer(IntEnum):
    NONE = 0
    ACCEPTED = 1
    REFUSED = 2  # nothing was started
    IGNORED = 3  # start was already set when the link came up, and may have been served before


def to_words(text: str, settings: PlcSettings) -> list[int]:
    """UTF-8, cut or filled with zeros to the length of a text."""
    size = 2 * settings.text_registers
    data = text.encode()[:size].ljust(size, b"\0")
    return [int.from_bytes(data[index : index + 2], _order(settings)) for index in range(0, size, 2)]


def to_text(words: Sequence[int], settings: PlcSettings) -> str:
    """Up to the first zero byte, without the spaces around it. Raises ValueError if that is no printable text."""
    text = b"".join(word.to_bytes(2, _order(settings)) for word in words).partition(b"\0")[0].decode().strip()
    if not text.isprintable():
        raise ValueError(f"{text!r} holds a control character")
    return text


def _order(settings: PlcSettings) -> Literal["little", "big"]:
    return "little" if settings.low_byte_first else "big"


class Link:
    """One lasting connection, so that a PLC that has restarted always shows as a LadiError first."""

    def __init__(self, settings: PlcSettings) -> None:
        self._settings, self.name = settings, f"the PLC at {settings.host}:{settings.port}"
        self._client = ModbusTcpClient(settings.host, port=settings.port, timeout=settings.timeout_s, retries=0)

    def read(self, name: str) -> list[int]:
        return self._ask(self._client.read_holding_registers, name, count=self._settings.length(name)).registers

    def write(self, name: str, words: Sequence[int]) -> None:
        self._ask(self._client.write_registers, name, values=list(words))

    def close(self) -> None:
        self._client.close()

    def _ask(self, request: Any, name: str, **arguments: Any) -> Any:
        address = getattr(self._settings.registers, name)
        try:
            return checked(request(address, device_id=self._settings.unit, **arguments), self.name, address)
        except (ModbusException, OSError) as error:
            self.close()
            raise LadiError(f"{self.name} does not answer") from error
