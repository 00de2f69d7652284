"""Runs a U-Net that `ladi_ros.training` made, with OpenCV alone."""

from pathlib import Path

import cv2
import numpy as np

STEP_PX = 16  # the sides of an input are multiples of this
CONTEXT_PX = 4


class Network:
    """For one thread at a time. Making one takes a few milliseconds."""

    def __init__(self, weights: Path) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))

    def logits(self, planes: np.ndarray, context: np.ndarray | None = None) -> np.ndarray:
        """From float32 (planes, rows, columns) to (classes, rows, columns). `context` is CONTEXT_PX times coarser."""
        self._net.setInput(planes[None], "planes")
        if context is not None:
            self._net.setInput(context[None], "context")
        rows, columns = planes.shape[1:]
        blocks = self._net.forward().reshape(-1, 2, 2, rows // 2, columns // 2)
        logits = np.empty((len(blocks), rows, columns), np.float32)
        for down, across in np.ndindex(2, 2):
            logits[:, down::2, across::2] = blocks[:, down, across]
        return logits
