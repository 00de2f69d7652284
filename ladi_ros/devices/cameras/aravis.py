"""GigE Vision and USB3 Vision cameras, through Aravis 0.8."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from ladi_ros.devices.cameras.interface import CameraFault, Frame, Scene
from ladi_ros.devices.cameras.settings import ENCODINGS, CameraSettings
from ladi_ros.devices.sockets import widen_sockets
from ladi_ros.errors import LadiError

GVCP_PORT = 3956


@cache
def libraries() -> SimpleNamespace:
    try:
        import gi

        gi.require_version("Aravis", "0.8")
        from gi.repository import Aravis, Gio, GLib
    except (ImportError, ValueError) as error:
        raise LadiError(f"Aravis is not installed ({error}); install gir1.2-aravis-0.8 and PyGObject") from error
    return SimpleNamespace(Aravis=Aravis, Gio=Gio, Error=GLib.Error)


class AravisCamera:
    """Stays armed between hides, so the sensor exposes only on our software trigger."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings
        self._gi = libraries()
        self._camera: Any = None
        self._stream: Any = None
        self._encoding = ""

    def expose(self, scene: Scene) -> Frame:
        with self._connected():
            while (stale := self._stream.try_pop_buffer()) is not None:
                self._stream.push_buffer(stale)
            self._camera.software_trigger()
            wait_s = self.settings.timeout_s + self.settings.exposure_ms / 1e3
            buffer = self._stream.timeout_pop_buffer(round(wait_s * 1e6))
            if buffer is None:
                raise CameraFault(f"sent no frame within {wait_s:.1f} s of its trigger")
            try:
                return self._frame(buffer)
            finally:
                self._stream.push_buffer(buffer)

    def check(self) -> str:
        with self._connected():
            device = self._camera.get_device()
            if isinstance(device, self._gi.Aravis.GvDevice) and not device.is_controller():
                raise CameraFault("restarted, or was taken over by another program")
            region = self._camera.get_region()
            return (
                f"{self._camera.get_model_name()} {self._serial()}, {region.width} x {region.height} {self._encoding}"
            )

    def close(self) -> None:
        if self._stream is not None:
            with suppress(self._gi.Error):
                self._camera.stop_acquisition()
        # Aravis gives the camera up when the last reference goes.
        self._stream = self._camera = None

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._stream is None:
                self._camera = self._at_address() if self.settings.address else self._by_serial()
                self._configure()
                self._arm()
            yield
        except self._gi.Error as error:
            raise CameraFault(error.message) from None

    def _at_address(self) -> Any:
        """Speaks to that address alone. Aravis's own look-up by name may end in a broadcast."""
        aravis, address = self._gi.Aravis, self.settings.address
        try:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as route:
                route.connect((address, GVCP_PORT))  # sends nothing, but chooses our interface
                ends = route.getsockname()[0], address
            device = aravis.GvDevice.new(*map(self._gi.Gio.InetAddress.new_from_string, ends))
        except (OSError, self._gi.Error):
            raise CameraFault(f"no GigE Vision camera answers at {address}") from None
        if not device.is_controller():
            raise CameraFault(f"another program is using the camera at {address}")
        return aravis.Camera.new_with_device(device)

    def _by_serial(self) -> Any:
        aravis, search = self._gi.Aravis, self.settings.aravis.search_network
        (aravis.enable_interface if search else aravis.disable_interface)("GigEVision")
        aravis.update_device_list()
        found = {aravis.get_device_serial_nbr(i): aravis.get_device_id(i) for i in range(aravis.get_n_devices())}
        if self.settings.serial not in found:
            hint = "" if search else "; a GigE camera needs its address"
            raise CameraFault(f"serial {self.settings.serial} not found (found: {', '.join(found) or 'none'}){hint}")
        return aravis.Camera.new(found[self.settings.serial])

    def _serial(self) -> str:
        named = self._camera.is_feature_available("DeviceSerialNumber")
        return self._camera.get_string("DeviceSerialNumber" if named else "DeviceID")

    def _configure(self) -> None:
        camera, settings, aravis = self._camera, self.settings, self._gi.Aravis
        if settings.address and settings.serial and self._serial() != settings.serial:
            raise CameraFault(f"the camera at {settings.address} has serial {self._serial()}, not {settings.serial}")
        camera.stop_acquisition()  # a program that was killed may have left it running, and its format locked
        camera.clear_triggers()  # before Aravis 0.8.31, some cameras refuse a trigger while the last one is still set
        for automatic in ("ExposureAuto", "GainAuto", "BalanceWhiteAuto"):
            if camera.is_feature_available(automatic):
                camera.set_string(automatic, "Off")
        if settings.aravis.features:
            camera.get_device().set_features_from_string(settings.aravis.features)

        offered = camera.dup_available_pixel_formats_as_strings()
        wanted = [settings.aravis.pixel_format] if settings.aravis.pixel_format else list(ENCODINGS)
        pixel_format = next((name for name in wanted if name in offered), None)
        if pixel_format is None:
            raise CameraFault(f"has no pixel format {' or '.join(wanted)}, only {', '.join(offered)}")
        camera.set_pixel_format_from_string(pixel_format)
        self._encoding = ENCODINGS[pixel_format]

        camera.set_region(0, 0, -1, -1)  # the largest size depends on the offset
        width = _within("width", settings.width, camera.get_width_bounds())
        camera.set_region(0, 0, width, _within("height", settings.height, camera.get_height_bounds()))
        camera.set_acquisition_mode(aravis.AcquisitionMode.CONTINUOUS)
        camera.set_trigger("Software")
        bounds_ms = [bound / 1e3 for bound in camera.get_exposure_time_bounds()]
        camera.set_exposure_time(1e3 * _within("exposure_ms", settings.exposure_ms, bounds_ms))
        if settings.gain or camera.is_gain_available():
            bounds = camera.get_gain_bounds()
            camera.set_gain(bounds[0] if settings.gain is None else _within("gain", settings.gain, bounds))

    def _arm(self) -> None:
        camera, aravis = self._camera, self._gi.Aravis
        if camera.is_gv_device():
            # An ordinary socket needs no privilege, and sees only this camera's packets.
            camera.gv_set_stream_options(aravis.GvStreamOption.PACKET_SOCKET_DISABLED)
        stream = camera.create_stream(None, None)
        if camera.is_gv_device():
            # A busy PC may not read a frame while it arrives. Aravis would give it up after a pause of 0.1 s, and its
            # own size of buffer leaves no room for what the kernel adds to each packet.
            stream.set_property("frame-retention", round(min(self.settings.timeout_s / 2, 5) * 1e6))
            stream.set_property("socket-buffer", aravis.GvStreamSocketBuffer.FIXED)
            stream.set_property("socket-buffer-size", 3 * camera.get_payload())
            # It applies that size only as it reads a frame's first packet, when a busy PC has lost the rest.
            widen_sockets(3 * camera.get_payload(), stream.get_port())
        for _ in range(2):
            stream.push_buffer(aravis.Buffer.new_allocate(camera.get_payload()))
        camera.start_acquisition()
        self._stream = stream

    def _frame(self, buffer: Any) -> Frame:
        if buffer.get_status() != self._gi.Aravis.BufferStatus.SUCCESS:
            raise CameraFault(f"sent a partial frame ({buffer.get_status().value_nick})")
        width, height = buffer.get_image_width(), buffer.get_image_height()
        colours = 3 if self._encoding in ("rgb8", "bgr8") else 1
        step = width * colours + buffer.get_image_padding()[0]
        data = np.frombuffer(buffer.get_data(), np.uint8)
        if len(data) < step * height:
            raise CameraFault(f"sent a partial frame ({len(data)} of {step * height} bytes)")
        rows = data[: step * height].reshape(height, step)[:, : width * colours]
        return Frame(rows.reshape(height, width, 3) if colours == 3 else rows, self._encoding)


def _within(name: str, value: Any, bounds: Any) -> Any:
    """Some cameras take a value that is out of range, and quietly use another. None means the largest."""
    low, high = bounds
    if value is not None and not low <= value <= high:
        raise CameraFault(f"{name} must be from {low:g} to {high:g} for this camera, not {value:g}")
    return high if value is None else value
