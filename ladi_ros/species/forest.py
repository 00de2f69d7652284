"""A random forest as plain numbers, grown so that specimens count, and not their images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeClassifier

LEAF = -1
DRAWS_PER_SPECIES = 60


@dataclass(frozen=True)
class Tree:
    """For each node: go left if row[feature] <= threshold. Children follow their parent; a leaf has left == LEAF."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    vote: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        nodes = np.zeros(len(rows), int)
        while (moving := np.flatnonzero(self.left[nodes] != LEAF)).size:
            at = nodes[moving]
            goes_left = rows[moving, self.feature[at]] <= self.threshold[at]
            nodes[moving] = np.where(goes_left, self.left[at], self.right[at])
        return self.vote[nodes]

    def is_sound(self, features: int, classes: int) -> bool:
        """Whether every walk ends at a leaf, within the arrays."""
        size = self.left.size
        if not size or any(array.shape != (size,) for array in vars(self).values()):
            return False
        own = np.flatnonzero(self.left != LEAF)
        children = np.array([self.left[own], self.right[own]])
        return bool(
            ((own < children) & (children < size)).all()
            and np.isin(self.feature[own], range(features)).all()
            and np.isin(self.vote, range(classes)).all()
            and np.isfinite(self.threshold).all()
        )


def grow(
    rows: np.ndarray, classes: np.ndarray, specimens: np.ndarray, spread: np.ndarray, size: int
) -> tuple[list[Tree], np.ndarray]:
    """The trees, and for each tree which rows were out of its bag.

    Each tree gets a bootstrap of every species' specimens, and the same number of draws for each species. Draws are
    scattered by `spread`, so that borders fall midway between species even when specimens are few.
    """
    rng = np.random.default_rng(0)
    rows_of = [np.flatnonzero(specimens == specimen) for specimen in range(specimens.max() + 1)]
    herds = [np.unique(specimens[classes == label]) for label in range(classes.max() + 1)]
    draws = max(DRAWS_PER_SPECIES, *(len(herd) for herd in herds))
    trees, out_of_bag = [], []
    for seed in range(size):
        bag = np.concatenate([np.resize(rng.choice(herd, len(herd)), draws) for herd in herds])
        picks = [
            rows_of[specimen][int(u * len(rows_of[specimen]))]
            for specimen, u in zip(bag, rng.random(len(bag)), strict=True)
        ]
        scattered = rng.normal(rows[picks], spread)
        learner = DecisionTreeClassifier(criterion="gini", max_features="sqrt", min_samples_leaf=3, random_state=seed)
        tree = learner.fit(scattered, classes[picks]).tree_
        vote = tree.value[:, 0].argmax(axis=1)
        trees.append(Tree(tree.feature, tree.threshold.round(5), tree.children_left, tree.children_right, vote))
        out_of_bag.append(~np.isin(specimens, bag))
    return trees, np.array(out_of_bag)


def votes(trees: Sequence[Tree], rows: np.ndarray, classes: int) -> np.ndarray:
    """One-hot votes, indexed by tree, row and class."""
    return np.eye(classes)[[tree.predict(rows) for tree in trees]]
