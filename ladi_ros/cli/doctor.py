"""`ladi doctor`: check a cell's configuration, devices, calibration and folders, and say how to mend each fault."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from ladi_ros.cli.cell_cameras import open_camera
from ladi_ros.cli.ros import require_ros
from ladi_ros.config.cell_file import CellFile, add_config_arguments
from ladi_ros.config.node_settings import CellSettings, PostprocessingSettings, SegmentationSettings
from ladi_ros.devices.cameras import usb
from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.interface import Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.lights.lighting import Lighting, controller_for
from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import FAILED, READY, LadiError
from ladi_ros.imaging.calibration import load_calibration
from ladi_ros.imaging.seams import seams_of
from ladi_ros.imaging.settings import PreprocessingSettings
from ladi_ros.imaging.stitching import Stitcher
from ladi_ros.segmentation.recipes.library import Library
from ladi_ros.store.cutter_settings import CutterSettings, check_link, check_profile, check_store

T = TypeVar("T")
RECEIVE_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
CAMERA_CURES = {
    "aravis": "check its power, cable and settings, that this PC is on its subnet, and that the cell is stopped",
    "uvc": "check its cable and settings; `ls /dev/v4l/by-id` shows the cameras' serial numbers",
    "topic": "start the camera's own driver, with this shell's ROS_DOMAIN_ID; `ros2 topic list` shows its topics",
}
LIGHT_CURE = "check the controller's power, cable and settings; a serial port needs this user in the group dialout"
PUT_BACK = "put the cameras back as they were calibrated, or calibrate again"
CALIBRATE = "calibrate with `ladi calibrate`, and name its file as calibration"


class Findings:
    def __init__(self) -> None:
        self.faults = 0

    def say(self, level: str, subject: str, text: str) -> None:
        print(f"{level:5}  {subject}: {text}", flush=True)

    def fault(self, subject: str, text: str, cure: str) -> None:
        self.faults += 1
        self.say("FAULT", subject, text + (f"\n       fix: {cure}" if cure else ""))

    def check(self, subject: str, test: Callable[[], T], cure: str = "") -> T | None:
        """The test's result, or None after a fault. A result that is text is shown."""
        try:
            result = test()
        except (LadiError, OSError) as error:
            self.fault(subject, str(error).removeprefix(f"{subject}: "), cure)
            return None
        if isinstance(result, str):
            self.say("ok", subject, result)
        return result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)


def run(args: argparse.Namespace) -> int:
    file, found = CellFile(args.config, args.namespace), Findings()

    def settings(kind: type[T], node: str) -> T | None:
        return found.check("configuration", partial(file.settings, kind, node), f"edit {file.path}")

    cell, lights = settings(CellSettings, "cell"), settings(LightSettings, "lighting_control")
    cameras = {name: settings(CameraSettings, f"{name}/camera_driver") for name in (cell.cameras if cell else ())}
    table, cutter = settings(PreprocessingSettings, "preprocessing"), settings(CutterSettings, "cutter_interface")
    recipes, _ = settings(SegmentationSettings, "segmentation"), settings(PostprocessingSettings, "postprocessing")
    if cell:
        found.check("configuration", partial(file.check_sections, cell.cameras), f"edit {file.path}")
        if lights and not found.check("configuration", partial(lights.levels, cell.light_pattern), "set light_pattern"):
            lights = None
    found.check("ROS 2", require_ros)
    stitcher = found.check("calibration", partial(_calibration, table, found), CALIBRATE) if table else None
    if cell:
        if any(one.is_usb3_vision for one in cameras.values() if one):
            found.check("USB", usb.check_access)
            found.check("USB", usb.check_memory)
        frames = _try_devices(found, cell, cameras, lights, args.namespace)
        if table and stitcher and len(frames) == len(cameras):
            found.check("table image", partial(_table_image, found, table, stitcher, frames), PUT_BACK)
    if recipes:
        found.check("recipes", partial(_recipes, recipes), "teach that recipe again, or remove it")
    if cell and (cell.expected_species or file.has_section("species_identification")):
        cure = "give species_identification a model from `ladi species train` and um_per_px, or clear expected_species"
        found.check("species", partial(_species, file, cell.expected_species), cure)
    if cutter:
        for subject, test in (("cutter profile", check_profile), ("cutter link", check_link), ("store", check_store)):
            found.check(subject, partial(test, cutter))
    print(f"{found.faults} to fix" if found.faults else "no faults found")
    return FAILED if found.faults else READY


def _calibration(table: PreprocessingSettings, found: Findings) -> Stitcher | None:
    if not table.calibration:
        found.say("note", "calibration", "none: mm_per_px corrects no lens, and knows nothing of the cutter's origin")
        return None
    calibration = load_calibration(table.calibration)
    table.check_against(calibration)
    stitcher = Stitcher(calibration)
    width, height = np.array(calibration.size) * calibration.placement.mm_per_px
    thickness = calibration.leather_thickness_mm
    found.say("ok", "calibration", f"a table of {width:.0f} x {height:.0f} mm, for leather of {thickness:g} mm")
    return stitcher


def _table_image(found: Findings, table: PreprocessingSettings, stitcher: Stitcher, frames: dict) -> None:
    """With the checks that every capture gets. The reference is only read."""
    found.say("ok", "table image", "{1} x {0} pixels".format(*stitcher.stitch(frames).shape))
    calibration = stitcher.calibration
    reference = table.reference_for(calibration)
    known = set(reference.landmarks if reference else ())
    for drift in reference.check(frames) if reference else ():
        if drift.moved:
            found.fault("drift", str(drift), PUT_BACK)
        else:
            found.say("ok" if drift.camera in known and not drift.warning else "note", "drift", str(drift))
    for reason in filter(None, (seam.check(frames) for seam in seams_of(calibration))):
        found.fault("seam", reason.text, PUT_BACK)


def _try_devices(
    found: Findings,
    cell: CellSettings,
    wanted: dict[str, CameraSettings | None],
    lights: LightSettings | None,
    namespace: str,
) -> dict[str, np.ndarray]:
    """Each camera's picture under the cell's lights."""
    frames: dict[str, np.ndarray] = {}
    with ExitStack() as devices:
        opened = [_open(found, devices, name, settings, namespace) for name, settings in wanted.items() if settings]
        cameras = [camera for camera in opened if camera]
        if not lights or not found.check("lights", partial(_lights, lights), LIGHT_CURE):
            return frames
        if not cameras:  # a running cell may have them, and then its lights are best left alone
            return frames
        lighting = Lighting(lights)
        devices.callback(found.check, "lights", lighting.close, LIGHT_CURE)
        if found.check("lights", partial(_switch_on, lighting, cell.light_pattern), LIGHT_CURE):
            for camera in cameras:
                cure = "check its exposure_ms, gain, aperture and lens cap; for partial frames, its cable and MTU"
                found.check(f"camera {camera.name}", partial(_picture, camera, lighting, frames), cure)
    return frames


def _open(found: Findings, devices: ExitStack, name: str, settings: CameraSettings, namespace: str) -> Camera | None:
    subject = f"camera {name}"
    camera = found.check(subject, partial(open_camera, name, settings, namespace))
    if not camera or not found.check(
        subject, devices.enter_context(closing(camera)).check, CAMERA_CURES.get(settings.driver, "")
    ):
        return None
    if settings.driver in ("simulated", "folder"):
        found.say("note", subject, "it does not show the real table, so nothing that it gives may be cut")
    elif settings.driver == "aravis" and settings.address and _small_receive_buffer():
        found.say("note", subject, "if frames come partial, run `sudo sysctl -w net.core.rmem_max=67108864`")
    return camera


def _small_receive_buffer() -> bool:
    return RECEIVE_BUFFER_LIMIT.exists() and int(RECEIVE_BUFFER_LIMIT.read_text()) < 2**24


def _lights(lights: LightSettings) -> str:
    return f"{len(controller_for(lights).read())} channels answer ({lights.driver})"


def _switch_on(lighting: Lighting, pattern: str) -> str:
    lighting.show(pattern)
    return f"the pattern {pattern} was set and read back"


def _picture(camera: Camera, lighting: Lighting, frames: dict[str, np.ndarray]) -> str:
    for _ in range(2):  # a frozen camera shows in its second frame
        image = camera.grab(Scene("doctor", lighting.levels, image_only=True)).to_bgr()
    brightest = image[::8, ::8].max(axis=2)
    if np.percentile(brightest, 99) < 25:
        raise LadiError("the picture is nearly black")
    if (burnt := (brightest == 255).mean()) > 0.1:
        raise LadiError(f"{burnt:.0%} of the picture is burnt out, where no mark can be seen")
    frames[camera.name] = image
    return f"a whole frame of {image.shape[1]} x {image.shape[0]}, mean brightness {image.mean():.0f} of 255"


def _recipes(settings: SegmentationSettings) -> str:
    library = Library(settings.recipes)
    for name in filter(None, [*library.names(), settings.default_recipe]):
        library.read(name)
    return ", ".join(library.names()) or f"none in {settings.recipes}, so hides are inspected untaught"


def _species(file: CellFile, expected: str) -> str:
    require_ros()
    from ladi_ros.nodes.species_identification import SpeciesSettings
    from ladi_ros.species.check import trained_name  # scikit-learn is slow to import
    from ladi_ros.species.model_file import load_model

    trained = load_model(file.settings(SpeciesSettings, "species_identification").model).species
    if expected:
        trained_name(expected, trained)
    return f"a model of {', '.join(trained)}"
