"""Where the console listens, and who may use it."""

import ipaddress
import os
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from ladi_ros.errors import LadiError, UsageError

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 200


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    port: int = 8080
    names: tuple[str, ...] = ()
    password: str = field(default="", repr=False)
    certificate: Path | None = None

    def __post_init__(self) -> None:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            raise UsageError(f"--host must be an IP address, such as 127.0.0.1, not {self.host!r}") from None
        if not 0 <= self.port <= 65535:
            raise UsageError(f"--port must be from 0 to 65535, not {self.port}")
        if not address.is_loopback and not self.password:
            raise UsageError(f"other PCs could reach the console at {self.host}, so it needs --password-file")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, password="")
            except OSError as error:
                raise LadiError(f"{self.certificate}: not a PEM file with a certificate and its plain key") from error

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise LadiError(f"cannot listen on {self.host}, port {self.port}: {cause}") from error

    def address(self, port: int) -> str:
        """What to type into a browser on this PC."""
        host = "localhost" if ipaddress.ip_address(self.host).is_unspecified else self.host
        return f"{'https' if self.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def read_password(path: Path) -> str:
    try:
        password = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise LadiError(f"{path}: not UTF-8 text") from None
    if not (password.isprintable() and SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD):
        raise LadiError(f"{path}: must be one line of {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters, in UTF-8")
    return password
