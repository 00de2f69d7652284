"""Trains the network that finds a rim on leather, on simulated patches: `python -m ladi_ros.training.rims`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from ladi_ros.inspection.overlaps.rims import PLANES, WEIGHTS, planes
from ladi_ros.simulation.layer_patches import render_layers
from ladi_ros.simulation.patches import SIDE_PX
from ladi_ros.training.fitting import Batch, fit
from ladi_ros.training.unet import UNet

BATCH, BLOCK, CROP_PX, WIDTHS = 24, 4, 112, (24, 32, 48)
CLASS_WEIGHTS = np.array([1, 2, 0], np.float32)


def batch_of(patches: Sequence[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator) -> Batch:
    """Cropped, turned and mirrored at random, and in other light."""
    crops = []
    for index in rng.integers(len(patches), size=BATCH):
        (top, left), turn, flip = rng.integers(SIDE_PX - CROP_PX + 1, size=2), rng.integers(2), int(rng.integers(-1, 3))
        arrays = (array[top : top + CROP_PX, left : left + CROP_PX] for array in patches[index])
        turned = (cv2.transpose(array) if turn else array for array in arrays)
        image, classes = (cv2.flip(array, flip) if flip < 2 else array for array in turned)
        crops.append((cv2.transform(image, np.eye(3)[rng.permutation(3)] * min(rng.uniform(0.5, 1.5), 1)), classes))
    images, classes = (np.array(arrays) for arrays in zip(*crops, strict=True))
    return [planes(images)], classes & 1, CLASS_WEIGHTS[classes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patches", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's own weights")
    args = parser.parse_args()
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    patches = [render_layers(args.seed * args.patches + number) for number in range(args.patches)]
    rng = np.random.default_rng(args.seed)
    torch.manual_seed(args.seed)
    fit(network := UNet(PLANES, 2, WIDTHS, BLOCK), lambda: batch_of(patches, rng), args.steps)
    network.save(args.out)


if __name__ == "__main__":
    main()
