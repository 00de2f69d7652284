"""The paper's three tables, judged on specimens and species that training never saw."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ladi_ros.errors import LadiError
from ladi_ros.species.analysis import Analysis
from ladi_ros.species.model import UNKNOWN, Model, Sample, as_rows, classify, train

FOLDS = 5
SHUFFLES = 10


@dataclass(frozen=True)
class Validation:
    """An `unknown` counts as a miss. Precision, recall, specificity and F-score are means over the tested species."""

    folds: list[dict[str, float]]
    overall: dict[str, float]
    confusion: dict[str, dict[str, int]]  # true species, then answer
    untested: list[str]  # species with one specimen, which cannot be both taught and left out
    out_of_bag_error: float | None
    importance: dict[str, float]  # the share of right votes that is lost when a feature is shuffled
    untrained: dict[str, dict[str, int]]  # as confusion, with the true species left out of training; needs three


def against_mask(analysis: Analysis, true: np.ndarray) -> dict[str, float]:
    """The overlap with a mask of the true pores, and by what share the density is off."""
    pores = ndimage.label(true, np.ones((3, 3)))[1]
    density_error = abs(len(analysis.pores) - pores) / max(pores, 1)
    return overlap(analysis.mask(true.shape), true) | {"density_error": density_error}


def overlap(found: np.ndarray, true: np.ndarray) -> dict[str, float]:
    """Zijdenbos's similarity index, the area error rate and the overlap error of two masks."""
    both, either = int(np.sum(found & true)), int(np.sum(found | true))
    return {
        "zsi": 2 * both / (both + either) if either else 1.0,
        "aer": (either - both) / max(int(true.sum()), 1),
        "oe": 1 - both / either if either else 0.0,
    }


def split(samples: Sequence[Sample]) -> list[set[tuple[str, str]]]:
    """Each fold's species and specimens. There are fewer folds if a species has too few specimens to be in all."""
    herds: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for species, specimen in sorted({(sample.species, sample.specimen) for sample in samples if not sample.fault}):
        herds[species].append((species, specimen))
    testable = {species: herd for species, herd in herds.items() if len(herd) > 1}
    if not testable:
        raise LadiError("no species has two specimens with usable images, so none can be left out to test on")
    count = min(FOLDS, *map(len, testable.values()))
    dealt = [specimen for herd in testable.values() for specimen in herd]
    unusable = {(sample.species, sample.specimen) for sample in samples if sample.species in testable} - set(dealt)
    return [set((dealt + sorted(unusable))[fold::count]) for fold in range(count)]


def cross_validate(samples: Sequence[Sample], feature_set: str) -> Validation:
    whole = train(samples, feature_set)
    pool = as_rows([sample.features for sample in whole.samples], whole.feature_names)
    answers, losses = [], []
    for fold in split(samples):
        tested = [sample for sample in samples if (sample.species, sample.specimen) in fold]
        model = train([sample for sample in samples if (sample.species, sample.specimen) not in fold], feature_set)
        answers.append([(sample.species, classify(sample.features, sample.fault, model).species) for sample in tested])
        losses.append(_votes_lost(model, [sample for sample in tested if not sample.fault], pool))
    pairs = [pair for fold_answers in answers for pair in fold_answers]
    confusion = {
        true: {answer: pairs.count((true, answer)) for answer in (*whole.species, UNKNOWN)}
        for true in sorted({true for true, _ in pairs})
    }
    return Validation(
        [scores(fold_answers) for fold_answers in answers],
        scores(pairs),
        confusion,
        sorted({sample.species for sample in samples} - confusion.keys()),
        whole.out_of_bag_error,
        dict(zip(whole.feature_names, np.hstack(losses).mean(axis=1).tolist(), strict=True)),
        {name: _untrained(name, samples, feature_set, whole) for name in whole.species if len(whole.species) > 2},
    )


def _untrained(species: str, samples: Sequence[Sample], feature_set: str, whole: Model) -> dict[str, int]:
    """How often each answer is given for a species by a model of the others."""
    model = train([sample for sample in samples if sample.species != species], feature_set)
    answers = [classify(one.features, one.fault, model).species for one in samples if one.species == species]
    return {answer: answers.count(answer) for answer in (*whole.species, UNKNOWN)}


def scores(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """From pairs of true species and answer."""
    true, answers = np.array(pairs).T
    species = np.unique(true)[:, None]
    is_it, called_it = true == species, answers == species
    hits = (is_it & called_it).sum(axis=1)
    false_alarms = (~is_it & called_it).sum(axis=1)
    return {
        "images": len(pairs),
        "accuracy": float(np.mean(true == answers)),
        "wrong": float(np.mean((true != answers) & (answers != UNKNOWN))),
        "unknown": float(np.mean(answers == UNKNOWN)),
        "precision": float(np.mean(hits / np.maximum(called_it.sum(axis=1), 1))),
        "recall": float(np.mean(hits / is_it.sum(axis=1))),
        "specificity": float(np.mean(1 - false_alarms / np.maximum((~is_it).sum(axis=1), 1))),
        "f_score": float(np.mean(2 * hits / (is_it.sum(axis=1) + called_it.sum(axis=1)))),
    }


def _votes_lost(model: Model, tested: Sequence[Sample], pool: np.ndarray) -> np.ndarray:
    """By feature and tested image, when that feature is taken from random images in the pool."""
    rng = np.random.default_rng(0)
    rows = np.repeat(as_rows([sample.features for sample in tested], model.feature_names), SHUFFLES, axis=0)
    right = np.arange(len(rows)), np.repeat([model.species.index(sample.species) for sample in tested], SHUFFLES)
    before, lost = model.probabilities(rows)[right], []
    for column in range(rows.shape[1]):
        shuffled = rows.copy()
        shuffled[:, column] = rng.choice(pool[:, column], len(rows))
        lost.append(before - model.probabilities(shuffled)[right])
    return np.array(lost)
