import random

import pytest

from ladi_ros.config.settings import fill
from ladi_ros.devices.plc.handshake import Handshake
from ladi_ros.devices.plc.registers import Answer
from ladi_ros.devices.plc.settings import PlcSettings
from ladi_ros.devices.plc.simulated import SimulatedPlc
from ladi_ros.errors import LadiError


class Bench:
    """Time and the PLC's heartbeat move only when it is polled."""

    def __init__(self, plc):
        self.plc, self.now, self.beating = plc, 0, True
        plc.running, plc["hide_id"] = False, "H1"
        self.restart_node()

    def restart_node(self):
        self.cell = Handshake(self.plc.settings, lambda: self.now)

    def poll(self, times=1, start=None):
        """The ids that were started."""
        if start is not None:
            self.plc["start"] = start
        started = []
        for _ in range(times):
            self.now += 1
            self.plc["plc_heartbeat"] += self.beating
            try:
                if job := self.cell.read():
                    started.append(job["hide_id"])
                    self.cell.reply(Answer.ACCEPTED)
                self.cell.write("idle", "", "")
            except LadiError:
                pass
        return started


@pytest.fixture
def bench():
    with SimulatedPlc(PlcSettings("-", timeout_s=30)) as plc:
        bench = Bench(plc)
        bench.poll(2)
        yield bench


def test_a_start_counts_once_however_long_it_is_held(bench):
    assert bench.poll(20, start=1) == ["H1"] and bench.plc["answer"] == Answer.ACCEPTED
    assert bench.poll(start=0) == [] and bench.plc["answer"] == Answer.NONE
    assert bench.poll(3, start=1) == ["H1"]


@pytest.mark.parametrize("before", [0, 1])
@pytest.mark.parametrize("event", ["disconnect", "restart", "pause"])
def test_a_start_that_is_found_set_starts_nothing(bench, event, before):
    bench.poll(start=before)
    {"disconnect": bench.plc.disconnect, "restart": bench.restart_node, "pause": lambda: None}[event]()
    bench.now += 60 * (event == "pause")
    assert bench.poll(10, start=1) == [] and bench.plc["answer"] == Answer.IGNORED
    assert bench.poll(start=0) + bench.poll(start=1) == ["H1"]


def test_a_stopped_plc_starts_nothing_and_sees_not_ready(bench):
    assert bench.plc["state"] == "idle"
    bench.beating = False
    assert bench.poll(6) + bench.poll(2, start=1) == [] and bench.plc["state"] == "not_ready"
    bench.beating = True
    assert bench.poll(5) == [] and bench.plc["state"] == "idle"


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_each_accepted_edge_is_one_start(bench, seed):
    rng, started, accepted = random.Random(seed), [], set()
    for step in range(150):
        if rng.random() < 0.3:
            if not bench.plc["start"]:
                bench.plc["hide_id"] = f"H{step}"
            bench.plc["start"] = 1 - bench.plc["start"]
        if rng.random() < 0.1:
            rng.choice([bench.plc.disconnect, bench.restart_node])()
        bench.plc["answer"] = 0
        started += bench.poll()
        if bench.plc["answer"] == Answer.ACCEPTED:
            accepted.add(bench.plc["hide_id"])
    assert sorted(started) == sorted(accepted) != []


@pytest.mark.parametrize(("low_first", "words"), [(False, [0x4837, 0x2000, 0x5858]), (True, [0x3748, 0x0020, 0x5858])])
def test_text_ends_at_a_zero_byte_in_either_order(low_first, words):
    with SimulatedPlc(PlcSettings("-", low_byte_first=low_first, timeout_s=30)) as plc:
        bench = Bench(plc)
        plc.registers[10:13] = words
        assert bench.poll(2) + bench.poll(start=1) == ["H7"]


@pytest.mark.parametrize("word", [0xFF41, 0x1002])  # not UTF-8; the length bytes before a Siemens STRING
def test_bytes_that_are_no_text_are_not_taken_for_an_id(bench, word):
    bench.plc.registers[10] = word
    with pytest.raises(ValueError):
        bench.poll(start=1)
    bench.plc["hide_id"] = "H2"
    assert bench.poll(3) == []


def test_a_result_never_stands_beside_another_hides_id(bench, monkeypatch):
    bench.cell.write("idle", "delivered", "H1")
    seen, write = set(), bench.cell.link.write
    monkeypatch.setattr(
        bench.cell.link,
        "write",
        lambda *args: (write(*args), seen.add((bench.plc["result_hide_id"], bench.plc["result"]))),
    )
    bench.cell.write("held", "held", "H2")
    assert seen == {("H1", ""), ("H2", ""), ("H2", "held")}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"host": ""}, "host must be set"),
        ({"registers": {"lot": 20}}, "registers.lot and registers.hide_id both use register 20"),
        ({"registers": {"recipe": 65530}}, "past the last register"),
    ],
)
def test_a_wrong_register_map_is_named(values, message):
    with pytest.raises(LadiError, match=message):
        fill(PlcSettings, {"host": "plc"} | values)
