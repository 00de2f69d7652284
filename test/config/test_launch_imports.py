"""`ros2 launch` runs on the system's Python, which sees nothing that pip put into the venv."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ladi_ros.config.nodes import cell_namespace

ROOT = Path(__file__).parents[2]
ROS = {"ament_index_python", "launch", "launch_ros"}
USE = """
from pathlib import Path
from ladi_ros.config.cell_file import CellFile
file = CellFile(Path("config/hardware.yaml"), "line")
print(file.cameras(), file.check_sections(file.cameras()))
"""


def test_launch_files_need_only_the_standard_library_ros_and_pyyaml(tmp_path):
    trees = [ast.parse(path.read_text()) for path in ROOT.glob("launch/*.py")]
    imports = {
        ast.unparse(node) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)
    }
    lines = [line for line in imports if line.split()[1].split(".")[0] not in ROS]
    assert any("ladi_ros" in line for line in lines)
    (tmp_path / "yaml").symlink_to(Path(yaml.__file__).parent)
    command = [sys.executable, "-S", "-c", "\n".join([*lines, USE])]
    found = subprocess.run(command, cwd=ROOT, env={"PYTHONPATH": f"{ROOT}:{tmp_path}"}, capture_output=True, text=True)
    assert (found.stderr, found.stdout.startswith("['left', 'right'] every section")) == ("", True)


@pytest.mark.parametrize(
    ("pushed", "given", "used"),
    [
        ("", "", "/"),
        ("", "line1", "/line1"),
        ("/line1", "", "/line1"),
        ("/line1", "line1", "/line1"),
        ("/plant/line1", "line1", "/plant/line1"),
        ("/plant", "line1", "/plant/line1"),
        ("/plant", "/line1", "/line1"),
        ("/my_line1", "line1", "/my_line1/line1"),
    ],
)
def test_a_namespace_that_a_parent_has_pushed_counts_once(pushed, given, used):
    assert cell_namespace(pushed, given) == used
