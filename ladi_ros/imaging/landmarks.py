"""What stays fixed in a camera's view, and how far the view has moved against it.

Landmarks are tiles at and beyond the table's border, where hides seldom lie. A straight edge tells only the motion
across itself, so each landmark gives one or two equations, and a fit counts only if they fix both directions.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ladi_ros.imaging import tiles
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.imaging.faint_texture import find_together

BORDER_SHARE = 0.12  # of the table's width and height
MOST_LANDMARKS, MOST_UNIQUE = 240, 180
LEAST_SUPPORT = 3.0
EDGE = 0.2  # a tile whose gradients are this much weaker one way is an edge
ALIKE_EDGE = 0.85  # correlation: one edge is much like another
LEAST_SHARE = 0.25  # of the landmarks that were found must agree, since those found by chance scatter
LARGEST_PITCH_MM = 55.0
UNIQUE = 0.85  # a landmark that correlates better with another place is part of a pattern
FAINT = 2.0  # grey levels of detail
CONFIRMING_PEAK = 6.0  # of faint landmarks together; a dimmer picture must still show it
TRIALS = 400


@dataclass(frozen=True)
class Search:
    reach_mm: float
    slack_mm: float  # how far a landmark may be from where the others put it
    alike: float  # the correlation at which texture counts as found


NEAR, FAR = Search(4, 0.5, 0.3), Search(90, 4, 0.55)


@dataclass(frozen=True, eq=False)
class Motion:
    drift_mm: float  # on the table, at the landmark that moved most
    support: float  # how many landmarks agree, in the direction that the fewest speak of
    agreeing: np.ndarray  # their numbers
    faint: bool = False  # they were found only together


NO_MOTION_FOUND = Motion(0.0, 0.0, np.empty(0, int))


@dataclass(frozen=True, eq=False)
class Landmarks:
    mm_per_px: float  # of the camera's frames
    corners: np.ndarray  # (n, 2): x and y in the reduced frame
    pixels: np.ndarray  # (n, TILE, TILE) of tiles.detail
    repeats: np.ndarray  # (n,): how well each correlates with another place nearby, as on a grid; else 0
    confirmed: bool = False  # a second picture has shown these in the same places

    @classmethod
    def choose(cls, calibration: Calibration, name: str, frame: np.ndarray) -> "Landmarks":
        """From a frame (rows, columns, BGR) of that camera, with or without a hide."""
        camera = calibration.cameras[name]
        factor = tiles.reduction(camera.mm_per_px)
        corners, pixels = tiles.split(tiles.detail(grey := _reduced(frame, factor)))
        if not len(corners):
            return cls(camera.mm_per_px, corners, pixels, np.zeros(0))
        contrast = pixels.std(axis=(1, 2))
        points = camera.to_table((corners + tiles.TILE / 2) * factor, 0) - calibration.placement.origin
        shares = points / calibration.placement.mm_per_px / calibration.size
        usable = (np.abs(shares - 0.5).max(axis=1) > 0.5 - BORDER_SHARE) & (contrast > 0.3)
        every = cls(camera.mm_per_px, corners, pixels, np.zeros(len(corners)))
        every = every._only(np.argsort(-contrast * usable)[: min(usable.sum(), 5 * MOST_LANDMARKS)])
        repeats = every._repeats(grey)
        every = replace(every._only(slice(len(repeats))), repeats=repeats)
        unique = every.repeats <= UNIQUE
        unique_first = np.argsort(~unique | (unique.cumsum() > MOST_UNIQUE), kind="stable")
        return every._only(unique_first[:MOST_LANDMARKS])

    def keep(self, motion: Motion, frame: np.ndarray) -> "Landmarks":
        """Those that were found again in this frame. The others lay on a hide, or were noise.

        Faint ones and grids serve only where there is nothing else: the sensor's own faint pattern never moves, and a
        knock of one pitch leaves a grid in its place.
        """
        if motion.faint:  # the mean of two pictures has less noise
            corners, pixels = tiles.split(tiles.detail(_reduced(frame, tiles.reduction(self.mm_per_px))))
            found = self._only(motion.agreeing)
            again = pixels[(found.corners[:, None] == corners).all(2).argmax(1)]
            mean = replace(found, pixels=(found.pixels + again) / 2, repeats=0 * found.repeats, confirmed=True)
            return mean._only(again.std(axis=(1, 2)) <= FAINT)
        found = replace(self._only(motion.agreeing), confirmed=True)
        if (clear := found._only(found._clear)).support >= 3 * LEAST_SUPPORT:
            found = clear
        unique = found._only(found.repeats <= UNIQUE)
        return unique if unique.support >= 3 * LEAST_SUPPORT else replace(found, repeats=0 * found.repeats)

    @cached_property
    def support(self) -> float:
        """That of a picture in which all are found."""
        return self._support(np.arange(len(self.corners)))

    def measure(self, frame: np.ndarray) -> Motion | None:
        """How a frame (rows, columns, BGR) lies against the landmarks. None if too few are found."""
        grey = _reduced(frame, tiles.reduction(self.mm_per_px))
        motion = self._fit(grey, NEAR)
        if motion.support < 0.4 * self.support:
            far = self._fit(grey, FAR)
            if far.drift_mm > 0.6 * NEAR.reach_mm and far.support > 2 * max(motion.support, LEAST_SUPPORT):
                return far
        if motion.support >= LEAST_SUPPORT * (1 if self.confirmed else 2):
            return motion
        return self._all_together(grey)

    def _all_together(self, grey: np.ndarray) -> Motion | None:
        """Not where clear landmarks are missing: the sensor's own pattern peaks too, and never moves."""
        faint = np.flatnonzero([len(ways) == 2 for ways, _ in self._gradients] & ~self._clear)
        if not len(faint) or (self.confirmed and self._only(self._clear).support >= LEAST_SUPPORT):
            return None
        if (found := find_together(self.pixels[faint], self.corners[faint], grey)) is None:
            return None
        pixels, peak = found
        if not self.confirmed and (pixels or peak < CONFIRMING_PEAK):
            return None
        return Motion(pixels * self.mm_per_px * tiles.reduction(self.mm_per_px), LEAST_SUPPORT, faint, faint=True)

    @cached_property
    def _clear(self) -> np.ndarray:
        return self.pixels.std(axis=(1, 2)) > FAINT

    def _support(self, numbers: np.ndarray) -> float:
        """A faint landmark counts for a third, since noise shifts it."""
        total = np.zeros((2, 2))
        for number in numbers:
            ways = self._gradients[number][0]
            total += ways.T @ ways / (1 if self._clear[number] else 3)
        return float(np.linalg.eigvalsh(total)[0])

    def _only(self, chosen: np.ndarray | slice) -> "Landmarks":
        return replace(self, corners=self.corners[chosen], pixels=self.pixels[chosen], repeats=self.repeats[chosen])

    def _repeats(self, grey: np.ndarray) -> np.ndarray:
        """Of the first landmarks: as many as it takes to find enough unique ones."""
        reach = round(LARGEST_PITCH_MM / self.mm_per_px / tiles.reduction(self.mm_per_px))
        shifts = np.reshape(np.meshgrid(*[np.arange(-reach, reach + 1.0)] * 2), (2, -1))
        repeats, unique = [], 0
        for tile, corner in zip(self.pixels, self.corners, strict=True):
            found, _ = tiles.correlations(tile, corner, grey, (reach, reach))
            best = float(found.ravel()[np.abs(_gradient(tile)[0] @ shifts).max(axis=0) > 4].max(initial=0))
            repeats.append(best * (best > FAR.alike))
            unique += best <= UNIQUE
            if unique >= MOST_UNIQUE and len(repeats) >= MOST_LANDMARKS:
                break
        return np.array(repeats)

    @cached_property
    def _gradients(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(map(_gradient, self.pixels))

    def _fit(self, grey: np.ndarray, search: Search) -> Motion:
        """The shift, turn and change of scale that most landmarks agree on, by random sampling."""
        mm_per_px = self.mm_per_px * tiles.reduction(self.mm_per_px)
        numbers, ways, shifts = self._look(grey, int(np.ceil(search.reach_mm / mm_per_px)), search.alike)
        if len(numbers) < 2 * LEAST_SUPPORT:
            return NO_MOTION_FOUND
        x, y = ((self.corners[numbers] - np.array(grey.shape[::-1]) / 2) / (max(grey.shape) / 2)).T
        one, zero = np.ones_like(x), np.zeros_like(x)
        moves = np.array([[one, zero, x, -y], [zero, one, y, x]]).transpose(2, 0, 1)  # of each, by the four unknowns
        terms, shifts = np.einsum("nd,ndu->nu", ways, moves), shifts * mm_per_px
        samples = np.random.default_rng(0).integers(len(shifts), size=(TRIALS, 4))
        trials = np.vstack([np.zeros(4), _solved(terms[samples], shifts[samples], 1e-3)])
        # By closeness, not by count: a fit that bends to take in a few strays must not beat an exact one.
        misses = np.minimum(np.abs(trials @ terms.T - shifts), search.slack_mm)
        agree = ~np.isin(numbers, numbers[misses[misses.sum(axis=1).argmin()] >= search.slack_mm])
        if agree.mean() < LEAST_SHARE:
            return NO_MOTION_FOUND
        drift = np.linalg.norm(moves[agree] @ _solved(terms[agree], shifts[agree], 0.05), axis=1).max()
        return Motion(float(drift), self._support(agreeing := np.unique(numbers[agree])), agreeing)

    def _look(self, grey: np.ndarray, reach: int, alike: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each equation: its landmark's number, a direction, and the pixels that the landmark moved that way."""
        rows = []
        for number, (ways, slopes) in enumerate(self._gradients):
            tile = self.pixels[number]
            likeness, shift, there = tiles.find(tile, self.corners[number], grey, (reach, reach))
            least = max(ALIKE_EDGE if len(ways) == 1 else alike, (self.repeats[number] + 0.03) * self.confirmed)
            (mean, spread), (own_mean, own_spread) = (np.ravel(cv2.meanStdDev(one)).tolist() for one in (there, tile))
            if likeness > least and spread > 0.1:
                # What is left over, to first order, is the fraction of a pixel.
                rest = (tile - own_mean - (there - mean) * (own_spread / spread)).ravel()
                along = ways @ shift + slopes @ rest / (slopes**2).sum(axis=1)
                rows += [(number, *way, distance) for way, distance in zip(ways, along, strict=True)]
        table = np.reshape(rows, (-1, 4))
        return table[:, 0].astype(int), table[:, 1:3], table[:, 3]


def _gradient(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The directions (1 or 2, 2) that a landmark fixes, and its slopes (1 or 2, pixels) along them."""
    slopes = np.reshape(np.gradient(tile)[::-1], (2, -1))
    strengths, ways = np.linalg.eigh(slopes @ slopes.T)
    ways = ways.T[strengths > EDGE * strengths[1]]
    return ways, ways @ slopes


def _reduced(frame: np.ndarray, factor: int) -> np.ndarray:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _solved(terms: np.ndarray, values: np.ndarray, damping: float) -> np.ndarray:
    """Least squares, of one system or a stack. Damping keeps at zero what the equations leave open."""
    across = terms.swapaxes(-1, -2)
    return np.linalg.solve(across @ terms + damping * np.eye(4), across @ values[..., None])[..., 0]
