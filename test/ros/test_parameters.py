import json

import pytest
from ladi_ros.msg import Capture, CellState, Document
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter as Setting

from ladi_ros.ros import qos

FILE = """\
/**/lighting_control:
  ros__parameters:
    settle_s: 2
    channels: 2
    patterns:
      dim: [100, 12.5]
    modbus:
      readback_inputs: []
/**/another_node:
  ros__parameters:
    its_own: off
/**:
  ros__parameters:
    cameras: [left, right]
"""


def test_a_file_as_people_write_it_applies_under_a_namespace(graph, tmp_path):
    (tmp_path / "my cell.yaml").write_bytes(FILE.replace("\n", "\r\n").encode("utf-8-sig"))
    graph.start("line_2/lighting_control", files=[tmp_path / "my cell.yaml"])
    node = "line_2/lighting_control"

    settle, dim = graph.call(GetParameters, f"{node}/get_parameters", names=["settle_s", "patterns.dim"]).values
    assert (settle.type, settle.double_value) == (ParameterType.PARAMETER_DOUBLE, 2.0)
    assert list(dim.double_array_value) == [100, 12.5]

    (described,) = graph.call(DescribeParameters, f"{node}/describe_parameters", names=["settle_s"]).descriptors
    assert "steady" in described.description
    assert described.floating_point_range[0].to_value == 10

    change = Parameter(name="settle_s", value=ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=1.0))
    assert not graph.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0].successful


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("time_limits: {camera_s: -1}", "cell: time_limits.camera_s must be from 0.1 to 3600, not -1"),
        ("light_patern: dim", "cell: light_patern is not a setting; did you mean light_pattern?"),
        ("cameras: [left, top-1]", "cell: cameras: 'top-1' is no ROS name"),
        ("cameras: [a]\n    cameras: [b]", "line 4: not valid YAML: found duplicate key"),
    ],
)
def test_a_wrong_parameter_stops_start_up_with_one_line(graph, tmp_path, lines, message):
    (tmp_path / "cell.yaml").write_text(f"/**/cell:\n  ros__parameters:\n    {lines}\n")
    (line,) = graph.refusal("cell", files=[tmp_path / "cell.yaml"]).splitlines()
    assert message in line


def test_a_live_setting_is_checked_and_waits_for_the_hide_in_hand(graph):
    def set_parameter(name, value):
        change = Setting(name, value=value).to_parameter_msg()
        return graph.call(SetParameters, "postprocessing/set_parameters", parameters=[change]).results[0]

    def margins():
        return [json.loads(bytes(document.content))["margin_mm"] for document in documents]

    graph.start("postprocessing")
    documents = graph.listen(Document, "parameters", qos.LATCHED)
    graph.wait(margins)
    assert set_parameter("margin_mm", -1).reason == "margin_mm must be from 0 to 100, not -1"
    assert not set_parameter("wait_s", 5.0).successful and not set_parameter("margin_mm", None).successful
    assert set_parameter("margin_mm", 3).successful
    graph.wait(lambda: margins() == [2, 3])

    states = graph.publisher(CellState, "state", qos.LATCHED)
    states.publish(CellState(state=CellState.BUSY, capture=Capture(id="a")))
    graph.connect()
    assert set_parameter("margin_mm", 4.5).successful and set_parameter("margin_mm", 5.5).successful
    states.publish(CellState(state=CellState.BUSY, capture=Capture(id="b")))
    graph.wait(lambda: margins()[-1] == 5.5)
    assert margins() == [2, 3, 5.5]
