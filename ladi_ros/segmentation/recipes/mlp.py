"""MLP_PCA: PCA, two tanh layers and softmax. scikit-learn trains it; plain arrays run it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

HIDDEN_LAYERS = (16, 16)
ITERATIONS = 200
Net = TypeVar("Net", bound="Network")
BAND = 2048  # rows at a time, so that the hidden layers stay in the processor's cache


def train_pipeline(features: np.ndarray, labels: np.ndarray, iterations: int = ITERATIONS) -> Any:
    # Imported here because inspecting with a recipe does not need scikit-learn, which is slow to load.
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from threadpoolctl import threadpool_limits

    network = MLPClassifier(HIDDEN_LAYERS, "tanh", solver="lbfgs", alpha=0.1, max_iter=iterations, random_state=0)
    # The jitter keeps whitening finite where a feature is constant, as in a grey picture.
    jittered = features + np.random.default_rng(0).normal(0, 0.01 * features.std() + 1e-6, features.shape)
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        return make_pipeline(PCA(whiten=True, svd_solver="full"), network).fit(jittered.astype(np.float32), labels)


@dataclass(frozen=True, eq=False)
class Network:
    """Three affine layers with tanh between them. Softmax keeps the order of the scores, so it is left out."""

    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    classes: np.ndarray

    @classmethod
    def from_sklearn(cls: type[Net], network: Any, scale: np.ndarray, shift: np.ndarray) -> Net:
        """Fold the step before the network, `features @ scale + shift`, into its first layer."""
        weights, biases = list(network.coefs_), list(network.intercepts_)
        weights[0], biases[0] = scale @ weights[0], shift @ weights[0] + biases[0]
        if len(network.classes_) == 2:  # scikit-learn keeps one logistic output for two classes
            weights[-1], biases[-1] = weights[-1] * (0, 1), biases[-1] * (0, 1)
        return cls(
            tuple(w.astype(np.float32) for w in weights),
            tuple(b.astype(np.float32) for b in biases),
            network.classes_.astype(np.uint8),
        )

    @classmethod
    def from_arrays(cls: type[Net], arrays: Mapping[str, np.ndarray]) -> Net:
        layers = range(len(HIDDEN_LAYERS) + 1)
        weights, biases = (tuple(arrays[f"{name}{layer}"] for layer in layers) for name in ("weights", "biases"))
        return cls(weights, biases, arrays["classes"])

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {f"weights{layer}": array for layer, array in enumerate(self.weights)}
        biases = {f"biases{layer}": array for layer, array in enumerate(self.biases)}
        return {**weights, **biases, "classes": self.classes}

    def predict(self, features: np.ndarray) -> np.ndarray:
        best = np.empty(len(features), np.intp)
        for start in range(0, len(features), BAND):
            values = features[start : start + BAND].T
            for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
                values = weights.T @ (np.tanh(values, out=values) if layer else values)
                values += biases[:, None]
            best[start : start + BAND] = values.argmax(0)
        return self.classes[best]


class MlpPca(Network):
    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, iterations: int = ITERATIONS) -> "MlpPca":
        return cls.from_pipeline(train_pipeline(features, labels, iterations))

    @classmethod
    def from_pipeline(cls, pipeline: Any) -> "MlpPca":
        pca, network = pipeline[0], pipeline[-1]
        scale = pca.components_.T / np.sqrt(pca.explained_variance_)
        return cls.from_sklearn(network, scale, -pca.mean_ @ scale)
