"""Pixel by pixel, near the rim and wherever the leather looks unusual: table, leather or ink."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink import verdicts
from ladi_ros.segmentation.ink.faint_rings import on_rings
from ladi_ros.segmentation.ink.pixels import Pixels, context_features
from ladi_ros.segmentation.ink.spots import PLAIN_STRENGTH, SMALLEST_MM2, Spots, find_spots
from ladi_ros.segmentation.recipes.classifier import Classifier
from ladi_ros.segmentation.recipes.palette import SAME_INK, Palette
from ladi_ros.segmentation.scene.ground import Ground, table_share, towards_table
from ladi_ros.segmentation.scene.survey import Survey

TABLE_FROM = 0.4  # a little under half, as the table beside a rim is often in its shadow
CRUMB_GAP_MM = 7.0
FADED_MM = 14.0  # this near sure ink, a weak spot of a pen's colour is a faint stretch of it


@dataclass(frozen=True)
class Candidates:
    table_at_rim: np.ndarray  # flat pixel indices
    leather_at_rim: np.ndarray
    unusual: Pixels
    by_rim: np.ndarray  # for each unusual pixel


def find_candidates(survey: Survey, ground: Ground) -> Candidates:
    inland = masks.shrink(ground.hide)
    rim = Pixels.of_cells(survey, *masks.where(masks.grow(ground.hide) & ~inland))
    bare = _table_share(survey, rim) > TABLE_FROM
    # At the rim, a blend of leather and table is just that, whichever pen it resembles.
    edge = _standing_out(rim[ground.hide.ravel()[rim.cell]])
    along, aside = towards_table(edge.colours, edge.context.leather, edge.context.table)
    within = _standing_out(Pixels.of_cells(survey, *masks.where(masks.grow(survey.unusual) & inland)))
    unusual = Pixels.joined(within, edge[(aside > 0.4) | (along < -0.3) | (along > 1.6)])
    by_rim = ~masks.shrink(inland, 2).ravel()[unusual.cell]
    return Candidates(rim.index[bare], rim.index[~bare], unusual, by_rim)


def _standing_out(pixels: Pixels) -> Pixels:
    return pixels[pixels.strength > 1]


def _table_share(survey: Survey, whole_cells: Pixels) -> np.ndarray:
    size = survey.cell_px**2
    context = whole_cells.context[np.arange(0, len(whole_cells), size)]
    return table_share(whole_cells.colours.reshape(-1, size, 3), context).ravel()


def label_candidates(
    survey: Survey, candidates: Candidates, classifier: Classifier, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each unusual pixel, and the places (column, row) of ink that is no pen of the palette."""
    pixels = candidates.unusual
    labels = classifier.predict(context_features(pixels.colours, pixels.context))
    # A network can fail on a colour beyond those it was shown. Strong ink must not hang on that.
    missed = np.flatnonzero((labels == LEATHER) & (pixels.strength > 2))
    pen, cosine, opacity = _nearest_ink(pixels[missed], palette)
    labels[missed] = np.where((cosine > SAME_INK) & (opacity > 0.5), pen, LEATHER)

    known = np.flatnonzero(labels != LEATHER)
    labels[known], foreign = _review(survey, pixels[known], labels[known], candidates.by_rim[known], palette)

    # The classifier may know only the fringe of a stroke, if that passes through the table's colour.
    bold = (labels == LEATHER) & (pixels.strength > PLAIN_STRENGTH)
    rest = np.flatnonzero(bold | ~_near(survey, pixels, labels != LEATHER, 1))
    others = find_spots(survey, pixels[rest])
    verdict, untaught = verdicts.of_unclassified(others, others.share(candidates.by_rim[rest]), palette)
    labels[rest] = verdict[others.of_pixel]

    late = np.flatnonzero(_by_company(survey, candidates, labels >= FIRST_PEN, rest, others) & (labels == LEATHER))
    pen, cosine, _ = _nearest_ink(pixels[late], palette)
    labels[late] = np.where(cosine > SAME_INK, pen, FIRST_PEN)
    return labels, np.concatenate([foreign, others.centre[untaught]])


def _by_company(survey: Survey, candidates: Candidates, ink: np.ndarray, rest: np.ndarray, spots: Spots) -> np.ndarray:
    """The unusual pixels that are ink by what lies around them: crumbs of a chalk line, and parts of a ring.

    `spots` are those of the pixels `rest`.
    """
    pixels = candidates.unusual
    found, visible = np.zeros_like(ink), ink.copy()
    found[rest] = verdicts.chalky(spots)[spots.of_pixel]
    if found.any():
        chain = pixels.chains(survey, found | ink, CRUMB_GAP_MM)
        found &= np.isin(chain, chain[ink])
    visible[rest] |= (spots.area > SMALLEST_MM2)[spots.of_pixel]
    rows = np.flatnonzero(visible & ~candidates.by_rim)
    found[rows] |= on_rings(survey, pixels[rows], ink[rows])
    return found


def _review(
    survey: Survey, pixels: Pixels, classes: np.ndarray, by_rim: np.ndarray, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """As label_candidates, for the pixels that the classifier took for ink or table."""
    spots = find_spots(survey, pixels)
    verdict, weak_pen = verdicts.of_classified(spots, spots.share(classes == WORKBENCH), spots.share(by_rim), palette)
    beside_ink = _near(survey, pixels, verdict[spots.of_pixel] >= FIRST_PEN, round(FADED_MM / survey.cell_mm))
    faded = (verdict == LEATHER) & (weak_pen > 0) & (spots.share(beside_ink) > 0)
    verdict = np.where(faded, weak_pen, verdict)[spots.of_pixel]
    labels = np.where((verdict >= FIRST_PEN) & (classes >= FIRST_PEN), classes, verdict)  # pens may cross

    # Glints that touch a stroke share its spot, but not its colour.
    taught = palette.nearest(spots.colour, spots.leather, spots.light)[1] > SAME_INK
    weak = np.flatnonzero(taught[spots.of_pixel] & (verdict >= FIRST_PEN) & (pixels.strength < 2))
    labels[weak[_nearest_ink(pixels[weak], palette)[1] < SAME_INK - 0.15]] = LEATHER

    # A spot of two taught pens has an untaught colour on average, but not in its pixels.
    doubted = verdicts.shows_a_pen(spots) & ~verdicts.shows_table(spots)
    doubted &= ~taught
    checked, matches = doubted[spots.of_pixel] & (verdict >= FIRST_PEN), np.ones(len(pixels), bool)
    matches[checked] = _nearest_ink(pixels[checked], palette)[1] > SAME_INK
    foreign = doubted & (spots.share(matches) < 0.25) & (spots.share(by_rim) < 0.7)
    labels[foreign[spots.of_pixel]] = FIRST_PEN
    return labels, spots.centre[foreign]


def _near(survey: Survey, pixels: Pixels, chosen: np.ndarray, reach: int) -> np.ndarray:
    """Which pixels lie within so many cells of a chosen one."""
    cells = np.zeros(survey.cells.shape[:2], bool)
    cells.ravel()[pixels.cell[chosen]] = True
    return masks.grow(cells, reach).ravel()[pixels.cell]


def _nearest_ink(pixels: Pixels, palette: Palette) -> tuple[np.ndarray, ...]:
    return palette.nearest(pixels.colours, pixels.context.leather, pixels.context.light)


def around_holes(survey: Survey, hole_cells: np.ndarray) -> np.ndarray:
    """The pixels that show table in and next to these cells and the faint holes. A small hole is largely shadow."""
    holes = survey.faint_holes.copy()
    holes.flat[hole_cells] = True
    pixels = Pixels.of_cells(survey, *masks.where(masks.grow(holes)))
    return pixels.index[_table_share(survey, pixels) > TABLE_FROM]
