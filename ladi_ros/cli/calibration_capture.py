"""`ladi calibrate capture`: take a calibration's pictures with the cell's own cameras and lights."""

import argparse
import time
from contextlib import ExitStack, closing

import cv2
import numpy as np

from ladi_ros.cli.calibration_folder import EMPTY, LYING, TILTED, CalibrationFolder
from ladi_ros.cli.cell_cameras import open_camera
from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.node_settings import CellSettings
from ladi_ros.devices.cameras.camera import Camera
from ladi_ros.devices.cameras.interface import Scene
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.lights.lighting import Lighting
from ladi_ros.devices.lights.settings import LightSettings
from ladi_ros.errors import LadiError, UsageError
from ladi_ros.files import write_whole
from ladi_ros.imaging.calibrating.detection import find_board, why_no_board
from ladi_ros.imaging.calibrating.table import check_points


def capture(args: argparse.Namespace) -> None:
    if (args.a is not None, args.b is not None) != (args.kind == LYING,) * 2:
        raise UsageError("a lying view needs both --a and --b, and the other kinds need neither")
    folder, file = CalibrationFolder(args.folder), CellFile(args.config, args.namespace)
    board, cell = folder.board(), file.settings(CellSettings, "cell")
    points = np.array([args.a, args.b]) if args.kind == LYING else None
    if points is not None:
        check_points(board, "this view", points)
    with ExitStack() as devices:
        cameras = []
        for name in cell.cameras:
            settings = file.settings(CameraSettings, f"{name}/camera_driver")
            cameras.append(devices.enter_context(closing(open_camera(name, settings, args.namespace))))
            cameras[-1].check()
        lighting = devices.enter_context(closing(Lighting(file.settings(LightSettings, "lighting_control"))))
        lighting.show(cell.light_pattern)
        saved = 0
        for _ in range(args.count if args.kind == TILTED else 1):
            if args.kind == TILTED:
                print(f"hold the board still: picture in {args.every:g} s\a", flush=True)
                time.sleep(args.every)
            name = folder.next_name(args.kind)
            scene = Scene(name, lighting.levels, 0, True, None if args.kind == EMPTY else board, points)
            if _take(folder, cameras, scene):
                saved += 1
                if points is not None:
                    folder.add_points(name, points)
    if not saved:
        raise LadiError("no camera found the board; check its focus and exposure, and that board.yaml describes it")


def _take(folder: CalibrationFolder, cameras: list[Camera], scene: Scene) -> bool:
    """Save the pictures that are of use, and tell whether there were any."""
    name, saved = scene.hide_id, False
    for camera, image in [(camera.name, camera.grab(scene).to_bgr()) for camera in cameras]:
        if name.startswith(EMPTY):
            path, remark = folder.path / camera / f"{name}.png", f"mean brightness {image.mean():.0f} of 255"
        elif view := find_board(folder.board(), image, name):
            path, remark = folder.path / camera / f"{name}.png", f"{len(view.ids)} corners"
        else:
            path, remark = folder.path / f"no-board-{camera}.png", why_no_board(folder.board(), image)
        write_whole(path, cv2.imencode(".png", image)[1].tobytes())
        print(f"{path}: {remark}", flush=True)
        saved |= path.parent != folder.path
    return saved
