"""Nodes as child processes, on a DDS domain of their own that stays on this PC."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix, get_package_share_directory

from ladi_ros.config.cell_file import write_cell_file
from ladi_ros.errors import LadiError

# Clear of the low numbers that people choose, and of the domains whose ports Linux also hands out.
DOMAINS = range(50, 101)
LOOPBACK_ONLY = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "LADI_DISCOVERY": "",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
STOP_TIME_LIMIT_S = 20.0


def config_file(name: str) -> Path:
    return Path(get_package_share_directory("ladi_ros")) / "config" / name


@dataclass
class NodeProcess:
    name: str
    command: list[str]
    log: Path
    process: subprocess.Popen

    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")


class Processes(AbstractContextManager["Processes"]):
    """Starts nodes, and ends them all as Ctrl-C would. Their logs go to `folder`."""

    def __init__(self, folder: Path, namespace: str = "") -> None:
        self.folder, self.namespace = folder, namespace
        self.nodes: dict[str, NodeProcess] = {}
        folder.mkdir(parents=True, exist_ok=True)
        self._claim = socket.socket(socket.AF_UNIX)
        self.domain = self._claim_domain()
        # This process is a client of the nodes, so it keeps to loopback as they do.
        os.environ.update(LOOPBACK_ONLY)
        self.environment = {
            **os.environ,
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_LOG_DIR": str(folder / "ros"),
            "LADI_PARENT_PID": str(os.getpid()),
        }

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._claim.close()

    def start(
        self,
        name: str,
        parameters: Mapping[str, Any] | None = None,
        files: Sequence[Path] = (),
        remappings: Mapping[str, str] | None = None,
        command: Sequence[str] = (),
    ) -> NodeProcess:
        """Start "segmentation", or "left/camera_driver" in the namespace left. Parameters override the files.

        `command` starts someone else's node in the place of ours.
        """
        full_name = "/" + f"{self.namespace}/{name}".strip("/")
        namespace, executable = full_name.rsplit("/", 1)
        stem = name.replace("/", ".")
        if parameters:
            files = [*files, write_cell_file(self.folder / f"{stem}.yaml", {full_name: parameters})]
        ours = [sys.executable, f"{get_package_prefix('ladi_ros')}/lib/ladi_ros/{executable}"]
        command = [*(command or ours), "--ros-args"]
        for source, target in {"__ns": namespace or "/", **(remappings or {})}.items():
            command += ["--remap", f"{source}:={target}"]
        for file in files:
            command += ["--params-file", str(file)]
        log = self.folder / f"{stem}.log"
        log.unlink(missing_ok=True)
        return self._spawn(name, command, log)

    def kill(self, name: str) -> None:
        """End a node as a crash would."""
        process = self.nodes[name].process
        process.kill()
        process.wait()

    def restart(self, name: str) -> NodeProcess:
        self.kill(name)
        return self._spawn(name, self.nodes[name].command, self.nodes[name].log)

    def check(self) -> None:
        """Raise if a node has failed by itself."""
        for node in self.nodes.values():
            if node.process.poll() not in (None, 0, -signal.SIGKILL):
                last_line = (node.output().strip().splitlines() or [f"status {node.process.returncode}"])[-1]
                raise LadiError(f"the node {node.name} stopped: {last_line} (see {node.log})")

    def stop(self) -> None:
        for node in self.nodes.values():
            node.process.send_signal(signal.SIGINT)
        deadline = time.monotonic() + STOP_TIME_LIMIT_S
        for name, node in self.nodes.items():
            with suppress(subprocess.TimeoutExpired):
                node.process.wait(max(0.0, deadline - time.monotonic()))
            self.kill(name)

    def _spawn(self, name: str, command: list[str], log: Path) -> NodeProcess:
        with log.open("ab") as file:
            process = subprocess.Popen(
                command, env=self.environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        self.nodes[name] = NodeProcess(name, command, log, process)
        return self.nodes[name]

    def _claim_domain(self) -> int:
        """An abstract socket's name is a lock that needs no file, and ends with its process."""
        for domain in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
            with suppress(OSError):
                self._claim.bind(f"\0ladi_ros/domain/{domain}")
                return domain
        raise LadiError(f"all the DDS domains from {DOMAINS[0]} to {DOMAINS[-1]} are in use by other runs")
