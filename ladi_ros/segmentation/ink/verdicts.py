"""What a spot is. The classifier sees one pixel at a time; a spot's size, colour and edge say whether to believe it.

Strength is contrast over what the grain explains, opacity is contrast over a pen's, and halo is what is left of the
contrast just outside the edge. Ink has a halo of 0.05 to 0.2, and creases and glare mostly 0.3 to 0.9. So the more
like a pen a spot is in colour, opacity and size, the more halo it is allowed.
"""

import numpy as np

from ladi_ros.hide import FIRST_PEN, LEATHER, SMALLEST_HOLE_MM2, WORKBENCH
from ladi_ros.segmentation.ink.spots import PLAIN_STRENGTH, Spots
from ladi_ros.segmentation.recipes.palette import SAME_INK, Palette, likeness
from ladi_ros.segmentation.tones import norm, tones

SMALLEST_FRAGMENT_MM2 = 10.0  # of a known pen
SMALLEST_MARK_MM2 = 15.0  # of any ink: a dot 4.5 mm across
STROKE_MM2 = 45.0  # less than this may be a glint
SLIT_MM = 25.0  # a longer sliver in the table's colour may be a pen line, and is taken for one
OTHER_HUE = 0.45  # in tones


def surely_ink(spots: Spots) -> np.ndarray:
    """Whatever its colour. Creases, glare and shadows keep the leather's hue, and fade out where ink just ends."""
    coloured = (spots.hue > OTHER_HUE) & (spots.strength > 1.8)
    widest_halo = np.maximum(np.where(spots.area > STROKE_MM2, 0.22, 0.14), 0.1 * (spots.strength - 0.5))
    crisp = (spots.strength > 1.3) & (spots.halo < widest_halo)
    roundness = spots.area / spots.length**2  # 1.05 for a solid disc
    dot_halo = np.maximum(0.4 * roundness, 0.17 * spots.strength)
    dot = (roundness > 0.75) & (spots.strength > 1.2) & (spots.halo < dot_halo)
    return (
        (spots.area > SMALLEST_MARK_MM2)
        & (coloured | crisp | dot | (spots.strength > PLAIN_STRENGTH))
        & (norm(spots.colour - spots.leather) > 20)
    )


def chalky(spots: Spots) -> np.ndarray:
    """Chalk has no crisp edge, but is bright and speckled."""
    bright = (spots.strength > 1.5) & (tones(spots.colour)[:, 0] > tones(spots.leather)[:, 0])
    return bright & (spots.area > SMALLEST_FRAGMENT_MM2) & (spots.fill < 0.47) & (spots.halo < 0.55)


def _chalk_line(spots: Spots, by_rim: np.ndarray) -> np.ndarray:
    """Glare is speckled too, but comes in clouds, and along a curled rim."""
    return chalky(spots) & (spots.area > STROKE_MM2) & (spots.area < 0.15 * spots.length**2) & (by_rim < 0.1)


def shows_a_pen(spots: Spots) -> np.ndarray:
    """Plain enough to learn a pen from, or to stop the line for."""
    plain = (spots.hue > OTHER_HUE) | (spots.strength > 2.5) | (spots.halo < 0.15)
    return surely_ink(spots) & plain & ~(shows_table(spots) & (spots.length < SLIT_MM))


def shows_table(spots: Spots) -> np.ndarray:
    cosine, opacity = likeness(spots.colour, spots.table, spots.leather)
    least = np.where((spots.area < STROKE_MM2) & (spots.strength > 2.5), 0.4, 0.55)  # a small hole is mostly rim
    return (cosine > SAME_INK) & (opacity > least) & (opacity < 1.5) & ((spots.halo < 0.45) | (spots.strength > 2.5))


def of_classified(
    spots: Spots, as_table: np.ndarray, by_rim: np.ndarray, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each spot, and the pen that it could be a faint stretch of (or 0).

    Two shares of its pixels are given: those classified as table, and those that lie by the rim.
    """
    pen, cosine, opacity = palette.nearest(spots.colour, spots.leather, spots.light)
    sure, table_cosine = surely_ink(spots), likeness(spots.colour, spots.table, spots.leather)[0]
    faintest_dot = np.where(sure, 0.35, 0.5)  # what is no hole must end as ink, not as leather
    could_be_dot = (cosine > np.maximum(SAME_INK, table_cosine)) & (opacity > faintest_dot)
    could_be_dot &= (opacity < 1.3) & (as_table < 0.5)
    table = shows_table(spots) & ~could_be_dot
    longest = np.where((by_rim > 0) & (cosine < SAME_INK), 2 * SLIT_MM, SLIT_MM)
    could_be_stroke = (cosine > SAME_INK) & (spots.area < 0.35 * spots.length**2) & (by_rim == 0)
    opening = table & ~could_be_stroke & (spots.length < longest) & ((spots.area > SMALLEST_HOLE_MM2) | (by_rim > 0.3))

    fragment = spots.area > SMALLEST_FRAGMENT_MM2
    strong = fragment & (opacity > 0.45) & (spots.halo < 0.35 * opacity)
    faint = (opacity > 0.25) & (fragment & (spots.hue > 0.22) | (spots.area > STROKE_MM2) & (spots.halo < 0.24))
    doubtful = (spots.area > 3 * STROKE_MM2) & (cosine > SAME_INK) & (opacity > 0.7) & (spots.halo < 0.42)
    ink = (cosine > SAME_INK - 0.1) & (strong | faint | doubtful) | table & (spots.length >= longest) | sure
    ink |= _chalk_line(spots, by_rim)
    weak = (cosine > SAME_INK) & (spots.area > SMALLEST_HOLE_MM2) & (spots.halo < 0.33)
    return np.where(opening, WORKBENCH, np.where(ink, np.maximum(pen, FIRST_PEN), LEATHER)), pen * weak


def of_unclassified(spots: Spots, by_rim: np.ndarray, palette: Palette) -> tuple[np.ndarray, np.ndarray]:
    """The class of each spot that the classifier took for leather, and whether it is an untaught pen."""
    pen, cosine, _ = palette.nearest(spots.colour, spots.leather, spots.light)
    verdict = np.where(cosine > SAME_INK, pen, FIRST_PEN)  # ink of no known grade takes the worst
    verdict[shows_table(spots) & (spots.length < SLIT_MM)] = WORKBENCH
    # A frayed or curled rim stands out too, but has neither sharp edges nor a vivid colour.
    stroke = (spots.area > STROKE_MM2) & (spots.strength > 2) & ((spots.halo < 0.2) | (spots.hue > 2 * OTHER_HUE))
    verdict[~(surely_ink(spots) | _chalk_line(spots, by_rim)) | (by_rim > 0.7) & ~stroke] = LEATHER
    return verdict, (verdict != LEATHER) & (cosine <= SAME_INK) & shows_a_pen(spots)
