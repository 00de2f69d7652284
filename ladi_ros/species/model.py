"""Training a species model, and naming a micrograph's species with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.species import forest
from ladi_ros.species.analysis import INDISTINCT, LEARNED, Analysis, blurred
from ladi_ros.species.features import FEATURE_SETS, FEATURES
from ladi_ros.species.limits import distances, limits

UNKNOWN = "unknown"
TREES = 300
SHARP_ENOUGH = 2.3  # below this, the small pores of real grain fade and the answer changes
CLEAR_ENOUGH = 0.65  # below this, the density of simulated grain is often off by half
LEAST_VOTE = 0.45
LEAST_LEAD = 0.1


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

    @property
    def was_judged(self) -> bool:
        return any(self.probabilities.values())


@dataclass(frozen=True)
class Model:
    pore_finder: str  # the one that measured the samples, and so must measure what is compared with them
    feature_names: tuple[str, ...]
    spread: np.ndarray
    samples: tuple[Sample, ...]
    trees: tuple[forest.Tree, ...]
    out_of_bag_error: float | None  # None if no species has two specimens

    @property
    def species(self) -> list[str]:
        return sorted({sample.species for sample in self.samples})

    @cached_property
    def limits(self) -> dict[str, float]:
        """For each species, the distance beyond which an image is unlike it."""
        rows = as_rows([sample.features for sample in self.samples], self.feature_names)
        return dict(zip(self.species, limits(rows / self.spread, *_numbered(self.samples)).tolist(), strict=True))

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return forest.votes(self.trees, rows, len(self.species)).mean(axis=0)

    def usual_range(self, species: str, feature: str) -> tuple[float, float]:
        """The middle nine tenths of the training images."""
        values = [sample.features[feature] for sample in self.samples if sample.species == species]
        low, high = np.quantile(values, (0.05, 0.95))
        return float(low), float(high)


def as_rows(measured: Sequence[Mapping[str, float]], names: Sequence[str]) -> np.ndarray:
    return np.array([[FEATURES[name].comparable(features[name]) for name in names] for features in measured])


def _numbered(samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's species and specimen, as numbers in the order of their names."""
    classes = np.unique([sample.species for sample in samples], return_inverse=True)[1]
    return classes, np.unique([f"{sample.species}/{sample.specimen}" for sample in samples], return_inverse=True)[1]


def train(
    samples: Sequence[Sample], feature_set: str = "pattern", trees: int = TREES, pore_finder: str = LEARNED
) -> Model:
    samples = [sample for sample in samples if not sample.fault]
    species = sorted({sample.species for sample in samples})
    if len(species) < 2:
        raise LadiError(f"training needs usable images of at least two species; found {', '.join(species) or 'none'}")
    if UNKNOWN in map(str.casefold, species):
        raise LadiError(f"no species can be called {UNKNOWN}, which is the answer in doubt")
    names = FEATURE_SETS[feature_set]
    rows = as_rows([sample.features for sample in samples], names)
    classes, specimens = _numbered(samples)
    spread = np.array([FEATURES[name].spread for name in names])
    grown, out_of_bag = forest.grow(rows, classes, specimens, spread, trees)
    tally = (forest.votes(grown, rows, len(species)) * out_of_bag[..., None]).sum(axis=0)
    wrong = (tally.argmax(axis=1) != classes)[out_of_bag.any(axis=0)]
    return Model(pore_finder, names, spread, tuple(samples), tuple(grown), float(wrong.mean()) if wrong.size else None)


def identify(analysis: Analysis, model: Model) -> Answer:
    return classify(analysis.features, analysis.fault, model)


def classify(features: Mapping[str, float], fault: Reason | None, model: Model) -> Answer:
    needed = min(SHARP_ENOUGH, 0.8 * min(sample.features["sharpness"] for sample in model.samples))
    if not fault and features["sharpness"] < needed:
        fault = blurred(features["sharpness"], needed)
    if not fault and model.pore_finder == LEARNED:
        needed = min(CLEAR_ENOUGH, 0.9 * min(sample.features["clarity"] for sample in model.samples))
        fault = INDISTINCT if features["clarity"] < needed else None
    if fault:
        return Answer(UNKNOWN, dict.fromkeys(model.species, 0.0), features, fault)
    row = as_rows([features], model.feature_names)
    shares = dict(zip(model.species, model.probabilities(row)[0].tolist(), strict=True))
    first, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    kin = as_rows([sample.features for sample in model.samples if sample.species == first], model.feature_names)
    reason = None
    if shares[first] < LEAST_VOTE or shares[first] - shares[second] < LEAST_LEAD:
        reason = Reason(
            "undecided", f"undecided between {first} ({shares[first]:.0%}) and {second} ({shares[second]:.0%})"
        )
    if distances(row / model.spread, kin / model.spread)[0] > model.limits[first]:
        oddest = model.feature_names[np.abs(min((row - kin) / model.spread, key=np.linalg.norm)).argmax()]
        text = f"unlike anything trained; most like {first}, but not in {oddest} ({features[oddest]:.4g})"
        reason = Reason("unlike", text)
    return Answer(UNKNOWN if reason else first, shares, features, reason)


def together(answers: Sequence[Answer]) -> Answer:
    """One answer for one or more images of a hide: most of those that can be judged name it, and none names another."""
    judged = [answer for answer in answers if answer.was_judged]
    if not judged:
        return answers[-1]
    shares = {name: float(np.mean([one.probabilities[name] for one in judged])) for name in judged[0].probabilities}
    features = {name: float(np.median([one.features[name] for one in judged])) for name in judged[0].features}
    names = sorted({answer.species for answer in judged if not answer.reason})
    doubts = [answer.reason for answer in judged if answer.reason]
    if len(names) > 1:
        return Answer(UNKNOWN, shares, features, Reason("undecided", f"the images show {' and '.join(names)}"))
    if 2 * len(doubts) >= len(judged):
        return Answer(UNKNOWN, shares, features, doubts[-1])
    return Answer(names[0], shares, features)
