"""`ladi inspect`: pictures of hides to cutter files."""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.cli.result_names import check_nothing_is_lost, choose_stems, source_of
from ladi_ros.cli.scale import Scale
from ladi_ros.config.arguments import add_scale_arguments, add_settings, number_between
from ladi_ros.config.node_settings import PostprocessingSettings, SegmentationSettings
from ladi_ros.errors import FAILED, HELD, READY, LadiError, UsageError
from ladi_ros.export.formats import SUFFIXES, writers
from ladi_ros.export.profile import load_profile
from ladi_ros.export.results import add_suspects, write_result
from ladi_ros.hide import HideMap
from ladi_ros.inspection import LIMITS, Limits, Segmentation, map_hide, segment
from ladi_ros.inspection.second_look import second_look
from ladi_ros.segmentation.recipes.recipe import load_recipe

# What a command makes of an inspected map: the map to write, and further entries for its JSON.
Amend = Callable[[HideMap], tuple[HideMap, dict[str, Any]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="PNG, JPEG, TIFF or BMP")
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those of every command that inspects pictures and writes their results."""
    add_scale_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="held hides go to DIR/held")
    parser.add_argument("--recipe", type=Path, help="from `ladi teach`; without one, every mark is grade 1")
    parser.add_argument(
        "--format", type=_formats, metavar=",".join(SUFFIXES), help="cutter files (default: dxf, or the profile's)"
    )
    parser.add_argument("--profile", type=Path, metavar="YAML", help="a cutter's units, axes, layers and pens")
    add_settings(parser, SegmentationSettings(), "sensitivity")
    add_settings(parser, PostprocessingSettings(), "margin_mm", "coarsest_mm_per_px", "suspects")
    parser.add_argument(
        "--area-m2",
        nargs=2,
        type=number_between(0, 1000),
        default=(LIMITS.smallest_m2, LIMITS.largest_m2),
        metavar=("MIN", "MAX"),
        help=f"hold a hide of another area (default: {LIMITS.smallest_m2:g} {LIMITS.largest_m2:g})",
    )
    parser.add_argument(
        "--save-mask",
        action="store_true",
        help="also write each pixel's class and its likelihood of ink, as STEM.mask.png and STEM.ink.png",
    )
    parser.epilog = "Exit status: 0 every hide ready, 3 some hide held, 2 wrong usage, 1 any other failure."


def run(args: argparse.Namespace) -> int:
    return inspect_all("inspect", args, lambda hide_map: (hide_map, {}))


def inspect_all(command: str, args: argparse.Namespace, amend: Amend, also_read: Sequence[Path] = ()) -> int:
    """Inspect `args.images` and write their results, none of which may replace a file in `also_read`."""
    if args.out.is_file():
        raise UsageError(f"--out {args.out} is a file; name a folder")
    batch = _Batch(command, args, amend, also_read)
    args.out.mkdir(parents=True, exist_ok=True)
    images = list(batch.stems)
    # One image is read ahead, and one is mapped and written behind, so at most three frames are in memory.
    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as writer:
        statuses: list[Future[int]] = []
        upcoming = reader.submit(batch.read, images[0])
        writer.submit(writers)
        for path, following in zip(images, [*images[1:], None], strict=True):
            reading = upcoming
            if following is not None:
                upcoming = reader.submit(batch.read, following)
            finish = batch.segment(path, reading)
            if statuses:
                statuses[-1].result()
            statuses.append(writer.submit(finish))
            del reading, finish
    found = {status.result() for status in statuses}
    return FAILED if FAILED in found else HELD if HELD in found else READY


class _Batch:
    """The three steps for each image. Whatever goes wrong with one image costs that image alone."""

    def __init__(self, command: str, args: argparse.Namespace, amend: Amend, also_read: Sequence[Path]) -> None:
        self.command, self.args, self.amend = command, args, amend
        self.limits = Limits(min(args.area_m2), max(args.area_m2), args.coarsest_mm_per_px)
        self.scale = Scale.from_arguments(args)
        self.recipe = load_recipe(args.recipe) if args.recipe else None
        self.profile = load_profile(args.profile) if args.profile else None
        self.formats = args.format or [self.profile.format if self.profile else "dxf"]
        self.stems = choose_stems(args.images, args.out)
        inputs = (*args.images, *also_read, args.recipe, args.calibration, args.profile)
        self.inputs = {source_of(path) for path in inputs if path}

    def read(self, path: Path) -> np.ndarray:
        check_nothing_is_lost(path, self.args.out, self.stems[path], self.inputs, self.args.save_mask)
        return self.scale.read(path)

    def segment(self, path: Path, reading: Future[np.ndarray]) -> Callable[[], int]:
        """Returns what is left to do, which gives the image's exit status. Lines then print in the images' order."""
        try:
            image = reading.result()
            found = segment(image, self.scale.placement, self.recipe, self.args.sensitivity)
        except Exception as error:
            return partial(_fail, self.command, _explain(path, error))
        return partial(self.finish, path, image, found if self.args.save_mask else replace(found, ink=None))

    def finish(self, path: Path, image: np.ndarray, found: Segmentation) -> int:
        args, placement = self.args, self.scale.placement
        search = partial(second_look, image=image, placement=placement, mode=args.suspects, margin_mm=args.margin_mm)
        try:
            hide_map, extras = self.amend(map_hide(image, found, placement, args.margin_mm, self.limits))
            if args.suspects != "show":
                hide_map = search(hide_map)
            extras = {"source": source_of(path), **extras}
            mask, stem = found.mask if args.save_mask else None, self.stems[path]
            files = write_result(
                args.out, stem, hide_map, image, placement, self.formats, mask, self.profile, found.ink, **extras
            )
            if args.suspects == "show" and (hide_map := search(hide_map)).suspects:
                add_suspects(files, hide_map, image, placement, **extras)
        except Exception as error:
            return _fail(self.command, _explain(path, error))
        line = f"{path}: {hide_map.status}, {_summary(hide_map)} -> {files[-1]}"
        print(line.encode(errors="replace").decode(), flush=True)  # a file name need not be valid text
        for reason in hide_map.reasons:
            where = f" (at {reason.at[0]:.0f}, {reason.at[1]:.0f} mm)" if reason.at else ""
            print(f"  {reason.text}{where}", flush=True)
        return HELD if hide_map.status == "held" else READY


def _formats(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
    for name in names:
        if name not in SUFFIXES:
            raise argparse.ArgumentTypeError(f"unknown format {name!r}: choose from {', '.join(SUFFIXES)}")
    return names


def _summary(hide_map: HideMap) -> str:
    if hide_map.outline is None:
        return "no outline"
    areas, uncertain = hide_map.areas, sum(zone.uncertain for zone in hide_map.zones)
    zones = f"zones {len(hide_map.zones)}" + f" ({uncertain} uncertain)" * bool(uncertain)
    holes = f"holes {len(hide_map.holes)}" + f", suspects {len(hide_map.suspects)}" * bool(hide_map.suspects)
    return f"usable {areas.usable / 1e6:.3f} of {areas.gross / 1e6:.3f} m2, {zones}, {holes}"


def _explain(path: Path, error: Exception) -> str:
    text = str(error) if isinstance(error, LadiError | OSError) else f"{type(error).__name__}: {error}"
    return text if text.startswith(f"{path}: ") else f"{path}: {' '.join(text.split())}"


def _fail(command: str, message: str) -> int:
    print(f"ladi {command}: {message}", file=sys.stderr, flush=True)
    return FAILED
