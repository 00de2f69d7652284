"""What runs along a short stretch of the leather: a line, or a step in brightness or in hue."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ladi_ros.hide import Placement
from ladi_ros.inspection.overlaps.shape import Depth
from ladi_ros.segmentation.tones import norm, tones

STRETCH_MM, ACROSS_MM = 8.0, 0.9  # the second is between the seven samples across it
KINDS = 4
NEAR_INK_MM, BEYOND_INK_MM = 4.0, 11.0
FLAP_STEP = 0.12  # in tones
USUAL = 0.7  # a quantile
FAINTEST = np.array([0.003, 0.004, 0.02, 0.02])  # in tones; compression leaves steps of hue in even leather


class Contrast:
    def __init__(self, image: np.ndarray, ink: Sequence[shapely.Geometry], placement: Placement, depth: Depth) -> None:
        self.image, self.depth, self.placement, self.usual = image, depth, placement, 1.0
        edges, width = depth.on_grid(shapely.get_parts(ink) if ink else []), round(2 * NEAR_INK_MM / depth.step)
        self.near_ink = cv2.polylines(np.zeros_like(depth.inside), edges, False, (1,), width)
        across = np.arange(-3, 4)[:, None] * max(ACROSS_MM, placement.mm_per_px)
        samples = (np.linspace(0, STRETCH_MM, 6) + 1j * across).ravel()
        self.samples = (samples / placement.mm_per_px).astype(np.complex64)
        beyond = np.linspace(0, STRETCH_MM, 6) + np.array([[1j], [-1j]]) * BEYOND_INK_MM
        self.beyond_ink = (beyond.ravel() / placement.mm_per_px).astype(np.complex64)
        x, y, turns = np.random.default_rng(0).random((3, 1500))
        places = depth.origin + (x * depth.grid.shape[1] + 1j * y * len(depth.grid)) * depth.step
        deep = depth.at(places)
        inland = deep >= np.quantile(deep, 0.6)
        self.usual = (
            np.quantile(np.abs(self.along(places[inland], np.exp(7j * turns[inland]))), USUAL, axis=0) + FAINTEST
        )

    def along(self, starts: np.ndarray, headings: np.ndarray) -> np.ndarray:
        """(n, KINDS), signed, in units of what the hide shows in any place and direction."""
        first = self.placement.to_pixels(np.column_stack([starts.real, starts.imag]), len(self.image))
        first, ways = (own.astype(np.complex64)[:, None] for own in (first @ (1, 1j), headings.conj()))
        colours = _sampled(self.image, first + ways * self.samples).astype(np.float32)
        profile = tones(cv2.resize(colours, (7, len(starts)), interpolation=cv2.INTER_AREA))
        left, right = (profile[:, 0] + profile[:, 1]) / 2, (profile[:, 5] + profile[:, 6]) / 2
        line = (profile[:, 2, 0] + 2 * profile[:, 3, 0] + profile[:, 4, 0]) / 4 - (left + right)[:, 0] / 2
        middles = starts + STRETCH_MM / 2 * headings
        inked = self.near_ink.take(self.depth.index(np.array([starts, middles, 2 * middles - starts]))).any(0)
        contrasts = np.column_stack([line, left - right])
        if inked.any():  # a pen line has like leather on both sides; a pale flap that was taken for ink has not
            sides = first[inked] + ways[inked] * self.beyond_ink
            right, left = tones(_sampled(self.image, sides).reshape(len(sides), 2, -1, 3).mean(2)).swapaxes(0, 1)
            step = left - right
            beside = self.depth.index(middles[inked] + np.outer((1j, -1j), BEYOND_INK_MM * headings[inked]))
            clear = ((self.depth.grid.take(beside) > self.depth.step) & (self.near_ink.take(beside) == 0)).all(0)
            contrasts[inked] = np.pad(step, ((0, 0), (1, 0))) * (clear & (norm(step) > FLAP_STEP))[:, None]
        return contrasts / self.usual


def _sampled(picture: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    places = pixels.view(np.float32).reshape(*pixels.shape, 2)
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
