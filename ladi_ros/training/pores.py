"""Trains the pore finder on simulated grain: `python -m ladi_ros.training.pores`."""

from collections.abc import Sequence

import numpy as np
import torch

from ladi_ros.species.learned_pores import CLASSES, PLANES, WEIGHTS
from ladi_ros.training.fitting import Batch, begin_training, fit
from ladi_ros.training.pore_patches import SIDE_PX, Patch, render_patch
from ladi_ros.training.unet import UNet

BATCH, BLOCK = 12, 2
CROP_PX = 128


def batch_of(patches: Sequence[Patch], rng: np.random.Generator) -> Batch:
    """Cropped, turned and mirrored at random, and with more or less contrast."""
    crops = []
    for index in rng.integers(len(patches), size=BATCH):
        (top, left), turns, step = rng.integers(SIDE_PX - CROP_PX + 1, size=2), rng.integers(4), rng.choice([-1, 1])
        window = np.s_[..., top : top + CROP_PX, left : left + CROP_PX]
        crops.append([np.rot90(array[window], turns, (-2, -1))[..., ::step] for array in patches[index]])
    planes, classes, weights = (np.array(arrays) for arrays in zip(*crops, strict=True))
    gains = rng.lognormal(0, (0.15, 0.2, 0.03), (BATCH, PLANES)).astype(np.float32)
    planes = torch.from_numpy(planes).float().numpy() * gains[..., None, None]  # numpy is slow at float16
    return [np.moveaxis(planes, 1, -1)], classes, weights.astype(np.float32)


def train(patches: Sequence[Patch], steps: int, seed: int) -> UNet:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = UNet(PLANES, len(CLASSES), (32, 32, 48, 64), BLOCK)
    fit(network, lambda: batch_of(patches, rng), steps)
    return network


def main() -> None:
    args = begin_training(__doc__, patches=16_000, steps=18_000, out=WEIGHTS)
    patches = [render_patch(args.seed, number) for number in range(args.patches)]
    train(patches, args.steps, args.seed).save(args.out)


if __name__ == "__main__":
    main()
