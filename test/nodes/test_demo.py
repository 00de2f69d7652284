import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import is_running

from ladi_ros.cli.demo import _unused_ids
from ladi_ros.cli.main import main


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


@pytest.mark.parametrize("options", [[], ["--plc"]])
def test_the_demo_delivers_a_dxf_for_each_hide(tmp_path, monkeypatch, options):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")  # which is not installed, and would need a router
    command = ["ladi", "demo", "--hides", "2", *options]
    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert (demo.returncode, demo.stderr) == (0, ""), demo.stdout
    for folder in ("ladi-demo", "ladi-demo/cutter"):
        assert sorted(path.name for path in (tmp_path / folder).glob("*.dxf")) == ["hide-1.dxf", "hide-2.dxf"]
    rows = [line.split() for line in demo.stdout.splitlines() if line.startswith("hide-") and " of " in line]
    assert [(row[1], row[5] == row[7]) for row in rows] == [("delivered", True)] * 2


def test_ctrl_c_ends_the_demo_and_its_nodes(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["ladi", "demo"], cwd=tmp_path, start_new_session=True, **pipes) as demo:
        next(line for line in demo.stdout if line.startswith("Teaching"))
        nodes = children(demo.pid)
        os.killpg(demo.pid, signal.SIGINT)
        assert (demo.communicate(timeout=120)[1], demo.returncode) == ("", 130)
    assert len(nodes) == 8
    assert not any(map(is_running, nodes))


def test_no_hides_is_wrong_usage(capsys):
    assert main(["demo", "--hides", "0"]) == 2
    assert "at least 1" in capsys.readouterr().err


def test_a_second_run_inspects_no_hide_again(tmp_path):
    (tmp_path / "held").mkdir()
    for name in ("askew-1.json", "held/askew-2.json"):  # one released, and one still waiting
        (tmp_path / name).touch()
    assert next(_unused_ids(tmp_path, "askew")) == "askew-3"
