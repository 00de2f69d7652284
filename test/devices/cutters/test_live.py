"""The TCP and serial links, against peers on loopback and pseudo-terminals."""

import os
import socket
import termios
import tty
from concurrent.futures import ThreadPoolExecutor

import pytest

from ladi_ros.devices.cutters.links import open_link
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError

JOB = b"IN;\r\n" + b"PU1234,5678;\n" * 20_000  # more than a terminal or a socket buffers


class Sender:
    def __init__(self, **settings):
        self.link, self.begun = open_link(LinkSettings(**settings), "test"), 0

    def send(self, job=JOB):
        return self.link.send("Häute 1", ".plt", lambda: job, self.begin)

    def begin(self, receipt, file):
        self.begun += 1


@pytest.fixture(params=["tcp", "serial"])
def cutter(request):
    with SimulatedCutter(serial=request.param == "serial") as cutter:
        yield cutter


def sender_to(cutter, timeout=20.0):
    address = {"link": "serial", "device": cutter.device} if cutter.device else {"link": "tcp", "port": cutter.port}
    return Sender(host="127.0.0.1", ready_from="cutter", timeout_s=timeout, **address)


def test_a_job_goes_only_once_the_cutter_is_ready_for_it(cutter):
    sender, cutter.fault = sender_to(cutter), "busy"
    sender.link.check()
    assert not sender.send() and not sender.begun
    cutter.fault = ""
    assert sender.send() and sender.begun == 1
    assert cutter.jobs == [("Häute 1.plt", JOB)]


@pytest.mark.parametrize(
    ("fault", "begun", "jobs"), [("silent", 0, 0), ("drop_at_offer", 0, 0), ("drop_in_job", 1, 0), ("no_receipt", 1, 1)]
)
def test_each_fault_is_named_and_tells_whether_the_job_was_begun(cutter, fault, begun, jobs):
    sender, cutter.fault = sender_to(cutter, timeout=1.5), fault
    with pytest.raises(LadiError, match=r"the cutter at (127\.0\.0\.1:\d+|/dev/pts/\d+): "):
        sender.send()
    assert (sender.begun, len(cutter.jobs)) == (begun, jobs)
    cutter.fault = ""
    assert sender_to(cutter).send(b"next") and cutter.jobs[-1][1] == b"next"


def test_a_cutter_that_is_off_gets_nothing_begun(cutter):
    sender = sender_to(cutter)
    cutter.stop()
    with pytest.raises(LadiError, match="refused|could not open"):
        sender.send()
    assert not sender.begun


def against_tcp_peer(behave, job=JOB, **settings):
    """Send to a peer that is written here, from the manual and with none of the link's code."""
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        sender = Sender(link="tcp", host="127.0.0.1", port=listener.getsockname()[1], **settings)
        sent = pool.submit(sender.send, job)
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            heard = behave(connection, stream)
        return sent.result(), heard


def test_ready_for_another_offer_does_not_count():
    def answer_wrongly(connection, stream):
        connection.sendall(b"READY\r\nREADY 0123456789ab\r\n")
        assert b"JOB" not in stream.read()

    with pytest.raises(LadiError, match="did not answer"):
        against_tcp_peer(answer_wrongly, ready_from="cutter", timeout_s=0.3)


def test_the_handshake_as_the_manual_gives_it():
    def cutter(connection, stream):
        assert stream.readline() == b"\n"
        word, token, name = stream.readline().rstrip().split(b" ", 2)
        connection.sendall(b"hello\rREADY " + token + b"\r")
        _, same_token, size, _ = stream.readline().split()
        job = stream.read(int(size))
        connection.sendall(b"RECEIVED " + token + b"\n")
        return word, name.decode(), same_token == token, job

    assert against_tcp_peer(cutter, ready_from="cutter") == (True, (b"OFFER", "Häute 1.plt", True, JOB))


def test_a_raw_port_gets_the_job_and_nothing_else():
    assert against_tcp_peer(lambda _, stream: stream.read()) == (True, JOB)


@pytest.mark.parametrize("job", [JOB, b"IN;PU;"], ids=["long", "short"])
@pytest.mark.parametrize("size", [0, 3])
def test_a_raw_port_that_closes_early_confirms_nothing(job, size):
    with pytest.raises(LadiError, match="the cutter at"):
        against_tcp_peer(lambda connection, _: connection.recv(size), job)


def test_a_greeting_is_no_confirmation():
    def greet_late_and_never_answer(connection, stream):
        assert stream.read(6) == b"IN;OS;"
        connection.sendall(b"Cutter 9000 ready\r\n")
        stream.read()

    with pytest.raises(LadiError, match="did not answer"):
        against_tcp_peer(greet_late_and_never_answer, b"IN;", confirm_query="OS;", timeout_s=0.5)


def test_a_serial_plotter_with_flow_control_confirms_by_answering_a_query():
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    sender = Sender(link="serial", device=os.ttyname(theirs), baud=19200, confirm_query="OS;")
    with ThreadPoolExecutor() as pool:
        sent, heard = pool.submit(sender.send), os.read(ours, 100)
        os.write(ours, b"\x13")
        flags, _, _, _, speed, *_ = termios.tcgetattr(theirs)
        os.write(ours, b"\x11")
        while not heard.endswith(b"OS;"):
            heard += os.read(ours, 65536)
        os.write(ours, b"24\r")
        assert sent.result()
    os.close(ours)
    os.close(theirs)
    assert heard == JOB + b"OS;" and speed == termios.B19200 and flags & termios.IXON


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"link": "tcp"}, "host"), ({"link": "serial"}, "device"), ({"link": "serial", "device": "x"}, "confirm_query")],
)
def test_settings_that_cannot_work_are_named(settings, complaint):
    with pytest.raises(LadiError, match=complaint):
        LinkSettings(**settings)


def test_the_simulated_link_saves_its_jobs(tmp_path):
    sender = Sender(link="simulated", hot_folder=tmp_path)
    assert sender.send() and (tmp_path / "Häute 1.plt").read_bytes() == JOB
    sender.link.close()
