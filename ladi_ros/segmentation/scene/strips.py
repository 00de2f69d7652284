"""A strip of table between the hide and the frame may be so narrow that it is wiped with the pen lines."""

import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.layout import Layout
from ladi_ros.segmentation.scene.references import fill_in, resized
from ladi_ros.segmentation.tones import norm, tones

REACH = 8  # points of the overview
LIKE_TABLE = 0.35  # of the step at the rim


def narrow_table(sharp: np.ndarray, overview: np.ndarray, layout: Layout) -> np.ndarray:
    """Where the picture with its thin lines shows table, near a place at which the hide seems to touch the frame."""
    beyond = ~masks.core(layout.hide | masks.grow(layout.table), 1)
    if not (close := beyond & masks.grow(layout.hide, 2)).any():
        return np.zeros(sharp.shape[:2], bool)
    table = resized(fill_in(overview, masks.shrink(layout.table)), sharp.shape)
    alike = norm(tones(sharp) - tones(table)) < LIKE_TABLE * layout.rim_step
    return alike & masks.stretch(masks.grow(close, REACH), alike.shape)
