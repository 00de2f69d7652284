"""The cell alone, with this test in the place of the nodes that it calls."""

import signal

import pytest
from harness import running_graph
from ladi_ros.msg import Failure, HideMap, Outcome, Progress
from ladi_ros.srv import Announce, Deliver, SetLights, TriggerCamera

from ladi_ros.ros import qos
from ladi_ros.ros.roll_call import Responder

LIMITS = dict.fromkeys(["preprocessing_s", "segmentation_s", "postprocessing_s"], 1.5) | {"connect_s": 3}
PEERS = ("lighting_control", "camera/camera_driver", "preprocessing", "segmentation", "postprocessing")


class Peers:
    """They do as the real nodes do, up to the step that is told to refuse or to stay silent."""

    def __init__(self, graph):
        self.refusing, self.silent, self.calls = "", "", []
        self.progress = graph.publisher(Progress, "progress", qos.EVENTS)
        self.maps = graph.publisher(HideMap, "hide_map", qos.EVENTS)
        kinds = {"open_hide": Announce, "expect_frames": Announce, "set_lights": SetLights, "deliver": Deliver}
        self.services = {
            name: graph.node.create_service(kind, name, lambda *call, name=name: self._answer(name, *call))
            for name, kind in (kinds | {"camera/trigger": TriggerCamera}).items()
        }
        self.voices = {name: Responder(graph.node, name) for name in (*PEERS, "cutter_interface")}

    def _answer(self, name, request, response):
        self.calls.append(step := request.pattern if name == "set_lights" else name)
        if step == self.refusing:
            response.error = f"{step} went wrong"
        elif step == "camera/trigger":
            for stage in ("preprocessing", "segmentation", "postprocessing"):
                if stage == self.silent:
                    return response
                self.progress.publish(Progress(capture=request.capture, stage=stage))
            self.maps.publish(HideMap(capture=request.capture))
        elif step == "deliver":
            response.outcome.state = Outcome.DELIVERED
        return response


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("cell")) as graph:
        graph.start("cell", {"time_limits": LIMITS})
        graph.peers = Peers(graph)
        graph.failures = graph.listen(Failure, "failure")
        graph.wait_for_nodes([*graph.peers.voices, "cell"])
        yield graph


def inspect(cell, refusing="", silent=""):
    cell.peers.refusing, cell.peers.silent, cell.peers.calls = refusing, silent, []
    return cell.inspect().outcome


def test_the_steps_come_in_order(cell):
    assert inspect(cell).state == Outcome.DELIVERED
    assert cell.peers.calls[:4] == ["open_hide", "inspect", "expect_frames", "camera/trigger"]
    assert cell.peers.calls[4:] == ["off", "deliver"]


@pytest.mark.parametrize(
    ("step", "stage"),
    [
        ("inspect", "lighting"),
        ("expect_frames", "preprocessing"),
        ("camera/trigger", "camera"),
        ("off", "lighting"),
    ],
)
def test_a_refusal_is_published_as_one_failure_with_the_lights_off(cell, step, stage):
    failure = inspect(cell, refusing=step).failure
    assert (failure.stage, failure.code, failure.text) == (stage, Failure.ERROR, f"{step} went wrong")
    assert cell.wait(lambda: [one for one in cell.failures if one.capture.id == failure.capture.id]) == [failure]
    cell.wait(lambda: "off" in cell.peers.calls)
    assert "deliver" not in cell.peers.calls


def test_a_hide_that_cannot_be_recorded_is_not_photographed(cell):
    assert inspect(cell, refusing="open_hide").failure.stage == "delivery"
    assert cell.peers.calls == ["open_hide"]


@pytest.mark.parametrize("stage", ["preprocessing", "segmentation", "postprocessing"])
def test_each_stage_has_its_time_limit(cell, stage):
    failure = inspect(cell, silent=stage).failure
    assert (failure.stage, failure.code) == (stage, Failure.TIMEOUT)
    assert failure.text == f"{stage} did not answer within 1.5 s"
    assert "deliver" not in cell.peers.calls


def test_with_two_cutter_interfaces_nothing_is_delivered(cell):
    twin = Responder(cell.node, "cutter_interface")
    cell.wait(lambda: "running twice" in inspect(cell).failure.text)
    assert "deliver" not in cell.peers.calls
    twin._name = ""


def test_nothing_is_photographed_while_a_node_is_silent_though_dds_still_lists_it(cell, monkeypatch):
    monkeypatch.setattr(cell.peers.voices["segmentation"], "_name", "crashed")
    failure = inspect(cell).failure
    assert (failure.stage, failure.code) == ("segmentation", Failure.UNAVAILABLE)
    assert failure.text == "segmentation is not running, or cannot be reached"
    assert cell.peers.calls == ["open_hide"]


def test_a_recorder_is_waited_for_but_never_stops_the_cell(cell, tmp_path):
    cell.start("recorder", {"bag": tmp_path / "bag", "min_free_mb": 0})
    cell.wait_for_nodes(["recorder", "cell"])
    log = cell.processes.nodes["cell"].output
    recorder = cell.processes.nodes["recorder"].process
    recorder.send_signal(signal.SIGSTOP)
    try:
        cell.wait(lambda: inspect(cell).state == Outcome.DELIVERED and "the recorder does not answer" in log())
        cell.peers.calls = []
        result = cell.send_goal(hide_id="waits").get_result_async()
        cell.wait(lambda: cell.peers.calls)
    finally:
        recorder.send_signal(signal.SIGCONT)
    assert cell.result(result).result.outcome.state == Outcome.DELIVERED
    assert "may lack 'waits'" not in log()
