"""A cutter that speaks the handshake over real TCP on loopback, or over a pseudo-terminal, and can be made to fail."""

import hashlib
import os
import select
import socket
import threading
import tty
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ladi_ros.devices.cutters.wire import Wire
from ladi_ros.files import write_whole

Fault = Literal["", "busy", "silent", "drop_at_offer", "drop_in_job", "no_receipt"]
POLL_SECONDS = 0.05


class SimulatedCutter:
    """Set `fault` at any time. `stop` and `start` switch it off and on, at the same TCP port."""

    def __init__(self, folder: Path | None = None, serial: bool = False, port: int = 0, timeout: float = 1.0) -> None:
        self.fault: Fault = ""
        self.jobs: list[tuple[str, bytes]] = []  # name and content of each whole job, unless a folder gets them
        self.port, self.device = port, ""
        self._folder, self._serial, self._timeout = folder, serial, timeout
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def __enter__(self) -> "SimulatedCutter":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._stopping.clear()
        if self._serial:
            ours, theirs = os.openpty()
            tty.setraw(theirs)
            self.device = os.ttyname(theirs)
            self._thread = threading.Thread(target=self._serve_terminal, args=[ours, theirs], daemon=True)
        else:
            listener = socket.create_server(("127.0.0.1", self.port))
            self.port = listener.getsockname()[1]
            self._thread = threading.Thread(target=self._serve_tcp, args=[listener], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _serve_tcp(self, listener: socket.socket) -> None:
        with listener:
            while not self._stopping.is_set():
                if select.select([listener], [], [], POLL_SECONDS)[0]:
                    with suppress(OSError), listener.accept()[0] as connection:
                        self._converse(Wire(connection.fileno(), self._timeout))

    def _serve_terminal(self, ours: int, theirs: int) -> None:
        while not self._stopping.is_set():
            if select.select([ours], [], [], POLL_SECONDS)[0]:
                with suppress(OSError):
                    self._converse(Wire(ours, self._timeout))
        os.close(ours)
        os.close(theirs)

    def _converse(self, wire: Wire) -> None:
        _, token, name = wire.read_line(r"OFFER \w+ [^/]+").split(" ", 2)
        fault = self.fault
        if fault == "silent":
            wire.read_to_end()
        if fault in ("silent", "drop_at_offer"):
            return
        wire.write(f"{'WAIT' if fault == 'busy' else 'READY'} {token}\r\n".encode())
        if fault == "busy":
            return
        *_, size, digest = wire.read_line(rf"JOB {token} \d+ \w+").split()
        job = wire.read(int(size) // 2 if fault == "drop_in_job" else int(size))
        if hashlib.sha256(job).hexdigest() != digest:
            return
        if self._folder:
            write_whole(self._folder / name, job)
        else:
            self.jobs.append((name, job))
        if fault != "no_receipt":
            wire.write(f"RECEIVED {token}\r\n".encode())
