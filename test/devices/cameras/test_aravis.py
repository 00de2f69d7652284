"""The Aravis driver against real GigE Vision on loopback."""

import re
import subprocess
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from devices.cameras.gige import ADDRESS, SERIAL, GigeCamera

from ladi_ros.config.settings import fill
from ladi_ros.devices.cameras.aravis import libraries
from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.interface import Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.errors import LadiError

ORANGE, TEAL = (20, 120, 240), (150, 130, 10)


def plain(colour):
    return np.full((128, 256, 3), colour, np.uint8)


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    with GigeCamera(tmp_path_factory.mktemp("gige")) as peer:
        yield peer


@pytest.fixture
def peer(plugged):
    plugged.plan()
    plugged.show(plain(ORANGE))
    return plugged


def camera(**settings):
    defaults = {"driver": "aravis", "address": ADDRESS, "width": 256, "height": 128}
    return closing(Camera("left", fill(CameraSettings, defaults | settings)))


def sees(left, colour):
    return np.array_equal(left.grab(Scene()).to_bgr(), plain(colour))


@pytest.mark.parametrize("pixel_format", ["BayerRG8", "BayerGR8", "BayerGB8", "BayerBG8", "RGB8", "Mono8"])
def test_colours_arrive_in_every_format(peer, pixel_format):
    with camera(aravis={"pixel_format": pixel_format}) as left:
        assert sees(left, ORANGE[1] if pixel_format == "Mono8" else ORANGE)


def test_settings_reach_the_sensor(peer):
    with camera(exposure_ms=12.5, gain=3, serial=SERIAL) as left:
        assert left.grab(Scene()).encoding == "bayer_rggb8"
        assert left.check() == "Fake 0042, 256 x 128 bayer_rggb8"
    assert peer.exposure() == (12500, 3)


def test_an_empty_gain_is_the_lowest_and_an_old_trigger_is_cleared_first(peer, monkeypatch):
    """The fake camera has neither quirk, so they are added on our side of the wire."""
    kind = libraries().Aravis.Camera

    def set_trigger(self, source, plainly=kind.set_trigger):
        self.set_string("TriggerSelector", "FrameStart")
        assert self.get_string("TriggerMode") == "Off"
        plainly(self, source)

    monkeypatch.setattr(kind, "set_trigger", set_trigger)
    monkeypatch.setattr(kind, "get_gain_bounds", lambda _: (2.0, 10.0))
    with camera() as left:
        left.grab(Scene())
        assert peer.exposure() == (10_000, 2)
        left.change(replace(left.settings, exposure_ms=5, gain=4))
        left.grab(Scene())
        assert peer.exposure() == (5000, 4)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"serial": "7"}, "has serial 0042, not 7"),
        ({"gain": 99}, "gain must be from 0 to 10"),
        ({"width": 5000}, "width must be from 1 to 2048"),
        ({"aravis": {"pixel_format": "BGR8"}}, "no pixel format BGR8, only BayerBG8"),
        ({"aravis": {"features": "Sparkle=1"}}, "Sparkle"),
    ],
)
def test_settings_that_the_camera_cannot_meet_are_named(peer, settings, text):
    with camera(**settings) as left, pytest.raises(LadiError, match=f"camera left: .*{text}"):
        left.check()


def test_a_frame_that_was_waiting_is_never_served(peer):
    with camera() as left:
        assert sees(left, ORANGE)
        left._driver._camera.software_trigger()  # as noise on a trigger line would
        deadline = time.monotonic() + 20
        while left._driver._stream.get_n_buffers()[1] == 0:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        peer.show(plain(TEAL))
        assert sees(left, TEAL)


def test_a_late_frame_does_not_answer_the_next_trigger(peer):
    with camera(timeout_s=0.8, retries=0) as left:
        peer.plan("late")
        with pytest.raises(LadiError, match="sent no frame within 0.8 s"):
            left.grab(Scene())
        peer.show(plain(TEAL))
        assert sees(left, TEAL)


def test_a_partial_frame_is_taken_again_and_then_fails_by_name(peer):
    with camera(retries=1) as left:
        peer.plan("partial")
        assert sees(left, ORANGE)
        peer.plan("partial", "partial")
        with pytest.raises(LadiError, match=r"camera left: sent a partial frame .*\(tried 2 times\)"):
            left.grab(Scene())
        assert sees(left, ORANGE)


def test_a_camera_that_restarted_between_hides_costs_no_capture(peer):
    with camera(timeout_s=1) as left:
        assert sees(left, ORANGE)
        peer.plug_in()
        peer.show(plain(TEAL))
        assert sees(left, TEAL)


def test_a_camera_is_chosen_by_serial_number_with_no_search_of_the_network(peer):
    aravis = libraries().Aravis
    aravis.disable_interface("USB3Vision")
    aravis.enable_interface("Fake")  # in this process, and listed as USB cameras are
    try:
        with camera(address="", serial="1") as left:
            assert left.check().startswith("Fake 1,")
        with camera(address="", serial=SERIAL) as left, pytest.raises(LadiError, match=r"\(found: 1\); .* its address"):
            left.check()
    finally:
        aravis.disable_interface("Fake")


def test_the_socket_has_its_large_buffer_before_the_first_frame(peer):
    """A PC that is too busy to read that frame as it arrives must find all of it waiting."""
    with camera() as left:
        left.check()
        listing = ["ss", "-uamnH", f"sport = :{left._driver._stream.get_port()}"]
        before = subprocess.check_output(listing, text=True)
        assert sees(left, ORANGE)
        assert re.findall(r"rb\d+", before) == re.findall(r"rb\d+", subprocess.check_output(listing, text=True)) != []
