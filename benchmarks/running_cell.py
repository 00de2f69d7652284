"""The real nodes at full size. Two folder cameras serve frames that were rendered beforehand."""

import shutil
import statistics
from pathlib import Path

import cv2
from ladi_ros.msg import Outcome, Progress
from measuring import Table, peak_mb

from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.imaging.reading import read_image
from ladi_ros.ros.client import Client
from ladi_ros.ros.messages import nanoseconds
from ladi_ros.ros.processes import Processes
from ladi_ros.ros.simulated_cell import SimulatedCell
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE


def measure_cell(table: Table, folder: Path, hides: list[Path], recipe: Path) -> None:
    """From the trigger, so reading the frames from disk counts, to the DXF's arrival in the hot folder."""
    calibration = simulated_calibration(size=FULL_SIZE, mm_per_px=FULL_MM_PER_PX)
    save_calibration(calibration, calibration_file := folder / "calibration.yaml")
    for name, camera in calibration.cameras.items():
        (folder / name).mkdir()
        for hide in hides:
            frame = photograph(camera, read_image(hide), calibration.placement, calibration.leather_thickness_mm)
            cv2.imwrite(str(folder / name / hide.name), frame)
    (folder / "cell/recipes").mkdir(parents=True)
    shutil.copy(recipe, folder / "cell/recipes")
    served = {"driver": "folder", "allow_repeats": True}
    cameras = {f"{name}/camera_driver": {**served, "folder": folder / name} for name in calibration.cameras}
    lights = {"lighting_control": {"settle_s": 0}}

    with Processes(folder / "logs") as processes, Client(domain=processes.domain, check=processes.check) as client:
        SimulatedCell(processes, client, folder / "cell", calibration_file).start(cameras | lights)
        progress = client.listen(Progress, "progress", publishers=3)
        for mode, name, limit in (("taught", recipe.stem, 1 / 4), ("untaught", "", None)):
            first, *later = (_inspect(client, f"{mode}-{number}", name) for number in range(len(hides)))
            table.time(f"Cell, {mode}: trigger to delivered DXF", statistics.median(s for _, s in later), limit)
            captures = {capture for capture, _ in later}
            for stage in (Progress.PREPROCESSING, Progress.SEGMENTATION, Progress.POSTPROCESSING):
                own = [news.seconds for news in progress if news.stage == stage and news.capture.id in captures]
                table.time(f"- of which {stage}", statistics.median(own))
            table.time("- the first hide", first[1])
        for name, node in processes.nodes.items():
            table.memory(name, peak_mb(Path(f"/proc/{node.process.pid}/status").read_text()))


def _inspect(client: Client, hide_id: str, recipe: str) -> tuple[str, float]:
    outcome = client.inspect(hide_id=hide_id, recipe=recipe).outcome
    if outcome.state != Outcome.DELIVERED:
        causes = [reason.text for reason in outcome.reasons] or [outcome.failure.text]
        raise SystemExit(f"{hide_id} was not delivered but {outcome.state}: {' '.join(causes)}")
    arrived = Path(outcome.files[0]).stat().st_ctime_ns  # renaming it into place sets this
    return outcome.capture.id, (arrived - nanoseconds(outcome.capture.stamp)) / 1e9
