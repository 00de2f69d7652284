"""Things that belong together because pairs of them do."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components


def group_numbers(pairs: np.ndarray, count: int) -> np.ndarray:
    """For each of so many things, a number that it shares with all that these (2, n) pairs link it to."""
    links = coo_matrix((np.ones(pairs.shape[1], bool), tuple(pairs)), (count, count))
    return connected_components(links, directed=False)[1]


def groups(pairs: np.ndarray, count: int, fewest: int) -> list[np.ndarray]:
    """The members of each group that has at least so many."""
    group = group_numbers(pairs, count)
    return [np.flatnonzero(group == number) for number in np.flatnonzero(np.bincount(group) >= fewest)]
