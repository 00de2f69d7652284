"""Runs the two networks that `ladi_ros.training.ink` makes, on square windows of a picture."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.segmentation.ink.planes import BARE, INK, TABLE, planes
from ladi_ros.segmentation.network import Network, Weights
from ladi_ros.segmentation.scene.survey import Survey

MODEL, GATE = Weights(Path(__file__).with_name("ink.onnx"), 4), Weights(Path(__file__).with_name("gate.onnx"), 2)
CELL_PX = 4  # the gate sees the mean of so many pixels each way
BATCH_PX = 70_000  # about what the processor's cache holds
MOST_THREADS = 4


@dataclass(frozen=True)
class Reader:
    weights: Weights
    scene: Survey
    image: np.ndarray  # the survey's picture, or a coarser one
    reduction: int
    eagerness: float  # added to the log odds of ink

    def read(self, corners: np.ndarray, side: int, margin: int, ink: np.ndarray, table: np.ndarray) -> None:
        """Write likelihoods from 0 to 255 into the squares at these (column, row) corners.

        The network also sees a margin around each. Where squares overlap, the highest likelihood of ink counts.
        """
        count = max(BATCH_PX // (side + 2 * margin) ** 2, 1)
        batches = [corners[first : first + count] for first in range(0, len(corners), count)]
        # Whole batches side by side keep the cores busier than OpenCV's own threads do within one.
        workers = min(max(cv2.getNumThreads(), 1), MOST_THREADS)
        networks = threading.local()
        with ThreadPoolExecutor(workers, initializer=lambda: setattr(networks, "own", Network(self.weights))) as pool:
            answers = pool.map(lambda batch: self._likelihoods(networks.own, batch, side, margin), batches)
            # Squares overlap, so one thread writes them, in order.
            for batch, (inks, tables) in zip(batches, answers, strict=True):
                for (left, top), own_ink, own_table in zip(batch.tolist(), inks, tables, strict=True):
                    window, seen = (
                        np.s_[top : top + side, left : left + side],
                        np.s_[: len(ink) - top, : ink.shape[1] - left],
                    )
                    ink[window], table[window] = np.maximum(ink[window], own_ink[seen]), own_table[seen]

    def _likelihoods(self, network: Network, corners: np.ndarray, side: int, margin: int) -> list[np.ndarray]:
        logits = network.logits(*self._inputs(corners - margin, side + 2 * margin))[..., margin:-margin, margin:-margin]
        logits[:, INK] += self.eagerness
        odds = [np.exp(np.minimum(logits[:, label] - logits[:, BARE], 60)) for label in (INK, TABLE)]
        scale = 255 / (1 + odds[0] + odds[1])
        return [(own * scale + 0.5).astype(np.uint8) for own in odds]

    def _inputs(self, corners: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
        scene, block = self.scene, self.weights.block
        images = np.array([_crop(self.image, left, top, side) for left, top in corners.tolist()])
        leather, table = scene.tones_in(corners * self.reduction, side // block, block * self.reduction)
        return planes(images, leather, table, scene.mm_per_px * self.reduction)


def _crop(image: np.ndarray, left: int, top: int, side: int) -> np.ndarray:
    """Beyond the picture, its edge is drawn out: mirroring would turn a strip of table into a line."""
    seen, (above, before) = image[max(top, 0) : top + side, max(left, 0) : left + side], (max(-top, 0), max(-left, 0))
    below, after = side - above - seen.shape[0], side - before - seen.shape[1]
    return cv2.copyMakeBorder(seen, above, below, before, after, cv2.BORDER_REPLICATE)
