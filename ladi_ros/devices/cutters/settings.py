"""How the cutter is reached."""

import re
from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import setting
from ladi_ros.errors import LadiError

HOME = Path("~/ladi").expanduser()


@dataclass(frozen=True)
class LinkSettings:
    link: str = setting(
        "hot_folder",
        "How hides reach the cutter. The simulated one speaks TCP on loopback, and saves its jobs in hot_folder.",
        choices=("hot_folder", "tcp", "serial", "simulated"),
    )
    hot_folder: Path = setting(HOME / "hot_folder", "The folder that the cutter's software watches.")
    host: str = setting("", "The cutter's address, for tcp.")
    port: int = setting(9100, "The cutter's port, for tcp.", low=1, high=65535)
    device: str = setting("", "The serial port, such as /dev/ttyUSB0. It is used with 8 data bits and 1 stop bit.")
    baud: int = setting(9600, "Speed of the serial port.", low=300, high=4_000_000)
    parity: str = setting("none", "Parity of the serial port.", choices=("none", "even", "odd"))
    flow_control: str = setting("xonxoff", "Of the serial port.", choices=("none", "xonxoff", "rtscts"))
    ready_from: str = setting(
        "operator",
        "Who says that a tcp or serial cutter is ready for a hide: the operator, or the cutter through the handshake.",
        choices=("operator", "cutter"),
    )
    confirm_query: str = setting("", "Sent after a job if the operator says ready, such as HP-GL's OS;")
    confirm_answer: str = setting("[0-9]+", "The line that then confirms the job, as a regular expression.")
    timeout_s: float = setting(10.0, "Seconds that a cutter may stay silent or take no data.", low=0.05, high=3600)

    def __post_init__(self) -> None:
        if self.link == "tcp" and not self.host:
            raise LadiError("link is tcp, so host must be set to the cutter's address")
        if self.link == "serial" and not self.device:
            raise LadiError("link is serial, so device must be set, such as /dev/ttyUSB0")
        if self.link == "serial" and self.ready_from == "operator" and not self.confirm_query:
            raise LadiError("a serial line cannot tell that a job arrived: set confirm_query, such as OS; for HP-GL")
        try:
            re.compile(self.confirm_answer)
        except re.error as error:
            raise LadiError(f"confirm_answer is not a regular expression: {error}") from error
