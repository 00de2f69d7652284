#!/usr/bin/env python3
"""Run hides through the real nodes while faults strike the nodes, camera, clock, cutter and disk.

    scripts/env python scripts/soak.py [--hides 200] [--seed 0] [--link tcp] [--two-pcs]

Then check that every hide is accounted for. The seed fixes the hides, the faults and the stages at which they strike.
The small disk is a tmpfs in a mount namespace of this process alone, which needs no root.
"""

import argparse
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pcs
import shapely
from ladi_ros.msg import Capture, Failure, Outcome
from ladi_ros.srv import ChangeHide, EditHide, ListHides
from sensor_msgs.msg import Image
from soak_audit import AGAIN, Truth, audit_cutter, audit_ends, audit_files
from soak_devices import FolderCutter, WallClock
from std_msgs.msg import Header

from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.devices.cameras.settings import SimulatedCameraSettings
from ladi_ros.devices.cameras.simulated import simulated_hide
from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.hide import HideMap, Zone
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.ros import images, messages
from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import Processes
from ladi_ros.simulation.hides import SimulatedHide
from ladi_ros.simulation.relaying import Laying, judge, laid_again
from ladi_ros.store.database import Database
from ladi_ros.store.record import Search

SIZE, MM_PER_PX, DISK_MB = (560, 460), 1.2, 600
STAGES = ("lighting", "camera", "preprocessing", "segmentation", "postprocessing", "delivery")
LIMITS = {f"{stage}_s": seconds for stage, seconds in zip(STAGES, (2, 10, 10, 10, 10, 8), strict=True)}
CONNECT = {"connect_s": 15}
FLAT_MB = 10  # over 80 hides, a sixth of what keeping each frame would take
PAUSE_S, FLOOD_S, FLOOD_HZ = 5, 3, 5
UNDER_WAY = Search(states=("inspecting", "pending", "sending"))


class Line:
    """The nodes, their cutter and their clock, and what each hide's caller has heard."""

    def __init__(self, args: argparse.Namespace, processes: Processes, client: Client, folder: Path) -> None:
        self.processes, self.client, self.random = processes, client, random.Random(args.seed)
        self.disk, self.clock = folder / "disk", WallClock(folder)
        self.truths: dict[str, Future[Truth]] = {}
        self._renderer = ThreadPoolExecutor(1)
        self.told: dict[str, list[str]] = {}  # for each inspection of each id
        self.complaints: list[str] = []
        self.calibration, self._seed = simulated_calibration(["camera"], SIZE, MM_PER_PX), 10**6 * args.seed
        save_calibration(self.calibration, optics := folder / "calibration.yaml")
        cutter = {"hot_folder": self.disk / "hot", "store_folder": self.disk / "store", "min_free_mb": 5}
        cutter |= {"output_folder": self.disk / "out", "keep_images": 40, "retry_period_s": 0.5, "timeout_s": 2}
        if args.link == "tcp":
            self.cutter: SimulatedCutter | FolderCutter = SimulatedCutter()
            self.cutter.start()
            cutter |= {"link": "tcp", "host": "127.0.0.1", "port": self.cutter.port, "ready_from": "cutter"}
        else:
            self.cutter = FolderCutter(self.disk / "hot")
        self.nodes = {
            "cell": {"time_limits": {name: seconds * args.slow for name, seconds in (LIMITS | CONNECT).items()}},
            "lighting_control": {"driver": "simulated", "patterns": {"inspect": [100]}, "settle_s": 0.01},
            "camera/camera_driver": {"driver": "simulated", "calibration": optics, "simulated": {"seed": self._seed}},
            "preprocessing": {"calibration": optics},
            "segmentation": {"recipes": folder / "recipes"},
            "postprocessing": {},
            "cutter_interface": cutter,
        }
        processes.environment |= self.clock.environment
        for name, parameters in self.nodes.items():
            processes.start(name, parameters)
        self.outcomes = client.listen(Outcome, "outcome")
        self.frames = client.publisher(Image, "camera/image_raw")
        client.wait_for_nodes(self.nodes)
        self.store = Database(self.disk / "store")

    def new_hide(self, kind: str = "") -> str:
        """The simulated camera makes the hide from its id. One in six lies askew, and should be held."""
        name = f"{kind or self.random.choice(['askew', *['hide'] * 5])}-{len(self.truths)}"
        self.truths[name] = self._renderer.submit(lambda: _truth(self.render(name)))
        return name

    def render(self, name: str) -> SimulatedHide:
        return simulated_hide(name, SimulatedCameraSettings(seed=self._seed), self.calibration)

    def lay_again(self, name: str) -> Laying:
        hide, laying = laid_again(self.render(name))
        self.truths[name + AGAIN] = self._renderer.submit(_truth, hide)
        return laying

    def add_scar(self, capture_id: str) -> HideMap:
        """As an operator would. Gives the edited map."""
        found, revision = self.store.hide_map(capture_id), self.store.get(capture_id).revision
        assert found
        found = replace(
            found, zones=(*found.zones, Zone(found.usable.representative_point().buffer(40), 1, "operator"))
        )
        edited = messages.hide_map_to_message(found, Capture())
        self.client.call(EditHide, "edit_hide", hide_map=edited, capture_id=capture_id, revision=revision)
        return found

    def inspect(self, name: str, strike: Callable[[], object] = lambda: None, stage: str = "", **goal: Any) -> Outcome:
        """`strike` is called at a random moment of the stage. The outcome is empty if the cell was killed."""
        delay, cell, stages = self.random.uniform(0, 0.08), self.processes.nodes["cell"], list[str]()
        result = self.client.send_goal(stages.append, **{"hide_id": name} | goal).get_result_async()
        self.client.wait(lambda: result.done() or stage in (*stages, ""), "the stage", 300)
        time.sleep(delay if stage else 0)
        strike()
        self.told.setdefault(name, []).append("nothing")
        if cell is not self.processes.nodes["cell"] and not result.done():
            return Outcome()
        outcome = self.client.result(result, "the result", 300).result.outcome
        if outcome.failure.code != Failure.UNCONFIRMED:
            self.told[name][-1] = outcome.state
        return outcome

    def inspect_sound(self, name: str, **goal: Any) -> Outcome:
        """A hide that no fault strikes must not fail, even straight after a crash."""
        outcome = self.inspect(name, **goal)
        self.expect(not outcome.failure.text, f"{name} failed without a fault: {outcome.failure.text}")
        return outcome

    def expect(self, condition: object, complaint: str) -> None:
        if not condition:
            self.complaints.append(complaint)
            print(complaint, flush=True)

    def settle(self) -> None:
        self.client.wait(lambda: not self.store.count(UNDER_WAY), "every hide's end")


class Faults:
    """Each method lets one fault strike, and puts it right again."""

    def __init__(self, line: Line) -> None:
        self.line, self.random = line, line.random
        self.all: dict[str, Callable[[], None]] = {name: partial(self.kill, name) for name in line.nodes}
        self.all |= {one.__name__: one for one in (self.pause, self.flood, self.clock, self.frozen, self.knocked)}
        self.all |= {one.__name__: one for one in (self.link, self.disk, self.again, self.locate)}
        if isinstance(line.cutter, FolderCutter):
            self.all["hang"] = self.hang

    def kill(self, node: str) -> None:
        self._strike(partial(self.line.processes.restart, node), at_delivery=node == "cutter_interface")

    def pause(self) -> None:
        process = self.line.processes.nodes[self.random.choice(list(self.line.nodes))].process
        self._strike(
            lambda: (process.send_signal(signal.SIGSTOP), time.sleep(PAUSE_S), process.send_signal(signal.SIGCONT))
        )

    def flood(self) -> None:
        """A camera streams frames that nobody asked for, before and during a goal."""
        line, over = self.line, threading.Event()
        calibration, image = line.calibration, line.render(f"flood-{10**5 + len(line.truths)}").image
        frame = photograph(calibration.cameras["camera"], image, calibration.placement, 1.5)

        def stream() -> None:
            while not over.wait(1 / FLOOD_HZ):
                stamp = line.client.node.get_clock().now().to_msg()
                stamp.sec += line.clock.offset_s
                frame.flat[stamp.nanosec % frame.size] ^= 1
                line.frames.publish(images.to_message(frame, Header(stamp=stamp)))

        (streaming := threading.Thread(target=stream, daemon=True)).start()
        time.sleep(FLOOD_S)
        line.inspect_sound(line.new_hide())
        over.set()
        streaming.join()

    def clock(self) -> None:
        """It is stepped while a hide waits for the cutter, which only a timer will then send."""
        line = self.line
        line.cutter.stop()
        line.inspect_sound(line.new_hide("hide"))
        line.clock.step()
        line.cutter.start()
        line.client.wait(lambda: not line.store.count(Search(states=("pending",))), "a retry after the clock's step")

    def frozen(self) -> None:
        self.line.inspect_sound(self.line.new_hide())  # the frame that it freezes on
        outcome = self.line.inspect(name := self.line.new_hide("frozen"))
        self.line.expect("frozen" in outcome.failure.text, f"{name} is {outcome.state}: {outcome.failure.text}")

    def knocked(self) -> None:
        outcome = self.line.inspect_sound(name := self.line.new_hide("knocked"))
        self.line.expect("camera_moved" in [why.code for why in outcome.reasons], f"{name} is {outcome.state}")

    def link(self) -> None:
        cutter, how = self.line.cutter, self.random.choice(["", "drop_in_job", "no_receipt", "silent"])
        is_live = isinstance(cutter, SimulatedCutter) and how
        self._strike(partial(setattr, cutter, "fault", how) if is_live else cutter.stop, at_delivery=True)
        self.line.inspect(self.line.new_hide())
        setattr(cutter, "fault", "") if is_live else cutter.start()  # noqa: B010

    def hang(self) -> None:
        line = self.line
        assert isinstance(line.cutter, FolderCutter)
        line.client.wait(lambda: not line.store.count(Search(states=("pending", "sending"))), "an idle link")
        with line.cutter.hanging(HotFolder(line.disk / "hot", f"{socket.gethostname()}:{line.disk / 'store'}").staged):
            for name in (line.new_hide("hide"), line.new_hide("hide")):
                line.expect(line.inspect_sound(name).state != "delivered", f"{name} got past a hanging share")
            line.client.call(ListHides, "list_hides", limit=1)

    def disk(self) -> None:
        line, filler = self.line, self.line.disk / "filler"

        def fill() -> None:
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while file.write(bytes(2**20)):  # not allocated at once, which fails if a node is writing too
                    pass

        self._strike(fill, at_delivery=True)
        why = line.inspect(name := line.new_hide()).failure.text
        line.expect(
            "is full" in why, f"{name}: a disk with {shutil.disk_usage(line.disk).free} bytes free gave {why!r}"
        )
        filler.unlink()

    def again(self) -> None:
        """While the cutter has a hide's file open, that hide is inspected again, given one more zone, and released."""
        line, name = self.line, self.line.new_hide("hide")
        with line.cutter.holding_files_open() if isinstance(line.cutter, FolderCutter) else nullcontext():
            if line.inspect_sound(name).state != "delivered":
                return
            line.client.wait(lambda: f"{name}.dxf" in dict(line.cutter.jobs), "the cutter to open the file")
            outcome = line.inspect_sound(name)
            codes = [why.code for why in outcome.reasons]
            line.expect("already_sent" in codes, f"{name} was inspected again, and is {outcome.state}: {codes}")
            if outcome.state == "held":
                line.add_scar(capture_id := outcome.capture.id)
                revision = line.store.get(capture_id).revision
                line.client.call(ChangeHide, "release_hide", capture_id=capture_id, revision=revision)

    def locate(self) -> None:
        """A hide is stored, edited and laid again. It is recognised, or named while the cell or the store is killed."""
        line, name = self.line, self.line.new_hide("hide")
        victim = self.random.choice(["", "", "cell", "cutter_interface"])
        stored = line.inspect_sound(name, store_only=True)
        if stored.state != "stored":
            return
        reviewed, laying = line.add_scar(stored.capture.id), line.lay_again(name)
        if victim:
            line.inspect(name, partial(line.processes.restart, victim), "delivery", locate=True)
            line.settle()
        if not victim or line.store.search(Search(hide_id=name))[0].state == "failed":
            line.inspect_sound(name, hide_id=name if victim else "", locate=True)
        found = line.store.hide_map(line.store.search(Search(hide_id=name))[0].capture_id) or HideMap(None)
        line.expect(found.location, f"{name} was not located: {found.reasons}")
        line.expect(not judge(reviewed, laying, found).lost, f"{name}: a stored zone is offered as good leather")

    def _strike(self, strike: Callable[[], object], at_delivery: bool = False) -> None:
        stage = "delivery" if at_delivery and self.random.random() < 0.6 else self.random.choice(STAGES)
        self.line.inspect(self.line.new_hide(), strike, stage)


def _truth(hide: SimulatedHide) -> Truth:
    return Truth.of(hide.truth.outline & shapely.box(0, 0, *np.multiply(SIZE, MM_PER_PX)), hide.image)


def run_faults(line: Line, args: argparse.Namespace) -> Counter[str]:
    """Every fault strikes at least once. In a long run, the way to the cutter gets more than its share."""
    faults, struck, deadline = Faults(line), Counter[str](), time.monotonic() + 60 * args.minutes

    def goes_on() -> bool:
        return len(line.told) < args.hides and time.monotonic() < deadline

    def plan() -> Iterator[str]:
        names = args.faults or list(faults.all)
        yield from line.random.sample(names, len(names))
        names = args.faults or [*names, "cutter_interface", "cutter_interface", "link", "again", "locate", "locate"]
        while goes_on():
            yield from (name for name in line.random.sample(names, len(names)) if goes_on())

    line.inspect_sound(line.new_hide("hide"))
    for fault in plan():
        print(f"after {len(line.told)} hides: {fault}", file=sys.stderr, flush=True)
        struck[fault] += 1
        faults.all[fault]()
        for _ in range(line.random.randint(0, 2 * args.between)):
            line.inspect_sound(line.new_hide())
    return struck


def run_calm(line: Line, count: int) -> None:
    """With no restart to hide a leak, each node's memory after the first fifth is compared with that at the end."""
    readings = []
    for _ in range(count):
        files = line.inspect_sound(name := line.new_hide()).files
        line.expect(any(Path(file).suffix == ".json" for file in files), f"{name} has no result files")
        readings.append({name: anonymous_mb(node.process.pid) for name, node in line.processes.nodes.items()})
    for name in line.nodes if count >= 20 else ():
        early, late = (np.median([one[name] for one in part]) for part in (readings[count // 5 :][:5], readings[-5:]))
        print(f"{name:22} {early:6.1f} MB, then {late:6.1f} MB")
        line.expect(late - early <= FLAT_MB, f"{name} grew by {late - early:.0f} MB")


def anonymous_mb(pid: int) -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hides", type=int, default=200, help="how many go through while faults strike")
    parser.add_argument("--minutes", type=float, default=np.inf, help="or for how long, if that ends first")
    parser.add_argument("--between", type=int, default=2, help="how many sound hides come between faults, on average")
    parser.add_argument("--faults", nargs="+", help="only these: nodes to kill, or methods of the class Faults")
    parser.add_argument("--calm", type=int, default=100, help="how many more follow without faults, to watch memory")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--link", choices=("hot_folder", "tcp"), default="tcp")
    parser.add_argument("--two-pcs", action="store_true", help="put the camera and the lights on another PC")
    parser.add_argument("--slow", type=float, default=1, help="stretch the cell's time limits, on a slow or busy PC")
    parser.add_argument("--logs", type=Path, help="keep the nodes' logs in this folder, and the store if it fails")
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
        line = Line(args, processes, client, args.inside)
        print(f"faults: {dict(run_faults(line, args))}", flush=True)
        run_calm(line, max(1, args.calm))
        line.settle()
    faults = [
        *line.complaints,
        *audit_ends(line.store, line.told, [outcome.capture.id for outcome in line.outcomes]),
        *audit_cutter(line.store, line.cutter.jobs),
        *audit_files(line.store, line.disk, {name: truth.result() for name, truth in line.truths.items()}),
    ]
    if faults and args.logs:
        shutil.copytree(line.disk / "store", args.logs / "store", dirs_exist_ok=True)
    print("\n".join(faults) or "every hide is accounted for")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
