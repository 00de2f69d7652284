"""Light controllers that speak their protocols on loopback or on a pseudo-terminal. They share no code with ours."""

import os
import re
import select
import socket
import struct
import threading
import tty
from contextlib import suppress


class Peer:
    """A context manager. `unplugged` makes it silent; `on_write` is called after each change."""

    def __init__(self, serial=False):
        self.unplugged, self.on_write, self.serial = False, lambda: None, serial
        self._ended = False
        if serial:
            self._master, self._slave = os.openpty()
            tty.setraw(self._slave)
            self.link = {"serial_port": os.ttyname(self._slave)}
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.link = {"host": "127.0.0.1", "port": self._listener.getsockname()[1]}
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._ended = True
        self._thread.join()
        if self.serial:
            os.close(self._master)
            os.close(self._slave)
        else:
            self._listener.close()

    def _run(self):
        while not self._ended:
            if self.serial:
                self._talk(self._master)
            elif select.select([self._listener], [], [], 0.05)[0]:
                with self._listener.accept()[0] as connection, suppress(OSError):
                    self._talk(connection.fileno())

    def _talk(self, line):
        request = b""
        while not self._ended:
            if select.select([line], [], [], 0.05)[0]:
                if not (byte := os.read(line, 1)):
                    return
                request += byte
                if self.is_whole(request):
                    if not self.unplugged:
                        os.write(line, self.answer(request))
                    request = b""


class ModbusPeer(Peer):
    """Functions 1, 3, 4, 5 and 6 of the Modbus application protocol, framed for TCP or RTU."""

    def __init__(self, serial=False, addresses=range(8), unit=1):
        super().__init__(serial)
        self.unit, self.ceiling = unit, 65535
        self.registers, self.coils, self.inputs = (dict.fromkeys(addresses, 0) for _ in range(3))

    def is_whole(self, request):
        return len(request) == (8 if self.serial else 12)

    def answer(self, request):
        body = request[:-2] if self.serial else request[6:]
        if body[0] != self.unit or (self.serial and crc(body) != request[-2:]):
            return b""
        reply = body[:1] + self._carry_out(body[1:])
        return reply + crc(reply) if self.serial else request[:4] + struct.pack(">H", len(reply)) + reply

    def _carry_out(self, command):
        function, address, value = struct.unpack(">BHH", command)
        table = {1: self.coils, 3: self.registers, 4: self.inputs, 5: self.coils, 6: self.registers}[function]
        if address not in table:
            return bytes([function | 0x80, 2])
        if function in (5, 6):
            table[address] = int(value == 0xFF00) if function == 5 else min(value, self.ceiling)
            self.on_write()
            return command
        return bytes([1, 1, table[address]]) if function == 1 else struct.pack(">BBH", function, 2, table[address])


def crc(data):
    value = 0xFFFF
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0xA001 if value & 1 else 0)
    return struct.pack("<H", value)


class GardasoftPeer(Peer):
    """RS, ST and GR. It echoes each command, and ends lines with LF CR, as the controllers do."""

    RT = "CH {}, MD {}, S {:5.1f}, 0.0 DL 1.000ms, PU 1.000ms, RT 0.0us, IP1, FL0, CS0.000A, RA0.500A"
    PP = "CH {}, MD {}, CS 0.500A, SE {:5.1f}, DL 1.000ms, PU 1.000ms, PW 0, ST 0, EV 12.0V, IP 1, FL 0"

    def __init__(self, serial=False, channels=8, status=RT):
        super().__init__(serial)
        self.status, self.event = status, ""
        self.percent, self.modes = [0.0] * channels, [1] * channels  # pulsed, as someone may have left them

    def is_whole(self, request):
        return request.endswith(b"\r")

    def answer(self, request):
        command = request.decode().strip()
        return "".join(f"{line}\n\r" for line in (command, self._carry_out(command)) if line).encode() + b">"

    def _carry_out(self, command):
        if command == "GR":
            event, self.event = self.event, ""
            return event
        if not (parts := re.fullmatch(r"RS(\d+),([\d.]+)|ST(\d+)", command)):
            return "Err 2"
        index = int(parts[1] or parts[3]) - 1
        if index not in range(len(self.percent)):
            return "Err 1"
        if parts[3]:
            return self.status.format(index + 1, self.modes[index], self.percent[index])
        self.percent[index], self.modes[index] = float(parts[2]), 0
        return ""
