"""Names the species in microscope images, and tells the cell whether a hide is of the expected one."""

from dataclasses import dataclass
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ladi_ros.config.settings import REQUIRED, setting
from ladi_ros.hide import Reason
from ladi_ros.msg import Species
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.base import LadiNode, run
from ladi_ros.species.analysis import analyse
from ladi_ros.species.check import Check, reasons_to_hold, trained_name
from ladi_ros.species.evidence import draw_evidence
from ladi_ros.species.model import Answer, classify, identify
from ladi_ros.species.model_file import load_model
from ladi_ros.species.surface import SCALES_UM_PER_PX
from ladi_ros.srv import CheckSpecies


@dataclass(frozen=True)
class SpeciesSettings:
    model: Path = setting(REQUIRED, "A file that `ladi species train` wrote.")
    um_per_px: float = setting(
        REQUIRED, "The size of a microscope pixel on the leather.", low=SCALES_UM_PER_PX[0], high=SCALES_UM_PER_PX[1]
    )
    compressed: bool = setting(False, "Whether the image topic carries CompressedImage.")
    images: int = setting(3, "How many images of a hide a check waits for, to decide together.", low=1, high=100)
    wait_s: float = setting(20.0, "How long a check waits for images whose species is clear.", low=0.1, high=3600)


class SpeciesIdentification(LadiNode):
    def __init__(self) -> None:
        super().__init__("species_identification")
        self._settings = self.declare(SpeciesSettings)
        self._model = load_model(self._settings.model)
        self._check: Check | None = None
        self._answers = self.create_publisher(Species, "species", qos.EVENTS)
        self._evidence = images.View(self, "species_evidence")
        kind = CompressedImage if self._settings.compressed else Image
        # Only the newest image is kept, as a camera may stream faster than images are judged.
        images.subscribe_to_camera(self, kind, "microscope/image_raw", self._identify, depth=1)
        self.serve(CheckSpecies, "check_species", self._judge, diagnose=False, callback_group=ReentrantCallbackGroup())

    def _identify(self, message: Image | CompressedImage) -> None:
        check = self._check  # as it is now: a check that begins during the analysis is for a later image
        analysis = None
        try:
            image = images.to_bgr(message)
            analysis = analyse(image, self._settings.um_per_px, self._model.pore_finder)
            answer = identify(analysis, self._model)
            self.report(DiagnosticStatus.OK, f"last image: {answer.species}")
        except Exception as error:
            text = self.explain(error)[1]
            answer = classify({}, Reason("bad_image", text), self._model)
            self.report(DiagnosticStatus.ERROR, text)
        if check:
            check.offer(messages.nanoseconds(message.header.stamp), answer)
        self._answers.publish(_to_message(answer, message.header))
        if analysis and self._evidence.watched:
            self._evidence.show(images.to_message(draw_evidence(image, analysis, answer, self._model), message.header))

    def _judge(self, request: CheckSpecies.Request, response: CheckSpecies.Response) -> None:
        expected = trained_name(request.capture.expected_species, self._model.species)
        if self._check:
            self._check.done.set()  # its goal was cancelled or failed, and the microscope now shows another hide
        check = self._check = Check(messages.nanoseconds(request.capture.stamp), self._settings.images)
        for _ in range(round(self._settings.wait_s * 10)):
            if check.done.wait(0.1) or self.stopping.is_set():
                break
        answer = check.answer
        response.species = answer.species if answer and not answer.reason else ""
        response.reasons = [messages.reason_to_message(reason) for reason in reasons_to_hold(expected, answer)]


def _to_message(answer: Answer, header: Header) -> Species:
    return Species(
        header=header,
        species=answer.species,
        reason_code=answer.reason.code if answer.reason else "",
        reason=answer.reason.text if answer.reason else "",
        candidates=list(answer.probabilities),
        probabilities=list(answer.probabilities.values()),
        feature_names=list(answer.features),
        features=[float(value) for value in answer.features.values()],
    )


def main() -> int:
    return run(SpeciesIdentification, threads=3)
