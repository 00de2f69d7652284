"""Clocks, memory gauges and table rows for the speed benchmark."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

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
    return f"{len(os.sched_getaffinity(0))} cores of {models[0]}, load {os.getloadavg()[0]:.1f} at the start"


class Table:
    """Prints Markdown rows as they are measured, and counts those past their limit."""

    def __init__(self, p_seconds: float) -> None:
        self.p_seconds, self.missed = p_seconds, 0
        print("| Figure | Measured | Processor | At most | Met |\n|---|---|---|---|---|")

    def time(self, name: str, seconds: float, limit: float | None = None, processor: float | None = None) -> None:
        """`limit` is a multiple of P, and `processor` the seconds of all cores together."""
        share = seconds / self.p_seconds
        most, spent = "" if limit is None else _in_p(limit), "" if processor is None else f"{processor:.2f} s"
        self._row(name, f"{seconds:.3f} s, {_in_p(share)}", most, limit is None or share <= limit, spent)

    def run(self, name: str, run: Run, limit: float | None = None) -> None:
        self.time(name, run.seconds, limit, run.processor_seconds)

    def memory(self, name: str, megabytes: float, limit: float = MEMORY_LIMIT_MB) -> None:
        self._row(f"Memory: {name}", f"{megabytes:.0f} MB", f"{limit} MB", megabytes <= limit)

    def ratio(self, name: str, factor: float, limit: float) -> None:
        self._row(name, f"x {factor:.2f}", f"x {limit:.1f}", factor <= limit)

    def _row(self, name: str, measured: str, most: str, met: bool, processor: str = "") -> None:
        self.missed += not met
        print(f"| {name} | {measured} | {processor} | {most} | {most and ('yes' if met else 'NO')} |", flush=True)


def _in_p(share: float) -> str:
    return f"P / {round(1 / share, 1 if share > 0.05 else 0):g}" if 0 < share < 1 else f"{share:.2g} P"
