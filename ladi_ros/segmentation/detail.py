"""Pixel by pixel, near the rim and wherever the leather looks unusual: table, leather or ink."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.classifier import Classifier
from ladi_ros.segmentation.ground import Ground, table_share, towards_table
from ladi_ros.segmentation.palette import SAME_INK, Palette, likeness
from ladi_ros.segmentation.pixels import Pixels, context_features
from ladi_ros.segmentation.spots import Spots, find_spots
from ladi_ros.segmentation.survey import Survey
from ladi_ros.segmentation.tones import norm

TABLE_FROM = 0.4  # a little under half, as the table beside a rim is often in its shadow
SMALLEST_HOLE_MM2 = 7.0
SMALLEST_FRAGMENT_MM2 = 10.0
SMALLEST_MARK_MM2 = 15.0
SLIT_MM = 25.0  # a longer sliver in the table's colour may be a pen line, and is taken for one


@dataclass(frozen=True)
class Candidates:
    table_at_rim: np.ndarray  # flat pixel indices
    leather_at_rim: np.ndarray
    unusual: Pixels
    by_rim: np.ndarray  # for each unusual pixel


def find_candidates(survey: Survey, ground: Ground) -> Candidates:
    inland = masks.shrink(ground.hide)
    rim = Pixels.of_cells(survey, *masks.where(masks.grow(ground.hide) & ~inland))
    along, aside = towards_table(rim.colours, rim.context.leather, rim.context.table)
    # At the rim, a blend of leather and table is just that, whichever pen it resembles.
    inked = ground.hide.ravel()[rim.cell] & ((aside > 0.4) | (along < -0.3) | (along > 1.6))
    pixels = Pixels.of_cells(survey, *masks.where(masks.grow(survey.unusual) & inland))
    pixels = Pixels.joined(pixels, rim[inked])
    unusual = pixels[pixels.strength > 1]
    by_rim = ~masks.shrink(inland, 2).ravel()[unusual.cell]
    bare = table_share(rim.colours, rim.context) > TABLE_FROM
    return Candidates(rim.index[bare], rim.index[~bare], unusual, by_rim)


def surely_ink(spots: Spots) -> np.ndarray:
    """Whatever its colour. Creases, glare and shadows keep the leather's hue, and fade out where ink just ends."""
    other_hue = (spots.hue > 0.45) & (spots.strength > 1.8)
    crisp = (spots.strength > 1.3) & (spots.halo < np.maximum(0.22, 0.1 * spots.strength))
    dot = (spots.strength > 1.2) & (spots.area > 0.75 * spots.length**2) & (spots.halo < 0.3)  # round and solid
    return (spots.area > SMALLEST_MARK_MM2) & (other_hue | crisp | dot) & (norm(spots.colour - spots.leather) > 20)


def looks_like_table(spots: Spots) -> np.ndarray:
    along, aside = towards_table(spots.colour, spots.leather, spots.table)
    return (along > 0.55) & (along < 1.5) & (aside < 0.35)


def label_candidates(
    survey: Survey, candidates: Candidates, classifier: Classifier, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each unusual pixel, and the places (column, row) of ink that is no pen of the palette."""
    pixels = candidates.unusual
    labels = classifier.predict(context_features(pixels.colours, pixels.context))
    known = np.flatnonzero(labels != LEATHER)
    spots = find_spots(survey, pixels[known])
    labels[known] = _settle(spots, labels[known], candidates.by_rim[known], palette)

    explained = np.zeros(survey.cells.shape[:2], bool)
    explained.flat[pixels.cell[labels != LEATHER]] = True
    rest = np.flatnonzero(~masks.grow(explained).ravel()[pixels.cell])
    others = find_spots(survey, pixels[rest])
    strange = surely_ink(others) & (others.share(candidates.by_rim[rest]) < 0.7)
    pen, cosine, _ = palette.nearest(others.colour, others.leather, others.light)
    verdict = np.where(cosine > SAME_INK, pen, FIRST_PEN)
    verdict[looks_like_table(others) & (others.length < SLIT_MM)] = WORKBENCH
    labels[rest] = np.where(strange, verdict, LEATHER)[others.of_pixel]
    untaught = strange & (cosine <= SAME_INK) & (verdict != WORKBENCH)
    return labels, others.centre[untaught]


def around_holes(survey: Survey, hole_cells: np.ndarray) -> np.ndarray:
    """The pixels in and next to these cells, and the faint holes, that show table. A small hole is largely rim and shadow."""
    holes = survey.faint_holes.copy()
    holes.flat[hole_cells] = True
    pixels = Pixels.of_cells(survey, *masks.where(masks.grow(holes)))
    return pixels.index[table_share(pixels.colours, pixels.context) > TABLE_FROM]


def _settle(spots: Spots, labels: np.ndarray, by_rim: np.ndarray, palette: Palette) -> np.ndarray:
    """The classifier sees one pixel at a time. A spot's size and shape say whether to believe it."""
    pen, cosine, opacity = palette.nearest(spots.colour, spots.leather, spots.light)
    tabled = spots.share(labels == WORKBENCH)
    table_cosine, table_opacity = likeness(spots.colour, spots.table, spots.leather)
    like_pen = (cosine > SAME_INK) & (opacity > 0.7) & (opacity < 1.3)
    bare = (
        (table_opacity > 0.6)
        & (table_cosine > 0.8)
        & (spots.halo < 0.45)
        & ((tabled > 0.5) | (looks_like_table(spots) & ~like_pen))
    )
    notch = bare & (spots.length < SLIT_MM) & (spots.share(by_rim) > 0.3)
    hole = (
        bare
        & (spots.area > SMALLEST_HOLE_MM2)
        & ((spots.length < SLIT_MM) | (cosine < SAME_INK) & (spots.share(by_rim) > 0) & (spots.length < 2 * SLIT_MM))
    )
    strong = (opacity > 0.45) & (spots.area > SMALLEST_FRAGMENT_MM2) & (spots.halo < 0.4 * opacity)
    faint = (opacity > 0.3) & (
        (spots.area > 3 * SMALLEST_MARK_MM2) & (spots.halo < 0.25)
        | (spots.area > SMALLEST_FRAGMENT_MM2) & (spots.hue > 0.3)
    )
    ink = (cosine > SAME_INK - 0.1) & (strong | faint) | bare & (spots.area > SMALLEST_MARK_MM2) | surely_ink(spots)
    verdict = np.where(notch | hole, WORKBENCH, np.where(ink, np.maximum(pen, FIRST_PEN), LEATHER))[spots.of_pixel]
    return np.where((verdict >= FIRST_PEN) & (labels >= FIRST_PEN), labels, verdict)
