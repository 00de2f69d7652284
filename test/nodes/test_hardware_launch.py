"""hardware.launch.py, wherever ROS 2's launch_ros is installed."""

import os
import re
import signal

import yaml
from devices.lights.peers import ModbusPeer
from ladi_ros.srv import SetLights
from nodes.test_launch import launched  # noqa: F401

from ladi_ros.ros.processes import config_file


def test_a_node_that_crashes_comes_back_and_switches_the_lights_off(launched, tmp_path):  # noqa: F811
    with ModbusPeer() as lights:
        cell = yaml.safe_load(config_file("hardware.yaml").read_text())
        cell["/**/lighting_control"]["ros__parameters"].update(lights.link)
        (tmp_path / "ladi").mkdir()
        (tmp_path / "ladi" / "hardware.yaml").write_text(yaml.safe_dump(cell, sort_keys=False))
        graph, process = launched("hardware.launch.py", "nodes:=lighting_control")
        graph.call(SetLights, "set_lights", pattern="inspect")
        assert all(lights.registers.values())

        os.kill(int(re.search(r"started with pid \[(\d+)", (tmp_path / "launch.log").read_text())[1]), signal.SIGKILL)
        graph.wait(lambda: not any(lights.registers.values()), "the new process to switch the lights off", 50)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
