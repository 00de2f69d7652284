"""Trains the network that reads dotted rings, brackets and hatching: `python -m ladi_ros.training.habits`."""

from collections.abc import Sequence

import numpy as np
import torch

from ladi_ros.contours.sketches import NETWORK_MM, WEIGHTS, coarse, planes
from ladi_ros.simulation.habit_patches import GIVEN_UP, UNCLEAR, render_habits
from ladi_ros.training.fitting import Batch, begin_training, fit, reoriented, weights_by_size
from ladi_ros.training.unet import UNet

BATCH, BLOCK, WIDTHS = 8, 4, (16, 32, 48, 48, 48)
JOINED = 0.6  # of the steps have four patches in one, since most of a hide is far from its sketch's edge
FULL_WEIGHT_PX, MOST_WEIGHT = 6000, 5


def patch(seed: int) -> np.ndarray:
    """The two inks, the class and the weight in the loss, as planes of one picture."""
    ink, classes = render_habits(seed)
    classes = classes[::NETWORK_MM, ::NETWORK_MM]
    weights = weights_by_size(given_up := classes == GIVEN_UP, FULL_WEIGHT_PX, MOST_WEIGHT)
    return np.dstack([*map(coarse, ink), given_up, weights * (classes != UNCLEAR)]).astype(np.uint8)


def batch_of(patches: Sequence[np.ndarray], rng: np.random.Generator) -> Batch:
    """Turned and mirrored at random."""
    chosen = (patches[index] for index in rng.integers(len(patches), size=BATCH))
    batch = np.array([reoriented(own, rng.random() < 0.5, int(rng.integers(-1, 3))) for own in chosen])
    if rng.random() < JOINED:
        side = batch.shape[1]
        batch = batch.reshape(-1, 2, 2, *batch.shape[1:]).swapaxes(2, 3).reshape(-1, 2 * side, 2 * side, 4)
    return [planes(batch[..., :2])], batch[..., 2], batch[..., 3].astype(np.float32)


def main() -> None:
    args = begin_training(__doc__, patches=24_000, steps=36_000, out=WEIGHTS)
    patches = [patch(args.seed * args.patches + number) for number in range(args.patches)]
    rng = np.random.default_rng(args.seed)
    torch.manual_seed(args.seed)
    fit(network := UNet(2, 2, WIDTHS, BLOCK), lambda: batch_of(patches, rng), args.steps)
    network.save(args.out)


if __name__ == "__main__":
    main()
