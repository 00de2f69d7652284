"""Picture to class mask. The ink model finds the rim, holes and ink, and a recipe's classifier tells the pens apart."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ground import find_ground
from ladi_ros.segmentation.ink.belief import INK_FROM, Candidates, believed, log_odds
from ladi_ros.segmentation.ink.blots import blots, sum_by
from ladi_ros.segmentation.ink.evidence import Evidence, find_evidence
from ladi_ros.segmentation.ink.holes import torn_edges
from ladi_ros.segmentation.ink.same_pen import by_a_faint_pen, by_a_plain_pen
from ladi_ros.segmentation.recipes.features import CANDIDATE_FROM, InkPixels
from ladi_ros.segmentation.recipes.palette import Palette
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.recipes.untaught import one_pen_if_faint, untaught_ink
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import BLEND_AXES, mix

LIP_MM = 1.5  # of a rim or a hole
BLUR_UNDER, PLAIN_FROM = 100, 200  # likelihoods, of 255
SPECK_MM2 = 3.0  # of a pen's plain colour


@dataclass(frozen=True)
class Classes:
    mask: np.ndarray
    ink: np.ndarray  # each pixel's likelihood, from 0 to 255
    untaught: np.ndarray  # columns and rows of ink in a colour that the recipe does not know
    faint: np.ndarray  # the same, of marks by a pen that barely shows


def classify(image: np.ndarray, scene: Survey, recipe: Recipe | None, sensitivity: float) -> Classes:
    """The mask and the likelihood have the size of `image`, which is the picture that was surveyed."""
    evidence, pens = find_evidence(scene, sensitivity), recipe.palette.colours if recipe else np.empty((0, 3))
    by_colour = recipe is not None and recipe.features == "rgb"
    mask = find_ground(scene, evidence, pens)
    untaught, faint = _add_ink(mask, scene, evidence, None if by_colour else recipe, pens)
    mask, ink = (masks.enlarged(array, scene.reduction, image.shape) for array in (mask, evidence.ink))
    if recipe and by_colour:
        _add_pen_colours(mask, recipe.colour_table.classify(enhance(image)), scene.mm_per_px / scene.reduction)
    return Classes(mask, ink, untaught * scene.reduction, faint * scene.reduction)


def _add_ink(
    mask: np.ndarray, scene: Survey, evidence: Evidence, recipe: Recipe | None, pens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the places of untaught ink, and of marks by a pen that barely shows."""
    rows, columns, inside = _candidates(mask, evidence, scene.mm_per_px)
    odds = log_odds(evidence.ink[rows, columns])
    torn = torn_edges(scene, mask, rows, columns, odds, pens)
    mask[rows[torn], columns[torn]] = WORKBENCH
    rows, columns, odds, inside = (own[~torn] for own in (rows, columns, odds, inside))
    pixels = InkPixels.at(scene, evidence, rows, columns)
    labels = recipe.classifier.predict(pixels.features()) if recipe else np.where(odds > INK_FROM, FIRST_PEN, LEATHER)
    palette, inked = Palette.seen(pixels, scene.mm_per_px, pens), np.flatnonzero(labels >= FIRST_PEN)
    rows, columns, odds, labels, inside = (own[inked] for own in (rows, columns, odds, labels, inside))
    pixels = pixels[inked]
    change = mix(pixels.colour - pixels.leather, BLEND_AXES)
    ink = Candidates(rows, columns, odds, pixels.hue(), palette.opacity(pixels), change, inside)
    kept, odds = believed(ink, scene.mm_per_px, scene.hide_m2), ink.certainty
    plain = by_a_plain_pen(ink, kept, scene.mm_per_px, scene.hide_m2)
    faint = by_a_faint_pen(ink, kept, scene.mm_per_px) & ~plain
    kept |= plain | faint
    stain = ~kept & ~inside & (odds > 0)  # on the lip, it may as well lie on the table
    mask[rows[stain], columns[stain]] = WORKBENCH
    rows, columns, odds, labels = (own[kept] for own in (rows, columns, odds, labels))
    untaught = np.empty((0, 2))
    if recipe:
        strange, untaught = untaught_ink(pixels[kept], rows, columns, recipe, scene.mm_per_px)
        labels = np.where(strange, FIRST_PEN, one_pen_if_faint(labels, rows, columns, odds))
    mask[rows, columns] = labels
    return untaught, np.column_stack([ink.columns[faint], ink.rows[faint]])


def _candidates(mask: np.ndarray, evidence: Evidence, mm_per_px: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and columns of what may be ink, and whether each lies beyond the lip. This uses up `evidence.table`."""
    leather = (mask == LEATHER).view(np.uint8)
    np.multiply(evidence.ink, leather, out=evidence.ink)
    inland = cv2.erode(leather, np.ones((2 * max(1, round(LIP_MM / mm_per_px)) + 1,) * 2), leather)
    # Away from the rim and the holes, what looks like the table may be ink, and so counts as ink.
    cv2.add(evidence.ink, evidence.table, evidence.ink, inland)
    likely = np.greater_equal(evidence.ink, CANDIDATE_FROM, out=evidence.table.view(bool))
    rows, columns = _without_blur(evidence.ink, *masks.where(likely))
    return rows, columns, inland[rows, columns] > 0


def _without_blur(ink: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An unlikely pixel close beside plain ink is only the blur of the model's answer."""
    index, width = rows * ink.shape[1] + columns, ink.shape[1]
    kept = ink.take(index) >= BLUR_UNDER
    around = (np.array([-2, 0, 2])[:, None] * width + (-2, 0, 2)).ravel()
    kept[~kept] = ink.take(index[~kept, None] + around, mode="clip").max(1) < PLAIN_FROM
    return rows[kept], columns[kept]


def _add_pen_colours(mask: np.ndarray, by_colour: np.ndarray, mm_per_px: float) -> None:
    rows, columns = masks.where((by_colour >= FIRST_PEN) & (mask >= LEATHER))
    kept = sum_by(blots(rows, columns), np.full(len(rows), mm_per_px**2)) >= SPECK_MM2
    mask[rows[kept], columns[kept]] = by_colour[rows[kept], columns[kept]]
