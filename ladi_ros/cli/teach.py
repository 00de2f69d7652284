"""`ladi teach`: a picture and sparse labels to a recipe."""

import argparse
from pathlib import Path

import numpy as np

from ladi_ros.cli.scale import Scale
from ladi_ros.config.arguments import add_scale_arguments
from ladi_ros.errors import READY, UsageError
from ladi_ros.hide import BACKGROUND, FIRST_PEN, LEATHER, UNLABELLED, WORKBENCH
from ladi_ros.imaging.reading import IMAGE_SUFFIXES
from ladi_ros.segmentation.recipes.classifier import METHODS
from ladi_ros.segmentation.recipes.recipe import save_recipe
from ladi_ros.segmentation.recipes.teaching import teach

_CLASS_NAMES = {BACKGROUND: "background", WORKBENCH: "workbench", LEATHER: "leather"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="a marked hide of the lot")
    parser.add_argument(
        "--labels",
        required=True,
        type=Path,
        metavar="PNG",
        help="grey or indexed: 0 unlabelled, 1 background (optional), 2 workbench, 3 leather, 4 pen 1, 5 pen 2, ...",
    )
    add_scale_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="RECIPE", help="the file to write")
    parser.add_argument("--method", choices=METHODS, default="mlp_pca", help="the classifier (default: mlp_pca)")
    parser.add_argument(
        "--features",
        choices=("context", "rgb"),
        default="context",
        help="context: contrast with the surroundings (default); rgb: the paper's enhanced colour alone",
    )


def run(args: argparse.Namespace) -> int:
    if args.out.is_dir():
        raise UsageError(f"--out {args.out} is a folder; name the recipe's file")
    inputs = [path for path in (args.image, args.labels, args.calibration) if path and path.exists()]
    if args.out.exists() and (args.out.suffix.lower() in IMAGE_SUFFIXES or any(map(args.out.samefile, inputs))):
        raise UsageError(f"--out {args.out} would replace an input or a picture; name the recipe's file")
    scale = Scale.from_arguments(args)
    image, labels = scale.read_labelled(args.image, args.labels)
    save_recipe(teach(image, labels, scale.placement.mm_per_px, args.method, args.features), args.out)
    counts = np.bincount(labels[labels != UNLABELLED]).tolist()
    taught = ", ".join(f"{_class_name(label)} {count:,}" for label, count in enumerate(counts) if count)
    print(f"Labelled pixels: {taught}. The recipe is written.")
    return READY


def _class_name(label: int) -> str:
    return _CLASS_NAMES.get(label, f"pen {label - FIRST_PEN + 1}")
