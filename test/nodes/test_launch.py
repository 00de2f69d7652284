"""The launch files, wherever ROS 2's launch_ros is installed."""

import signal
import subprocess
import sys

import pytest
from harness import running_graph
from ladi_ros.msg import Outcome

pytest.importorskip("launch_ros", reason="needs launch and launch_ros, which come with a ROS 2 installation")

# What `ros2 launch ladi_ros FILE NAME:=VALUE...` does from an including file, without needing ros2cli.
LAUNCH = """
import sys, ament_index_python, launch, launch_ros.actions
file = ament_index_python.get_package_share_directory("ladi_ros") + "/launch/" + sys.argv[1]
include = launch.actions.IncludeLaunchDescription(file, launch_arguments=[word.split(":=") for word in sys.argv[2:]])
pushed = launch.actions.GroupAction([launch_ros.actions.PushRosNamespace("plant"), include])
service = launch.LaunchService(noninteractive=True)
service.include_launch_description(launch.LaunchDescription([pushed]))
sys.exit(service.run())
"""


@pytest.fixture
def launched(tmp_path):
    """Starts a launch file in the namespace `line` within a pushed one, with the home folder moved into the test's."""
    started = []
    with running_graph(tmp_path / "logs", "plant/line") as graph, (tmp_path / "launch.log").open("wb") as log:

        def launch(*words):
            environment = graph.processes.environment | {"HOME": str(tmp_path)}
            del environment["LADI_PARENT_PID"]
            command = [sys.executable, "-c", LAUNCH, *words, "namespace:=line"]
            started.append(subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=log, stderr=log))
            return graph, started[-1]

        yield launch
        for process in started:
            process.send_signal(signal.SIGINT)
            process.wait(60)
    print((tmp_path / "launch.log").read_text())


def test_the_simulation_inspects_a_hide_and_ends_cleanly(launched, tmp_path):
    graph, process = launched("simulation.launch.py")
    graph.wait_for_nodes(["cell", "left/camera_driver", "right/camera_driver", "segmentation", "cutter_interface"])
    assert graph.inspect(hide_id="hide-3").outcome.state == Outcome.DELIVERED
    assert (tmp_path / "ladi/simulation/cutter/hide-3.dxf").is_file()

    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert (tmp_path / "launch.log").read_text().count("process has finished cleanly") == 8


def test_a_wrong_parameter_stops_the_whole_pipeline(launched, tmp_path):
    wrong = "/**/postprocessing: {ros__parameters: {margin_mm: -2}}\n"
    (tmp_path / "cell.yaml").write_text(wrong + "/**/preprocessing: {ros__parameters: {mm_per_px: 1}}\n")
    _, process = launched("pipeline.launch.py", "config:=cell.yaml")
    process.wait(120)
    assert "margin_mm must be from 0 to 100, not -2" in (tmp_path / "launch.log").read_text()


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("pipeline", "/**/cutter_interfce: {ros__parameters: {port: 1}}", "/**/cutter_interfce is for no node"),
        ("hardware", "# to be filled in", "cell.yaml sets nothing"),
    ],
)
def test_a_file_that_would_leave_nodes_on_their_defaults_starts_none(launched, tmp_path, file, text, fault):
    (tmp_path / "cell.yaml").write_text(text)
    _, process = launched(f"{file}.launch.py", "config:=cell.yaml")
    assert process.wait(60) == 1
    log = (tmp_path / "launch.log").read_text()
    assert fault in log and "process started" not in log
