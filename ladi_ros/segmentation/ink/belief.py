"""Which blots of ink are believed: a plain one alone, and a faint one for the company that it keeps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ladi_ros.segmentation.ink.blots import blots, company, mean_by, sum_by
from ladi_ros.segmentation.ink.clutter import discount, relieved
from ladi_ros.segmentation.tones import SAME_INK, dot, norm

INK_FROM = -1.9  # the log odds from which a pixel is ink
WEIGHT_FROM = 1.2  # a blot's weight is its area, times its log odds beyond this
FAINT_MM2 = 1.0  # a lighter ring of dots is dust
SURE_MM2 = 9.0  # the weight that a blot needs, after the discount for clutter
PLAIN_ODDS, PLAIN_CONTRAST = 3.0, 25.0  # a plain blot has a pixel with this certainty, and these grey levels
PLAIN_MM2 = 35.0  # the weight that a plain blot needs on any hide
DOT_GAP_MM, STROKE_GAP_MM = 30.0, 10.0  # a dotted ring and a stroke go on across such gaps
SMALLEST_RING_MM, RING_GAP_MM, FEWEST_DOTS = 8.0, 8.0, 6  # the first is a radius
LARGEST_DOT_MM2 = 60.0
BOLD, MOST_BOLD = (60.0, 130.0), 3.0  # a contrast in grey levels that few creases reach, and the log odds that it adds


def log_odds(likelihood: np.ndarray) -> np.ndarray:
    """From likelihoods of 0 to 255, as float32 within ±6.3."""
    share = likelihood.astype(np.float32) + 0.5
    return np.log(share / (256 - share))


@dataclass(frozen=True)
class Candidates:
    """A row for each pixel that may be ink."""

    rows: np.ndarray
    columns: np.ndarray
    odds: np.ndarray  # the ink model's, as a logarithm
    hue: np.ndarray  # from 0 to 2: how clearly it has one that neither sheen nor shade explains
    pen: np.ndarray  # from 0 to 1: its opacity, if it has the colour of a known pen
    change: np.ndarray  # (n, 3): its contrast with the leather, brightness first
    inland: np.ndarray  # beyond the lip: a rim's cut edge can look like ink, so only these vouch for a blot

    @cached_property
    def blot(self) -> np.ndarray:
        return blots(self.rows, self.columns)

    @cached_property
    def certainty(self) -> np.ndarray:
        """The model's log odds, and what a clear hue, a pen's colour or a bold contrast adds."""
        # What lies much on the lip may be the table's stain or grid, which is bold by nature.
        bold = np.interp(norm(self.change), BOLD, (0, MOST_BOLD)) * (mean_by(self.blot, self.inland) > 0.75)
        return self.odds + np.maximum.reduce([self.hue, self.pen, bold])

    @cached_property
    def colour(self) -> np.ndarray:
        """(n, 3): the summed contrast of each pixel's blot."""
        return np.column_stack([sum_by(self.blot, axis) for axis in self.change.T])

    def discount(self, mm_per_px: float, hide_m2: float) -> np.ndarray:
        """For the clutter of each blot's kind: pale or dark, and grey or coloured."""
        kind = (self.colour[:, 0] > 0) + 2 * (mean_by(self.blot, self.hue * self.inland) > 0.5)
        return discount(self.blot, kind, self.odds * self.inland, mm_per_px, hide_m2)


def believed(ink: Candidates, mm_per_px: float, hide_m2: float) -> np.ndarray:
    """For each pixel, whether its blot is."""

    def near(chosen: np.ndarray, gap_mm: float) -> np.ndarray:
        return company(ink.rows[chosen], ink.columns[chosen], mm_per_px, gap_mm)

    odds, blot, colour = ink.certainty * ink.inland, ink.blot, ink.colour
    pixel_weight = np.maximum(odds - WEIGHT_FROM, 0) * mm_per_px**2
    weight = sum_by(blot, pixel_weight)
    plain = sum_by(blot, (odds > PLAIN_ODDS) & (norm(ink.change) > PLAIN_CONTRAST)) > 0
    needed = relieved(ink.discount(mm_per_px, hide_m2), blot, ink.odds * ink.inland, ink.pen * ink.inland)
    kept = weight >= SURE_MM2 * needed
    kept |= plain & (weight >= PLAIN_MM2)

    # Faint lines that make a ring.
    place = (ink.columns + 1j * ink.rows) * mm_per_px
    kept[~kept] = in_a_ring(near(~kept, RING_GAP_MM), place[~kept])

    # Dots that make a ring, or a row in which most are plain.
    share, likely = 1 / np.bincount(blot)[blot], sum_by(blot, odds > 0) > 0
    dots = likely & (mm_per_px**2 < LARGEST_DOT_MM2 * share)
    row = near(dots, DOT_GAP_MM)
    count = sum_by(row, share[dots])
    mostly_plain = sum_by(row, (share * (kept | plain))[dots]) > np.maximum(count, FEWEST_DOTS - 1) / 2
    enough = (count > FEWEST_DOTS - 0.5) & (sum_by(row, pixel_weight[dots]) >= FAINT_MM2)
    alike = plain[dots] | _like_the_rest(row, ink.change[dots], colour[dots], (kept | plain)[dots])
    kept[dots] |= mostly_plain & alike | enough & in_a_ring(row, place[dots])

    # What continues a believed stroke, in its colour.
    likely |= kept
    kept[likely] |= _like_the_rest(near(likely, STROKE_GAP_MM), ink.change[likely], colour[likely], kept[likely])
    return sum_by(blot, kept) > 0


def _like_the_rest(part: np.ndarray, change: np.ndarray, colour: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """Whether each pixel's blot has the colour of the sure ink in its part."""
    rest = np.column_stack([sum_by(part, axis * sure) for axis in change.T])
    return dot(rest, colour) > SAME_INK * norm(rest) * norm(colour)


def in_a_ring(part: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Ink may be as faint as a crease or a speck, but those do not lie in circles. Places are complex, in mm."""

    def mean(values: np.ndarray) -> np.ndarray:
        return mean_by(part, values.real) + 1j * mean_by(part, values.imag)

    def ovalness(way: np.ndarray) -> np.ndarray:
        return mean(way**2) / (mean_by(part, np.abs(way) ** 2) + 1e-6)

    way = place - mean(place)
    oval, skew = ovalness(way), mean(way * np.abs(way) ** 2) / (mean_by(part, np.abs(way) ** 2) + 1e-6)
    way -= (skew - oval * skew.conj()) / (1.001 - np.abs(oval) ** 2)  # from the centre of the circle that fits best
    oval = ovalness(way)
    way -= oval / 2 * way.conj()  # as if it were round
    length = np.abs(way) + 1e-9
    radius = mean_by(part, length)
    even = (np.abs(mean(way / length)) < 0.55) & (np.abs(oval) < 0.55)
    return even & (radius > SMALLEST_RING_MM) & (mean_by(part, np.abs(length - radius)) < 0.12 * radius)
