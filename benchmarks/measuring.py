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
import sys
from ladi_ros.cli.main import main
status = main()
print(open("/proc/self/status").read())
sys.exit(status)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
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


def ladi(*words: object, repeats: int = 1, expected_status: int = 0) -> Run:
    """A command in a process of its own, start-up included: its median time and highest peak."""
    peaks = []

    def run() -> None:
        ended = subprocess.run([sys.executable, "-c", _LADI, *map(str, words)], capture_output=True, text=True)
        if ended.returncode != expected_status:  # a hide that is held or fails may be quick for the wrong reason
            output = ended.stdout.partition("Name:")[0] + ended.stderr
            raise SystemExit(f"ladi {words[0]} ended with {ended.returncode}, not {expected_status}:\n{output}")
        peaks.append(peak_mb(ended.stdout))

    return Run(timed(run, repeats), max(peaks))


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0]}, load {os.getloadavg()[0]:.1f} at the start"


class Table:
    """Prints Markdown rows as they are measured, and counts those past their limit."""

    def __init__(self, p_seconds: float) -> None:
        self._p, self.missed = p_seconds, 0
        print("| Figure | Measured | At most | Met |\n|---|---|---|---|")

    def time(self, name: str, seconds: float, limit: float | None = None) -> None:
        """`limit` is a multiple of P."""
        share = seconds / self._p
        most = "" if limit is None else _in_p(limit)
        self._row(name, f"{1000 * seconds:,.0f} ms, {_in_p(share)}", most, limit is None or share <= limit)

    def memory(self, name: str, megabytes: float) -> None:
        self._row(f"Memory: {name}", f"{megabytes:.0f} MB", f"{MEMORY_LIMIT_MB} MB", megabytes <= MEMORY_LIMIT_MB)

    def growth(self, name: str, factor: float, limit: float) -> None:
        self._row(name, f"x {factor:.2f}", f"x {limit:.1f}", factor <= limit)

    def _row(self, name: str, measured: str, most: str, met: bool) -> None:
        self.missed += not met
        print(f"| {name} | {measured} | {most} | {most and ('yes' if met else 'NO')} |", flush=True)


def _in_p(share: float) -> str:
    return f"P / {round(1 / share, 1 if share > 0.05 else 0):g}" if 0 < share < 1 else f"{share:.2g} P"
