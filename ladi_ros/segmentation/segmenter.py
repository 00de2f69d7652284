"""Picture to class mask. The ink model finds the rim, holes and ink, and a recipe's classifier tells the pens apart."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.candidates import find_candidates
from ladi_ros.segmentation.ground import find_ground
from ladi_ros.segmentation.ink.belief import INK_FROM, believed
from ladi_ros.segmentation.ink.blots import blots, sum_by
from ladi_ros.segmentation.ink.evidence import Evidence, find_evidence
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.recipes.untaught import one_pen_if_faint, untaught_ink
from ladi_ros.segmentation.scene.survey import Survey

SPECK_MM2 = 3.0  # of a pen's plain colour


@dataclass(frozen=True)
class Classes:
    mask: np.ndarray
    ink: np.ndarray  # each pixel's likelihood, from 0 to 255
    untaught: np.ndarray  # columns and rows of ink in a colour that the recipe does not know


def classify(image: np.ndarray, scene: Survey, recipe: Recipe | None, sensitivity: float) -> Classes:
    """The mask and the likelihood have the size of `image`, which is the picture that was surveyed."""
    evidence, pens = find_evidence(scene, sensitivity), recipe.palette.colours if recipe else np.empty((0, 3))
    by_colour = recipe is not None and recipe.features == "rgb"
    mask = find_ground(scene, evidence, pens)
    untaught = _add_ink(mask, scene, evidence, None if by_colour else recipe, pens)
    mask, ink = (masks.enlarged(array, scene.reduction, image.shape) for array in (mask, evidence.ink))
    if recipe and by_colour:
        _add_pen_colours(mask, recipe.colour_table.classify(enhance(image)), scene.mm_per_px / scene.reduction)
    return Classes(mask, ink, untaught * scene.reduction)


def _add_ink(
    mask: np.ndarray, scene: Survey, evidence: Evidence, recipe: Recipe | None, pens: np.ndarray
) -> np.ndarray:
    """Returns the places of untaught ink."""
    ink, pixels = find_candidates(mask, scene, evidence, pens)
    labels = (
        recipe.classifier.predict(pixels.features()) if recipe else np.where(ink.odds > INK_FROM, FIRST_PEN, LEATHER)
    )
    inked = np.flatnonzero(labels >= FIRST_PEN)
    ink = ink[inked]
    kept, odds = believed(ink), ink.odds + np.maximum(ink.hue, ink.pen)
    stain = ~kept & ~ink.inside & (odds > 0)  # on the lip, it may as well lie on the table
    mask[ink.rows[stain], ink.columns[stain]] = WORKBENCH
    rows, columns, odds, labels = (own[kept] for own in (ink.rows, ink.columns, odds, labels[inked]))
    untaught = np.empty((0, 2))
    if recipe:
        strange, untaught = untaught_ink(pixels[inked[kept]], rows, columns, recipe, scene.mm_per_px)
        labels = np.where(strange, FIRST_PEN, one_pen_if_faint(labels, rows, columns, odds))
    mask[rows, columns] = labels
    return untaught


def _add_pen_colours(mask: np.ndarray, by_colour: np.ndarray, mm_per_px: float) -> None:
    rows, columns = masks.where((by_colour >= FIRST_PEN) & (mask >= LEATHER))
    kept = sum_by(blots(rows, columns), np.full(len(rows), mm_per_px**2)) >= SPECK_MM2
    mask[rows[kept], columns[kept]] = by_colour[rows[kept], columns[kept]]
