"""TCP and serial links. docs/cutters.md describes the handshake."""

import array
import fcntl
import hashlib
import socket
import termios
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import serial

from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.wire import Wire
from ladi_ros.errors import LadiError


class LiveLink:
    """Opens the connection anew for each offer, so a cutter that was switched off needs no restart here."""

    when_stuck = ""  # a long job may take minutes, and every wait within it has a limit

    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings
        self.needs_operator = settings.ready_from == "operator"

    def check(self) -> None:
        """Connects, and sends nothing."""
        with self._connected():
            pass

    def send(self, stem: str, suffix: str, render: Callable[[], bytes], begin: Callable[[str, str], None]) -> bool:
        with self._connected() as port:
            wire = Wire(port.fileno(), self._settings.timeout_s)
            if self.needs_operator:
                job = render()
                begin("", "")
                self._send_plainly(port, wire, job)
                return True
            token = uuid.uuid4().hex[:12]  # new each time, so that no late answer can count for another offer
            wire.write(f"\nOFFER {token} {stem}{suffix}\n".encode())
            if wire.read_line(f"(READY|WAIT) {token}").startswith("WAIT"):
                return False
            job = render()
            begin("", "")
            wire.write(f"JOB {token} {len(job)} {hashlib.sha256(job).hexdigest()}\n".encode() + job)
            wire.read_line(f"RECEIVED {token}")
            return True

    def arrived(self, receipt: str) -> bool | None:
        return None

    def close(self) -> None:
        pass

    def _send_plainly(self, port: socket.socket | serial.Serial, wire: Wire, job: bytes) -> None:
        wire.write(job)
        if query := self._settings.confirm_query:
            wire.discard_input()  # an answer to an earlier query confirms nothing
            wire.write(query.encode())
            wire.read_line(self._settings.confirm_answer)
            return
        # As with a printer's raw port: a peer that closes in good order has read it all, or it would reset.
        port.shutdown(socket.SHUT_WR)
        wire.read_to_end()
        fcntl.ioctl(port, termios.TIOCOUTQ, unacknowledged := array.array("i", [0]))
        if unacknowledged[0] > 1 or port.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):  # our own FIN counts as 1
            raise ConnectionError("the connection was closed before the job's end")

    @contextmanager
    def _connected(self) -> Iterator[socket.socket | serial.Serial]:
        settings = self._settings
        address = settings.device if settings.link == "serial" else f"{settings.host}:{settings.port}"
        try:
            with _open(settings) as port:
                yield port
        except (OSError, termios.error, ValueError) as error:
            raise LadiError(f"the cutter at {address}: {getattr(error, 'strerror', None) or error}") from error


def _open(settings: LinkSettings) -> socket.socket | serial.Serial:
    if settings.link != "serial":
        return socket.create_connection((settings.host, settings.port), settings.timeout_s)
    return serial.Serial(
        settings.device,
        settings.baud,
        parity=settings.parity[0].upper(),
        xonxoff=settings.flow_control == "xonxoff",
        rtscts=settings.flow_control == "rtscts",
        exclusive=True,
    )
