"""What a recipe's classifier is told of a pixel that may be ink. Changing this needs a new version of the recipe."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.segmentation.ink.belief import log_odds
from ladi_ros.segmentation.ink.evidence import Evidence
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import BLEND_AXES, likeness, mix, norm

COUNT = 7
HUE = (10.0, 30.0)  # in grey levels, beyond what the light explains: from none to clear
CANDIDATE_FROM = 16  # of 255: the classifier is not asked about a pixel that is less likely to be ink


@dataclass(frozen=True)
class InkPixels:
    """A row for each pixel. Colours are BGR float32 from 0 to 255, as under even light."""

    odds: np.ndarray  # the ink model's, as a logarithm
    colour: np.ndarray
    stroke: np.ndarray  # the colour of the ink around, since a stroke's rim is a blend
    leather: np.ndarray

    @classmethod
    def at(cls, scene: Survey, evidence: Evidence, rows: np.ndarray, columns: np.ndarray) -> "InkPixels":
        colours, width = scene.image.reshape(-1, 3), scene.image.shape[1]
        index, light = rows * width + columns, scene.at(scene.light, rows, columns)[:, None]
        leather = scene.at(scene.leather, rows, columns)
        total, weights = np.zeros((len(index), 3), np.float32), np.full(len(index), 1e-3, np.float32)
        for offset in (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel():
            colour = colours.take(index + offset, 0, mode="clip")
            weight = evidence.ink.take(index + offset, mode="clip") * (norm(colour - leather) + 1)
            total += weight[:, None] * colour
            weights += weight
        odds = log_odds(evidence.ink.take(index))
        return cls(odds, colours.take(index, 0) / light, total / weights[:, None] / light, leather / light)

    def __len__(self) -> int:
        return len(self.odds)

    def __getitem__(self, chosen: np.ndarray | slice) -> "InkPixels":
        return InkPixels(self.odds[chosen], self.colour[chosen], self.stroke[chosen], self.leather[chosen])

    def hue(self) -> np.ndarray:
        """From 0 to 2: how clearly the stroke has one that neither sheen nor shade explains."""
        lights = self.leather + 100, self.leather / 2
        lit = np.maximum(*(likeness(self.stroke, light, self.leather)[0] for light in lights)).clip(0, 1)
        return np.interp(norm(mix(self.stroke - self.leather, BLEND_AXES)) * np.sqrt(1 - lit**2), HUE, (0, 2))

    def features(self) -> np.ndarray:
        """The ink model's evidence, the pixel's contrast with the leather, and the direction of the stroke's."""
        own, way = (mix(colour - self.leather, BLEND_AXES) for colour in (self.colour, self.stroke))
        return np.column_stack([self.odds / 3, own / 60, way / (norm(way)[:, None] + 3)]).astype(np.float32)
