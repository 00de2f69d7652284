"""Clocks, memory gauges and table rows for the speed benchmark."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import cv2

MEMORY_LIMIT_MB = 800
# The child reports its own peak: the one that wait4 gives includes the parent's at the time of the fork.
_LADI = """
import atexit, sys
from ladi_ros.cli.main import main
atexit.register(lambda: print(open("/proc/self/status").read()))
sys.exit(main())
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    peak_mb: float


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The median, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_mb(process_status: str) -> float:
    """From the text of Linux's /proc/PID/status."""
    return int(re.findall(r"VmHWM:\s*(\d+)", process_status)[-1]) * 1024 / 1e6


def share_mb(pid: int) -> float:
    """A running process's memory now. A page that several share, as of a library or an image, is divided among them."""
    return int(re.findall(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[0]) * 1024 / 1e6


def processor_seconds(pid: int) -> float:
    """Of all the threads of a process that is running."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def ladi(*words: object, repeats: int = 1, expected_status: int = 0, **options: object) -> Run:
    """A command in a process of its own, start-up included: its median time and highest peak."""
    peaks, before = [], sum(os.times()[2:4])

    def run() -> None:
        command = [sys.executable, "-c", _LADI, *map(str, words)]
        ended = subprocess.run(command, capture_output=True, text=True, **options)
        if ended.returncode != expected_status:  # a hide that is held or fails may be quick for the wrong reason
            output = ended.stdout.partition("Name:")[0] + ended.stderr
            raise SystemExit(f"ladi {words[0]} ended with {ended.returncode}, not {expected_status}:\n{output}")
        peaks.append(peak_mb(ended.stdout))

    seconds = timed(run, repeats)
    return Run(seconds, (sum(os.times()[2:4]) - before) / repeats, max(peaks))


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    libraries = f"OpenCV {cv2.__version__} and scikit-learn {version('scikit-learn')}"
    return f"{len(os.sched_getaffinity(0))} cores of an {models[0]} processor, with {libraries}"


class Table:
    """Prints Markdown rows as they are measured, and counts those past their limit.

    A name that starts with "- " details the row before it. The manual's table has the rows with a limit, but such
    details only if they miss it.
    """

    def __init__(self, p_seconds: float) -> None:
        self.p_seconds, self.missed = p_seconds, 0
        self.for_manual = ["| Figure | Measured | Ratio | Aim | Met |", "|---|---|---|---|---|"]
        print(f"{self.for_manual[0]} Processor |\n{self.for_manual[1]}---|")

    def time(self, name: str, seconds: float, limit: float | None = None, processor: float | None = None) -> None:
        """`limit` is a multiple of P, and `processor` the seconds of all cores together."""
        share = seconds / self.p_seconds
        aim, spent = "" if limit is None else _in_p(limit), "" if processor is None else f"{processor:.2f} s"
        self._row(name, f"{seconds:.2f} s", _in_p(share), aim, limit is None or share <= limit, spent)

    def run(self, name: str, run: Run, limit: float | None = None) -> None:
        self.time(name, run.seconds, limit, run.processor_seconds)

    def memory(self, name: str, megabytes: float, limit: float | None = MEMORY_LIMIT_MB) -> None:
        self._row(name, f"{megabytes:.0f} MB", "", f"{limit} MB" if limit else "", not limit or megabytes <= limit)

    def ratio(self, name: str, value: float, usual: float, limit: float, unit: str = "s") -> None:
        """`value` may be `limit` times `usual`."""
        measured = f"{value:.{2 if unit == 's' else 0}f} {unit}"
        self._row(name, measured, f"×{value / usual:.1f}", f"×{round(limit, 1):g}", value <= limit * usual)

    def _row(self, name: str, measured: str, ratio: str, aim: str, met: bool, processor: str = "") -> None:
        self.missed += not met
        row = f"| {name} | {measured} | {ratio} | {aim} | {aim and ('yes' if met else 'no')} |"
        print(f"{row} {processor} |", flush=True)
        if aim and not (met and name.startswith("- ")):
            self.for_manual.append(row)


def _in_p(share: float) -> str:
    return f"P/{round(1 / share, 1 if share > 0.05 else 0):g}" if 0 < share < 1 else f"{share:.2g}P"
