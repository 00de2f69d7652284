"""Which blots of ink are believed: a plain one alone, and a faint one for the company that it keeps."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.segmentation.ink.blots import blots, company, mean_by, sum_by
from ladi_ros.segmentation.ink.clutter import discount
from ladi_ros.segmentation.tones import SAME_INK, dot, norm

INK_FROM = -1.9  # the log odds from which a pixel is ink
WEIGHT_FROM = 1.2  # a blot's weight is its area, times its log odds beyond this
BEYOND_DOUBT = 4.0  # log odds that count in full on any hide
FAINT_MM2 = 1.0  # a lighter ring of dots is dust
SURE_MM2 = 9.0  # the weight that a blot needs
DOT_GAP_MM, STROKE_GAP_MM = 30.0, 10.0  # a dotted ring and a stroke go on across such gaps
SMALLEST_RING_MM, RING_GAP_MM, FEWEST_DOTS = 8.0, 8.0, 6  # the first is a radius
LARGEST_DOT_MM2, PLAIN_DOT = 60.0, 3.3  # the second in log odds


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


def believed(ink: Candidates, mm_per_px: float, hide_m2: float) -> np.ndarray:
    """For each pixel, whether its blot is."""

    def near(chosen: np.ndarray, gap_mm: float) -> np.ndarray:
        return company(rows[chosen], columns[chosen], mm_per_px, gap_mm)

    rows, columns, odds = ink.rows, ink.columns, ink.odds + np.maximum(ink.hue, ink.pen)
    blot, weight = blots(rows, columns), np.maximum(odds - WEIGHT_FROM, 0) * mm_per_px**2
    colour = np.column_stack([sum_by(blot, axis) for axis in ink.change.T])
    kind = (colour[:, 0] > 0) + 2 * (mean_by(blot, ink.hue) > 0.5)  # pale or dark, and grey or coloured
    own = weight / discount(blot, kind, ink.odds, ink.pen, mm_per_px, hide_m2)
    kept = sum_by(blot, np.maximum(own, (ink.odds - BEYOND_DOUBT) * mm_per_px**2)) >= SURE_MM2

    share, likely = 1 / np.bincount(blot)[blot], sum_by(blot, odds > 0) > 0
    place, dots = (columns + 1j * rows) * mm_per_px, likely & (mm_per_px**2 < LARGEST_DOT_MM2 * share)
    kept[~kept] = _in_a_ring(near(~kept, RING_GAP_MM), place[~kept])
    row = near(dots, DOT_GAP_MM)
    enough = (sum_by(row, share[dots]) > FEWEST_DOTS - 0.5) & (sum_by(row, weight[dots]) >= FAINT_MM2)
    plain = sum_by(row, (share * (kept | (sum_by(blot, odds > PLAIN_DOT) > 0)))[dots])
    mostly_plain = plain > np.maximum(sum_by(row, share[dots]), FEWEST_DOTS - 1) / 2
    kept[dots] |= mostly_plain | enough & _in_a_ring(row, place[dots])

    likely |= kept
    stroke = near(likely, STROKE_GAP_MM)
    pen = np.column_stack([sum_by(stroke, (axis * kept)[likely]) for axis in ink.change.T])
    kept[likely] |= dot(pen, colour[likely]) > SAME_INK * norm(pen) * norm(colour[likely])
    return sum_by(blot, kept) > 0


def _in_a_ring(part: np.ndarray, place: np.ndarray) -> np.ndarray:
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
