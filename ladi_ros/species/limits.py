"""How far from a species' training images an image may lie and still get its name.

Distances are root mean squares over the features, in their spreads, to the nearest image of a species.
"""

import numpy as np
from scipy import spatial

KIN_NAMED = 0.9
STRANGERS_MISNAMED = 0.05
LEAST_REACH = 1.5  # two specimens that each stray by one spread are about this far apart


def distances(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """From each row to the nearest known one. Both are (images, features), in spreads."""
    return spatial.distance.cdist(rows, known).min(axis=1) / np.sqrt(rows.shape[1])


def limits(rows: np.ndarray, classes: np.ndarray, specimens: np.ndarray) -> np.ndarray:
    """One limit for each class, from rows in spreads with each one's class and specimen as numbers from 0.

    Leaving out each specimen shows how far a limit must reach to name new hides. Leaving out each species shows how
    far it may reach before it misnames them, and that bound wins.
    """
    weights = 1 / np.bincount(specimens)[specimens]  # each specimen counts once
    to_kin = np.full(len(rows), np.nan)
    for specimen in np.unique(specimens):
        own = specimens == specimen
        if (kin := (classes == classes[own][0]) & ~own).any():
            to_kin[own] = distances(rows[own], rows[kin])
    tested = ~np.isnan(to_kin)
    needed = max(LEAST_REACH, _quantile(to_kin[tested], weights[tested], KIN_NAMED) if tested.any() else 0)
    allowed = []
    for label in np.unique(classes):
        others = classes != label
        nearest = _quantile(distances(rows[others], rows[~others]), weights[others], STRANGERS_MISNAMED)
        # The next stranger may come nearer than these did, and the likelier so the fewer they were.
        allowed.append(nearest * (1 - 1 / (1 + weights[others].sum())))
    return np.minimum(needed, allowed)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), share * weights.sum())])
