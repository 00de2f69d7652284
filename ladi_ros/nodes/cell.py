"""The inspect action: switches the lights, triggers the cameras, follows the hide through, and has it delivered."""

import threading
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle

from ladi_ros.action import Inspect
from ladi_ros.config.node_settings import CellSettings
from ladi_ros.config.nodes import VISION, with_cameras
from ladi_ros.errors import LadiError
from ladi_ros.msg import Document, Failure, HideMap, Outcome, Progress, Reason
from ladi_ros.ros import messages, qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.ros.cell_state import StatePublisher
from ladi_ros.ros.health import Health
from ladi_ros.ros.job import Failed, Job
from ladi_ros.ros.roll_call import Responder
from ladi_ros.srv import Announce, CheckSpecies, Deliver, LocateHide, SetLights, TriggerCamera

RESULT_KEPT_S = 10  # for a caller that asks late. Each takes up to a megabyte, and the store has them all.
STORE = ["cutter_interface"]
Begin = Callable[[str], None]


class Cell(LadiNode):
    def __init__(self) -> None:
        super().__init__("cell")
        self.settings: CellSettings = self.declare(CellSettings)
        self._photographers = with_cameras(["lighting_control", "camera_driver", VISION[0]], self.settings.cameras)
        self._goal: ServerGoalHandle | None = None
        self._job: Job | None = None
        self._lights = self.create_client(SetLights, "set_lights")
        self._cameras = {name: self.create_client(TriggerCamera, f"{name}/trigger") for name in self.settings.cameras}
        self._expect_frames = self.create_client(Announce, "expect_frames")
        self._species = self.create_client(CheckSpecies, "check_species")
        self._open_hide = self.create_client(Announce, "open_hide")
        self._deliver = self.create_client(Deliver, "deliver")
        layout = self.settings.layout_cell
        self._layout = f"{layout.rstrip('/')}/" if layout else ""  # before the names of the stored hides' store
        self._locate_hide = self.create_client(LocateHide, f"{self._layout}locate_hide")
        self._stored_maps = self.create_publisher(Document, "stored_map", qos.EVENTS)
        self._failures = self.create_publisher(Failure, "failure", qos.EVENTS)
        self.create_subscription(HideMap, "hide_map", self._hear, qos.EVENTS)
        self.create_subscription(Progress, "progress", self._hear, qos.EVENTS)
        self.create_subscription(Failure, "failure", self._hear, qos.EVENTS)
        health = Health(self, self._note_restart)
        self._state = StatePublisher(self, lambda: health.obstacle([*self._photographers, *VISION[1:], *STORE]))
        self._between_goals = threading.Lock()
        ActionServer(
            self,
            Inspect,
            "inspect",
            self._execute,
            goal_callback=self._accept,
            handle_accepted_callback=self._start,
            cancel_callback=self._cancel,
            result_timeout=RESULT_KEPT_S,
        )

    def join_roll_calls(self) -> None:
        self.responder = Responder(self, "cell", on_answer=self._wake)

    def close(self) -> None:
        self._state.close()

    def _note_restart(self, name: str, instance: str) -> None:
        if job := self._job:
            job.note_restart(name, instance)

    def _wake(self) -> None:
        if job := self._job:
            job.notify()

    def _accept(self, _: Inspect.Goal) -> GoalResponse:
        if self._job:
            self.get_logger().warning(f"rejected a goal: still busy with {self._job.capture.hide_id!r}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _start(self, handle: ServerGoalHandle) -> None:
        goal = handle.request
        capture = messages.new_capture(
            self.get_clock().now().to_msg(),
            hide_id=goal.hide_id.strip() or ("" if goal.locate else time.strftime("%Y%m%d-%H%M%S")),
            lot=goal.lot,
            recipe=goal.recipe,
            expected_species=goal.expected_species or self.settings.expected_species,
            image_only=goal.image_only,
            store_only=goal.store_only,
            locate=goal.locate,
        )
        with self._between_goals:
            self._goal, self._job = handle, Job(capture, self.settings.time_limits, self.stopping)
            self._state.begin(capture)
        handle.execute()

    def _cancel(self, goal: ServerGoalHandle) -> CancelResponse:
        job = self._job
        return CancelResponse.ACCEPT if job and goal is self._goal and job.cancel() else CancelResponse.REJECT

    def _hear(self, message: HideMap | Progress | Failure) -> None:
        job = self._job
        if not job or message.capture.id != job.capture.id:
            return
        if isinstance(message, Progress):
            job.finished_stages.add(message.stage)
        elif isinstance(message, Failure):
            job.failure = job.failure or message
        else:
            job.hide_map = message
        job.notify()

    def _execute(self, goal: ServerGoalHandle) -> Inspect.Result:
        job = self._job
        assert job

        def begin(stage: str) -> None:
            job.stage = stage
            goal.publish_feedback(Inspect.Feedback(stage=stage, capture_id=job.capture.id))

        try:
            if job.capture.image_only + job.capture.store_only + job.capture.locate > 1:
                raise LadiError("a goal can have only one of image_only, store_only and locate")
            result = self._look(job, begin) if job.capture.image_only else self._inspect(job, begin)
        except Exception as error:
            failure = (error if isinstance(error, Failed) else job.failed(job.stage, *self.explain(error))).failure
            if failure is not job.failure:
                self._failures.publish(failure)
            outcome = Outcome(header=failure.header, capture=job.capture, state=Outcome.FAILED, failure=failure)
            result = Inspect.Result(outcome=outcome)
        job.close()
        with self._between_goals:
            self._job = None
            self._state.end(result.outcome)
        self._end(goal, result.outcome, job.cancelled)
        return result

    def _end(self, goal: ServerGoalHandle, outcome: Outcome, cancelled: bool) -> None:
        failed = outcome.state == Outcome.FAILED
        text = f"{outcome.capture.hide_id!r}: {outcome.state}" + (f": {outcome.failure.text}" if failed else "")
        self.get_logger().info(text)
        self.report(DiagnosticStatus.WARN if failed else DiagnosticStatus.OK, f"last hide {text}")
        if not failed:
            goal.succeed()
        elif cancelled:
            while not goal.is_cancel_requested:  # rclpy notes it just after _cancel returns
                time.sleep(0.001)
            goal.canceled()
        else:
            goal.abort()

    def _look(self, job: Job, begin: Begin) -> Inspect.Result:
        begin(Progress.LIGHTING)
        job.call_roll(self.responder, self._photographers)
        lights_off = self._photograph(job, begin)
        self._follow(job, begin, Progress.PREPROCESSING)
        lights_off()
        job.commit()
        header = messages.header(job.capture)
        return Inspect.Result(outcome=Outcome(header=header, capture=job.capture, state=Outcome.CAPTURED))

    def _inspect(self, job: Job, begin: Begin) -> Inspect.Result:
        begin(Progress.LIGHTING)
        job.call_roll(self.responder, STORE)  # first, so that the store has a record of whatever fails next
        job.ask(Progress.DELIVERY, self._open_hide, self._announcement(job), "cutter_interface")()
        if job.call_roll(self.responder, [*self._photographers, *VISION[1:], *STORE], optional=self._recorder()):
            self.get_logger().warning(f"the recorder does not answer, so the bag may lack {job.capture.hide_id!r}")
        species = self._ask_species(job)
        lights_off = self._photograph(job, begin)
        for stage in (Progress.PREPROCESSING, Progress.SEGMENTATION):
            self._follow(job, begin, stage)
        begin(Progress.POSTPROCESSING)
        job.wait(Progress.POSTPROCESSING, lambda: job.hide_map, "postprocessing")
        hide_map: HideMap = job.hide_map
        lights_off()  # lights that no longer answer may have failed during the exposure
        if job.capture.expected_species:
            begin(Progress.SPECIES)
            answer = species()
            hide_map.species, hide_map.reasons = answer.species, [*hide_map.reasons, *answer.reasons]
        begin(Progress.DELIVERY)
        if job.capture.locate:
            hide_map = self._locate(job, hide_map)
        job.call_roll(self.responder, STORE)  # a request that is lost to a restart would leave the hide in doubt
        job.commit()
        delivery = job.ask(Progress.DELIVERY, self._deliver, Deliver.Request(hide_map=hide_map), "cutter_interface")
        return Inspect.Result(outcome=delivery().outcome, hide_map=hide_map)

    def _locate(self, job: Job, seen: HideMap) -> HideMap:
        store = f"{self._layout}cutter_interface"
        job.call_roll(self.responder, [store])
        limit = self.settings.max_stretch_mm / 1000
        request = LocateHide.Request(hide_map=seen, cell=self.get_namespace(), max_stretch=limit)
        answer = job.ask(Progress.DELIVERY, self._locate_hide, request, store)()
        for document in answer.stored_map:
            self._stored_maps.publish(document)
        return answer.hide_map

    def _photograph(self, job: Job, begin: Begin) -> Callable[[], Any]:
        """Take the frames, and start switching the lights off. The function that is returned waits for that."""
        off = SetLights.Request(pattern=SetLights.Request.OFF)
        try:
            on = SetLights.Request(pattern=self.settings.light_pattern)
            lights = job.ask(Progress.LIGHTING, self._lights, on, "lighting_control")().state
            begin(Progress.CAMERA)
            job.ask(Progress.PREPROCESSING, self._expect_frames, self._announcement(job), "preprocessing")()
            trigger = TriggerCamera.Request(capture=job.capture, lights=lights)
            frames = [job.ask(Progress.CAMERA, one, trigger, f"camera {name}") for name, one in self._cameras.items()]
            for frame in frames:
                frame()
            self._state.free_table()
            return job.ask(Progress.LIGHTING, self._lights, off, "lighting_control")
        except Exception:
            self._lights.remove_pending_request(self._lights.call_async(off))
            raise

    def _recorder(self) -> list[str]:
        """If DDS lists one. It may be starting or restarting, but must never stop the cell."""
        return ["recorder"] if ("recorder", self.get_namespace()) in self.get_node_names_and_namespaces() else []

    def _follow(self, job: Job, begin: Begin, stage: str) -> None:
        begin(stage)
        job.wait(stage, lambda: stage in job.finished_stages or job.hide_map, stage)

    def _announcement(self, job: Job) -> Announce.Request:
        return Announce.Request(capture=job.capture, time_limit=self.settings.time_limits.whole_s)

    def _ask_species(self, job: Job) -> Callable[[], CheckSpecies.Response]:
        """Runs beside the inspection. A species that cannot be checked holds the hide, and does not fail it."""

        def ask() -> Callable[[], Any]:
            request = CheckSpecies.Request(capture=job.capture)
            return job.ask(Progress.SPECIES, self._species, request, "species_identification")

        asked = ask() if job.capture.expected_species and self._species.service_is_ready() else None

        def answer() -> CheckSpecies.Response:
            try:
                return (asked or ask())()
            except Failed as failed:
                if failed.failure.code == Failure.CANCELLED or failed.failure is job.failure:
                    raise
                reason = Reason(code="species_unchecked", text=f"The species was not checked: {failed}.")
                return CheckSpecies.Response(reasons=[reason])

        return answer


def main() -> int:
    return run(Cell, threads=2)
