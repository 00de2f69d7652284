"""Picture to class mask. The ink model finds the rim, holes and ink, and a recipe's classifier tells the pens apart."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.hide import BACKGROUND, FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.blots import INK_FROM, believed, log_odds
from ladi_ros.segmentation.ink.evidence import RIM_REACH, Evidence, find_evidence
from ladi_ros.segmentation.ink.holes import is_hole, torn_edges
from ladi_ros.segmentation.recipes.features import CANDIDATE_FROM, InkPixels
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.recipes.untaught import one_pen_if_faint, untaught_ink
from ladi_ros.segmentation.scene.overlaps import find_overlaps, is_embossing
from ladi_ros.segmentation.scene.survey import Survey

TABLE_FROM = 0.25 * 255  # less than half, since a shadow that is in doubt must not become good leather
LIP_MM = 1.5  # a rim's cut edge can look like ink, so only what lies farther in vouches for a blot


@dataclass(frozen=True)
class Classes:
    mask: np.ndarray
    ink: np.ndarray  # each pixel's likelihood, from 0 to 255
    untaught: np.ndarray  # columns and rows of ink in a colour that the recipe does not know
    overlaps: np.ndarray  # and of rims that lie on the leather


def classify(image: np.ndarray, scene: Survey, recipe: Recipe | None, sensitivity: float) -> Classes:
    """The mask and the likelihood have the size of `image`, which is the picture that was surveyed."""
    evidence = find_evidence(scene, sensitivity)
    pens = recipe.palette.colours if recipe else np.empty((0, 3))
    mask = _ground(scene, evidence, pens)
    if is_embossing(evidence.overlap, mask, scene.mm_per_px):
        evidence.overlap[:] = 0
    overlaps = find_overlaps(
        evidence.overlap * ~masks.grow(evidence.ink > 190, 5), mask, scene.mm_per_px
    )  # no pen line
    inland = masks.shrink(mask == LEATHER, max(1, round(LIP_MM / scene.mm_per_px)))
    # Away from the rim and the holes, what looks like the table or a rim may be ink, and so counts as ink.
    for other in (evidence.table, evidence.overlap):
        cv2.add(evidence.ink, other, evidence.ink, inland.view(np.uint8))
    np.multiply(evidence.ink, mask == LEATHER, out=evidence.ink)
    rows, columns = masks.where(evidence.ink >= CANDIDATE_FROM)
    odds = log_odds(evidence.ink[rows, columns])
    torn = torn_edges(scene, mask, rows, columns, odds, pens)
    mask[rows[torn], columns[torn]] = WORKBENCH
    rows, columns, odds, untaught = rows[~torn], columns[~torn], odds[~torn], np.empty((0, 2))
    if recipe is None or recipe.features == "rgb":
        labels = np.where(odds > INK_FROM, FIRST_PEN, LEATHER)
    else:
        pixels = InkPixels.at(scene, evidence, rows, columns)
        labels = recipe.classifier.predict(pixels.features())
        odds = odds + recipe.palette.support(pixels)
    inked = np.flatnonzero(labels >= FIRST_PEN)
    inked = inked[believed(rows[inked], columns[inked], (odds * inland[rows, columns])[inked], scene.mm_per_px)]
    rows, columns, labels = rows[inked], columns[inked], labels[inked]
    if recipe is not None and recipe.features != "rgb":
        strange, untaught = untaught_ink(pixels[inked], rows, columns, recipe, scene.mm_per_px)
        labels = one_pen_if_faint(labels, rows, columns, odds[inked])
        labels[strange] = FIRST_PEN
    mask[rows, columns] = labels
    mask, ink = (masks.enlarged(array, scene.reduction, image.shape) for array in (mask, evidence.ink))
    if recipe is not None and recipe.features == "rgb":
        by_colour = recipe.colour_table.classify(enhance(image))
        mask = np.where((by_colour >= FIRST_PEN) & (mask >= LEATHER), by_colour, mask)
    return Classes(mask, ink, untaught * scene.reduction, overlaps * scene.reduction)


def _ground(scene: Survey, evidence: Evidence, pens: np.ndarray) -> np.ndarray:
    """Background, workbench and leather."""
    bench = scene.bench()
    mask = bench.view(np.uint8) * np.uint8(WORKBENCH - BACKGROUND) + np.uint8(BACKGROUND)
    near = masks.grow(scene.layout.hide, RIM_REACH)
    beyond = masks.stretch(~masks.grow(scene.layout.hide), bench.shape)  # there, ink is a stain or a printed grid
    cv2.add(evidence.table, evidence.ink, evidence.table, beyond.view(np.uint8))
    hide = (evidence.table < TABLE_FROM) & bench & masks.stretch(near, bench.shape)
    contours, hierarchy = cv2.findContours(hide.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return mask
    outline = int(np.argmax([cv2.contourArea(contour) for contour in contours]))
    cv2.drawContours(mask, contours, outline, (LEATHER,), cv2.FILLED)
    for number in np.flatnonzero(hierarchy[0, :, 3] == outline):
        x, y, width, height = cv2.boundingRect(contours[number])
        x, y = max(x - 2, 0), max(y - 2, 0)
        window = np.s_[y : y + height + 4, x : x + width + 4]
        hole = masks.painted([contours[number] - (x, y)], hide[window].shape) & ~hide[window]
        if is_hole(scene, evidence, window, hole, pens):
            mask[window][hole] = WORKBENCH
    return mask
