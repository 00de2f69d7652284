"""A PLC on loopback: a Modbus TCP server, a heartbeat, and the steps of a program that starts hides."""

import socket
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ladi_ros.devices.plc.registers import RESULTS, STARTS, STATES, Answer, to_text, to_words
from ladi_ros.devices.plc.settings import PlcSettings

READ, WRITE = 3, 16  # Modbus's functions for several holding registers
Wait = Callable[[Callable[[], Any], str], Any]


class SimulatedPlc:
    """A context manager. `settings` are those with which plc_interface reaches it."""

    def __init__(self, settings: PlcSettings | None = None) -> None:
        self._server = socket.create_server(("127.0.0.1", 0))
        self.settings = replace(settings or PlcSettings("-"), host="127.0.0.1", port=self._server.getsockname()[1])
        self.registers = [0] * 2**16
        self.running = True  # if not, its heartbeat rests, as in a PLC that is switched to STOP
        self._peers: list[socket.socket] = []

    def __enter__(self) -> "SimulatedPlc":
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        self.disconnect()

    def __getitem__(self, name: str) -> Any:
        """A register by its setting's name: text, a state's or result's name, or a number."""
        first = getattr(self.settings.registers, name)
        words = self.registers[first : first + self.settings.length(name)]
        names = {"state": STATES, "result": RESULTS}.get(name)
        return to_text(words, self.settings) if name.endswith("hide_id") else names[words[0]] if names else words[0]

    def __setitem__(self, name: str, value: int | str) -> None:
        first = getattr(self.settings.registers, name)
        words = to_words(value, self.settings) if isinstance(value, str) else [value]
        self.registers[first : first + len(words)] = words

    def start(self, wait: Wait, hide_id: str, lot: str = "", recipe: str = "", flag: str = "") -> Answer:
        """As a PLC's program should do it. `wait` returns once its condition is true. `flag` is in STARTS."""
        wait(lambda: self["state"] in ("idle", "held", "fault") and not self["answer"], "the cell to be ready")
        self["hide_id"], self["lot"], self["recipe"] = hide_id, lot, recipe
        self["start"] = next((value for value in STARTS if STARTS[value] == flag), 1)
        answer = wait(lambda: self["answer"], "the cell's answer to the PLC")
        self["start"] = 0
        return Answer(answer)

    def disconnect(self) -> None:
        while self._peers:
            with suppress(OSError):
                self._peers.pop().shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while peer := self._server.accept()[0]:
                self._peers.append(peer)
                threading.Thread(target=self._serve, args=[peer], daemon=True).start()

    def _serve(self, peer: socket.socket) -> None:
        with peer, peer.makefile("rb") as stream, suppress(OSError, struct.error):
            while True:
                transaction, _, length, unit = struct.unpack(">HHHB", stream.read(7))
                answer = self._answer(stream.read(length - 1))
                peer.sendall(struct.pack(">HHHB", transaction, 0, len(answer) + 1, unit) + answer)

    def _answer(self, request: bytes) -> bytes:
        if self.running:
            self["plc_heartbeat"] = int(time.monotonic() * 10) % 2**16
        function, first, count = struct.unpack_from(">BHH", request)
        if function == READ:
            return struct.pack(f">BB{count}H", READ, 2 * count, *self.registers[first : first + count])
        if function == WRITE:
            self.registers[first : first + count] = struct.unpack_from(f">{count}H", request, 6)
            return request[:5]
        return bytes([function | 0x80, 1])
