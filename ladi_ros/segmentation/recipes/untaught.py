"""Ink that is none of a recipe's pens, or too faint to tell which."""

import numpy as np

from ladi_ros.segmentation.ink.blots import blots, mean_by
from ladi_ros.segmentation.recipes.features import InkPixels
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.tones import SAME_INK, likeness

PLAIN_ODDS = 3.5  # with less, it may be a crease or a stain: it is given up, but does not stop the line
PLAIN_MM2 = 25.0


def one_pen_if_faint(labels: np.ndarray, rows: np.ndarray, columns: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """A blot that is mostly not plain takes its commonest pen throughout. In two pens, no ring would close."""
    blot = blots(rows, columns)
    votes = np.zeros((blot.max(initial=0) + 1, labels.max(initial=0) + 1), int)
    np.add.at(votes, (blot, labels), 1)
    return np.where(mean_by(blot, odds > PLAIN_ODDS) < 0.2, votes.argmax(1)[blot], labels)


def untaught_ink(
    pixels: InkPixels, rows: np.ndarray, columns: np.ndarray, recipe: Recipe, mm_per_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Which of these ink pixels take the worst grade, and a (column, row) on each plain stroke of an unknown pen."""
    unlike = recipe.palette.nearest(pixels.stroke, pixels.leather)[1] < SAME_INK
    whole = blots(rows, columns)
    strange = mean_by(whole, unlike) > 0.75
    # An unknown stroke may cross a known one. One in the table's colour may be a hole.
    like_table = likeness(pixels.stroke, recipe.surfaces[1], pixels.leather)[0] > SAME_INK
    plain = np.flatnonzero(unlike & (pixels.odds > PLAIN_ODDS) & ~like_table)
    part = blots(rows[plain], columns[plain])
    large = np.bincount(part)[part] > np.maximum(PLAIN_MM2 / mm_per_px**2, 0.15 * np.bincount(whole)[whole[plain]])
    strange |= unlike & np.isin(whole, whole[plain[large]])
    places = plain[large][np.unique(whole[plain[large]], return_index=True)[1]]
    return strange, np.column_stack([columns[places], rows[places]])
