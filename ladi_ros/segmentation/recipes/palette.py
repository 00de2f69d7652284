"""The pens' colours, and training pixels made by drawing with them on the lot's leather.

Labels cover the middle of a few strong strokes. Drawing shows the classifier the rest: faint ink, the rim of a stroke,
and ink on leather that is paler or darker than the labelled place.
"""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER
from ladi_ros.segmentation.ink.belief import INK_FROM
from ladi_ros.segmentation.recipes.features import InkPixels
from ladi_ros.segmentation.tones import SAME_INK, likeness, norm

MOST_INKS = 6  # in one class
SURE_ODDS, SURE_MM2, SURE_PIXELS = 4.5, 40.0, 2000  # the ink from which a hide's own pens are known
# The log odds from which a pixel is ink, in a taught pen's colour and in any other. A recipe must not take from
# the ink that is found without one.
TAUGHT_FROM, UNTAUGHT_FROM = -2.4, INK_FROM - 0.3


@dataclass(frozen=True)
class Palette:
    colours: np.ndarray  # BGR under even light, a row for each ink
    classes: np.ndarray

    @classmethod
    def of(cls, pens: dict[int, InkPixels]) -> "Palette":
        """One ink for each group of like colours that makes up a fifth of a class."""
        inks: list[np.ndarray] = []
        classes: list[int] = []
        for label, pixels in pens.items():
            colours, least = pixels.stroke, len(pixels) // 5 + 1
            left, contrast = np.ones(len(colours), bool), norm(colours - pixels.leather)
            while np.count_nonzero(left) >= least and classes.count(label) < MOST_INKS:
                first = np.flatnonzero(left)[np.argsort(contrast[left])[np.count_nonzero(left) * 3 // 4]]
                cosine, opacity = likeness(colours, colours[first], pixels.leather)
                group = left & (cosine > SAME_INK)
                group[first] = True
                if np.count_nonzero(group) >= least or label not in classes:
                    inks.append(colours[group & (opacity >= np.quantile(opacity[group], 0.6))].mean(0))
                    classes.append(label)
                left &= ~group
        return cls(np.array(inks, np.float32).reshape(-1, 3), np.array(classes, np.uint8))

    @classmethod
    def seen(cls, pixels: InkPixels, mm_per_px: float, taught: np.ndarray) -> "Palette":
        """The inks that a hide plainly shows, and these (n, 3) colours, all as one pen."""
        sure = np.flatnonzero(pixels.odds > SURE_ODDS)
        own = {FIRST_PEN: pixels[sure[:: len(sure) // SURE_PIXELS + 1]]} if len(sure) * mm_per_px**2 > SURE_MM2 else {}
        colours = np.concatenate([cls.of(own).colours, taught], dtype=np.float32)
        return cls(colours, np.full(len(colours), FIRST_PEN, np.uint8))

    def nearest(self, colours: np.ndarray, leather: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each colour: the class of the likest ink, the cosine to it, and its opacity."""
        cosines, opacities = np.array([likeness(colours, ink, leather) for ink in self.colours]).swapaxes(0, 1)
        best = cosines.argmax(0), np.arange(len(colours))
        return self.classes[best[0]], cosines[best], opacities[best]

    def plainness(self, stroke: np.ndarray, colours: np.ndarray, leather: np.ndarray) -> np.ndarray:
        """From 0 to 1: how plainly pixels of these colours, in strokes of those, show one of the pens."""
        return (self.nearest(stroke, leather)[1] > SAME_INK) * np.clip(
            2.5 * self.nearest(colours, leather)[2] - 0.25, 0, 1
        )

    def opacity(self, pixels: InkPixels) -> np.ndarray:
        """From 0 to 1, and 0 for a stroke in no pen's colour."""
        if not len(self.colours):
            return np.zeros(len(pixels))
        _, cosine, opacity = self.nearest(pixels.stroke, pixels.leather)
        return (cosine > SAME_INK) * opacity.clip(0, 1)

    def drawn(self, leather: np.ndarray, count: int = 4000) -> tuple[np.ndarray, np.ndarray]:
        """The features and classes of pixels on leather of this colour. Half are in the pens' colours, half in any."""
        rng = np.random.default_rng(0)
        pen, known = rng.integers(len(self.classes), size=count), np.arange(count) < count // 2
        bare = leather * np.exp(rng.normal(0, 0.12, (count, 1)))  # other hides of the lot are a little paler or darker
        over = self.colours[pen] * np.exp(rng.normal(0, 0.07, (count, 1))) + rng.normal(0, 3, (count, 3))
        over = np.where(known[:, None], over, bare + rng.normal(0, 50, (count, 1)) + rng.normal(0, 40, (count, 3)))
        opacity = rng.uniform(0.2, 1.3, (count, 1))
        stroke = np.clip(bare + opacity * (over - bare) + rng.normal(0, 2, (count, 3)), 0, 255)
        colour = (
            bare + np.minimum(rng.uniform(-0.1, 1.8, (count, 1)), 1) * (stroke - bare) + rng.normal(0, 3, (count, 3))
        )
        pixels = InkPixels(rng.uniform(-3, 6.3, count), colour, stroke, bare)
        nearest, plain = self.nearest(stroke, bare)[0], self.plainness(stroke, colour, bare)
        inked = pixels.odds > UNTAUGHT_FROM + plain * (TAUGHT_FROM - UNTAUGHT_FROM)
        return pixels.features(), np.where(inked, np.where(known, self.classes[pen], nearest), LEATHER).astype(np.uint8)
