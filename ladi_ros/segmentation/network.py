"""Runs a U-Net that `ladi_ros.training` made, with OpenCV alone."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

STEP_PX = 16  # the sides of an input are multiples of this


class Weights(NamedTuple):
    path: Path
    block: int  # the network works on blocks of so many pixels each way


class Network:
    """For one thread at a time. Making one takes a few milliseconds, and so does each change of the input's shape."""

    def __init__(self, weights: Weights) -> None:
        self._net, self.block = cv2.dnn.readNetFromONNX(np.fromfile(weights.path, np.uint8)), weights.block

    def logits(self, planes: np.ndarray, context: np.ndarray | None = None) -> np.ndarray:
        """From float32 (pictures, planes, rows, columns) to (pictures, classes, rows, columns).

        `context` has a point for each block of pixels.
        """
        self._net.setInput(planes, "planes")
        if context is not None:
            self._net.setInput(context, "context")
        (count, _, rows, columns), block = planes.shape, self.block
        blocks = self._net.forward().reshape(count, -1, block, block, rows // block, columns // block)
        logits = np.empty((count, blocks.shape[1], rows, columns), np.float32)
        for down, across in np.ndindex(block, block):
            logits[..., down::block, across::block] = blocks[:, :, down, across]
        return logits
