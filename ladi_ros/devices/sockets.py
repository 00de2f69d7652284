"""Room for large frames in sockets that a library has opened."""

import os
import socket
from contextlib import suppress
from pathlib import Path


def widen_sockets(size: int, port: int | None = None) -> None:
    """Set the receive buffer of this process's UDP sockets, or of the one on `port`, up to net.core.rmem_max."""
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.is_socket():
                with socket.socket(fileno=os.dup(int(link.name))) as copy:
                    if copy.proto == socket.IPPROTO_UDP and port in (None, copy.getsockname()[1]):
                        copy.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, size)
