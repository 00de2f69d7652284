"""The real nodes at full size. Two folder cameras serve frames that were rendered beforehand."""

import os
import shutil
import signal
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, pairwise, product
from pathlib import Path
from statistics import median
from typing import Any

import cv2
from ladi_ros.msg import HideMap, Outcome
from measuring import Table, ladi, peak_mb, processor_seconds, share_mb, timed
from pictures import Bench

from ladi_ros import srv
from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.devices.plc.simulated import SimulatedPlc
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.imaging.drift import Reference, reference_beside
from ladi_ros.imaging.reading import read_image
from ladi_ros.ros.client import Client
from ladi_ros.ros.messages import nanoseconds
from ladi_ros.ros.processes import Processes
from ladi_ros.ros.simulated_cell import SimulatedCell
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE

RIG = simulated_calibration(size=FULL_SIZE, mm_per_px=FULL_MM_PER_PX)
NO_SUSPECTS = {"postprocessing": {"suspects": "off"}}
CELL_MEMORY_MB = 2000


@dataclass(frozen=True)
class Timing:
    result: Any
    to_dxf: float  # seconds from the goal's stamp, so the lights and reading the frames from disk count
    to_result: float
    stages: dict[str, float]


class RunningCell:
    def __init__(self, bench: Bench, processes: Processes, client: Client, cell: SimulatedCell) -> None:
        self.bench, self.processes, self.client, self.cell = bench, processes, client, cell
        self._exposures = count()

    def lay_next_hide(self) -> None:
        """A sensor's noise makes every frame differ, and a camera that repeats one is refused."""
        exposure = next(self._exposures)
        for name, hide in product(RIG.cameras, self.bench.hides):
            with (self.bench.pictures / name / hide.name).open("r+b") as frame:
                frame.seek(1000)
                frame.write(bytes([exposure % 256]))

    def inspect(self, hide_id: str, **fields: Any) -> Timing:
        self.lay_next_hide()
        begun: dict[str, float] = {}
        result = self.client.inspect(lambda stage: begun.update({stage: time.time()}), hide_id=hide_id, **fields)
        outcome, ended = result.outcome, time.time()
        if outcome.state not in (Outcome.DELIVERED, Outcome.CAPTURED, Outcome.STORED):
            causes = [reason.text for reason in outcome.reasons] or [outcome.failure.text]
            raise SystemExit(f"{hide_id} was not delivered but {outcome.state}: {' '.join(causes)}")
        start = nanoseconds(outcome.capture.stamp) / 1e9
        arrived = Path(outcome.files[0]).stat().st_ctime if outcome.files else ended  # renaming it into place sets this
        stages = {
            stage: end - since for stage, (since, end) in zip(begun, pairwise([*begun.values(), arrived]), strict=True)
        }
        return Timing(result, arrived - start, ended - start, stages)

    def rest(self) -> None:
        """Until what follows a delivery is done, as it would be while the next hide is laid out."""
        before = -1.0
        while (spent := sum(self.processor_seconds().values())) > before + 0.04:
            before = spent
            time.sleep(0.25)

    def start(self, name: str, **parameters: Any) -> None:
        self.processes.start(name, parameters, [self.cell.config])
        self.client.wait_for_nodes([*self.cell.nodes, name])

    def processor_seconds(self) -> dict[str, float]:
        return {name: processor_seconds(node.process.pid) for name, node in self.processes.nodes.items()}

    def most_memory_mb(self) -> float:
        """Of all nodes together, sampled during one hide and what follows it. Sampling slows that hide."""
        with ThreadPoolExecutor(1) as beside:
            hide, most = beside.submit(lambda: (self.inspect("weighed"), self.rest())), 0.0
            while not hide.done():
                most = max(most, sum(share_mb(node.process.pid) for node in self.processes.nodes.values()))
                time.sleep(0.02)
        hide.result()
        return most

    def peaks_mb(self) -> dict[str, float]:
        statuses = {name: Path(f"/proc/{node.process.pid}/status") for name, node in self.processes.nodes.items()}
        return {name: peak_mb(status.read_text()) for name, status in statuses.items()}


@contextmanager
def running_cell(bench: Bench, name: str, parameters: Mapping[str, Any] = NO_SUSPECTS) -> Iterator[RunningCell]:
    """A cell that has just started, with its files in the folder `name`. It has the bench's recipe."""
    for camera_name, camera in RIG.cameras.items():
        (frames := bench.pictures / camera_name).mkdir(exist_ok=True)
        for hide in (hide for hide in bench.hides if not (frames / hide.name).exists()):
            frame = photograph(camera, read_image(hide), RIG.placement, RIG.leather_thickness_mm)
            cv2.imwrite(str(frames / hide.name), frame)
    folder = bench.folder / name
    save_calibration(RIG, calibration := folder / "calibration.yaml")
    (folder / "recipes").mkdir()
    if not (learnt := bench.pictures / "reference.npz").exists():  # as `ladi calibrate` leaves one
        reference = Reference(RIG, learnt)
        for hide in bench.hides[:2]:
            reference.check({name: read_image(bench.pictures / name / hide.name) for name in RIG.cameras})
        reference.save()
    shutil.copy(learnt, reference_beside(calibration))
    shutil.copy(bench.recipe, folder / "recipes")
    os.sync()  # or the store's first writes would wait for those frames to reach the disk
    cameras = {f"{name}/camera_driver": {"driver": "folder", "folder": bench.pictures / name} for name in RIG.cameras}
    with Processes(folder / "logs") as processes, Client(domain=processes.domain, check=processes.check) as client:
        cell = SimulatedCell(processes, client, folder, calibration)
        cell.start({**cameras, **parameters})
        yield RunningCell(bench, processes, client, cell)


def measure_default_cell(table: Table, bench: Bench) -> None:
    with running_cell(bench, "default", {}) as cell:
        _hides(table, cell, "default settings")


def measure_cell(table: Table, bench: Bench) -> None:
    """Without suspects, and then its other goals and services."""
    with running_cell(bench, "no-suspects") as cell:
        _hides(table, cell, "suspects off")
        _goals_and_services(table, cell)
        _storing_and_locating(table, cell)
        _plc(table, cell)
        cell.start("recorder", bag=(bag := bench.folder / "bag"))
        table.time("Trigger to delivered DXF, with the recorder", cell.inspect(bench.hides[1].stem).to_dxf)
        (recorder := cell.processes.nodes["recorder"].process).send_signal(signal.SIGINT)
        recorder.wait()
    table.run("`ladi replay`, one hide", ladi("replay", bag, "--out", bench.folder / "replayed"))
    store = cell.cell.folder / "store"
    table.run("`ladi report`, one hide", ladi("report", store, "--hide", "one", "--out", bench.out))


def _hides(table: Table, cell: RunningCell, mode: str) -> None:
    def rested(hide_id: str) -> Timing:
        timing = cell.inspect(hide_id, recipe=cell.bench.recipe.stem)
        cell.rest()
        return timing

    first, before = rested("first"), cell.processor_seconds()
    timings = [rested(f"later-{number}") for number in range(cell.bench.repeats)]
    spent = {name: (seconds - before[name]) / len(timings) for name, seconds in cell.processor_seconds().items()}
    to_dxf = median(timing.to_dxf for timing in timings)
    table.time(f"Cell, {mode}: trigger to DXF", to_dxf, 1 / 4, sum(spent.values()))
    for stage in first.stages:
        node = {"delivery": "cutter_interface"}.get(stage, stage)
        own = sum(seconds for name, seconds in spent.items() if node in name)
        table.time(f"- of which {stage}", median(timing.stages[stage] for timing in timings), processor=own)
    table.time("- and on to the goal's result", median(timing.to_result for timing in timings))
    table.ratio("Its first hide", first.to_dxf, to_dxf, 1.5)
    table.memory("Its nodes' memory", cell.most_memory_mb(), CELL_MEMORY_MB)
    peaks = cell.peaks_mb()
    table.memory("- as the sum of their peaks", sum(peaks.values()), CELL_MEMORY_MB)
    for name, peak in peaks.items():
        table.memory(f"- {name}", peak, None)


def _goals_and_services(table: Table, cell: RunningCell) -> None:
    def call(kind: Any, service: str, remark: str = "", /, **fields: Any) -> Any:
        cell.client.wait(lambda: cell.client.node.count_services(service))
        answers = []
        table.time(f"`{service}`{remark}", timed(lambda: answers.append(cell.client.call(kind, service, **fields))))
        return answers[0]

    looked = cell.inspect("sample", image_only=True)
    table.time("An `image_only` goal", looked.to_result)
    call(srv.GetTable, "get_table", capture_id=looked.result.outcome.capture.id)
    call(srv.SetLights, "set_lights", pattern="off")
    call(srv.SaveRecipe, "save_recipe", name="copy", content=cell.bench.recipe.read_bytes())
    call(srv.ListRecipes, "list_recipes")

    table.time("Trigger to delivered DXF, untaught", (one := cell.inspect("one")).to_dxf)
    hide = {"capture_id": one.result.outcome.capture.id}
    call(srv.GetHideImage, "get_hide_image", " at once, overlay", **hide, kind="overlay")
    for kind in ("jpeg", "png"):
        call(srv.GetHideImage, "get_hide_image", f", {kind}", **hide, kind=kind)
    call(srv.ListHides, "list_hides")
    call(srv.GetHideChanges, "get_hide_changes", with_maps=True)
    call(srv.GetReport, "get_report", **hide)
    found = call(srv.GetHide, "get_hide", **hide)
    changed = call(srv.ChangeHide, "redeliver_hide", **hide, revision=found.hide.revision)
    edited: HideMap = found.hide_map
    edited.defects = edited.defects[1:]
    changed = call(srv.EditHide, "edit_hide", **hide, revision=changed.hide.revision, hide_map=edited)
    call(srv.ChangeHide, "release_hide", **hide, revision=changed.hide.revision)


def _storing_and_locating(table: Table, cell: RunningCell) -> None:
    hide_id = cell.bench.hides[-1].stem  # which the cameras then serve both times
    table.time("A `store_only` goal", cell.inspect(hide_id, store_only=True).to_result)
    cell.rest()
    table.time("A `locate` goal: trigger to delivered DXF", cell.inspect(hide_id, locate=True).to_dxf)
    cell.rest()


def _plc(table: Table, cell: RunningCell) -> None:
    with SimulatedPlc() as plc:
        cell.start("plc_interface", host=plc.settings.host, port=plc.settings.port)
        cell.lay_next_hide()
        cell.client.wait(lambda: plc["state"] == "idle", "the PLC to see an idle cell")
        start = time.perf_counter()
        plc.start(cell.client.wait, cell.bench.hides[0].stem)  # another hide than the last, or it would be held
        cell.client.wait(lambda: plc["result"] == "delivered" and plc["state"] == "idle", "the PLC to see it delivered")
        table.time("The PLC's start to done", time.perf_counter() - start)
    cell.processes.kill("plc_interface")
