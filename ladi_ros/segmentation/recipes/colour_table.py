"""The paper's plain-RGB form: each colour is classified once, then looked up."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from ladi_ros.hide import UNLABELLED
from ladi_ros.segmentation.recipes.classifier import Classifier

BAND_ROWS = 16  # few enough to stay in the processor's cache


def colour_features(colours: np.ndarray) -> np.ndarray:
    return colours.astype(np.float32) / 255


class ColourTable:
    """The classifier's own label for each of the 2²⁴ colours, filled in as colours turn up."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._labels = np.full(1 << 24, UNLABELLED, np.uint8)

    def classify(self, image: np.ndarray) -> np.ndarray:
        mask = np.empty(image.shape[:2], np.uint8)
        with ThreadPoolExecutor(2) as pool:  # both may fill one entry, but with the same label
            list(pool.map(partial(self._look_up, image, mask), np.array_split(np.arange(0, len(image), BAND_ROWS), 2)))
        return mask

    def _look_up(self, image: np.ndarray, mask: np.ndarray, tops: np.ndarray) -> None:
        for top in tops:
            keys = cv2.cvtColor(image[top : top + BAND_ROWS], cv2.COLOR_BGR2BGRA).view("<u4")[..., 0]
            keys &= 0xFFFFFF
            band = mask[top : top + BAND_ROWS]
            np.take(self._labels, keys, out=band, mode="wrap")
            if band.min() == UNLABELLED:
                new = np.unique(keys[band == UNLABELLED])
                self._labels[new] = self._classifier.predict(colour_features(new.view(np.uint8).reshape(-1, 4)[:, :3]))
                np.take(self._labels, keys, out=band, mode="wrap")
