"""Training a species model, and naming a micrograph's species with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.species import forest
from ladi_ros.species.analysis import Analysis, blurred
from ladi_ros.species.features import FEATURE_SETS, FEATURES

UNKNOWN = "unknown"
TREES = 300
SHARP_ENOUGH = 2.3  # below this, the small pores of real grain fade and the answer changes
LEAST_VOTE = 0.45
LEAST_LEAD = 0.1
FARTHEST = 1.5  # spreads from the species' nearest training image, as the root mean square over the features


@dataclass(frozen=True)
class Sample:
    """One image of a known species. With a fault, it is left out of training."""

    species: str
    specimen: str
    features: Mapping[str, float]
    fault: Reason | None = None


@dataclass(frozen=True)
class Answer:
    species: str  # UNKNOWN if there is a reason
    probabilities: dict[str, float]  # shares of the trees' votes; all 0 for an image that cannot be judged
    features: Mapping[str, float]
    reason: Reason | None = None


@dataclass(frozen=True)
class Model:
    feature_names: tuple[str, ...]
    spread: np.ndarray
    samples: tuple[Sample, ...]
    trees: tuple[forest.Tree, ...]
    out_of_bag_error: float | None  # None if no species has two specimens

    @property
    def species(self) -> list[str]:
        return sorted({sample.species for sample in self.samples})

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return forest.votes(self.trees, rows, len(self.species)).mean(axis=0)

    def usual_range(self, species: str, feature: str) -> tuple[float, float]:
        """The middle nine tenths of the training images."""
        values = [sample.features[feature] for sample in self.samples if sample.species == species]
        low, high = np.quantile(values, (0.05, 0.95))
        return float(low), float(high)


def as_rows(measured: Sequence[Mapping[str, float]], names: Sequence[str]) -> np.ndarray:
    return np.array([[FEATURES[name].comparable(features[name]) for name in names] for features in measured])


def train(samples: Sequence[Sample], feature_set: str = "pattern", trees: int = TREES) -> Model:
    samples = [sample for sample in samples if not sample.fault]
    species, classes = np.unique([sample.species for sample in samples], return_inverse=True)
    if len(species) < 2:
        raise LadiError(f"training needs usable images of at least two species; found {', '.join(species) or 'none'}")
    if UNKNOWN in map(str.casefold, species):
        raise LadiError(f"no species can be called {UNKNOWN}, which is the answer in doubt")
    names = FEATURE_SETS[feature_set]
    rows = as_rows([sample.features for sample in samples], names)
    specimens = np.unique([f"{sample.species}/{sample.specimen}" for sample in samples], return_inverse=True)[1]
    spread = np.array([FEATURES[name].spread for name in names])
    grown, out_of_bag = forest.grow(rows, classes, specimens, spread, trees)
    tally = (forest.votes(grown, rows, len(species)) * out_of_bag[..., None]).sum(axis=0)
    wrong = (tally.argmax(axis=1) != classes)[out_of_bag.any(axis=0)]
    return Model(names, spread, tuple(samples), tuple(grown), float(wrong.mean()) if wrong.size else None)


def identify(analysis: Analysis, model: Model) -> Answer:
    return classify(analysis.features, analysis.fault, model)


def classify(features: Mapping[str, float], fault: Reason | None, model: Model) -> Answer:
    needed = min(SHARP_ENOUGH, 0.8 * min(sample.features["sharpness"] for sample in model.samples))
    if not fault and features["sharpness"] < needed:
        fault = blurred(features["sharpness"], needed)
    if fault:
        return Answer(UNKNOWN, dict.fromkeys(model.species, 0.0), features, fault)
    row = as_rows([features], model.feature_names)
    shares = dict(zip(model.species, model.probabilities(row)[0].tolist(), strict=True))
    first, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    kin = [sample for sample in model.samples if sample.species == first]
    known = as_rows([sample.features for sample in kin], model.feature_names)
    nearest = min((row - known) / model.spread, key=np.linalg.norm)
    # As in a prediction interval: the fewer the specimens, the less of the species' range they show.
    limit = FARTHEST * np.sqrt(1 + 1 / len({sample.specimen for sample in kin}))
    reason = None
    if np.sqrt(np.mean(nearest**2)) > limit:
        oddest = model.feature_names[np.abs(nearest).argmax()]
        reason = Reason("unlike", f"unlike anything trained, above all in {oddest} ({features[oddest]:.4g})")
    elif shares[first] < LEAST_VOTE or shares[first] - shares[second] < LEAST_LEAD:
        reason = Reason(
            "undecided", f"undecided between {first} ({shares[first]:.0%}) and {second} ({shares[second]:.0%})"
        )
    return Answer(UNKNOWN if reason else first, shares, features, reason)
