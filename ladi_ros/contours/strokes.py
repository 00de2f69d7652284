"""Pen strokes with ends and directions, and the joining of their pieces across gaps and crossings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

STEP_MM = 2.0
HEADING_MM = 8.0  # the stretch before an end that gives its direction
SKIP_MM = 18.0  # a pen that skips leaves gaps up to this
DASH_GAP_MM = 30.0  # between dashes or dots in a row
LIFT_MM = 80.0  # and a hand that lifts, up to this


@dataclass(frozen=True, eq=False)
class Stroke:
    points: np.ndarray
    grade: int
    closed: bool = False
    parts: tuple["Stroke", ...] = ()  # the pieces that it was joined from

    @classmethod
    def through(cls, pixels: np.ndarray, grade: int, mm_per_px: float) -> "Stroke":
        smooth = gaussian_filter1d(pixels, 1.5, axis=0, mode="nearest")
        count = max(2, round(len(pixels) * mm_per_px / STEP_MM) + 1)
        return cls(smooth[np.linspace(0, len(pixels) - 1, count).round().astype(int)], grade)

    @cached_property
    def travelled(self) -> np.ndarray:
        return np.concatenate([[0], np.hypot(*np.diff(self.points, axis=0).T).cumsum()])

    @property
    def length(self) -> float:
        return float(self.travelled[-1])

    @cached_property
    def line(self) -> shapely.LineString:
        return shapely.linestrings(self.points).simplify(0.2, preserve_topology=False)

    @property
    def ends(self) -> np.ndarray:
        return self.points[[0, -1]]

    @cached_property
    def headings(self) -> np.ndarray:
        """Unit vectors that point on beyond each end."""
        places = [min(HEADING_MM, self.length), max(self.length - HEADING_MM, 0)]
        ahead = self.ends - np.array([np.interp(places, self.travelled, axis) for axis in self.points.T]).T
        return ahead / np.maximum(np.hypot(*ahead.T), 1e-9)[:, None]


def join(strokes: list[Stroke], widest_gap: float) -> list[Stroke]:
    """Link ends of one pen that face each other, the smoothest continuation first. Untouched strokes are kept."""
    loose = [stroke for stroke in strokes if not stroke.closed]
    partner: dict[int, int] = {}  # stroke n has the ends 2n and 2n + 1
    for a, b in _links(loose, widest_gap):
        # Both ends of a dot lie at one place, and must lead to different neighbours.
        twice = partner.get(a ^ 1) == b ^ 1 and loose[a // 2].length + loose[b // 2].length < SKIP_MM
        if a not in partner and b not in partner and not twice:
            partner[a], partner[b] = b, a
    joined, seen = [stroke for stroke in strokes if stroke.closed], set()
    for end in sorted(range(2 * len(loose)), key=partner.__contains__):  # free ends first; loops are left over
        first, paths = end, []
        parts: list[Stroke] = []
        while end >= 0 and end // 2 not in seen:
            seen.add(end // 2)
            stroke = loose[end // 2]
            paths.append(stroke.points[:: -1 if end % 2 else 1])
            parts += stroke.parts or [stroke]
            end = partner.get(end ^ 1, -1)
        if len(paths) == 1 and end < 0:
            joined.append(loose[first // 2])
        elif parts:
            joined.append(Stroke(np.concatenate(paths), parts[0].grade, end == first, tuple(parts)))
    return joined


def _links(strokes: list[Stroke], widest_gap: float) -> list[list[int]]:
    if not strokes:
        return []
    ends, headings = (np.concatenate([getattr(stroke, name) for stroke in strokes]) for name in ("ends", "headings"))
    grades, lengths = np.array([(stroke.grade, stroke.length) for stroke in strokes]).repeat(2, 0).T
    pairs = KDTree(ends).query_pairs(widest_gap, output_type="ndarray")
    a, b = pairs.T
    way = ends[b] - ends[a]
    gap = np.hypot(*way.T)

    def angle(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return np.abs(np.degrees(np.arctan2(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0], (u * v).sum(1))))

    # Over a tiny gap its own direction is noise, and a tiny piece has no direction to speak of.
    sure = np.clip((lengths - 2) / 3, 0, 1)
    leaving, arriving = angle(headings[a], way) * sure[a], angle(headings[b], -way) * sure[b]
    turn = np.where(gap < 3, angle(headings[a], -headings[b]) * sure[a] * sure[b], leaving + arriving)
    shorter, together = np.minimum(lengths[a], lengths[b]), lengths[a] + lengths[b]
    own = a // 2 == b // 2
    skipped = (gap < np.minimum(SKIP_MM, 4 + together / 2)) & (turn < 170)
    lifted = (
        (gap < 0.3 * together)
        & (gap < np.maximum(0.6 * shorter, np.minimum(3 * shorter, LIFT_MM / 2)))
        & (np.maximum(leaving, arriving) < 65)
    )
    dashed = (gap < DASH_GAP_MM) & (together < 3 * DASH_GAP_MM) & (np.maximum(leaving, arriving) < 35)
    allowed = (grades[a] == grades[b]) & (skipped | lifted | dashed) & ~(own & (gap + 2 > lengths[a] / 3))
    return pairs[allowed][np.argsort((gap + 0.2 * turn)[allowed], kind="stable")].tolist()
