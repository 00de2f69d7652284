"""Teaching by touch: strokes on one picture, and the recipe that they give."""

import re
import tempfile
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH, HideMap, Placement
from ladi_ros.inspection import inspect
from ladi_ros.segmentation.recipes.recipe import save_recipe
from ladi_ros.segmentation.recipes.teaching import teach


@dataclass(frozen=True)
class Stroke:
    label: int
    points: list[list[float]]  # millimetres
    width_mm: float


@dataclass(frozen=True)
class Trial:
    strokes: tuple[Stroke, ...]
    recipe: bytes  # the file
    hide_map: HideMap


@dataclass(eq=False)
class Lesson:
    image: np.ndarray  # 8-bit BGR, (height, width, 3)
    placement: Placement
    strokes: tuple[Stroke, ...] = ()
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def missing(self) -> list[int]:
        """The labels that must still be painted."""
        painted = {stroke.label for stroke in self.strokes}
        return [label for label in range(WORKBENCH, max(FIRST_PEN, 0, *painted) + 1) if label not in painted]

    def labels(self, strokes: Sequence[Stroke]) -> np.ndarray:
        """8-bit classes of (height, width), with 0 where nothing is painted."""
        labels = np.zeros(self.image.shape[:2], np.uint8)
        for stroke in sorted(strokes, key=lambda stroke: stroke.label):  # ink wins over leather, whichever came last
            pixels = self.placement.to_pixels(np.array([stroke.points[0], *stroke.points]), len(labels))
            width = max(1, round(stroke.width_mm / self.placement.mm_per_px))
            cv2.polylines(labels, [pixels.round().astype(np.int32)], False, (stroke.label,), width)
        return labels

    def trial(self) -> Trial:
        """Teach a recipe, and inspect the same picture with it."""
        strokes = self.strokes
        try:
            recipe = teach(self.image, self.labels(strokes), self.placement.mm_per_px)
        except LadiError as error:  # the operator knows brushes, not class numbers
            raise LadiError(re.sub(r"class (\d+) \(.*?\)", lambda n: brush_name(int(n[1])), str(error))) from error
        with tempfile.TemporaryDirectory() as folder:
            save_recipe(recipe, path := Path(folder) / "trial.recipe")
            return Trial(strokes, path.read_bytes(), inspect(self.image, self.placement, recipe)[0])


def brush_name(label: int) -> str:
    return {WORKBENCH: "Table", LEATHER: "Leather"}.get(label, f"Pen {label - FIRST_PEN + 1}")
