"""A recipe from a picture with sparse labels."""

from itertools import permutations

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN, LEATHER, UNLABELLED, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.evidence import evidence_around
from ladi_ros.segmentation.recipes.classifier import classifier_type
from ladi_ros.segmentation.recipes.colour_table import colour_features
from ladi_ros.segmentation.recipes.features import InkPixels
from ladi_ros.segmentation.recipes.palette import Palette
from ladi_ros.segmentation.recipes.recipe import FEATURES, Recipe
from ladi_ros.segmentation.scene.survey import Survey, survey
from ladi_ros.segmentation.tones import likeness

PIXELS_A_CLASS = 3000
ONE_INK = np.cos(np.radians(8))  # pens of one colour differ by less than this, and by under a third in strength
LABELLED_A_CLASS = 400  # beside the drawn examples


def teach(
    image: np.ndarray, labels: np.ndarray, mm_per_px: float, method: str = "mlp_pca", features: str = "context"
) -> Recipe:
    """`image` is BGR uint8. `labels` has its size, and holds the classes of `ladi_ros.hide`, or 0 for none."""
    model = classifier_type(method)
    if features not in FEATURES:
        raise LadiError(f"unknown features {features!r}: choose from {', '.join(FEATURES)}")
    samples = _sampled_labels(image, labels)
    colours = image.reshape(-1, 3)
    surfaces = np.array([np.median(colours[samples[label]], 0) for label in (LEATHER, WORKBENCH)], np.float32)
    if features == "rgb":
        index = np.concatenate(list(samples.values()))
        classifier = model.fit(colour_features(enhance(image).reshape(-1, 3)[index]), labels.ravel()[index])
        return Recipe(method, features, classifier, surfaces, Palette.of({}))
    scene = survey(image, mm_per_px, surfaces)
    if scene is None:
        raise LadiError("no hide stands out from the table in this picture: teach on one that shows a whole hide")
    places = {
        label: _on_hide(scene, index, image.shape[1], label) for label, index in samples.items() if label >= LEATHER
    }
    pens = {}
    for label in range(FIRST_PEN, max(places) + 1):
        found = InkPixels.at(scene, evidence_around(scene, *places[label]), *places[label])
        pens[label] = found[found.odds > 0]  # a brush is wider than a pen line
        if len(pens[label]) < max(3, 0.03 * len(found)):
            raise LadiError(f"the pixels of class {label} ({_name(label)}) look like the leather: label its strokes")
    palette, surfaces = Palette.of(pens), scene.surfaces()
    _check_pens_differ(palette, surfaces[0])
    seen = [(ink.features(), np.full(len(ink), label, np.uint8)) for label, ink in pens.items()]
    examples = [palette.drawn(surfaces[0]), *((rows[:LABELLED_A_CLASS], own[:LABELLED_A_CLASS]) for rows, own in seen)]
    return Recipe(method, features, model.fit(*map(np.concatenate, zip(*examples, strict=True))), surfaces, palette)


def _sampled_labels(image: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """Flat indices of some pixels of each class, in random order."""
    if labels.shape != image.shape[:2]:
        sizes = [f"{array.shape[1]} x {array.shape[0]}" for array in (labels, image)]
        raise LadiError(f"the labels are {sizes[0]} pixels, but the image is {sizes[1]}")
    present = [int(label) for label in np.unique(labels[labels != UNLABELLED])]
    for label in range(WORKBENCH, max([FIRST_PEN, *present]) + 1):
        if label not in present:
            raise LadiError(f"the labels have no pixel of class {label} ({_name(label)})")
    rng = np.random.default_rng(0)
    indices = {label: np.flatnonzero(labels == label) for label in present}
    return {label: rng.choice(index, min(len(index), PIXELS_A_CLASS), False) for label, index in indices.items()}


def _check_pens_differ(palette: Palette, leather: np.ndarray) -> None:
    for (a, first), (b, second) in permutations(zip(palette.classes.tolist(), palette.colours, strict=True), 2):
        cosine, opacity = likeness(first, second, leather)
        if a < b and cosine > ONE_INK and 2 / 3 < opacity < 3 / 2:
            names = f"class {a} ({_name(a)}) and class {b} ({_name(b)})"
            raise LadiError(f"{names} have the same ink: trace each pen's own lines")


def _name(label: int) -> str:
    return {WORKBENCH: "workbench", LEATHER: "leather"}.get(label, f"pen {label - FIRST_PEN + 1}")


def _on_hide(scene: Survey, index: np.ndarray, width: int, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns in the survey's picture."""
    last = np.array(scene.image.shape[:2])[:, None] - 1
    rows, columns = np.minimum(np.array(np.divmod(index, width)) // scene.reduction, last)
    inside = scene.at(masks.grow(scene.layout.hide), rows, columns)
    if inside.mean() < 0.7:
        raise LadiError(f"the labels of class {label} ({_name(label)}) do not lie on the hide that the picture shows")
    return rows[inside], columns[inside]
