"""Recipes: from a picture with sparse labels, or from the picture alone."""

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN, LEATHER, UNLABELLED, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.detail import Candidates
from ladi_ros.segmentation.ink.pixels import Pixels, context_features
from ladi_ros.segmentation.ink.spots import find_spots
from ladi_ros.segmentation.ink.verdicts import SMALLEST_MARK_MM2, STROKE_MM2, shows_a_pen
from ladi_ros.segmentation.recipes.classifier import classifier_type
from ladi_ros.segmentation.recipes.colour_table import colour_features
from ladi_ros.segmentation.recipes.mlp import MlpPca
from ladi_ros.segmentation.recipes.palette import Palette, drawn_examples
from ladi_ros.segmentation.recipes.recipe import FEATURES, Recipe
from ladi_ros.segmentation.scene.survey import Survey, survey
from ladi_ros.segmentation.tones import dot

PIXELS_A_CLASS = 3000
LABELLED_A_CLASS = 500  # beside the drawn examples
DRAWN = 8000
QUICKLY_DRAWN, QUICK_ITERATIONS = 3000, 80  # without a recipe, every hide waits for this


def teach(
    image: np.ndarray, labels: np.ndarray, mm_per_px: float, method: str = "mlp_pca", features: str = "context"
) -> Recipe:
    model = classifier_type(method)
    if features not in FEATURES:
        raise LadiError(f"unknown features {features!r}: choose from {', '.join(FEATURES)}")
    samples = _sampled_labels(image, labels)
    colours = image.reshape(-1, 3)
    surfaces = np.array([np.median(colours[samples[label]], 0) for label in (LEATHER, WORKBENCH)], np.float32)
    scene = survey(image, mm_per_px, surfaces)
    if features == "rgb":
        index, no_inks = np.concatenate(list(samples.values())), Palette(np.empty((0, 3)), np.empty(0, np.uint8))
        classifier = model.fit(colour_features(enhance(image).reshape(-1, 3)[index]), labels.ravel()[index])
        return Recipe(method, features, classifier, surfaces, no_inks)
    if scene is None:
        raise LadiError("no hide stands out from the table in this picture: teach on one that shows a whole hide")
    pixels = {
        label: _on_hide(scene, index, image.shape[1], label) for label, index in samples.items() if label >= LEATHER
    }
    palette = _palette(pixels)
    drawn, classes = drawn_examples(scene, palette, DRAWN)
    for label, found in pixels.items():
        # A brush is wider than a pen line: only what stands out under it is ink.
        found = found[found.strength > (1.5 if label >= FIRST_PEN else -1)]
        seen = context_features(found.colours, found.context)[:LABELLED_A_CLASS]
        drawn, classes = np.concatenate([drawn, seen]), np.concatenate([classes, np.full(len(seen), label, np.uint8)])
    return Recipe(method, features, model.fit(drawn, classes), scene.surfaces(), palette)


def self_taught(scene: Survey, candidates: Candidates) -> Recipe:
    """Take the spots that can only be ink for labels. They all count as pen 1."""
    pixels = candidates.unusual
    spots = find_spots(scene, pixels)
    sure = shows_a_pen(spots) & (spots.area > STROKE_MM2) & (spots.halo < 0.2) & (spots.share(candidates.by_rim) < 0.3)
    # Pens are told apart pixel by pixel: the mean of two that cross is the colour of neither.
    usual = (spots.colour - spots.leather)[spots.of_pixel]  # a crease that touches a stroke goes the other way
    bold = dot(pixels.colours - pixels.context.leather, usual) > 0.8 * dot(usual, usual)
    core = np.flatnonzero(sure[spots.of_pixel] & bold & (pixels.strength > 1.8))
    step = len(core) // PIXELS_A_CLASS + 1
    ink, least = pixels[core[::step]], round(max(SMALLEST_MARK_MM2 / scene.mm_per_px**2, 0.01 * len(core)) / step)
    palette = Palette.of(FIRST_PEN, ink.colours, ink.context.leather, ink.context.light, max(least, 1))
    classifier = MlpPca.fit(*drawn_examples(scene, palette, QUICKLY_DRAWN), QUICK_ITERATIONS)
    return Recipe("mlp_pca", "context", classifier, scene.surfaces(), palette)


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


def _name(label: int) -> str:
    return {WORKBENCH: "workbench", LEATHER: "leather"}.get(label, f"pen {label - FIRST_PEN + 1}")


def _on_hide(scene: Survey, index: np.ndarray, width: int, label: int) -> Pixels:
    pixels = Pixels.at(scene, *(axis // scene.reduction for axis in np.divmod(index, width)))
    inside = scene.on_cells(masks.grow(scene.layout.hide)).ravel()[pixels.cell]
    if inside.mean() < 0.7:
        raise LadiError(f"the labels of class {label} ({_name(label)}) do not lie on the hide that the picture shows")
    return pixels[inside]


def _palette(pixels: dict[int, Pixels]) -> Palette:
    palettes = []
    for label, found in pixels.items():
        if label < FIRST_PEN:
            continue
        ink = found[found.strength > 1]
        if len(ink) < max(3, 0.03 * len(found)):
            raise LadiError(f"the pixels of class {label} ({_name(label)}) look like the leather: label its strokes")
        palettes.append(Palette.of(label, ink.colours, ink.context.leather, ink.context.light, len(ink) // 5 + 1))
    return Palette(np.concatenate([p.colours for p in palettes]), np.concatenate([p.classes for p in palettes]))
