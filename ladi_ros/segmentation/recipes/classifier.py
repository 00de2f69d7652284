"""What every pixel classifier offers, and the table of methods."""

import importlib
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from ladi_ros.errors import LadiError


class Classifier(Protocol):
    """A trained model, made of plain arrays. Features are float32, a row a pixel; labels are uint8 classes."""

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> "Classifier": ...

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier": ...

    def arrays(self) -> dict[str, np.ndarray]: ...

    def predict(self, features: np.ndarray) -> np.ndarray: ...


METHODS = {
    "mlp_pca": "mlp.MlpPca",
    "mlp": "other_classifiers.Mlp",
    "knn": "other_classifiers.Knn",
    "svm": "other_classifiers.Svm",
    "gmm": "other_classifiers.Gmm",
}


def classifier_type(method: str) -> type[Classifier]:
    if method not in METHODS:
        raise LadiError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    module, name = METHODS[method].split(".")
    return getattr(importlib.import_module(f"ladi_ros.segmentation.recipes.{module}"), name)
