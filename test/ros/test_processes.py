import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import is_running
from ladi_ros.msg import TableImage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.ros import images, qos
from ladi_ros.ros.processes import Processes

PARENT = """
import pathlib, sys
from ladi_ros.ros.processes import Processes
print(Processes(pathlib.Path(sys.argv[1])).start("lighting_control").process.pid)
"""


def test_runs_at_the_same_time_get_different_domains(tmp_path):
    runs = [Processes(tmp_path) for _ in range(15)]
    assert len({run.domain for run in runs}) == len(runs)
    for run in runs:
        run.__exit__()


def test_a_node_ends_with_its_lights_off_when_the_command_that_started_it_dies(graph, tmp_path):
    pid = int(subprocess.check_output([sys.executable, "-c", PARENT, tmp_path]))
    graph.wait(lambda: not is_running(pid))
    assert "the lights are off" in (tmp_path / "lighting_control.log").read_text()


def test_no_node_listens_on_shared_memory(graph):
    node = graph.start("lighting_control")
    graph.wait_for_nodes(["lighting_control"])
    files = [link.resolve().name for link in Path(f"/proc/{node.process.pid}/fd").iterdir()]
    assert any("socket" in name for name in files) and not any("fastrtps_port" in name for name in files)


def test_a_full_frame_arrives_whole_with_the_shipped_dds_profile(graph):
    frame = np.random.default_rng(0).integers(0, 256, (4803, 5746, 3), np.uint8)
    node = graph.start("preprocessing", {"mm_per_px": 0.5})
    tables = graph.listen(TableImage, "table", qos.FRAMES)
    camera = graph.publisher(Image, "camera/image_raw")
    camera.publish(images.to_message(frame, Header()))
    assert np.array_equal(images.to_bgr(graph.wait(lambda: tables)[0].image), frame)
    assert "XML" not in node.output()
