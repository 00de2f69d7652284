"""Two simulated cells share one network and one DDS domain. Their cameras are on one PC, and their vision on another.

scripts/env python scripts/two_pcs.py [--full-size] [--hides N] [--loss PER_MILLION]

Both cells inspect different hides under the same id at the same moment. It fails unless each cutter gets its own.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pcs
from ladi_ros.msg import Outcome

from ladi_ros.devices.cameras.settings import SimulatedCameraSettings
from ladi_ros.devices.cameras.simulated import simulated_hide
from ladi_ros.export.hide_json import read_json
from ladi_ros.ros.client import Client
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE


class SplitCell(pcs.SplitProcesses):
    def __init__(self, folder: Path, name: str, camera: SimulatedCameraSettings, there: list[str]) -> None:
        super().__init__(folder / name / "logs", name, there)
        self.camera, self.results, self.cutter = camera, folder / name / "results", folder / name / "cutter"

    def start_all(self) -> None:
        optics = {name: getattr(self.camera, name) for name in ("seed", "size", "mm_per_px")}
        folders = {"hot_folder": self.cutter, "output_folder": self.results, "store_folder": self.folder / "store"}
        self.cutter.mkdir()
        self.start("lighting_control", {"driver": "simulated", "patterns": {"inspect": [100]}})
        self.start("camera/camera_driver", {"driver": "simulated", "simulated": optics})
        self.start("cell", {"time_limits": dict.fromkeys(("connect_s", "camera_s", "preprocessing_s"), 120)})
        self.start("preprocessing", {"mm_per_px": self.camera.mm_per_px})
        self.start("segmentation", {"recipes": self.folder})
        self.start("postprocessing")
        self.start("cutter_interface", {**folders, "keep_images": 0})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full-size", action="store_true", help="frames of 83 MB")
    parser.add_argument("--hides", type=int, default=2, help="for each cell")
    parser.add_argument("--loss", type=int, default=0, help="packets in a million; needs nft")
    args = parser.parse_args()
    pcs.leave_the_real_network()
    size, mm_per_px = (FULL_SIZE, FULL_MM_PER_PX) if args.full_size else ((600, 500), 1.0)
    hide_ids = [f"hide-{number + 1}" for number in range(args.hides)]
    with ExitStack() as stack:
        folder, there = Path(stack.enter_context(tempfile.TemporaryDirectory())), stack.enter_context(pcs.second_pc())
        if args.loss:
            pcs.lose_packets(args.loss, there)
        cameras = {
            name: SimulatedCameraSettings(seed=seed, size=size, mm_per_px=mm_per_px)
            for name, seed in (("line_a", 0), ("line_b", 1000))
        }
        cells = [stack.enter_context(SplitCell(folder, name, camera, there)) for name, camera in cameras.items()]
        for cell in cells:
            cell.start_all()
        clients = [stack.enter_context(Client(cell.namespace, check=cell.check)) for cell in cells]
        heard = [client.listen(Outcome, "outcome") for client in clients]
        for client in clients:
            client.wait_for_nodes(["cutter_interface"])
        before = pcs.bytes_received()
        with ThreadPoolExecutor() as threads:
            for hide_id in hide_ids:
                if hide_id != hide_ids[0]:
                    print(f"Killing {cells[0].namespace}'s camera driver, and starting it again", flush=True)
                    cells[0].restart("camera/camera_driver")
                list(threads.map(inspect, cells, clients, [hide_id] * len(cells)))
        check(not any(map(uses_shared_memory, cells)), "a node listens on shared memory, which a crash can jam")
        crossed, frames = pcs.bytes_received() - before, len(cells) * len(hide_ids) * size[0] * size[1] * 3
        print(f"{crossed / 1e6:.1f} MB crossed the wire, for {frames / 1e6:.1f} MB of frames")
        check(crossed >= frames, "the frames did not cross the wire")
        for cell, client, outcomes in zip(cells, clients, heard, strict=True):
            client.wait(lambda outcomes=outcomes: len(outcomes) >= len(hide_ids), "the outcomes")
            check([one.capture.hide_id for one in outcomes] == hide_ids, f"{cell.namespace} heard another's outcomes")
            for place, suffix in ((cell.cutter, ".dxf"), (cell.results, ".json")):
                stems = {path.stem for path in place.rglob(f"*{suffix}")}
                check(stems == set(hide_ids), f"{cell.namespace} has {sorted(stems)} in {place.name}")
    print("Each cutter got its own hides, once.")


def inspect(cell: SplitCell, client: Client, hide_id: str) -> None:
    start = time.monotonic()
    outcome = client.inspect(hide_id=hide_id).outcome
    seconds, name = time.monotonic() - start, f"{cell.namespace} {hide_id}"
    why = " ".join([outcome.failure.text, *(reason.text for reason in outcome.reasons)])
    check(outcome.state == Outcome.DELIVERED, f"{name} is {outcome.state}: {why}")
    found, true = (
        read_json(cell.results / f"{hide_id}.json").outline,
        simulated_hide(hide_id, cell.camera).truth.outline,
    )
    overlap = (true & found).area / (true | found).area
    print(f"{name}: {outcome.state} in {seconds:.1f} s; its outline shares {overlap:.1%} with its own hide", flush=True)
    check(overlap > 0.99, f"{name} got another hide's map")


def uses_shared_memory(cell: SplitCell) -> bool:
    files = (link for node in cell.nodes.values() for link in Path(f"/proc/{node.process.pid}/fd").iterdir())
    return any("fastrtps_port" in link.resolve().name for link in files)


def check(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"two_pcs: {otherwise}")


if __name__ == "__main__":
    main()
