"""The whole cell from config/hardware.yaml, on GigE Vision, Modbus TCP and a TCP cutter, all on loopback."""

import json
from functools import partial
from types import SimpleNamespace

import pytest
import yaml
from devices.cameras.gige import ADDRESS, GigeCamera
from devices.lights.peers import ModbusPeer
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from ladi_ros.msg import CellState, Outcome
from ladi_ros.srv import SetLights
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.ros import messages, qos
from ladi_ros.ros.processes import config_file
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.scoring import score

# GvFakeCamera binds a fixed port on an interface's own address, so loopback has room for one.
RIG = simulated_calibration(["left"], size=(800, 600), mm_per_px=0.7)
HIDE = render_hide(2, RIG.size, 0.7, marks=["ring", "open ring", "scar"], holes=1)
LIT = photograph(RIG.cameras["left"], HIDE.image, RIG.placement, RIG.leather_thickness_mm)


@pytest.fixture(scope="module")
def table(module_graph, tmp_path_factory):
    graph, folder = module_graph, tmp_path_factory.mktemp("hardware")
    save_calibration(RIG, folder / "calibration.yaml")
    with GigeCamera(folder) as camera, ModbusPeer() as lights, SimulatedCutter() as cutter:

        def shine():
            camera.show(LIT * all(lights.registers.values()))

        lights.on_write = shine
        lights.registers[3] = 100  # as a crash may leave it
        nodes = {
            "cell": {},
            "lighting_control": {**lights.link, "timeout_s": 0.5},
            "left/camera_driver": {"address": ADDRESS, "width": LIT.shape[1], "height": len(LIT), "retries": 1},
            "preprocessing": {},
            "segmentation": {"recipes": folder / "recipes"},
            "postprocessing": {},
            "cutter_interface": {
                **{"link": "tcp", "host": "127.0.0.1", "port": cutter.port, "ready_from": "cutter"},
                **{"output_folder": folder / "results", "store_folder": folder / "store"},
                "hold_same_hide": False,  # the camera shows one hide throughout
            },
        }
        shared = {"cameras": ["left"], "calibration": folder / "calibration.yaml"}
        for name, parameters in nodes.items():
            graph.start(name, parameters | shared, [config_file("hardware.yaml")])
        graph.wait_for_nodes(nodes)
        diagnostics = graph.listen(DiagnosticArray, "/diagnostics")
        devices = {"camera": camera, "lights": lights, "cutter": cutter}
        yield SimpleNamespace(graph=graph, nodes=nodes, diagnostics=diagnostics, results=folder / "results", **devices)
        graph.processes.stop()


def condition(table, node):
    statuses = [status for message in list(table.diagnostics) for status in message.status if status.name == f"/{node}"]
    return (statuses or [DiagnosticStatus(level=DiagnosticStatus.STALE)])[-1]


def is_cut(table, hide_id):
    before = len(table.cutter.jobs)
    result = table.graph.inspect(hide_id=hide_id)
    assert result.outcome.state == Outcome.DELIVERED, result.outcome
    assert [name for name, _ in table.cutter.jobs[before:]] == [f"{hide_id}.dxf"]
    found = score(messages.hide_map_from_message(result.hide_map), HIDE.truth)
    assert not found.lost and not found.lost_holes and not any(table.lights.registers.values())


def fails(table, hide_id):
    before = len(table.cutter.jobs)
    outcome = table.graph.inspect(hide_id=hide_id).outcome
    assert outcome.state == Outcome.FAILED, outcome
    return (
        outcome.failure,
        lambda: len(table.cutter.jobs) == before + 1 and not list(table.results.rglob(f"{hide_id}*")),
    )


def test_a_hide_goes_from_the_camera_to_the_cutter(table):
    table.graph.wait(lambda: not any(table.lights.registers.values()), "the lights to go off at start-up")
    is_cut(table, "first")
    table.graph.wait(lambda: all(condition(table, node).level == DiagnosticStatus.OK for node in table.nodes))


def test_a_new_exposure_reaches_the_camera_with_the_next_hide(table):
    change = Parameter("exposure_ms", value=12).to_parameter_msg()
    assert (
        table.graph.call(SetParameters, "left/camera_driver/set_parameters", parameters=[change]).results[0].successful
    )
    assert table.graph.inspect(image_only=True).outcome.state == Outcome.CAPTURED
    assert table.camera.exposure()[0] == 12_000


def test_rviz_shows_topics_that_the_cell_publishes(table):
    displays = yaml.safe_load(config_file("cell.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {display["Topic"]["Value"]: display["Class"].split("/")[1] for display in displays if "Topic" in display}
    assert set(shown.values()) == {"Image", "MarkerArray"}
    for topic, kind in shown.items():
        publishers = table.graph.wait(partial(table.graph.node.get_publishers_info_by_topic, f"/{topic}"), topic)
        assert publishers[0].topic_type.endswith(f"/{kind}")


def test_losing_the_camera_after_its_trigger(table):
    states = table.graph.listen(CellState, "state", qos.LATCHED)
    table.camera.plan("unplugged")
    failure, only_the_next_was_cut = fails(table, "no-camera")
    assert failure.stage == "camera" and "camera left: no GigE Vision camera answers at 127.0.0.1" in failure.text
    table.graph.wait(lambda: condition(table, "left/camera_driver").level == DiagnosticStatus.ERROR)
    table.graph.wait(lambda: not any(table.lights.registers.values()), "the lights to go off")
    table.graph.wait(lambda: states and states[-1].state == CellState.NOT_READY and "camera left" in states[-1].text)
    table.camera.plug_in()
    table.graph.wait(lambda: states[-1].state == CellState.FAULT)
    is_cut(table, "camera-is-back")
    assert only_the_next_was_cut()


def test_losing_the_lights_during_the_exposure(table):
    """The frame itself is good, but nothing shows that the lights held."""
    answer = table.lights.answer

    def answer_until_lit_and_read_back(request):
        table.lights.unplugged = all(table.lights.registers.values()) and request[7:10] == bytes([3, 0, 7])
        return answer(request)

    table.lights.answer = answer_until_lit_and_read_back
    failure, only_the_next_was_cut = fails(table, "no-lights")
    assert failure.stage == "lighting" and "Modbus light controller at 127.0.0.1" in failure.text
    table.lights.answer, table.lights.unplugged = answer, False
    table.graph.wait(lambda: not any(table.lights.registers.values()), "the lights to go off")
    is_cut(table, "lights-are-back")
    assert only_the_next_was_cut()


def test_losing_the_cutter_in_the_middle_of_a_job(table):
    table.cutter.fault, before = "drop_in_job", len(table.cutter.jobs)
    outcome = table.graph.inspect(hide_id="no-cutter").outcome
    assert (outcome.state, [reason.code for reason in outcome.reasons]) == (Outcome.HELD, ["unconfirmed"])
    table.cutter.fault = ""
    is_cut(table, "cutter-is-back")
    assert len(table.cutter.jobs) == before + 1 and not list(table.results.glob("no-cutter*"))
    assert json.loads((table.results / "held" / "no-cutter.json").read_text())["status"] == "held"


def test_the_lights_go_off_at_shutdown(table):
    table.graph.call(SetLights, "set_lights", pattern="dim")
    assert set(table.lights.registers.values()) == {20}
    process = table.graph.processes.nodes["lighting_control"].process
    process.terminate()
    assert process.wait(60) == 0 and not any(table.lights.registers.values())
