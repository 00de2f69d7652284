"""The ink model's answer for each pixel: bare leather, ink or table."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ladi_ros.network import cover
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink.gate import glance
from ladi_ros.segmentation.ink.models import CELL_PX, MODEL, Reader
from ladi_ros.segmentation.scene.survey import Survey

SENSITIVITY = 0.5
SENSITIVITY_RANGE = 6.0  # in log odds, from 0 to 1
SETTLED_FROM = 240  # of 255: likelier ink needs no second look
FOLLOWED_FROM = 64  # of 255: such ink at the edge of what was read is followed beyond it
AHEAD, MOST_ROUNDS = 10, 12  # so many cells at a time
# A window's side and margin, in cells. It takes more of the surroundings to tell faint ink from a crease.
WIDE, NARROW = (24, 4), (10, 1)


@dataclass(frozen=True)
class Evidence:
    """Likelihoods from 0 to 255, of the size of the survey's picture. Far from the hide, all is table."""

    ink: np.ndarray
    table: np.ndarray


def find_evidence(scene: Survey, sensitivity: float = SENSITIVITY) -> Evidence:
    eagerness = SENSITIVITY_RANGE * (sensitivity - SENSITIVITY)
    cells, shape = glance(scene, eagerness), scene.image.shape[:2]
    found = Evidence(np.zeros(shape, np.uint8), masks.enlarged(cells.table * np.uint8(255), CELL_PX, shape))
    reader = Reader(MODEL, scene, scene.image, 1, eagerness)
    unread = ~(cells.table | _read(reader, cells.plain, NARROW, found))
    # Where the gate was sure of ink and the narrow window is not, a wide one looks again.
    unsure = cells.ink & (cv2.dilate(_peaks(found.ink, cells.ink), np.ones((7, 7))) < SETTLED_FROM)
    wanted = masks.grow(cells.doubtful | unsure)
    for _ in range(MOST_ROUNDS):  # the gate misses the faint end of a stroke
        unread &= ~_read(replace(reader, twice=True), wanted, WIDE, found)
        wanted = unread & masks.grow(_cut_off(found.ink, unread), AHEAD)
        if not wanted.any():
            break
    return found


def evidence_around(scene: Survey, rows: np.ndarray, columns: np.ndarray) -> Evidence:
    """For these pixels and their neighbours alone."""
    wanted = np.zeros([-(-side // CELL_PX) for side in scene.image.shape[:2]], bool)
    wanted[rows // CELL_PX, columns // CELL_PX] = True
    found = Evidence(*np.zeros((2, *scene.image.shape[:2]), np.uint8))
    _read(Reader(MODEL, scene, scene.image, 1, 0), masks.grow(wanted), WIDE, found)
    return found


def _peaks(likelihood: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The highest likelihood in each cell of a mask."""
    peaks = np.zeros(cells.shape, np.uint8)
    peaks[cells] = likelihood[masks.pixels_of(cells, CELL_PX)].max(1)
    return peaks


def _cut_off(ink: np.ndarray, unread: np.ndarray) -> np.ndarray:
    """The unread cells that ink runs up to."""
    (rows, columns), reached = masks.pixels_of(masks.grow(unread) & ~unread, CELL_PX), np.zeros_like(unread)
    inked = ink[rows, columns] >= FOLLOWED_FROM
    beside = rows[inked, None] + (-1, 1, 0, 0), columns[inked, None] + (0, 0, -1, 1)
    reached.flat[np.ravel_multi_index([axis // CELL_PX for axis in beside], unread.shape, "clip")] = True
    return reached & unread


def _read(reader: Reader, cells: np.ndarray, window: tuple[int, int], found: Evidence) -> np.ndarray:
    """Returns the cells that were read: the windows reach beyond those that were asked for."""
    side, margin = window
    corners, read = cover(cells, side), np.zeros_like(cells)
    reader.read(corners * CELL_PX, side * CELL_PX, margin * CELL_PX, found.ink, found.table)
    for left, top in corners.tolist():
        read[top : top + side, left : left + side] = True
    return read
