"""Trains the network that finds a rim on leather, on simulated patches: `python -m ladi_ros.training.rims`."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from ladi_ros.inspection.overlaps.rims import PLANES, WEIGHTS, planes
from ladi_ros.simulation.layer_patches import render_layers
from ladi_ros.simulation.patches import SIDE_PX
from ladi_ros.training.fitting import Batch, begin_training, fit, reoriented
from ladi_ros.training.unet import UNet

BATCH, BLOCK, CROP_PX, WIDTHS = 24, 4, 112, (24, 32, 48)
CLASS_WEIGHTS = np.array([1, 2, 0], np.float32)


def batch_of(patches: Sequence[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator) -> Batch:
    """Cropped, turned and mirrored at random, and in other light."""
    crops = []
    for index in rng.integers(len(patches), size=BATCH):
        (top, left), turn, flip = rng.integers(SIDE_PX - CROP_PX + 1, size=2), rng.integers(2), int(rng.integers(-1, 3))
        arrays = (array[top : top + CROP_PX, left : left + CROP_PX] for array in patches[index])
        image, classes = (reoriented(array, bool(turn), flip) for array in arrays)
        crops.append((cv2.transform(image, np.eye(3)[rng.permutation(3)] * min(rng.uniform(0.5, 1.5), 1)), classes))
    images, classes = (np.array(arrays) for arrays in zip(*crops, strict=True))
    return [planes(images)], classes & 1, CLASS_WEIGHTS[classes]


def main() -> None:
    args = begin_training(__doc__, patches=20_000, steps=30_000, out=WEIGHTS)
    patches = [render_layers(args.seed * args.patches + number) for number in range(args.patches)]
    rng = np.random.default_rng(args.seed)
    torch.manual_seed(args.seed)
    fit(network := UNet(PLANES, 2, WIDTHS, BLOCK), lambda: batch_of(patches, rng), args.steps)
    network.save(args.out)


if __name__ == "__main__":
    main()
