"""The whole graph, a process for each node, against the simulator's truth."""

import ezdxf
import numpy as np
import pytest
import shapely
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from harness import running_graph
from ladi_ros.msg import Failure, HideMap, LightState, Outcome
from ladi_ros.srv import ListRecipes, SaveRecipe
from rclpy.qos import QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from ladi_ros import hide
from ladi_ros.devices.cameras.rig import simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.export.hide_json import read_json
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.simulated_cell import SimulatedCell
from ladi_ros.simulation.scoring import score

STAGES = ["lighting", "camera", "preprocessing", "segmentation", "postprocessing", "delivery"]


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    """A taught cell with two cameras, in a namespace."""
    folder = tmp_path_factory.mktemp("cell")
    save_calibration(simulated_calibration(), folder / "calibration.yaml")
    with running_graph(folder / "logs", "plant/line_1") as graph:
        graph.cell = SimulatedCell(graph.processes, graph, folder, folder / "calibration.yaml")
        graph.cell.start()
        graph.outcomes = graph.listen(Outcome, "outcome")
        graph.lights = graph.listen(LightState, "lights", qos.LATCHED)
        graph.cell.teach("brown")
        yield graph


def cut(line):
    return sorted(path.name for path in (line.cell.folder / "cutter").iterdir())


def states(line, capture):
    """Every outcome of the capture, once there is one."""
    return line.wait(lambda: [one.state for one in line.outcomes if one.capture.id == capture.id])


def lights_go_off(line):
    return line.wait(lambda: line.lights[-1].pattern == "off")


def read_dxf(path):
    rings = [(ring.dxf.layer, shapely.Polygon(ring.vertices())) for ring in ezdxf.readfile(path).modelspace()]
    return hide.HideMap(
        next(shape for layer, shape in rings if layer == "OUTLINE"),
        tuple(shape for layer, shape in rings if layer == "HOLE"),
        tuple(hide.Zone(shape, int(layer[7:]), "ring") for layer, shape in rings if layer.startswith("DEFECT_")),
    )


def test_the_cutters_file_matches_the_truth(line):
    stages = []
    result = line.inspect(stages.append, hide_id="hide-1", lot="Lot ü", recipe="brown")
    truth, capture = line.cell.hide("hide-1").truth, result.outcome.capture

    assert result.outcome.state == Outcome.DELIVERED, result.outcome
    assert score(read_dxf(line.cell.folder / "cutter/hide-1.dxf"), truth).faults(graded=True) == []
    assert read_json(line.cell.folder / "hide-1.json") == messages.hide_map_from_message(result.hide_map)
    assert (capture.lot, capture.recipe, capture.calibration) == ("Lot ü", "brown", "calibration.yaml")
    assert len(capture.recipe_digest) == len(capture.calibration_digest) == 64
    assert result.hide_map.header.stamp == capture.stamp
    assert line.wait(lambda: len(stages) == len(STAGES) and stages) == STAGES
    assert states(line, capture) == [Outcome.DELIVERED]
    assert lights_go_off(line)


def test_without_a_recipe_every_mark_is_grade_1_and_rviz_gets_its_pictures(line):
    views = {topic: line.listen(Image, topic, qos.FRAMES) for topic in ("table_image", "class_mask", "overlay")}
    markers = line.listen(MarkerArray, "markers")
    result = line.inspect(hide_id="hide-2")

    assert score(messages.hide_map_from_message(result.hide_map), line.cell.hide("hide-2").truth).faults() == []
    assert {defect.grade for defect in result.hide_map.defects} == {1}
    line.wait(lambda: markers and all(views.values()))
    assert {view[0].header.stamp == result.hide_map.header.stamp for view in views.values()} == {True}
    assert images.to_array(views["class_mask"][0]).shape == images.to_array(views["table_image"][0]).shape[:2]
    lines = [marker for marker in markers[0].markers if marker.type == Marker.LINE_STRIP]
    assert len(lines) >= 1 + len(result.hide_map.holes) + len(result.hide_map.defects)


def test_an_empty_table_is_held_and_cuts_nothing(line):
    before = cut(line)
    outcome = line.inspect(hide_id="empty", recipe="brown").outcome
    assert (outcome.state, [reason.code for reason in outcome.reasons]) == (Outcome.HELD, ["no_hide"])
    assert cut(line) == before


def test_a_species_that_cannot_be_checked_holds_the_hide(line):
    before = cut(line)
    outcome = line.inspect(hide_id="hide-3", recipe="brown", expected_species="cow").outcome
    assert outcome.state == Outcome.HELD
    assert "species_unchecked" in [reason.code for reason in outcome.reasons]
    assert cut(line) == before


@pytest.mark.parametrize(("recipe", "cause"), [("black", "which has: brown"), ("../recipes/brown", "cannot name")])
def test_a_wrong_recipe_aborts_the_goal_by_name(line, recipe, cause):
    ended = line.result(line.send_goal(hide_id="hide-4", recipe=recipe).get_result_async())
    failure = ended.result.outcome.failure
    assert (ended.status, failure.stage, failure.code) == (GoalStatus.STATUS_ABORTED, "segmentation", Failure.ERROR)
    assert cause in failure.text
    assert states(line, failure.capture) == [Outcome.FAILED]


def test_a_saved_recipe_is_used_without_a_restart(line):
    content = (line.cell.folder / "recipes/brown.recipe").read_bytes()
    line.call(SaveRecipe, "save_recipe", name="Nappa grün", content=content)
    with pytest.raises(LadiError, match="already"):
        line.call(SaveRecipe, "save_recipe", name="Nappa grün", content=content)
    with pytest.raises(LadiError, match="not a recipe"):
        line.call(SaveRecipe, "save_recipe", name="Nappa grün", content=content[:100], replace=True)

    assert line.call(ListRecipes, "list_recipes").names == ["Nappa grün", "brown"]
    assert {defect.grade for defect in line.inspect(hide_id="hide-5", recipe="Nappa grün").hide_map.defects} == {1, 2}


def test_a_busy_cell_rejects_goals_and_a_cancelled_one_cuts_nothing(line):
    before, stages = cut(line), []
    with line.hanging("left/camera_driver"):
        goal = line.send_goal(stages.append, hide_id="hide-6", recipe="brown")
        line.wait(lambda: "camera" in stages and line.lights[-1].pattern == "inspect")
        with pytest.raises(LadiError, match="busy"):
            line.send_goal()
        goal.cancel_goal_async()
        ended = line.result(goal.get_result_async())
        assert lights_go_off(line)

    assert (ended.status, ended.result.outcome.failure.code) == (GoalStatus.STATUS_CANCELED, Failure.CANCELLED)
    assert line.inspect(hide_id="hide-7", recipe="brown").outcome.state == Outcome.DELIVERED
    assert states(line, ended.result.outcome.capture) == [Outcome.FAILED]
    assert cut(line) == sorted([*before, "hide-7.dxf"])


def test_a_replayed_map_cuts_nothing(line):
    recorded = line.inspect(hide_id="hide-8", recipe="brown").hide_map
    (line.cell.folder / "cutter/hide-8.dxf").unlink()
    before, player = cut(line), line.publisher(HideMap, "hide_map", qos.EVENTS, subscribers=2)
    player.publish(recorded)
    recorded.capture.id, recorded.capture.hide_id = "from another line", "theirs"
    player.publish(recorded)
    assert states(line, recorded.capture) == [Outcome.FILED]
    assert cut(line) == before
    line.destroy(player)


def test_a_stage_that_is_lost_is_named_and_the_next_hide_succeeds(line):
    stages = []
    with line.hanging("segmentation"):
        goal = line.send_goal(stages.append, hide_id="hide-9", recipe="brown")
        line.wait(lambda: "segmentation" in stages)
        line.restart("segmentation")
    failure = line.result(goal.get_result_async()).result.outcome.failure
    assert (failure.stage, failure.code) == ("segmentation", "dropped")
    line.wait_for_nodes(["segmentation"])
    assert line.inspect(hide_id="hide-9", recipe="brown").outcome.state == Outcome.DELIVERED


def test_tf_takes_each_cameras_view_to_the_table(line):
    heard, frame = (
        line.listen(TFMessage, "/tf_static", QoSProfile(depth=9, durability=qos.LATCHED.durability), 2),
        "plant/line_1",
    )
    line.wait(lambda: len(heard) == 2)
    poses = {pose.child_frame_id: pose for message in heard for pose in message.transforms}
    assert set(poses) == {f"{frame}/{name}" for name in ("left", "right", "cutter")}
    for name, camera in line.cell.calibration.cameras.items():
        assert (pose := poses[f"{frame}/{name}"]).header.frame_id == f"{frame}/table"
        turn, shift = pose.transform.rotation, pose.transform.translation
        seen = camera.to_own_frame(np.array([300.0, 200.0]), 0) / 1000
        on_table = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply(seen) + np.array(
            [shift.x, shift.y, shift.z]
        )
        assert on_table == pytest.approx([0.3, 0.2, 0], abs=1e-6)


def test_ctrl_c_in_mid_capture_ends_every_node_cleanly_with_the_lights_off(line):
    reports = line.listen(DiagnosticArray, "/diagnostics")
    names = {f"/plant/line_1/{name}" for name in line.cell.nodes}
    line.wait(lambda: {report.status[0].name for report in reports} == names)
    line.send_goal(hide_id="hide-10", recipe="brown")
    line.wait(lambda: line.lights[-1].pattern == "inspect")
    line.processes.stop()

    for node in line.processes.nodes.values():
        assert (node.process.returncode, "Traceback" in node.output()) == (0, False), node.name
    assert "the lights are off" in line.processes.nodes["lighting_control"].output()
