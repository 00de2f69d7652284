"""The pixels of the leather that may be ink, and what is known of each."""

import cv2
import numpy as np

from ladi_ros.hide import LEATHER, WORKBENCH
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.belief import log_odds
from ladi_ros.segmentation.ink.evidence import Evidence
from ladi_ros.segmentation.ink.holes import torn_edges
from ladi_ros.segmentation.ink.traits import Candidates
from ladi_ros.segmentation.recipes.features import CANDIDATE_FROM, InkPixels
from ladi_ros.segmentation.recipes.palette import Palette
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import BLEND_AXES, mix, norm

LIP_MM = 1.5  # of a rim: its cut edge
BLUR_UNDER, PLAIN_FROM = 100, 200  # likelihoods, of 255
SAMPLES, BARE = 3000, 0.97  # of cells, and the share of them that is taken to be bare


def find_candidates(
    mask: np.ndarray, scene: Survey, evidence: Evidence, pens: np.ndarray
) -> tuple[Candidates, InkPixels]:
    """`pens` are a recipe's colours, (n, 3). This draws torn edges into the mask, and uses up `evidence.table`."""
    rows, columns, inside = _likely(mask, evidence, scene.mm_per_px)
    torn = torn_edges(scene, mask, rows, columns, log_odds(evidence.ink[rows, columns]), pens)
    mask[rows[torn], columns[torn]] = WORKBENCH
    rows, columns, inside = rows[~torn], columns[~torn], inside[~torn]
    pixels = InkPixels.at(scene, evidence, rows, columns)
    pen, change = Palette.seen(pixels, scene.mm_per_px, pens).opacity(pixels), pixels.colour - pixels.leather
    hide = _spread(scene), scene.mm_per_px, scene.hide_m2
    return Candidates(rows, columns, pixels.odds, inside, pixels.hue(), pen, mix(change, BLEND_AXES), *hide), pixels


def _likely(mask: np.ndarray, evidence: Evidence, mm_per_px: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows and columns, and whether each pixel lies beyond the lip."""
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


def _spread(scene: Survey) -> np.ndarray:
    plain = masks.where(scene.plain)
    plain = tuple(axis[:: len(axis) // SAMPLES + 1] for axis in plain)
    cells = tuple(((axis + 0.5) * scene.overview_mm / scene.mm_per_px / scene.cell_px).astype(int) for axis in plain)
    colours = scene.cells.reshape(-1, 3)[np.ravel_multi_index(cells, scene.cells.shape[:2], "clip")]
    change = mix((colours - scene.leather[plain]) / scene.light[plain][:, None], BLEND_AXES)
    change = change[norm(change) <= np.quantile(norm(change), BARE)]
    return change.T @ change / len(change)
