"""Pictures of a calibration board, as a simulated rig would take them."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ladi_ros.cli.calibration_folder import CalibrationFolder
from ladi_ros.devices.cameras.rig import photograph, photograph_board
from ladi_ros.hide import Placement

TABLE_COLOUR = (90, 140, 80)


@cache
def bare_table(camera):
    return photograph(camera, np.full((2, 2, 3), TABLE_COLOUR, np.uint8), Placement(1e4), 0)


def render(camera, board, axes, a, rng):
    """`axes` are the board's x and y in the table's frame, as columns, and `a` is where its corner A is."""
    return noisy(photograph_board(camera, board, axes, a, bare_table(camera)), rng)


def noisy(frame, rng):
    return cv2.addWeighted(frame, 1, rng.integers(0, 7, frame.shape, np.uint8), 1, -3)  # 2 levels of deviation


def lying_pose(board, centre, degrees, thickness, print_scale=(1, 1)):
    axes = Rotation.from_euler("z", degrees, degrees=True).as_matrix()[:, :2] * print_scale
    return axes, np.append(centre, thickness) - axes @ board.b / 2


def photograph_session(path, rig, board, seed=0, thickness=5.0, print_scale=(1.002, 0.999), grid=(3, 3), tilted=5):
    """Fill a calibration folder. The print is a little off, and the cutter's points are off by 0.1 mm."""
    rng, folder = np.random.default_rng(seed), CalibrationFolder(path)
    folder.set_board(board)

    def save(camera, name, picture):
        (path / camera).mkdir(exist_ok=True)
        cv2.imwrite(str(path / camera / f"{name}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 95])

    table = np.array(rig.size) * rig.placement.mm_per_px
    reach = board.b / 2 + 1.5 * board.square_mm
    for number, share in enumerate(np.stack(np.meshgrid(*(np.linspace(0, 1, n) for n in grid)), -1).reshape(-1, 2), 1):
        degrees = rng.uniform(-4, 4) + 180 * (number % 2)
        axes, a = lying_pose(board, reach + share * (table - 2 * reach), degrees, thickness, print_scale)
        measured = np.array([a, a + axes @ board.b])[:, :2] + rng.normal(0, 0.1, (2, 2))
        folder.add_points(f"lying-{number:02}", measured.round(2))
        for name, camera in rig.cameras.items():
            if abs(share[0] * table[0] - camera.position[0]) < 0.7 * table[0] / len(rig.cameras):
                save(name, f"lying-{number:02}", render(camera, board, axes, a, rng))
    for name, camera in rig.cameras.items():
        save(name, "empty-01", noisy(bare_table(camera), rng))
        for number in range(tilted):
            heading = 2 * np.pi * number / tilted
            tilt = Rotation.from_rotvec(0.5 * np.array([np.cos(heading), np.sin(heading), 0]))
            axes = (tilt * Rotation.from_euler("z", rng.uniform(0, 7))).as_matrix()[:, :2] * print_scale
            beside = table / (len(rig.cameras), 1) * 0.15 * (np.sin(heading), np.cos(heading))
            centre = np.append(camera.position[:2] + beside, 0.25 * camera.position[2])
            save(name, f"tilted-{number:02}", render(camera, board, axes, centre - axes @ board.b / 2, rng))
    return folder


def errors_mm(truth, found):
    """Over the whole table, at the leather's surface: where `found` puts each point that the true cameras see."""
    width, height = np.array(truth.size) * truth.placement.mm_per_px
    points = np.stack(np.meshgrid(np.linspace(0, width, 61), np.linspace(0, height, 51)), axis=-1).reshape(-1, 2)
    distances = [np.linalg.norm(points - camera.position[:2], axis=1) for camera in truth.cameras.values()]
    errors = []
    for (name, camera), distance in zip(truth.cameras.items(), distances, strict=True):
        own = points[distance < np.min(distances, axis=0) + 40]
        seen = found.cameras[name].to_table(
            camera.to_pixels(own, truth.leather_thickness_mm), found.leather_thickness_mm
        )
        errors.append(np.linalg.norm(seen - own, axis=1))
    return np.concatenate(errors)
