"""Time full frames from one PC to another under each Fast DDS setting, beside a plain TCP socket.

scripts/env python scripts/dds_settings.py [--frames N] [--loss PER_MILLION...] [--only SETTING...]
"""

import argparse
import multiprocessing
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pcs
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ladi_ros.errors import LadiError
from ladi_ros.ros import images, qos
from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import config_file

SHAPE = (4803, 5746, 3)
BYTES = int(np.prod(SHAPE))
PORT, TIME_LIMIT_S = 7000, 15.0
GIVE_UP_AFTER = 2  # frames that do not arrive
SOCKET = "plain TCP socket"
# Each is the profile, or the value of FASTDDS_BUILTIN_TRANSPORTS with no profile.
SETTINGS = ["fastdds_network.xml", "fastdds_network.xml, best effort", "fastdds.xml", "DEFAULT", "LARGE_DATA"]
Receive = Callable[[int], object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=10)
    parser.add_argument("--loss", type=int, nargs="+", default=[0, 1000, 10000], help="packets in a million; needs nft")
    parser.add_argument("--only", nargs="+", default=SETTINGS, help="files in config/, or Fast DDS's transports")
    parser.add_argument("--send", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.send:
        send(args.send)
        return
    pcs.leave_the_real_network()
    with pcs.second_pc() as there:
        for loss in sorted(args.loss):
            if loss:
                pcs.lose_packets(loss, there)
            print(f"\n{loss / 1e4:g} % of packets lost\n| setting | arrived | median s | worst s | bytes on the wire |")
            for setting in (SOCKET, *args.only):
                with multiprocessing.get_context("fork").Pool(1) as fresh:  # a process reads its profile once
                    seconds, sent, share = fresh.apply(measure, (setting, there, args.frames))
                times = f"{statistics.median(seconds):.2f} | {max(seconds):.2f}" if seconds else "- | -"
                print(f"| {setting} | {len(seconds)} of {sent} | {times} | {share:.2f} x |", flush=True)


def measure(setting: str, there: list[str], frames: int) -> tuple[list[float], int, float]:
    """The time of each frame that arrives, the number sent, and the bytes received for each byte of the frames."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    name, profiles = setting.split(",")[0], tempfile.NamedTemporaryFile(buffering=0)  # noqa: SIM115 (lasts this call)
    if name.endswith(".xml"):
        profiles.write(config_file(name).read_bytes())  # a copy, or the nodes would choose between the two
        os.environ["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"
    else:
        profiles.write(b'<profiles><participant profile_name="unused"><rtps/></participant></profiles>')
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = name
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = profiles.name
    command = [*there, sys.executable, __file__, "--send", setting]
    seconds = []
    with (
        receiver(setting) as receive,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sender,
    ):
        assert sender.stdin and sender.stdout
        try:
            if not sender.stdout.readline():
                raise LadiError(f"the sender did not start with {setting}")
            time.sleep(1)  # it has seen us; let us see it
            before = pcs.bytes_received()
            for number in range(frames):
                if number - len(seconds) == GIVE_UP_AFTER:
                    break
                sent = number + 1
                start = time.monotonic()
                os.write(sender.stdin.fileno(), b"\n")
                try:
                    receive(number)
                    seconds.append(time.monotonic() - start)
                except LadiError:
                    continue
            return seconds, sent, (pcs.bytes_received() - before) / (sent * BYTES)
        finally:
            sender.kill()


@contextmanager
def receiver(setting: str) -> Iterator[Receive]:
    if setting == SOCKET:
        with socket.create_server((pcs.HERE, PORT)) as server:
            yield lambda _: server.accept()[0].makefile("rb").read(BYTES)
        return
    with Client() as client:
        arrived: set[str] = set()
        client.node.create_subscription(Image, "frame", lambda one: arrived.add(one.header.frame_id), profile(setting))
        yield lambda number: client.wait(lambda: str(number) in arrived, seconds=TIME_LIMIT_S)


def send(setting: str) -> None:
    frame = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
    if setting == SOCKET:
        print(flush=True)
        for _ in sys.stdin:
            with socket.create_connection((pcs.HERE, PORT)) as connection:
                connection.sendall(frame.data)
        return
    with Client() as client:
        publisher = client.publisher(Image, "frame", profile(setting))
        print(flush=True)
        for number, _ in enumerate(sys.stdin):
            publisher.publish(images.to_message(frame, Header(frame_id=str(number))))


def profile(setting: str) -> QoSProfile:
    return QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT) if "best effort" in setting else qos.FRAMES


if __name__ == "__main__":
    main()
