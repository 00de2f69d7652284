"""The paper's experiment: five classifiers on the enhanced RGB of labelled pictures, lot by lot."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ladi_ros.comparison.augmentation import augmented
from ladi_ros.comparison.metrics import confusion
from ladi_ros.errors import LadiError
from ladi_ros.hide import UNLABELLED
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.imaging.reading import IMAGE_SUFFIXES, read_image, read_labels
from ladi_ros.segmentation.recipes.classifier import METHODS, Classifier, classifier_type
from ladi_ros.segmentation.recipes.colour_table import colour_features

T = TypeVar("T")

MASK_SUFFIX = ".mask.png"
PARTS = 10  # the paper trains on a tenth of its pictures and tests on the rest
TRAINING_PIXELS = 2000  # of each class
TEST_PIXELS = 20_000  # of each class in each picture and each of its copies
TIMED_PIXELS = 50_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Pixels drawn class by class, so that thin ink is well covered. Each stands for `weights` pixels."""

    colours: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    picture_pixels: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One method, trained on some pictures of a lot and tested on all the others."""

    method: str
    classifier: Classifier
    trained_on: tuple[Path, ...]
    tested_on: tuple[Path, ...]
    counts: np.ndarray
    training_s: float
    segmentation_s: float  # for one whole picture, pixel by pixel, scaled up from TIMED_PIXELS


def mask_path(image: Path) -> Path:
    return image.with_name(image.stem + MASK_SUFFIX)


def find_lots(folder: Path) -> dict[str, list[Path]]:
    """The pictures that have a mask, in each subfolder and in the folder itself."""
    lots = {}
    for lot in (folder, *sorted(path for path in folder.iterdir() if path.is_dir())):
        # By mask, so that one picture saved in two formats cannot be both trained and tested on.
        images = {mask_path(path): path for path in sorted(lot.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES}
        if labelled := [image for mask, image in images.items() if mask.is_file()]:
            lots["." if lot == folder else lot.name] = labelled
    if not lots:
        raise LadiError(f"{folder}: no picture has a STEM{MASK_SUFFIX} beside it, here or in a subfolder")
    return lots


def compare_lot(images: Sequence[Path], rounds: int = 2, seed: int = 0) -> list[Trial]:
    """Each round trains on another tenth of the pictures, at least one. Copies stay on their original's side."""
    if len(images) < 2:
        raise LadiError(f"{images[0].parent}: a lot needs two labelled pictures, one to train on and one to test on")
    rng = np.random.default_rng(seed)
    samples = {image: _sample(image, rng) for image in images}
    trials = []
    for part in np.array_split(rng.permutation(len(images)), min(PARTS, len(images)))[:rounds]:
        trained_on = tuple(images[index] for index in part)
        tested_on = tuple(image for image in images if image not in trained_on)
        lesson, exam = (_joined([samples[image] for image in side]) for side in (trained_on, tested_on))
        chosen = np.concatenate([rows for rows, _ in _draw(lesson.labels, TRAINING_PIXELS, rng)])
        features, labels = colour_features(lesson.colours[chosen]), lesson.labels[chosen]
        timed = colour_features(rng.choice(exam.colours, TIMED_PIXELS, p=exam.weights / exam.weights.sum()))
        _, first, position = np.unique(exam.colours @ (1, 1 << 8, 1 << 16), return_index=True, return_inverse=True)
        for method in METHODS:
            classifier, training_s = _train(method, features, labels)
            counts = confusion(
                exam.labels, classifier.predict(colour_features(exam.colours[first]))[position], exam.weights
            )
            segmentation_s = _timed(classifier.predict, timed)[1] * exam.picture_pixels / TIMED_PIXELS
            trials.append(Trial(method, classifier, trained_on, tested_on, counts, training_s, segmentation_s))
    return trials


def _train(method: str, features: np.ndarray, labels: np.ndarray) -> tuple[Classifier, float]:
    fit = classifier_type(method).fit
    _, one_of_each = np.unique(labels, return_index=True)
    few = np.repeat(one_of_each, 3)
    fit(features[few], labels[few])  # so that loading scikit-learn is not timed
    return _timed(fit, features, labels)


def _timed(work: Callable[..., T], *data: np.ndarray) -> tuple[T, float]:
    """Processor time on one core, which other programs hardly disturb."""
    with threadpool_limits(1):
        start = time.thread_time()
        return work(*data), time.thread_time() - start


def _sample(path: Path, rng: np.random.Generator) -> Sample:
    image = enhance(read_image(path))
    mask = read_labels(mask_path(path), image.shape)
    parts = [
        Sample(copy.reshape(-1, 3)[rows], labels.ravel()[rows], np.full(len(rows), count / len(rows)), mask.size)
        for copy, labels in augmented(image, mask, rng)
        for rows, count in _draw(labels.ravel(), TEST_PIXELS, rng)
    ]
    if len({part.labels[0] for part in parts}) < 2:
        raise LadiError(f"{mask_path(path)}: a mask needs at least two classes")
    return _joined(parts)


def _draw(labels: np.ndarray, most: int, rng: np.random.Generator) -> list[tuple[np.ndarray, int]]:
    """For each class that occurs, some of its rows, and how many it has."""
    by_class = (np.flatnonzero(labels == label) for label in range(UNLABELLED + 1, int(labels.max()) + 1))
    return [(rng.choice(rows, min(most, len(rows)), replace=False), len(rows)) for rows in by_class if len(rows)]


def _joined(samples: Sequence[Sample]) -> Sample:
    return Sample(
        np.concatenate([sample.colours for sample in samples]),
        np.concatenate([sample.labels for sample in samples]),
        np.concatenate([sample.weights for sample in samples]),
        round(np.mean([sample.picture_pixels for sample in samples])),
    )
