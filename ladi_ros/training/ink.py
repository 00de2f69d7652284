"""Trains the ink model on simulated patches: `python -m ladi_ros.training.ink`."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch

from ladi_ros.segmentation.ink.evidence import WEIGHTS
from ladi_ros.segmentation.ink.planes import CLASSES, CONTEXT_PLANES, PLANES, planes
from ladi_ros.segmentation.network import CONTEXT_PX
from ladi_ros.segmentation.tones import tones
from ladi_ros.simulation.patches import INK, SIDE_PX, TABLE, UNCLEAR, Patch, render_patch
from ladi_ros.training.fitting import Batch, fit
from ladi_ros.training.unet import UNet

BATCH, MIRRORED = 16, 0.2
RIM_WEIGHT = 2
FULL_WEIGHT_PX, MOST_WEIGHT = 700, 4  # a mark or hole smaller than this counts for more, as it is as costly to lose


def loss_weights(classes: np.ndarray) -> np.ndarray:
    weights = np.ones_like(classes)
    for label in (INK, TABLE):
        _, parts, stats, _ = cv2.connectedComponentsWithStats((own := classes == label).view(np.uint8))
        weights[own] = np.sqrt(FULL_WEIGHT_PX / stats[:, cv2.CC_STAT_AREA]).round().clip(1, MOST_WEIGHT)[parts[own]]
    rim = cv2.morphologyEx((classes == TABLE).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((7, 7)))
    return np.maximum(weights, RIM_WEIGHT * rim) * (classes != UNCLEAR)


def varied(rng: np.random.Generator, patch: Patch) -> Patch:
    """Turned, mirrored, and through a camera with other gains and, at times, other colours."""
    turns, step = int(rng.integers(4)), int(rng.choice([-1, 1]))
    image, classes = (np.ascontiguousarray(np.rot90(array, turns)[::step]) for array in (patch.image, patch.classes))
    order = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
    gains = np.exp(rng.normal(-0.04, 0.12) + rng.normal(0, 0.04, 3))
    mixing = np.diag(np.minimum(gains, 245 / np.maximum(patch.leather, patch.table)))[order]
    leather, table = (mixing @ colour for colour in (patch.leather, patch.table))
    return replace(patch, image=cv2.transform(image, mixing), classes=classes, leather=leather, table=table)


def mirrored(patch: Patch) -> Patch:
    """Twice as wide and high. In a small patch every pixel is near an edge, which the model must not rely on."""
    image, classes = (
        cv2.copyMakeBorder(array, *[SIDE_PX // 2] * 4, cv2.BORDER_REFLECT) for array in (patch.image, patch.classes)
    )
    return replace(patch, image=image, classes=classes)


def batch_of(patches: Sequence[Patch]) -> Batch:
    def inputs(patch: Patch) -> tuple[np.ndarray, np.ndarray]:
        side = len(patch.image) // CONTEXT_PX
        leather, table = (np.tile(tones(colour), (side, side, 1)) for colour in (patch.leather, patch.table))
        return planes(patch.image, leather, table, patch.mm_per_px)

    classes = np.array([patch.classes for patch in patches])
    weights = np.array([loss_weights(own) for own in classes], np.float32)
    return [np.array(arrays) for arrays in zip(*map(inputs, patches), strict=True)], classes % UNCLEAR, weights


def train(patches: Sequence[Patch], steps: int, seed: int) -> UNet:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = UNet(PLANES, len(CLASSES), context=CONTEXT_PLANES)

    def next_batch() -> Batch:
        chosen = [varied(rng, patches[index]) for index in rng.integers(len(patches), size=BATCH)]
        return batch_of([mirrored(patch) for patch in chosen[: BATCH // 3]] if rng.random() < MIRRORED else chosen)

    fit(network, next_batch, steps)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patches", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's own weights")
    args = parser.parse_args()
    cv2.setNumThreads(0)
    with ProcessPoolExecutor() as pool:
        first = args.seed * args.patches
        patches = list(pool.map(render_patch, range(first, first + args.patches), chunksize=100))
    train(patches, args.steps, args.seed).save(args.out)


if __name__ == "__main__":
    main()
