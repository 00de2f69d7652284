"""Picture to class mask: coarsely everywhere, and at full size only near edges and ink."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import BACKGROUND, LEATHER, WORKBENCH
from ladi_ros.imaging.enhancement import enhance
from ladi_ros.segmentation.ink.detail import around_holes, find_candidates, label_candidates
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.recipes.teaching import self_taught
from ladi_ros.segmentation.scene.ground import find_ground
from ladi_ros.segmentation.scene.survey import Survey


@dataclass(frozen=True)
class Classes:
    mask: np.ndarray
    strange_ink: np.ndarray  # columns and rows of ink in a colour that the recipe does not know


def classify(image: np.ndarray, scene: Survey, recipe: Recipe | None) -> Classes:
    if recipe is not None and recipe.features == "rgb":
        return Classes(recipe.colour_table.classify(enhance(image)), np.empty((0, 2)))
    ground = find_ground(scene)
    candidates = find_candidates(scene, ground)
    known = recipe or self_taught(scene, candidates)
    labels, strange = label_candidates(scene, candidates, known.classifier, known.palette)

    cells = np.where(ground.hide, np.uint8(LEATHER), np.where(ground.bench, np.uint8(WORKBENCH), np.uint8(BACKGROUND)))
    mask = _enlarge(cells, scene.cell_px, scene.image.shape)
    flat = mask.ravel()
    flat[candidates.table_at_rim], flat[candidates.leather_at_rim] = WORKBENCH, LEATHER
    flat[around_holes(scene, candidates.unusual.cell[labels == WORKBENCH])] = WORKBENCH
    flat[candidates.unusual.index[labels != LEATHER]] = labels[labels != LEATHER]
    return Classes(_enlarge(mask, scene.reduction, image.shape), strange * scene.reduction if recipe else strange[:0])


def _enlarge(mask: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    if factor == 1:
        return mask
    rows, columns = (np.arange(side) // factor for side in shape[:2])
    return mask.take(columns, 1, mode="clip").take(rows, 0, mode="clip")
