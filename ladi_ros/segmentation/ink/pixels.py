"""The few pixels that are looked at one by one, and the features that give the classifier their context."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.survey import Context, Survey
from ladi_ros.segmentation.tones import norm, tones


@dataclass(frozen=True)
class Pixels:
    index: np.ndarray  # flat, into the picture
    cell: np.ndarray  # flat, into the cells
    colours: np.ndarray
    context: Context

    @classmethod
    def of_cells(cls, survey: Survey, rows: np.ndarray, columns: np.ndarray) -> "Pixels":
        index, owner = survey.pixel_index(rows, columns).ravel(), np.arange(len(rows)).repeat(survey.cell_px**2)
        cell = rows * survey.cells.shape[1] + columns
        return cls(index, cell[owner], survey.colours(index), survey.context(rows, columns)[owner])

    @classmethod
    def at(cls, survey: Survey, y: np.ndarray, x: np.ndarray) -> "Pixels":
        (down, across), side = survey.cells.shape[:2], survey.cell_px
        y, x = np.minimum(y, down * side - 1), np.minimum(x, across * side - 1)
        index, rows, columns = y * survey.image.shape[1] + x, y // side, x // side
        return cls(index, rows * across + columns, survey.colours(index), survey.context(rows, columns))

    @classmethod
    def joined(cls, a: "Pixels", b: "Pixels") -> "Pixels":
        context = Context(*map(np.concatenate, zip(a.context.arrays, b.context.arrays, strict=True)))
        return cls(np.r_[a.index, b.index], np.r_[a.cell, b.cell], np.concatenate([a.colours, b.colours]), context)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, chosen: np.ndarray) -> "Pixels":
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Pixels(self.index[rows], self.cell[rows], self.colours.take(rows, 0), self.context[rows])

    def chains(self, survey: Survey, chosen: np.ndarray, gap_mm: float) -> np.ndarray:
        """A number for each pixel, which chosen ones share if only such gaps lie between them."""
        cells = np.zeros(survey.cells.shape[:2], bool)
        cells.flat[self.cell[chosen]] = True
        joined = masks.grow(cells, round(gap_mm / 2 / survey.cell_mm))
        return cv2.connectedComponents(joined.view(np.uint8))[1].ravel()[self.cell]

    @cached_property
    def contrast(self) -> np.ndarray:
        return tones(self.colours) - tones(self.context.leather)

    @cached_property
    def strength(self) -> np.ndarray:
        """Contrast as a multiple of what the grain there can explain."""
        contrast, (bright, hued) = self.contrast, self.context.grain.T
        return np.sqrt((contrast[:, 0] / bright) ** 2 + (contrast[:, 1] ** 2 + contrast[:, 2] ** 2) / hued**2)


def context_features(colours: np.ndarray, context: Context) -> np.ndarray:
    """Contrast with the leather around (three), that leather's brightness under even light,
    likeness to the table, and the strength of the grain."""
    look, leather, table = tones(colours), tones(context.leather), tones(context.table)
    features = np.empty((len(look), 6), np.float32)
    features[:, :3] = contrast = look - leather
    features[:, 3] = leather[:, 0] - np.log(context.light[:, 0])
    from_leather = norm(contrast)
    features[:, 4] = from_leather / (from_leather + norm(look - table) + 1e-3)
    features[:, 5] = context.grain[:, 0]
    return features
