"""Dimmers or relays behind Modbus TCP or RTU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pymodbus import ModbusException
from pymodbus.client import ModbusSerialClient, ModbusTcpClient

from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.devices.modbus import checked
from ladi_ros.errors import LadiError


class ModbusLights:
    def __init__(self, settings: LightSettings) -> None:
        self._map = settings.modbus
        self._client: ModbusTcpClient | ModbusSerialClient
        if settings.host:
            port = settings.port or 502
            self._name = f"the Modbus light controller at {settings.host}:{port}"
            self._client = ModbusTcpClient(settings.host, port=port, timeout=settings.timeout_s, retries=1)
        else:
            self._name = f"the Modbus light controller on {settings.serial_port}"
            self._client = ModbusSerialClient(
                settings.serial_port,
                baudrate=settings.baud or 19200,
                parity=self._map.parity,
                stopbits=self._map.stop_bits,
                timeout=settings.timeout_s,
                retries=1,
            )

    def write(self, levels: Sequence[float]) -> None:
        with self._connection():
            for address, level in zip(self._map.addresses, levels, strict=True):
                if self._map.kind == "coil":
                    self._ask(self._client.write_coil, address, level > 0)
                else:
                    self._ask(self._client.write_register, address, round(level * self._map.full_scale))

    def read(self) -> Sequence[float]:
        inputs, addresses = self._map.readback_inputs, self._map.addresses
        with self._connection():
            if self._map.kind == "coil" and not inputs:
                return [float(self._ask(self._client.read_coils, address).bits[0]) for address in addresses]
            read = self._client.read_input_registers if inputs else self._client.read_holding_registers
            return [self._ask(read, address).registers[0] / self._map.full_scale for address in inputs or addresses]

    @contextmanager
    def _connection(self) -> Iterator[None]:
        """A new one each time, so that a controller that restarted costs no capture."""
        try:
            if not self._client.connect():
                raise LadiError(f"cannot connect to {self._name}")
            yield
        except (ModbusException, OSError) as error:
            raise LadiError(f"{self._name} does not answer") from error
        finally:
            self._client.close()

    def _ask(self, request: Any, address: int, *value: int) -> Any:
        return checked(request(address, *value, device_id=self._map.unit), self._name, address)
