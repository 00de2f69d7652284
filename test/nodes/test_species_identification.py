import json
import subprocess
import sys

import numpy as np
import pytest
from ladi_ros.msg import Species
from ladi_ros.srv import CheckSpecies
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from species.specimens import STORED_MODEL, UM_PER_PX, micrograph, model
from std_msgs.msg import Header

from ladi_ros.errors import LadiError
from ladi_ros.ros import images, messages, qos
from ladi_ros.species.model_file import save_model

BLANK = np.full((300, 300, 3), 128, np.uint8)


def grain(species):
    return micrograph(species, 3).image


class Microscope:
    def __init__(self, graph, namespace, **parameters):
        graph.start(f"{namespace}/species_identification", parameters)
        self.graph, self.namespace = graph, namespace
        self.answers = graph.listen(Species, f"{namespace}/species")
        self.publisher = graph.publisher(Image, f"{namespace}/microscope/image_raw")
        self.checks = graph.node.create_client(CheckSpecies, f"{namespace}/check_species")
        graph.wait(self.checks.service_is_ready)

    def now(self):
        return self.graph.node.get_clock().now().to_msg()

    def show(self, image, stamp=None):
        seen = len(self.answers)
        is_message = isinstance(image, Image)
        self.publisher.publish(image if is_message else images.to_message(image, Header(stamp=stamp or self.now())))
        return self.graph.wait(lambda: self.answers[seen:])[0]

    def ask(self, expected):
        capture = messages.new_capture(self.now(), expected_species=expected)
        return self.checks.call_async(CheckSpecies.Request(capture=capture))

    def stream(self, asked, image, stamp=None):
        while not asked.done():
            self.show(image, stamp)
        return asked.result().species, [reason.code for reason in asked.result().reasons]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("species") / "simulated.model"
    save_model(model(), path)
    return {"model": path, "um_per_px": UM_PER_PX}


@pytest.fixture(scope="module")
def patient(module_graph, trained):
    return Microscope(module_graph, "patient", wait_s=120, images=2, **trained)


@pytest.fixture(scope="module")
def hasty(module_graph, trained):
    return Microscope(module_graph, "hasty", wait_s=1.5, **trained)


def test_each_image_gets_an_answer_with_its_header_even_after_a_bad_one(patient):
    bad = patient.show(Image(width=4, height=4, step=12, encoding="bgr8"))
    assert (bad.species, bad.reason_code) == ("unknown", "bad_image")
    stamp = patient.now()
    answer = patient.show(grain("cow"), stamp)
    assert (answer.species, answer.reason, answer.header.stamp) == ("cow", "", stamp)
    assert answer.candidates[np.argmax(answer.probabilities)] == "cow"
    assert dict(zip(answer.feature_names, answer.features, strict=True))["density_per_cm2"] > 1500


def test_the_expected_species_passes_however_it_is_typed_and_another_is_held(patient):
    assert patient.stream(patient.ask(" Cow "), grain("cow")) == ("cow", [])
    assert patient.stream(patient.ask("cow"), grain("goat")) == ("goat", ["species_mismatch"])


def test_a_check_waits_past_unclear_images_and_those_of_the_hide_before(patient):
    earlier = patient.now()
    asked = patient.ask("cow")
    patient.show(BLANK)
    patient.show(grain("cow"), earlier)
    assert patient.stream(asked, grain("goat")) == ("goat", ["species_mismatch"])


def test_a_species_that_the_model_lacks_is_an_error(patient):
    with pytest.raises(LadiError, match="but not 'deer'"):
        capture = messages.new_capture(patient.now(), expected_species="deer")
        patient.graph.call(CheckSpecies, "patient/check_species", capture=capture)


def test_no_new_image_or_only_unclear_ones_hold_the_hide(hasty):
    hasty.show(grain("cow"))
    assert [reason.code for reason in hasty.graph.result(hasty.ask("cow")).reasons] == ["species_unchecked"]
    hasty.graph.wait(lambda: hasty.stream(hasty.ask("cow"), BLANK) == ("", ["species_unknown"]), seconds=30)


def test_a_compressed_best_effort_camera_is_heard_and_evidence_is_shown(module_graph):
    module_graph.start("usb/species_identification", {"model": STORED_MODEL, "um_per_px": 4, "compressed": True})
    answers = module_graph.listen(Species, "usb/species")
    pictures = module_graph.listen(Image, "usb/species_evidence", qos.FRAMES)
    camera = module_graph.publisher(CompressedImage, "usb/microscope/image_raw", qos_profile_sensor_data)
    frame = CompressedImage(format="jpeg", data=STORED_MODEL.with_name("simulated_v1_cow.jpg").read_bytes())
    module_graph.wait(lambda: camera.publish(frame) or (answers and pictures))
    assert answers[0].species == "cow"
    assert images.to_bgr(pictures[0]).std() > 10


def test_the_cell_holds_a_hide_of_another_species_and_records_both(tmp_path):
    demo = [sys.executable, "-m", "ladi_ros", "demo", "--species", "--hides", "2", "--out", tmp_path]
    finished = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 3, finished.stdout + finished.stderr
    passed, held = (json.loads((tmp_path / name).read_text()) for name in ("hide-1.json", "held/hide-2.json"))
    assert (passed["status"], passed["species"]) == ("ready", "cow")
    assert (held["species"], [reason["code"] for reason in held["reasons"]]) == ("cow", ["species_mismatch"])
    assert [path.stem for path in (tmp_path / "cutter").glob("*.dxf")] == ["hide-1"]
