"""`ladi calibrate`: print a board, take pictures of it, and find where the cameras are over the table."""

import argparse
from pathlib import Path

import numpy as np
import yaml

from ladi_ros.cli.calibration_capture import capture
from ladi_ros.cli.calibration_folder import EMPTY, LYING, TILTED, CalibrationFolder, views_in
from ladi_ros.config.arguments import add_settings, mm_per_px, number_between
from ladi_ros.config.cell_file import add_config_arguments
from ladi_ros.config.settings import describe, fill
from ladi_ros.errors import READY, LadiError, UsageError
from ladi_ros.files import write_whole
from ladi_ros.imaging.calibrating.board import MARGIN_MM, Board
from ladi_ros.imaging.calibrating.lens_fit import fit_lens
from ladi_ros.imaging.calibrating.table import Result, Table, calibrate, with_flat_fields
from ladi_ros.imaging.calibration import THICKEST_LEATHER_MM, Calibration, save_calibration
from ladi_ros.imaging.drift import Reference, reference_beside
from ladi_ros.imaging.lens import Lens, to_camera_info
from ladi_ros.imaging.reading import read_image

coordinate = number_between(-100_000, 100_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(metavar="STEP", required=True)

    def step(name: str, work: object, purpose: str) -> argparse.ArgumentParser:
        subparser = steps.add_parser(name, help=purpose, description=purpose)
        subparser.set_defaults(work=work)
        if name != "lens":
            subparser.add_argument("folder", type=Path, metavar="DIR", help="where this calibration's pictures gather")
        return subparser

    add_settings(step("board", _board, "start a calibration, and write the board to print"), Board())

    add = (taking := step("capture", capture, "take pictures with the cell's cameras and lights")).add_argument
    add("kind", choices=(TILTED, LYING, EMPTY), help="the board held at a tilt, the board on the table, or no board")
    for corner in "AB":
        add(
            f"--{corner.lower()}",
            nargs=2,
            type=coordinate,
            metavar=("X", "Y"),
            help=f"where the cutter finds {corner}, in mm",
        )
    add("--count", type=int, default=12, metavar="N", help="how many tilted views to take (12)")
    add("--every", type=number_between(0, 600), default=5, metavar="S", help="seconds between tilted views (5)")
    add_config_arguments(taking)

    add = step("solve", _solve, "work out the calibration, and write it if it is good").add_argument
    corners = ("X0", "Y0", "X1", "Y1")
    add(
        "--table",
        required=True,
        nargs=4,
        type=coordinate,
        metavar=corners,
        help="two opposite corners, in the cutter's mm",
    )
    add("--board-thickness-mm", required=True, type=number_between(0, 50), metavar="T", help="with its backing")
    add("--leather-thickness-mm", type=number_between(0, THICKEST_LEATHER_MM), default=1.5, metavar="T", help="(1.5)")
    add("--mm-per-px", type=mm_per_px, metavar="X", help="the table image's scale (the cameras' own)")
    add("--max-error-mm", type=number_between(0.01, 20), default=1.0, metavar="E", help="refuse a worse result (1)")
    add("--out", required=True, type=Path, metavar="FILE", help="each lens goes beside it, as camera_info YAML")

    add = (lens := step("lens", _lens, "find one camera's lens alone, as ROS camera_info YAML")).add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add("--name", default="camera", help="the camera's name (camera)")
    add("--out", required=True, type=Path, metavar="FILE")
    add_settings(lens, Board())


def run(args: argparse.Namespace) -> int:
    args.work(args)
    return READY


def _board_from(args: argparse.Namespace) -> Board:
    try:
        return fill(Board, {name: getattr(args, name) for name, _, _ in describe(Board())})
    except LadiError as error:
        raise UsageError(str(error)) from error


def _board(args: argparse.Namespace) -> None:
    board = _board_from(args)
    CalibrationFolder(args.folder).set_board(board)
    width, height = np.array([board.columns, board.rows]) * board.square_mm + 2 * MARGIN_MM
    print(
        f"Print {args.folder / 'board.pdf'} at 100 %, {width:.0f} x {height:.0f} mm, matt, on something flat and stiff."
    )
    print(f"The arrows point at the corners A and B, which must be {np.linalg.norm(board.b):.1f} mm apart.")


def _lens(args: argparse.Namespace) -> None:
    board = _board_from(args)
    views = views_in(args.images, board)
    fit = fit_lens(args.name, board, views)
    _save_lens(args.name, fit.lens, args.out)
    print(f"{len(views)} views: focal length {fit.lens.matrix[0, 0]:.1f} px")
    print(f"error {fit.error_px:.2f} px, or {fit.error_mm:.2f} mm on the board (root mean square)")


def _solve(args: argparse.Namespace) -> None:
    folder = CalibrationFolder(args.folder)
    board, names = folder.board(), folder.cameras()
    if not names:
        raise LadiError(f"{args.folder} has no pictures yet; take them with `ladi calibrate capture`")
    area = np.sort(np.reshape(args.table, (2, 2)), axis=0)
    table = Table(area, args.board_thickness_mm, args.leather_thickness_mm, args.mm_per_px)
    empty = {name: folder.empty_table(name) for name in names}
    result = calibrate(board, {name: folder.views(name) for name in names}, folder.points(), table)
    _print_errors(result)
    result.check(args.max_error_mm)
    calibration = with_flat_fields(result.calibration, empty, table)
    if args.out.exists():
        write_whole(args.out.with_name(f"{args.out.name}.previous"), args.out.read_bytes())
    save_calibration(calibration, args.out)
    _save_reference(calibration, folder, args.out)
    for name, camera in calibration.cameras.items():
        _save_lens(name, camera.lens, args.out.with_name(f"{args.out.stem}.{name}.camera_info.yaml"))
    print("wrote {}: a table image of {} x {} pixels".format(args.out, *calibration.size), end=" ")
    print(f"at {calibration.placement.mm_per_px:g} mm a pixel")


def _save_reference(calibration: Calibration, folder: CalibrationFolder, out: Path) -> None:
    """What the empty table shares with a view of the board. Paper may have covered the one, and the board the other."""
    if path := reference_beside(out):
        path.unlink(missing_ok=True)
    reference = Reference(calibration, path)
    for name in calibration.cameras:
        reference.check({name: folder.empty_table(name)})
        reference.check({name: read_image(folder.pictures(name, LYING)[-1], as_stored=True)})
    confirmed = {name for name, landmarks in reference.landmarks.items() if landmarks.confirmed}
    if blind := sorted(calibration.cameras.keys() - confirmed):
        print(f"camera {' and '.join(blind)} saw too little that stays fixed; the first capture will be the reference")
    else:
        reference.save()


def _print_errors(result: Result) -> None:
    for name, camera in result.calibration.cameras.items():
        place = "x = {:.0f}, y = {:.0f}, {:.0f} mm above the table".format(*camera.position)
        print(f"camera {name}: at {place}; focal length {camera.lens.matrix[0, 0]:.1f} px")
    print("the print is {:.2%} of its size across and {:.2%} down".format(*result.print_scale))
    rows = {f"{view} by {camera}": errors for (camera, view), errors in result.errors.items()}
    rows |= {" against ".join(pair): errors for pair, errors in result.seam_errors.items()}
    width = max(map(len, rows))
    print(f"{'error in mm':{width}}  corners   mean  worst")
    for label, errors in rows.items():
        print(f"{label:{width}}  {len(errors):7}  {errors.mean():5.2f}  {errors.max():5.2f}")
    print("least certain at x = {:.0f}, y = {:.0f}: within {:.2f} mm".format(*result.doubt_at, result.doubt))


def _save_lens(name: str, lens: Lens, path: Path) -> None:
    write_whole(path, yaml.safe_dump(to_camera_info(name, lens), sort_keys=False, default_flow_style=None).encode())
