"""How leather has given between two layings, and how sure that is: a Gaussian process over the hide.

How far and how smoothly it gives is not known beforehand. Each is read from the evidence, so a hide that was moved
as one piece leaves almost no doubt, and one whose rim is pulled about leaves much doubt in its middle.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist

REACHES = (0.17, 0.24, 0.34, 0.48, 0.7, 1.0, 1.5)  # over which leather moves together, in hide sizes
GIVES_MM = 0.03 * 2.0 ** np.arange(12)
FINE_SHARE, FINE_REACH = 0.03, 0.4  # a second, smaller give over a shorter reach, which the rim may not show
SWELL_MM = 0.5  # other light moves a traced rim in or out all round
FREE_MM = 50.0  # the give of the hide as one piece


@dataclass(frozen=True)
class Evidence:
    """At `places` (n, 2) the leather has moved by `moves` (n,) along unit `ways` (n, 2), give or take `errors` (n,)."""

    places: np.ndarray
    ways: np.ndarray
    moves: np.ndarray
    errors: np.ndarray
    swell: np.ndarray  # (n,): what each move gains if the whole rim is traced 1 mm further out

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Prior:
    """What is expected of the leather. Lengths are in mm; `size` is the root of the hide's area."""

    centre: np.ndarray
    size: float
    reach: float = 0.48
    give_mm: float = 5.0

    def shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The covariance (n, m) of the give in any one direction, between points (n, 2) and (m, 2)."""
        apart = cdist(one, other, "sqeuclidean") * (-0.5 / (self.reach * self.size) ** 2)
        return self.give_mm**2 * (np.exp(apart) + FINE_SHARE**2 * np.exp(np.maximum(apart / FINE_REACH**2, -50)))

    def rigid(self, places: np.ndarray, ways: np.ndarray) -> np.ndarray:
        """How far (n, 3) a shift in x, one in y and a small turn carry each place along its way."""
        around = (places - self.centre)[:, ::-1] * (-1, 1) / self.size
        return FREE_MM * np.column_stack([ways, (ways * around).sum(1)])


class Stretch:
    """The smooth field of moves that the evidence and the prior imply."""

    def __init__(self, evidence: Evidence, prior: Prior) -> None:
        self.evidence, self.prior = evidence, prior
        places, ways = evidence.places, evidence.ways
        self._rigid = prior.rigid(places, ways)
        covariance = prior.shared(places, places) * (ways @ ways.T) + self._rigid @ self._rigid.T
        covariance += SWELL_MM**2 * np.outer(evidence.swell, evidence.swell)
        self._root = cholesky(covariance + np.diag(evidence.errors**2), lower=True, check_finite=False)
        self._weights = cho_solve((self._root, True), evidence.moves, check_finite=False)

    @classmethod
    def likeliest(cls, evidence: Evidence, start: Prior) -> "Stretch":
        """With the reach and the give that explain the evidence best, climbing from those of `start`."""
        tried: dict[tuple[int, int], Stretch] = {}
        here, best = None, (REACHES.index(start.reach), int(np.abs(GIVES_MM - start.give_mm).argmin()))
        while here != best:
            here = best
            for reach, give in np.add(here, [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)]).tolist():
                if (reach, give) not in tried and 0 <= reach < len(REACHES) and 0 <= give < len(GIVES_MM):
                    tried[reach, give] = cls(evidence, Prior(start.centre, start.size, REACHES[reach], GIVES_MM[give]))
            best = max(tried, key=lambda key: tried[key].log_likelihood)
        return tried[best]

    @cached_property
    def log_likelihood(self) -> float:
        return float(-self.evidence.moves @ self._weights / 2 - np.log(self._root.diagonal()).sum())

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Where points (n, 2) come to lie, in mm."""
        give = self.prior.shared(points, self.evidence.places) @ (self._weights[:, None] * self.evidence.ways)
        x, y, turn = FREE_MM * self._weights @ self._rigid
        return points + give + (x, y) + turn * (points - self.prior.centre)[:, ::-1] * (-1, 1) / self.prior.size

    def doubt(self, points: np.ndarray) -> np.ndarray:
        """The standard deviation (n,) of that, in mm, in the direction where it is largest."""
        shared, own, explained = self.prior.shared(self.evidence.places, points), [], []
        for way in np.eye(2):
            own.append(self.prior.rigid(points, np.broadcast_to(way, points.shape)).T)
            covariance = shared * (self.evidence.ways @ way)[:, None] + self._rigid @ own[-1]
            explained.append(solve_triangular(self._root, covariance, lower=True, check_finite=False))
        left = np.einsum("akn,bkn->nab", own, own) - np.einsum("akn,bkn->nab", explained, explained)
        variance = np.linalg.eigvalsh(left)[:, 1] + self.prior.shared(points[:1], points[:1]).ravel()
        return np.sqrt(variance.clip(0))
