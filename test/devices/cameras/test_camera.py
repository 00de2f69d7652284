"""The simulated, folder and UVC cameras."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from ladi_ros.config.settings import fill
from ladi_ros.devices.cameras import uvc
from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.interface import Scene
from ladi_ros.devices.cameras.rig import under_lights
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.cameras.simulated import simulated_hide
from ladi_ros.errors import LadiError

SMALL = {"size": [300, 240], "mm_per_px": 2}


def camera(**settings):
    return Camera("left", fill(CameraSettings, {"driver": "simulated"} | settings))


def test_the_hide_follows_from_its_id():
    left = camera(simulated=SMALL)
    first, second, again = (left.grab(Scene(hide_id)).pixels for hide_id in ("lot-1", "lot-2", "lot-1"))
    truth = simulated_hide("lot-1", left.settings.simulated).image
    assert cv2.absdiff(first, truth).max() == cv2.absdiff(again, truth).max() == 1  # fresh noise
    assert cv2.absdiff(second, truth).max() > 50


def test_the_driver_must_be_named():
    with pytest.raises(LadiError, match="driver must be set"):
        fill(CameraSettings, {"exposure_ms": 5})


def test_a_frozen_camera_fails_by_name_and_recovers():
    left = camera(simulated=SMALL)
    left.grab(Scene("empty-1"))
    with pytest.raises(LadiError, match="camera left: is frozen: it repeats the frame that it gave for 'empty-1'"):
        left.grab(Scene("frozen-2"))
    left.grab(Scene("empty-1"))


def test_one_picture_does_not_pass_for_two_hides(tmp_path):
    rng = np.random.default_rng(0)
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), rng.integers(0, 256, (40, 40, 3), np.uint8))
    left, patient = (camera(driver="folder", folder=tmp_path, allow_repeats=allow) for allow in (False, True))
    for scene in (Scene("to teach from", image_only=True), Scene("b"), Scene("a"), Scene("a")):
        left.grab(scene)
    with pytest.raises(LadiError, match="frozen.* for 'b'"):
        left.grab(Scene("c"))
    for hide_id in "xyz":
        patient.grab(Scene(hide_id))


def test_a_change_of_exposure_or_gain_shows_in_the_next_frame():
    left = camera(simulated=SMALL)
    before = left.grab(Scene("empty")).pixels.mean()
    left.change(replace(left.settings, exposure_ms=2.5, gain=6))
    assert left.grab(Scene("empty")).pixels.mean() == pytest.approx(before / 2, rel=0.02)


@pytest.mark.parametrize(("fault", "text"), [("unplugged", "does not answer"), ("partial", "partial frame")])
def test_a_fault_switch_strikes_every_so_many_triggers(fault, text):
    left = camera(simulated={**SMALL, "fault": fault, "fault_every": 2})
    left.grab(Scene("empty"))
    with pytest.raises(LadiError, match=f"camera left: .*{text}"):
        left.grab(Scene("empty"))
    left.grab(Scene("empty"))


def test_a_dead_panel_darkens_its_own_corner():
    lit = under_lights(np.full((100, 200, 3), 200, np.uint8), [0] + [1] * 7)
    assert lit[0, 0, 0] < 130 and lit[-1, -1, 0] >= 199


def test_the_folder_camera_serves_by_name_or_in_turn(tmp_path):
    for name, value in (("a.png", 10), ("b é.PNG", 20), (".hidden.png", 30)):
        (tmp_path / name).write_bytes(cv2.imencode(".png", np.full((8, 8, 3), value, np.uint8))[1].tobytes())
    (tmp_path / "c.jpg").write_text("no picture")
    (tmp_path / "notes.txt").write_text("")
    left = camera(driver="folder", folder=tmp_path)
    assert [left.grab(Scene(hide_id)).pixels[0, 0, 0] for hide_id in ("b é", "x", "y")] == [20, 10, 20]
    with pytest.raises(LadiError, match="c.jpg"):  # and not the next picture, under this hide's id
        left.grab(Scene("z"))
    assert left.grab(Scene("w", (0.5,) * 8)).pixels[0, 0, 0] == 5
    with pytest.raises(LadiError, match="no pictures in"):
        camera(driver="folder", folder=tmp_path / "missing").grab(Scene())


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"driver": "aravis"}, "needs address or serial"),
        ({"driver": "aravis", "address": "camera.local"}, "address must be four numbers"),
        ({"driver": "uvc", "serial": 42}, "serial must be text in quotes"),
        ({"address": "127.0.0.1"}, "but driver is simulated"),
        ({"driver": "topic"}, "needs topic"),
        ({"driver": "folder"}, "needs folder"),
        ({"simulated": {"look": "tartan"}}, "unknown look"),
    ],
)
def test_wrong_settings_are_named(settings, text):
    with pytest.raises(LadiError, match=text):
        camera(**settings)


@pytest.fixture
def video(tmp_path, monkeypatch):
    """In place of OpenCV's capture, since no UVC device can be made without a kernel module. It queues as V4L2 does."""

    class Video:
        scene, properties, opened = 1, {}, []

        def __init__(self, device, backend):
            self.queue = [0, 0, Video.scene, Video.scene, Video.scene, Video.scene]  # black while the sensor starts
            Video.opened.append(device)

        def isOpened(self):
            return True

        def set(self, name, value):
            Video.properties[name] = value
            return True

        def get(self, name):
            return min(Video.properties[name], 5000)

        def read(self):
            self.queue.append(Video.scene)
            return Video.scene is not None, np.full((48, 64, 3), self.queue.pop(0) or 0, np.uint8)

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Video)
    monkeypatch.setattr(uvc, "BY_ID", tmp_path)
    monkeypatch.setattr(uvc, "NO_DROP", tmp_path / "nodrop")
    uvc.NO_DROP.write_text("0\n")
    for name in ("usb-Acme_Cam_X17-video-index0", "usb-Acme_Cam_17-video-index1", "usb-Acme_Cam_17-video-index0"):
        (tmp_path / name).touch()
    return Video


def test_uvc_finds_its_serial_and_serves_no_queued_frame(video):
    left = camera(driver="uvc", serial="17", exposure_ms=12.5)
    for video.scene in (50, 90):
        assert left.grab(Scene()).pixels[0, 0, 0] == video.scene
    assert video.opened[0].endswith("Cam_17-video-index0")
    assert (video.properties[cv2.CAP_PROP_AUTO_EXPOSURE], video.properties[cv2.CAP_PROP_EXPOSURE]) == (1, 125)


def test_uvc_failures_are_named(video):
    with pytest.raises(LadiError, match="serial 7 not found"):
        camera(driver="uvc", serial="7").check()
    with pytest.raises(LadiError, match="nearest is 64 x 48"):
        camera(driver="uvc", serial="17", width=4000).grab(Scene())
    with pytest.raises(LadiError, match="refuses an exposure of 900 ms"):
        camera(driver="uvc", serial="17", exposure_ms=900).grab(Scene())
    video.scene = None
    with pytest.raises(LadiError, match=r"no whole frame \(tried 3 times\)"):
        camera(driver="uvc", serial="17").grab(Scene())


def test_uvc_is_refused_where_the_kernel_passes_corrupt_frames_on(video):
    uvc.NO_DROP.write_text("1\n")
    with pytest.raises(LadiError, match="corrupt frames.*nodrop=0"):
        camera(driver="uvc", serial="17").grab(Scene())
    assert not video.opened


def test_uvc_names_a_file_that_is_no_camera(tmp_path, monkeypatch):
    monkeypatch.setattr(uvc, "NO_DROP", tmp_path / "nodrop")
    (tmp_path / "video9").touch()
    with pytest.raises(LadiError, match="cannot open .*video9"):
        camera(driver="uvc", address=str(tmp_path / "video9")).grab(Scene())
