"""The pens' colours, and training pixels made by drawing with them on the picture's own leather.

Labels cover the middle of a few strong strokes. Drawing shows the classifier the rest: faint ink,
the rim of a stroke, and ink on leather that is paler, darker or otherwise lit than the labelled place.
"""

from dataclasses import dataclass

import numpy as np

from ladi_ros.hide import LEATHER, WORKBENCH
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.pixels import Pixels, context_features
from ladi_ros.segmentation.scene.survey import Context, Survey
from ladi_ros.segmentation.tones import BLEND_AXES, dot, mix, norm

FAINTEST = 0.2  # the opacity from which a pixel is ink
MOST_INKS = 6  # in one class
SAME_INK = np.cos(np.radians(25))  # between two directions away from the leather's colour


def likeness(colours: np.ndarray, ink: np.ndarray, leather: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether these colours lie in the ink's direction from the leather (a cosine), and the opacity if so."""
    change, full = mix(colours - leather, BLEND_AXES), mix(ink - leather, BLEND_AXES)
    overlap, size = dot(change, full), np.maximum(norm(full), 1)
    return overlap / (size * np.maximum(norm(change), 1)), overlap / size**2


@dataclass(frozen=True)
class Palette:
    colours: np.ndarray  # under even light, a row for each ink
    classes: np.ndarray

    @classmethod
    def of(cls, label: int, colours: np.ndarray, leather: np.ndarray, light: np.ndarray, least: int = 1) -> "Palette":
        """One ink for each group of at least `least` like samples."""
        inks: list[np.ndarray] = []
        left, contrast = np.ones(len(colours), bool), norm(colours - leather)
        while np.count_nonzero(left) >= least and len(inks) < MOST_INKS:
            first = np.flatnonzero(left)[np.argsort(contrast[left])[np.count_nonzero(left) * 3 // 4]]
            cosine, opacity = likeness(colours, colours[first] / light[first] * light, leather)
            group = left & (cosine > SAME_INK)
            group[first] = True
            if np.count_nonzero(group) >= least or not inks:
                strong = group & (opacity >= np.quantile(opacity[group], 0.6))
                inks.append(np.mean(colours[strong] / light[strong], 0))
            left &= ~group
        return cls(np.array(inks, np.float32).reshape(-1, 3), np.full(len(inks), label, np.uint8))

    def nearest(self, colours: np.ndarray, leather: np.ndarray, light: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each colour: the class of the likest ink, the cosine to it, and its opacity."""
        best = np.zeros(len(colours), np.uint8), np.full(len(colours), -1.0), np.zeros(len(colours))
        for ink, label in zip(self.colours, self.classes, strict=True):
            cosine, opacity = likeness(colours, ink * light, leather)
            better = cosine > best[1]
            best[0][better], best[1][better], best[2][better] = label, cosine[better], opacity[better]
        return best


def drawn_examples(survey: Survey, palette: Palette, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Features and labels of about `count` pixels."""
    rng = np.random.default_rng(0)
    rows, columns = masks.where(survey.plain)
    chosen = rng.integers(len(rows), size=count // 4)
    bare = Pixels.of_cells(survey, 2 * rows[chosen], 2 * columns[chosen])
    bare = bare[np.argsort(bare.strength)[: max(1, len(bare) * 97 // 100)]]  # the rest may be ink

    def draw(
        share: float, colour_of: str | np.ndarray, faintest: float, strongest: float
    ) -> tuple[np.ndarray, Context]:
        size = round(share * count)
        pixels = bare[rng.integers(len(bare), size=size)]
        gain = np.exp(rng.normal(0, 0.12, (size, 1)))  # other hides of the lot are a little paler or darker
        under, near = pixels.colours * gain, pixels.context
        context = Context((near.leather * gain).astype(np.float32), near.table, near.light, near.grain)
        over = near.table if isinstance(colour_of, str) else colour_of * near.light
        over = over * np.exp(rng.normal(0, 0.07, (size, 1))) + rng.normal(0, 3, (size, 3))
        return np.clip(under + rng.uniform(faintest, strongest, (size, 1)) * (over - under), 0, 255), context

    parts = [(*draw(0.1, "table", 0, 0.2), LEATHER), (*draw(0.12, "table", 0.5, 1.1), WORKBENCH)]
    each = 1 / max(1, len(palette.classes))
    for ink, label in zip(palette.colours, palette.classes, strict=True):
        parts.append((*draw(0.15 * each, ink, -0.1, FAINTEST - 0.05), LEATHER))
        parts.append((*draw(0.35 * each, ink, FAINTEST + 0.03, 1.35), label))
    # Shadows and other inks are no taught pen; the search for strange ink takes them up.
    strange = rng.uniform(0, 255, (round(0.3 * count), 3))
    strange[::3] = rng.choice([0, 255], (len(strange[::3]), 1))
    colours, context = draw(0.3, strange, 0, 1)
    cosine = np.maximum(
        palette.nearest(colours, context.leather, context.light)[1],
        likeness(colours, context.table, context.leather)[0],
    )
    unlike = np.flatnonzero(cosine < SAME_INK - 0.05)
    parts.append((colours[unlike], context[unlike], LEATHER))
    features = np.concatenate([context_features(colours, context) for colours, context, _ in parts])
    return features, np.concatenate([np.full(len(colours), label, np.uint8) for colours, _, label in parts])
