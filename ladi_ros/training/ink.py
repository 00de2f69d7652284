"""Trains the ink model and its gate on simulated patches: `python -m ladi_ros.training.ink`."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import torch

from ladi_ros.segmentation.ink.models import CELL_PX, GATE, MODEL
from ladi_ros.segmentation.ink.planes import CLASSES, CONTEXT_PLANES, PLANES, planes
from ladi_ros.segmentation.scene.survey import reduce
from ladi_ros.segmentation.tones import tones
from ladi_ros.simulation.patches import INK, SIDE_PX, TABLE, UNCLEAR, Patch, render_patch
from ladi_ros.training.fitting import Batch, begin_training, fit, reoriented, weights_by_size
from ladi_ros.training.unet import UNet

BATCH, GATE_BATCH = 16, 48
WIDTHS, GATE_WIDTHS = (32, 48, 64), (10, 20, 32)
BLOCK, GATE_BLOCK = 4, 2
NARROW = 0.15  # of the steps, since plain ink and rims are read in windows half as wide
MIRRORED = 0.3  # of the gate's steps
RIM_WEIGHT = 2
FULL_WEIGHT_PX, MOST_WEIGHT = 700, 4


def weighted(patch: Patch, full_px: float = FULL_WEIGHT_PX, rim_px: int = 7) -> Patch:
    """The same patch, whose `classes` has a second plane: each pixel's weight in the loss."""
    classes, weights = patch.classes, np.ones_like(patch.classes)
    for label in (INK, TABLE):
        own = classes == label
        weights[own] = weights_by_size(own, full_px, MOST_WEIGHT)[own]
    rim = cv2.morphologyEx((classes == TABLE).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((rim_px, rim_px)))
    weights = np.maximum(weights, RIM_WEIGHT * rim) * (classes != UNCLEAR)
    return replace(patch, classes=np.dstack([classes % UNCLEAR, weights]))


def in_cells(patch: Patch) -> Patch:
    """As the gate sees it. A cell has the most urgent class of any of its pixels."""
    side = len(patch.image) // CELL_PX
    classes = np.zeros((side, side), np.uint8)
    for label in (UNCLEAR, TABLE, INK):
        classes[(patch.classes == label).reshape(side, CELL_PX, side, CELL_PX).any((1, 3))] = label
    cells = replace(patch, image=reduce(patch.image, CELL_PX), classes=classes, mm_per_px=patch.mm_per_px * CELL_PX)
    return weighted(cells, FULL_WEIGHT_PX / CELL_PX, 1)


def for_both(seed: int) -> tuple[Patch, Patch]:
    return weighted(patch := render_patch(seed)), in_cells(patch)


def varied(rng: np.random.Generator, patch: Patch) -> Patch:
    """Turned, mirrored, and through a camera with other gains and, at times, other colours."""
    turn, flip = rng.random() < 0.5, int(rng.integers(-1, 3))
    image, classes = (reoriented(array, turn, flip) for array in (patch.image, patch.classes))
    order = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
    gains = np.exp(rng.normal(-0.04, 0.12) + rng.normal(0, 0.04, 3))
    mixing = np.diag(np.minimum(gains, 245 / np.maximum(patch.leather, patch.table)))[order]
    leather, table = (mixing @ colour for colour in (patch.leather, patch.table))
    return replace(patch, image=cv2.transform(image, mixing), classes=classes, leather=leather, table=table)


def narrowed(rng: np.random.Generator, patch: Patch) -> Patch:
    top, left = rng.integers(SIDE_PX // 2 + 1, size=2)
    window = np.s_[top : top + SIDE_PX // 2, left : left + SIDE_PX // 2]
    return replace(patch, image=patch.image[window], classes=patch.classes[window])


def mirrored(patch: Patch) -> Patch:
    """Twice as wide and high. In a small patch every cell is near an edge, which the gate must not rely on."""
    margins = [len(patch.image) // 2] * 4
    image, classes = (cv2.copyMakeBorder(own, *margins, cv2.BORDER_REFLECT) for own in (patch.image, patch.classes))
    return replace(patch, image=image, classes=classes)


def batch_of(patches: Sequence[Patch], block: int) -> Batch:
    images, truth, scales, *colours = (
        np.array(field) for field in zip(*(vars(p).values() for p in patches), strict=True)
    )
    side = images.shape[1] // block
    leather, table = (np.broadcast_to(tones(own)[:, None, None], (len(own), side, side, 3)) for own in colours)
    return planes(images, leather, table, scales), truth[..., 0], truth[..., 1].astype(np.float32)


def drawn(rng: np.random.Generator, patches: Sequence[Patch], count: int) -> list[Patch]:
    return [varied(rng, patches[index]) for index in rng.integers(len(patches), size=count)]


def train_model(patches: Sequence[Patch], steps: int, rng: np.random.Generator) -> UNet:
    def next_batch() -> Batch:
        if rng.random() < NARROW:
            return batch_of([narrowed(rng, patch) for patch in drawn(rng, patches, 3 * BATCH)], BLOCK)
        return batch_of(drawn(rng, patches, BATCH), BLOCK)

    fit(network := UNet(PLANES, len(CLASSES), WIDTHS, BLOCK, CONTEXT_PLANES), next_batch, steps)
    return network


def train_gate(cells: Sequence[Patch], steps: int, rng: np.random.Generator) -> UNet:
    def next_batch() -> Batch:
        if rng.random() < MIRRORED:
            return batch_of([mirrored(patch) for patch in drawn(rng, cells, GATE_BATCH // 3)], GATE_BLOCK)
        return batch_of(drawn(rng, cells, GATE_BATCH), GATE_BLOCK)

    fit(network := UNet(PLANES, len(CLASSES), GATE_WIDTHS, GATE_BLOCK, CONTEXT_PLANES), next_batch, steps)
    return network


def main() -> None:
    args = begin_training(__doc__, patches=26_000, steps=42_000, out=MODEL.parent)
    seeds = range(args.seed * args.patches, (args.seed + 1) * args.patches)
    with ProcessPoolExecutor() as pool:
        patches, cells = zip(*pool.map(for_both, seeds, chunksize=100), strict=True)
    rng = np.random.default_rng(args.seed)
    torch.manual_seed(args.seed)
    train_gate(cells, args.steps // 3, rng).save(args.out / GATE.name)
    train_model(patches, args.steps, rng).save(args.out / MODEL.name)


if __name__ == "__main__":
    main()
