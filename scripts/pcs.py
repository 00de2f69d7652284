"""Two PCs on one machine: network namespaces joined only to each other, which vanish with their processes."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ladi_ros.ros.processes import NodeProcess, Processes

NETWORK = {"ROS_DOMAIN_ID": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "LADI_DISCOVERY": "SUBNET"}
CAMERA_PC = ("lighting_control", "camera/camera_driver")
HERE, THERE = "10.99.0.1", "10.99.0.2"
INSIDE = "LADI_OWN_NETWORK"
# Gigabit Ethernet: packets of 1500 bytes, and a queue of a thousand of them.
WIRE = """
ip link set lo up
ip address add {address}/24 dev {device}
ip link set {device} up
ip route add default dev {device}
tc qdisc add dev {device} root tbf rate 1gbit burst 256k limit 1500k
"""


class SplitProcesses(Processes):
    """Nodes with the network's settings, which this process takes too. The camera and the lights are `there`."""

    def __init__(self, folder: Path, namespace: str, there: list[str]) -> None:
        super().__init__(folder, namespace)
        self._there, self.domain = there, int(NETWORK["ROS_DOMAIN_ID"])
        self.environment.update(NETWORK)
        os.environ.update(NETWORK)

    def _spawn(self, name: str, command: list[str], log: Path) -> NodeProcess:
        return super()._spawn(name, [*self._there, *command] if name in CAMERA_PC else command, log)


def leave_the_real_network() -> None:
    """Start this script again in a network namespace of its own, which is the first PC."""
    if os.environ.get(INSIDE) != str(os.getpid()):
        as_root = ["--map-root-user"] if os.geteuid() else []
        command = ["unshare", "--net", *as_root, sys.executable, *sys.argv]
        os.execvpe("unshare", command, {**os.environ, INSIDE: str(os.getpid())})


@contextmanager
def second_pc() -> Iterator[list[str]]:
    """The words that run a command on the other PC. It has its own /dev/shm, so nothing can bypass the wire."""
    if os.environ.get(INSIDE) != str(os.getpid()):
        raise RuntimeError("call leave_the_real_network() first")
    keeper = ["unshare", "--net", "--mount", "sh", "-c", "mount -t tmpfs none /dev/shm && echo up && read _"]
    with subprocess.Popen(keeper, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if not process.stdout or not process.stdout.readline():
            raise RuntimeError("the second PC's namespaces could not be made")
        there = ["nsenter", f"--target={process.pid}", "--net", "--mount", f"--wd={Path.cwd()}"]
        _shell(f"ip link add name here type veth peer name there netns {process.pid}")
        _shell(WIRE.format(address=HERE, device="here"))
        _shell(WIRE.format(address=THERE, device="there"), there)
        yield there


def lose_packets(per_million: int, there: list[str]) -> None:
    """Of those that arrive here, before any are put together."""
    _shell("ip link set there gso_max_segs 1", there)  # or TCP would cross in bundles, and seldom be hit
    rule = f"iifname here numgen random mod 1000000 < {per_million} drop"
    chain = f"chain lossy {{ type filter hook prerouting priority -500; {rule}; }}"
    _shell(f"nft 'flush ruleset; table ip wire {{ {chain}; }}'")


def bytes_received() -> int:
    link = subprocess.run(["ip", "-json", "-statistics", "link", "show", "here"], capture_output=True, check=True)
    return json.loads(link.stdout)[0]["stats64"]["rx"]["bytes"]


def _shell(script: str, where: list[str] | None = None) -> None:
    subprocess.run([*(where or []), "sh", "-ec", script], check=True)
