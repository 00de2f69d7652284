"""Pixel by pixel, near the rim and wherever the leather looks unusual: table, leather or ink."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.segmentation import masks, verdicts
from ladi_ros.segmentation.classifier import Classifier
from ladi_ros.segmentation.ground import Ground, table_share, towards_table
from ladi_ros.segmentation.palette import SAME_INK, Palette
from ladi_ros.segmentation.pixels import Pixels, context_features
from ladi_ros.segmentation.spots import find_spots
from ladi_ros.segmentation.survey import Survey

TABLE_FROM = 0.4  # a little under half, as the table beside a rim is often in its shadow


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


def label_candidates(
    survey: Survey, candidates: Candidates, classifier: Classifier, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each unusual pixel, and the places (column, row) of ink that is no pen of the palette."""
    pixels = candidates.unusual
    labels = classifier.predict(context_features(pixels.colours, pixels.context))
    # A network can fail on a colour beyond those it was shown. Strong ink must not hang on that.
    missed = np.flatnonzero((labels == LEATHER) & (pixels.strength > 2))
    context = pixels.context[missed]
    pen, cosine, opacity = palette.nearest(pixels.colours[missed], context.leather, context.light)
    labels[missed] = np.where((cosine > SAME_INK) & (opacity > 0.5), pen, LEATHER)

    known = np.flatnonzero(labels != LEATHER)
    spots, classes = find_spots(survey, pixels[known]), labels[known]
    shares = spots.share(classes == WORKBENCH), spots.share(candidates.by_rim[known])
    verdict = verdicts.of_classified(spots, *shares, palette)[spots.of_pixel]
    labels[known] = np.where((verdict >= FIRST_PEN) & (classes >= FIRST_PEN), classes, verdict)  # pens may cross

    explained = np.zeros(survey.cells.shape[:2], bool)
    explained.flat[pixels.cell[labels != LEATHER]] = True
    rest = np.flatnonzero(~masks.grow(explained).ravel()[pixels.cell])
    others = find_spots(survey, pixels[rest])
    verdict, untaught = verdicts.of_unclassified(others, others.share(candidates.by_rim[rest]), palette)
    labels[rest] = verdict[others.of_pixel]
    return labels, others.centre[untaught]


def around_holes(survey: Survey, hole_cells: np.ndarray) -> np.ndarray:
    """The pixels that show table in and next to these cells and the faint holes. A small hole is largely shadow."""
    holes = survey.faint_holes.copy()
    holes.flat[hole_cells] = True
    pixels = Pixels.of_cells(survey, *masks.where(masks.grow(holes)))
    return pixels.index[table_share(pixels.colours, pixels.context) > TABLE_FROM]
