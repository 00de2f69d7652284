import time

import pytest
from devices.lights.peers import GardasoftPeer, ModbusPeer, crc

from ladi_ros.config.settings import fill
from ladi_ros.devices.lights.lighting import Lighting
from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import LadiError

RAMP = [0, 10, 25, 40, 55, 70, 85, 100]
LINKS = pytest.mark.parametrize("serial", [False, True], ids=["tcp", "serial"])


def lighting(peer=None, modbus=None, **settings):
    if peer:
        driver = "modbus" if isinstance(peer, ModbusPeer) else "gardasoft"
        # A pseudo-terminal has no parity.
        settings |= {"driver": driver, "modbus": {"parity": "N", **(modbus or {})}, **peer.link}
    return Lighting(fill(LightSettings, {"patterns": {"ramp": RAMP, "all": [100]}, "settle_s": 0, **settings}))


def test_the_peer_has_the_standards_checksum():
    assert crc(bytes.fromhex("01030000000A")) == bytes.fromhex("C5CD")


@LINKS
def test_modbus_follows_the_register_map(serial):
    addresses = [107, 106, 105, 104, 3, 2, 1, 0]
    with ModbusPeer(serial, addresses, unit=17) as peer:
        lights = lighting(peer, {"addresses": addresses, "full_scale": 1000, "unit": 17})
        lights.show("ramp")
        assert [peer.registers[address] for address in addresses] == [10 * percent for percent in RAMP]
        assert lights.levels == tuple(percent / 100 for percent in RAMP)
        lights.close()
        assert not any(peer.registers.values())


def test_relays_are_on_or_off():
    with ModbusPeer() as peer:
        lights = lighting(peer, {"kind": "coil"})
        lights.show("all")
        assert all(peer.coils.values())
        with pytest.raises(LadiError, match="channel 2 reads 100%, not 10%"):
            lights.show("ramp")


def test_a_level_that_the_controller_does_not_take_is_named():
    with ModbusPeer() as peer:
        peer.ceiling = 90
        with pytest.raises(LadiError, match="did not take the pattern ramp: channel 8 reads 90%, not 100%"):
            lighting(peer).show("ramp")


def test_input_registers_reveal_a_dead_panel():
    with ModbusPeer() as peer:
        peer.on_write = lambda: peer.inputs.update({**peer.registers, 4: 0})
        with pytest.raises(LadiError, match="channel 5 reads 0%"):
            lighting(peer, {"readback_inputs": list(range(8))}).show("all")


def test_a_wrong_register_is_named():
    with ModbusPeer(addresses=range(7)) as peer, pytest.raises(LadiError, match="refuses address 7: illegal address"):
        lighting(peer).show("all")


@LINKS
@pytest.mark.parametrize("status", [GardasoftPeer.RT, GardasoftPeer.PP], ids=["RT", "PP"])
def test_gardasoft_is_set_and_read_back(serial, status):
    with GardasoftPeer(serial, status=status) as peer:
        lights = lighting(peer)
        lights.show("ramp")
        assert (peer.percent, peer.modes) == (RAMP, [0] * 8)
        assert lights.levels == tuple(percent / 100 for percent in RAMP)
        lights.show("off")
        assert not any(peer.percent)


def test_gardasoft_faults_are_named():
    with GardasoftPeer() as peer:
        lights = lighting(peer)
        peer.event = "Evt2,128"
        lights.show("all")
        peer.event = "Evt3,131"
        with pytest.raises(LadiError, match=r"error 131 \(over current\) on channel 3"):
            lights.show("off")
        assert not any(peer.percent)
        peer.modes[1] = 1
        with pytest.raises(LadiError, match="channel 2 .* not in continuous mode"):
            lights.tend()
        peer.status = "something else"
        with pytest.raises(LadiError, match="status that cannot be read: .*something else"):
            lights.show("all")
    with GardasoftPeer(channels=4) as peer, pytest.raises(LadiError, match="refuses RS5,100 with error 1"):
        lighting(peer).show("all")


@LINKS
@pytest.mark.parametrize("kind", [ModbusPeer, GardasoftPeer])
def test_a_controller_that_comes_back_is_switched_off_and_works(kind, serial):
    with kind(serial) as peer:
        lights = lighting(peer, timeout_s=0.4)
        lights.show("all")
        peer.unplugged = True
        with pytest.raises(LadiError, match="controller .* does not answer"):
            lights.close()
        assert lights.pattern is None
        peer.unplugged = False
        lights.tend()
        assert (lights.pattern, lights.levels) == ("off", (0,) * 8)
        lights.show("ramp")


@pytest.mark.parametrize("kind", [ModbusPeer, GardasoftPeer])
def test_a_controller_that_is_not_there_is_named(kind):
    with kind() as peer:
        lights = lighting(peer)
    with pytest.raises(LadiError, match=f"127.0.0.1:{peer.link['port']}"):
        lights.show("all")


def test_lights_that_dropped_out_during_the_exposure_fail_it():
    with ModbusPeer() as peer:
        lights = lighting(peer)
        lights.show("all")
        peer.registers[2] = 0
        with pytest.raises(LadiError, match="changed while they were on: channel 3"):
            lights.show("off")
        assert lights.pattern == "off" and not any(peer.registers.values())


def test_lights_settle_and_go_off_when_idle(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    lights = lighting(settle_s=0.5, idle_off_s=60)
    lights.show("all")
    assert clock == [0.5]
    for clock[0], pattern in ((60.0, "all"), (61.0, "off")):
        lights.tend()
        assert lights.pattern == pattern


@pytest.mark.parametrize(("fault", "text"), [("unplugged", "does not answer"), ("dead_channel", "channel 1 reads 0%")])
def test_simulated_faults(fault, text):
    lights = lighting(simulated={"fault": fault, "fault_every": 2})
    lights.show("all")
    with pytest.raises(LadiError, match=text):
        lights.show("all")
    lights.show("all")


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"host": "127.0.0.1"}, "but driver is simulated"),
        ({"driver": "modbus"}, "either host or serial_port"),
        ({"patterns": {"odd": [1, 2, 3]}}, "patterns.odd has 3 values, but channels is 8"),
        ({"patterns": {"off": [5]}}, "built in"),
        ({"patterns": {"hot": [150]}}, "patterns.hot must be from 0 to 100"),
        ({"driver": "modbus", "host": "127.0.0.1", "channels": 4}, "modbus.addresses has 8 values"),
        ({"driver": "modbus", "host": "127.0.0.1", "modbus": {"addresses": [0] * 8}}, "same address twice"),
    ],
)
def test_wrong_settings_are_named(settings, text):
    with pytest.raises(LadiError, match=text):
        fill(LightSettings, settings)
