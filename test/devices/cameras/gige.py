"""Aravis's GvFakeCamera on 127.0.0.1, in a process that can be killed, showing a picture of the test's choice."""

import ctypes
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ADDRESS, SERIAL = "127.0.0.1", "0042"
BAYER = {0x01080008: "GRBG", 0x01080009: "RGGB", 0x0108000A: "GBRG", 0x0108000B: "BGGR"}  # GenICam's pixel format codes
RGB8 = 0x02180014


class GigeCamera:
    """A context manager. The protocol fixes the port, so test runs on one PC take turns."""

    def __init__(self, folder):
        self._folder, self._process = folder, None

    def __enter__(self):
        import pytest

        from ladi_ros.devices.cameras.aravis import libraries
        from ladi_ros.errors import LadiError

        try:
            libraries()
        except LadiError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        self._turn = socket.socket(socket.AF_UNIX)
        for _ in range(3000):
            try:
                self._turn.bind("\0ladi_ros/test/gige")
                break
            except OSError:
                time.sleep(0.1)
        self.plan()
        self.plug_in()
        return self

    def __exit__(self, *_):
        self.unplug()
        self._turn.close()

    def plug_in(self):
        self.unplug()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([sys.executable, __file__, self._folder], stdin=pipe, stdout=pipe)
        assert self._process.stdout.readline() == b"ready\n"

    def unplug(self):
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def show(self, bgr):
        np.save(self._folder / "next.npy", bgr)
        (self._folder / "next.npy").replace(self._folder / "scene.npy")

    def plan(self, *faults):
        """What befalls the next frames: "partial", "late" or "unplugged"."""
        (self._folder / "faults").write_text(" ".join(faults))

    def exposure(self):
        """The last frame's exposure in microseconds, and its gain."""
        return tuple(map(int, (self._folder / "exposure").read_text().split()))


def sensor(bgr, pixel_format):
    if pixel_format not in BAYER:
        return np.ascontiguousarray(bgr[..., ::-1] if pixel_format == RGB8 else bgr[..., 1])
    raw = np.empty(bgr.shape[:2], np.uint8)
    for (row, column), colour in zip(np.ndindex(2, 2), BAYER[pixel_format], strict=True):
        raw[row::2, column::2] = bgr[row::2, column::2, "BGR".index(colour)]
    return raw


def serve(folder):
    """Through ctypes, because Python's bindings cannot write into a frame."""
    aravis, pointer, number = ctypes.CDLL("libaravis-0.8.so.0"), ctypes.c_void_p, ctypes.c_uint32
    for name in ("arv_gv_fake_camera_new", "arv_gv_fake_camera_get_fake_camera", "arv_buffer_get_data"):
        getattr(aravis, name).restype = pointer
    camera = pointer(aravis.arv_gv_fake_camera_new(ADDRESS.encode(), SERIAL.encode()))

    @ctypes.CFUNCTYPE(None, pointer, pointer, number, number, number)
    def expose(buffer, _, exposure_us, gain, pixel_format):
        fault, *rest = (folder / "faults").read_text().split() or [""]
        (folder / "faults").write_text(" ".join(rest))
        (folder / "exposure").write_text(f"{exposure_us} {gain}")
        if fault == "unplugged":
            os._exit(0)
        aravis.g_object_set(camera, b"gvsp-lost-ratio", ctypes.c_double(0.3 * (fault == "partial")), None)
        height, width = (
            getattr(aravis, f"arv_buffer_get_image_{side}")(pointer(buffer)) for side in ("height", "width")
        )
        raw = sensor(np.load(folder / "scene.npy")[:height, :width], pixel_format)
        if np.ptp(raw[::8, ::8], axis=(0, 1)).any():  # plain colours stay exact, and a hide gets a sensor's noise
            raw[1] ^= np.random.default_rng().integers(0, 2, raw[1].shape, np.uint8)
        ctypes.memmove(aravis.arv_buffer_get_data(pointer(buffer), None), raw.ctypes.data, raw.nbytes)
        time.sleep(1.2 * (fault == "late"))

    aravis.arv_fake_camera_set_fill_pattern(pointer(aravis.arv_gv_fake_camera_get_fake_camera(camera)), expose, None)
    print("ready" if aravis.arv_gv_fake_camera_is_running(camera) else "failed", flush=True)
    sys.stdin.read()  # ends with the test, however that ends
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
