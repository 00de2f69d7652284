"""For integrators' own test suites: a bag and the results that it gave become a regression test."""

import subprocess
import sys
from os import PathLike

from ladi_ros.errors import HELD, READY


def assert_replay_matches(bag: PathLike | str, expect: PathLike | str, out: PathLike | str, **options: object) -> None:
    """Fail, naming each difference, unless the bag gives the hide maps in `expect`.

    `out` gets the new results and the differences' pictures. Options are those of `ladi replay`, such as
    tolerance_mm=1, mm_per_px=0.5 or recipe=PATH; a list repeats its option.
    """
    __tracebackhide__ = True
    command = [sys.executable, "-m", "ladi_ros", "replay"]
    for name, value in {"expect": expect, "out": out, **options}.items():
        command += [f"--{name.replace('_', '-')}={one}" for one in (value if isinstance(value, list) else [value])]
    done = subprocess.run([*command, "--", bag], capture_output=True, text=True, errors="replace")
    if done.returncode not in (READY, HELD):
        raise AssertionError(f"{bag} does not replay as {expect} expects:\n{done.stdout}{done.stderr}")
