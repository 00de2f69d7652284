"""Bytes and lines over a socket or a serial port, with a limit on every wait."""

import os
import re
import select
import time

LONGEST_LINE = 4096


class Wire:
    def __init__(self, descriptor: int, timeout: float) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor, self._timeout, self._unread = descriptor, timeout, b""

    def write(self, content: bytes) -> None:
        left = memoryview(content)
        while left:
            self._wait(select.POLLOUT, time.monotonic() + self._timeout, "took no data")
            left = left[os.write(self._descriptor, left) :]

    def read(self, size: int) -> bytes:
        while len(self._unread) < size:
            self._receive(time.monotonic() + self._timeout)
        content, self._unread = self._unread[:size], self._unread[size:]
        return content

    def read_line(self, wanted: str) -> str:
        """The next line that fits the pattern. Lines end with CR, LF or both."""
        deadline = time.monotonic() + self._timeout
        while True:
            while len(parts := re.split(rb"[\r\n]", self._unread, maxsplit=1)) < 2:
                self._unread = self._unread[-LONGEST_LINE:]
                self._receive(deadline)
            line, self._unread = parts[0].decode(errors="replace").strip(), parts[1]
            if line and re.fullmatch(wanted, line):
                return line

    def read_to_end(self) -> None:
        deadline = time.monotonic() + self._timeout
        while True:
            self._wait(select.POLLIN, deadline, "did not close the connection")
            if not os.read(self._descriptor, 65536):
                return

    def discard_input(self) -> None:
        self._unread, deadline = b"", time.monotonic() + self._timeout
        while self._is_ready(select.POLLIN, 0):
            self._receive(deadline)
            self._unread = b""

    def _receive(self, deadline: float) -> None:
        self._wait(select.POLLIN, deadline, "did not answer")
        if not (received := os.read(self._descriptor, 65536)):
            raise ConnectionError("the connection was closed")
        self._unread += received

    def _wait(self, event: int, deadline: float, complaint: str) -> None:
        if (left := deadline - time.monotonic()) <= 0 or not self._is_ready(event, left):
            raise TimeoutError(f"it {complaint} within {self._timeout:g} s")

    def _is_ready(self, event: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._descriptor, event)
        return bool(poll.poll(seconds * 1000))
