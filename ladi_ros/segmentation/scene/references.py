"""What a pixel is compared with: the light, and the bare leather and table around it."""

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.layout import Layout
from ladi_ros.segmentation.tones import norm, steps, tones

WINDOW_MM = 60.0  # wider than the ink that one place is likely to hold
TINT = 0.2
NARROW_PX, BLENDED = 5, 0.2  # half of a strip's width, on the overview; how far its tone may stray


def resized(image: np.ndarray, shape: "list[int] | tuple[int, ...]") -> np.ndarray:
    return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def _window(overview: np.ndarray, height_mm: float) -> int:
    return 2 * int(np.clip(WINDOW_MM / 2 * len(overview) / height_mm, 2, 30)) + 1


def bare_table(overview: np.ndarray, layout: Layout) -> np.ndarray:
    """Where the table shows its own colour. A narrow strip of it may be blended with the hide and the frame."""
    bare = masks.shrink(layout.table)
    wide = masks.grow(masks.core(layout.table, NARROW_PX), NARROW_PX - 1)
    if wide.any():
        bare &= wide | (norm(tones(overview) - tones(fill_in(overview, wide))) < BLENDED)
    return bare


def light(overview: np.ndarray, bare: np.ndarray, hide: np.ndarray) -> np.ndarray:
    """A quadratic through the table's brightness, which tells how the light falls on the hide as well."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in bare.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1)
    seen, brightness = terms[bare][::5], np.log(overview[bare][::5].mean(1) + 1)
    ridge = np.diag([0, 1, 1, 1, 1, 1]) * len(seen) * 1e-3  # a table seen only in its corners says little
    fitted = terms @ np.linalg.solve(seen.T @ seen + ridge, seen.T @ brightness).astype(np.float32)
    return np.exp(np.clip(fitted - fitted[hide].mean(), -0.6, 0.3))


def fill_in(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Spread the known values smoothly over the rest."""
    weight = known.astype(np.float32)
    levels = [np.dstack([values * weight[..., None], weight]).astype(np.float32, copy=False)]
    while max(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    spread = levels.pop()
    for level in reversed(levels):
        spread = level + 0.05 * cv2.pyrUp(spread, dstsize=level.shape[1::-1])
    return spread[..., :-1] / np.maximum(spread[..., -1:], 1e-30)


def plain_leather(
    field: np.ndarray, overview: np.ndarray, table: np.ndarray, layout: Layout, field_mm: float
) -> np.ndarray:
    """Leather that can be reached without crossing a sharp edge, which leaves out holes and filled-in marks."""
    look = tones(overview)
    not_table = norm(look - tones(table)) > layout.rim_step / 4
    # Strokes that are broad or close together tint the field's median, with no sharp edge to it.
    untinted = norm(look - tones(cv2.medianBlur(overview, _window(overview, field_mm * len(field))))) < TINT
    inside = masks.stretch(masks.shrink(layout.hide & not_table & untinted), field.shape)
    calm = inside & (steps(tones(field)) < np.clip(layout.rim_step / 2, 0.12, 0.3))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(calm.view(np.uint8), connectivity=4)
    return masks.shrink(calm & (parts == 1 + np.argmax(stats[1:, cv2.CC_STAT_AREA]))) if len(stats) > 1 else calm
