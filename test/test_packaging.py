"""A wheel, installed outside the checkout, gives the commands that need no ROS."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import cv2
import pytest

from ladi_ros.simulation.hides import render_hide

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def ladi(tmp_path_factory):
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "ladi_ros", source / "ladi_ros", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "LICENSE"):
        shutil.copy(ROOT / name, source)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", target, source]
    subprocess.run(install, env=environment, check=True)

    def run(*words, cwd):
        command, paths = [target / "bin/ladi", *words], {"PYTHONPATH": str(target)}
        return subprocess.run(command, env=environment | paths, cwd=cwd, capture_output=True, text=True)

    run.package = target / "ladi_ros"
    return run


def test_the_wheel_has_every_file_of_the_package(ladi):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}

    assert files(ladi.package) == files(ROOT / "ladi_ros")


def test_teach_and_inspect_work_when_installed(ladi, tmp_path):
    hide = render_hide(3)
    cv2.imwrite(str(tmp_path / "hide.png"), hide.image)
    cv2.imwrite(str(tmp_path / "labels.png"), hide.labels)
    picture = ["hide.png", "--mm-per-px", "0.8"]
    assert ladi("teach", *picture, "--labels", "labels.png", "--out", "lot.recipe", cwd=tmp_path).returncode == 0
    assert ladi("inspect", *picture, "--recipe", "lot.recipe", "--out", "out", cwd=tmp_path).returncode == 0
    assert "DEFECT_2" in (tmp_path / "out/hide.dxf").read_text()


def test_the_demo_says_that_it_needs_ros(ladi, tmp_path):
    demo = ladi("demo", cwd=tmp_path)
    (line,) = demo.stderr.splitlines()
    assert (demo.returncode, "needs ROS 2" in line) == (1, True)


def test_pip_and_colcon_build_the_same_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.search("<version>(.*)</version>", (ROOT / "package.xml").read_text())[1] == version
