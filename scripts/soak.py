#!/usr/bin/env python3
"""Run hides through the real nodes while killing them, cutting the cutter's link and filling the disk.

    scripts/env python scripts/soak.py [--hides 200] [--seed 0] [--link tcp] [--two-pcs]

Then check that every hide is accounted for. The seed fixes the hides, the faults and the stages at which they strike.
The small disk is a tmpfs in a mount namespace of this process alone, which needs no root.
"""

import argparse
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pcs
import shapely
from ladi_ros.msg import Failure, Outcome
from soak_audit import ENDS, audit_ends, audit_files

from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import Processes
from ladi_ros.simulation.hides import render_hide
from ladi_ros.store.database import Database
from ladi_ros.store.record import Search

SIZE, MM_PER_PX, DISK_MB = (560, 460), 1.2, 400
STAGES = ("lighting", "camera", "preprocessing", "segmentation", "postprocessing", "delivery")
LIMITS = {f"{stage}_s": seconds for stage, seconds in zip(STAGES, (2, 3, 3, 10, 3, 7), strict=True)}
FLAT_MB = 10  # over 80 hides, a sixth of what keeping each frame would take


class FolderCutter:
    """Takes each file out of the hot folder the moment that it shows."""

    def __init__(self, folder: Path) -> None:
        self.jobs: list[tuple[str, bytes]] = []
        self._folder, self._taking = folder, threading.Lock()
        folder.mkdir()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        with self._taking:
            self._folder.rename(self._folder.with_name("unplugged"))

    def start(self) -> None:
        self._folder.with_name("unplugged").rename(self._folder)

    def _watch(self) -> None:
        while True:
            with self._taking:
                for path in self._folder.glob("[!.]*"):
                    self.jobs.append((path.name, path.read_bytes()))
                    path.unlink()
            time.sleep(0.005)


class Soak:
    def __init__(self, args: argparse.Namespace, processes: Processes, client: Client, folder: Path) -> None:
        self.processes, self.client, self.random = processes, client, random.Random(args.seed)
        self.disk, self.pictures = folder / "disk", folder / "pictures"
        self.outlines: dict[str, shapely.Polygon] = {}
        self.told: dict[str, str] = {}  # what each hide's caller heard
        self.faults: Counter[str] = Counter()
        self.complaints: list[str] = []
        self.pictures.mkdir()
        self.new_hide("first")
        cutter = {"hot_folder": self.disk / "hot", "store_folder": self.disk / "store", "min_free_mb": 5}
        cutter |= {"output_folder": self.disk / "out", "keep_images": 40, "retry_period_s": 0.3, "timeout_s": 2}
        if args.link == "tcp":
            self.cutter: SimulatedCutter | FolderCutter = SimulatedCutter()
            self.cutter.start()
            cutter |= {"link": "tcp", "host": "127.0.0.1", "port": self.cutter.port, "ready_from": "cutter"}
        else:
            self.cutter = FolderCutter(self.disk / "hot")
        self.nodes = {
            "cell": {"time_limits": {name: seconds * args.slow for name, seconds in LIMITS.items()}},
            "lighting_control": {"driver": "simulated", "patterns": {"inspect": [100]}, "settle_s": 0.01},
            "camera/camera_driver": {"driver": "folder", "folder": self.pictures, "allow_repeats": True},
            "preprocessing": {"mm_per_px": MM_PER_PX},
            "segmentation": {"recipes": folder / "recipes"},
            "postprocessing": {},
            "cutter_interface": cutter,
        }
        for name, parameters in self.nodes.items():
            processes.start(name, parameters)
        self.outcomes = client.listen(Outcome, "outcome")
        client.wait_for_nodes(self.nodes)
        self.store = Database(self.disk / "store")

    def new_hide(self, name: str) -> str:
        """One in six lies half off the table, and should be held."""
        offset = (0.3 * (self.random.random() < 1 / 6), 0)
        hide = render_hide(self.random.randrange(10**9), SIZE, MM_PER_PX, marks=4, offset=offset)
        cv2.imwrite(str(self.pictures / f"{name}.png"), hide.image)
        self.outlines[name] = hide.truth.outline & shapely.box(0, 0, *np.multiply(SIZE, MM_PER_PX))
        return name

    def inspect(self, name: str, strike: Callable[[], object] = lambda: None, stage: str = "") -> str:
        """Returns the text of a failure. `strike` is called at a random moment of the stage."""
        delay, cell, stages = self.random.uniform(0, 0.08), self.processes.nodes["cell"], list[str]()
        result = self.client.send_goal(stages.append, hide_id=name).get_result_async()
        self.client.wait(lambda: result.done() or stage in stages, "the stage", 300)
        time.sleep(delay if stage else 0)
        strike()
        self.told[name] = "nothing"
        if cell is not self.processes.nodes["cell"] and not result.done():
            return ""
        outcome = self.client.result(result, "the result", 300).result.outcome
        if outcome.failure.code != Failure.UNCONFIRMED:
            self.told[name] = outcome.state
        return outcome.failure.text

    def run_faults(self, count: int) -> None:
        names = (self.new_hide(f"hide-{number}") for number in range(count))
        long = count > 30  # then the way to the cutter gets more than its share, and sound hides come between
        plan = [*self.nodes, "link", "disk", *["cutter_interface", "cutter_interface", "link"] * long]
        self.inspect_sound("first")
        for name, fault in zip(names, self.shuffled(plan), strict=False):
            ours = fault in ("cutter_interface", "link", "disk") and self.random.random() < 0.6
            stage = "delivery" if ours else self.random.choice(STAGES)
            self.faults[fault] += 1
            if fault in self.nodes:
                self.inspect(name, partial(self.processes.restart, fault), stage)
            else:
                with self.cut_link() if fault == "link" else self.full_disk() as strike:
                    self.inspect(name, strike, stage)
                    for following in itertools.islice(names, 1):
                        if "is full" not in (why := self.inspect(following)) and fault == "disk":
                            self.complaints.append(f"{following}: a full disk was not named: {why!r}")
            for sound in itertools.islice(names, self.random.randrange(4) * long):
                self.inspect_sound(sound)

    def shuffled(self, faults: list[str]) -> Iterator[str]:
        while True:
            yield from self.random.sample(faults, len(faults))

    @contextmanager
    def cut_link(self) -> Iterator[Callable[[], object]]:
        cutter, how = self.cutter, self.random.choice(["", "drop_in_job", "no_receipt", "silent"])
        if isinstance(cutter, SimulatedCutter) and how:
            yield partial(setattr, cutter, "fault", how)
            cutter.fault = ""
        else:
            yield cutter.stop
            cutter.start()

    @contextmanager
    def full_disk(self) -> Iterator[Callable[[], object]]:
        def fill() -> None:
            with suppress(OSError), (self.disk / "filler").open("wb", buffering=0) as filler:
                os.posix_fallocate(filler.fileno(), 0, max(1, os.statvfs(self.disk).f_bavail * 4096 - 2**20))
                filler.seek(0, os.SEEK_END)
                while filler.write(bytes(4096)):
                    pass

        yield fill
        (self.disk / "filler").unlink()

    def inspect_sound(self, name: str) -> bool:
        """A hide that no fault strikes must not fail, even straight after a crash."""
        if why := self.inspect(name):
            self.complaints.append(f"{name} failed without a fault: {why}")
        return not why

    def run_calm(self, count: int) -> None:
        """With no restart to hide a leak, each node's memory after the first fifth is compared with that at the end."""
        readings = []
        for number in range(count):
            name = self.new_hide(f"calm-{number}")
            if self.inspect_sound(name) and not list((self.disk / "out").rglob(f"{name}.json")):
                self.complaints.append(f"{name} has no result files")
            readings.append({name: anonymous_mb(node.process.pid) for name, node in self.processes.nodes.items()})
        for name in self.nodes if count >= 20 else ():
            early, late = (
                np.median([one[name] for one in part]) for part in (readings[count // 5 :][:5], readings[-5:])
            )
            print(f"{name:22} {early:6.1f} MB, then {late:6.1f} MB")
            if late - early > FLAT_MB:
                self.complaints.append(f"{name} grew by {late - early:.0f} MB")


def anonymous_mb(pid: int) -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hides", type=int, default=200, help="how many go through while faults strike")
    parser.add_argument("--calm", type=int, default=100, help="how many more follow without faults, to watch memory")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--link", choices=("hot_folder", "tcp"), default="tcp")
    parser.add_argument("--two-pcs", action="store_true", help="put the camera and the lights on another PC")
    parser.add_argument("--slow", type=float, default=1, help="stretch the cell's time limits, on a slow or busy PC")
    parser.add_argument("--logs", type=Path, help="keep the nodes' logs in this folder")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.inside:
        with tempfile.TemporaryDirectory() as folder:
            return subprocess.call(["unshare", "-rm", sys.executable, *sys.argv, "--inside", folder])
    if args.two_pcs:
        pcs.leave_the_real_network()
    (args.inside / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", args.inside / "disk"], check=True)
    with ExitStack() as stack:
        logs = args.logs or args.inside / "logs"
        there = stack.enter_context(pcs.second_pc()) if args.two_pcs else None
        processes = stack.enter_context(pcs.SplitProcesses(logs, "", there) if there else Processes(logs))
        client = stack.enter_context(Client(domain=processes.domain, check=processes.check))
        soak = Soak(args, processes, client, args.inside)
        soak.run_faults(args.hides)
        soak.run_calm(max(3, args.calm))
        client.wait(lambda: soak.store.count(Search()) == soak.store.count(Search(states=ENDS)), "every hide's end")
    print(f"faults: {dict(soak.faults)}")
    faults = [
        *soak.complaints,
        *audit_ends(soak.store, soak.told, soak.cutter.jobs, [outcome.capture.id for outcome in soak.outcomes]),
        *audit_files(soak.store, soak.disk, soak.cutter.jobs, soak.outlines, soak.pictures),
    ]
    print("\n".join(faults) or "every hide is accounted for")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
