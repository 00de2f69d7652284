import os
import signal
import subprocess
from pathlib import Path

from harness import is_running

from ladi_ros.bags.testing import assert_replay_matches
from ladi_ros.cli.demo import _unused_ids
from ladi_ros.cli.main import main
from ladi_ros.export.hide_json import read_json


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def run_demo(folder, hides, *options):
    """Each row's hide and state, and whether all its marks were caught."""
    command = ["ladi", "demo", "--hides", str(hides), *options]
    demo = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert (demo.returncode, demo.stderr) == (0, ""), demo.stdout
    assert {path.name for path in folder.glob("ladi-demo/cutter/*.dxf")} == {f"hide-{n + 1}.dxf" for n in range(hides)}
    rows = [line.split() for line in demo.stdout.splitlines() if line.startswith("hide-") and " of " in line]
    return [(row[0], row[1], row[5] == row[7]) for row in rows]


def test_the_demo_delivers_a_dxf_for_each_hide(tmp_path, monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")  # which is not installed, and would need a router
    assert run_demo(tmp_path, 2) == [("hide-1", "delivered", True), ("hide-2", "delivered", True)]
    assert sorted(path.name for path in tmp_path.glob("ladi-demo/*.dxf")) == ["hide-1.dxf", "hide-2.dxf"]


def test_a_plc_stores_and_locates_a_hide_and_the_bag_gives_the_same_maps(tmp_path):
    rows = run_demo(tmp_path, 1, "--plc", "--locate", "--record", "bag")
    assert rows == [("hide-1", "stored", True), ("hide-1", "delivered", True)]
    assert_replay_matches(tmp_path / "bag", tmp_path / "ladi-demo", tmp_path / "again")
    live, replayed = (read_json(tmp_path / folder / "hide-1~2.json") for folder in ("ladi-demo", "again"))
    assert live.location and replayed.location == live.location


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
