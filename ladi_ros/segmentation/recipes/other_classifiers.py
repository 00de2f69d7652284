"""The four classifiers that the paper compares MLP_PCA with, at its settings.

scikit-learn trains them and plain arrays run them. It is imported only to train, because it is slow to load.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logsumexp

from ladi_ros.segmentation.recipes.mlp import BAND, HIDDEN_LAYERS, ITERATIONS, Network

LEARNING_RATE, NEIGHBOURS, PENALTY = 0.1, 3, 0.1
COMPONENTS = 3  # Gaussians for each class; the paper gives no number


def _train(estimator: Any, *data: np.ndarray) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the number of iterations is fixed
        return estimator.fit(*data)


class Mlp(Network):
    """The same network as MLP_PCA's, on the features as they are, trained by gradient descent."""

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> Network:
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            HIDDEN_LAYERS,
            activation="tanh",
            solver="sgd",
            learning_rate_init=LEARNING_RATE,
            max_iter=ITERATIONS,
            n_iter_no_change=ITERATIONS,
            random_state=0,
        )
        width = features.shape[1]
        return cls.from_sklearn(_train(network, features, labels), np.eye(width), np.zeros(width))


@dataclass(frozen=True, eq=False)
class _Stored:
    """A classifier whose fields are all arrays, and which gives each class a score."""

    classes: np.ndarray

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Any:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def predict(self, features: np.ndarray) -> np.ndarray:
        labels = np.empty(len(features), np.uint8)
        for start in range(0, len(features), BAND):
            labels[start : start + BAND] = self.classes[self._scores(features[start : start + BAND]).argmax(1)]
        return labels

    def _scores(self, features: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Knn(_Stored):
    examples: np.ndarray
    labels: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> "Knn":
        return cls(np.unique(labels), features, labels)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.examples)

    def _scores(self, features: np.ndarray) -> np.ndarray:
        _, nearest = self._tree.query(features, min(NEIGHBOURS, len(self.labels)))
        return (self.labels[nearest][..., None] == self.classes).sum(1)


@dataclass(frozen=True, eq=False)
class Svm(_Stored):
    """RBF kernel. Each pair of classes has a decision function, and casts one vote."""

    vectors: np.ndarray
    weights: np.ndarray  # a row for each support vector, a column for each pair
    biases: np.ndarray
    gamma: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> "Svm":
        from sklearn.svm import SVC

        # A step of libsvm moves two samples, so this many steps make one pass over them, like an epoch.
        steps = ITERATIONS * len(features) // 2
        gamma = 1 / (features.shape[1] * float(features.var()) + 1e-12)
        return cls.from_sklearn(_train(SVC(C=PENALTY, gamma=gamma, max_iter=steps), features, labels))

    @classmethod
    def from_sklearn(cls, svc: Any) -> "Svm":
        owner = np.repeat(np.arange(len(svc.classes_)), svc.n_support_)
        pairs = combinations(range(len(svc.classes_)), 2)
        weights = np.column_stack(
            [svc.dual_coef_[j - 1] * (owner == i) + svc.dual_coef_[i] * (owner == j) for i, j in pairs]
        )
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns the two-class function round
        numbers = (svc.support_vectors_, sign * weights, sign * svc.intercept_, svc.gamma)
        return cls(svc.classes_.astype(np.uint8), *(np.asarray(array, np.float32) for array in numbers))

    def _scores(self, features: np.ndarray) -> np.ndarray:
        kernel = features @ (2 * self.gamma * self.vectors.T)
        kernel -= self.gamma * (features**2).sum(1, keepdims=True)
        kernel -= self.gamma * (self.vectors**2).sum(1)
        first_wins = np.exp(kernel, out=kernel) @ self.weights + self.biases > 0
        winners = np.where(first_wins, *np.triu_indices(len(self.classes), 1))
        return (winners[..., None] == np.arange(len(self.classes))).sum(1)


@dataclass(frozen=True, eq=False)
class Gmm(_Stored):
    """A mixture of Gaussians for each class. The likeliest class wins."""

    means: np.ndarray  # class, component, feature
    whitening: np.ndarray  # Cholesky factors of the precisions
    log_weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> "Gmm":
        from sklearn.mixture import GaussianMixture

        classes, mixtures = np.unique(labels), []
        for label in classes:
            rows = features[labels == label].astype(float)
            # 8-bit colours say nothing finer than a grey level.
            mixture = GaussianMixture(COMPONENTS, reg_covar=255.0**-2, max_iter=ITERATIONS, random_state=0)
            mixtures.append(_train(mixture, np.resize(rows, (max(len(rows), COMPONENTS), rows.shape[1]))))
        means, whitening, weights = (
            np.array([getattr(mixture, name) for mixture in mixtures], np.float32)
            for name in ("means_", "precisions_cholesky_", "weights_")
        )
        return cls(classes, means, whitening, np.log(weights) + np.log(whitening.diagonal(0, 2, 3)).sum(-1))

    def _scores(self, features: np.ndarray) -> np.ndarray:
        white = self.whitening.swapaxes(2, 3) @ (features.T - self.means[..., None])
        return logsumexp(self.log_weights[..., None] - 0.5 * (white**2).sum(2), axis=1).T
