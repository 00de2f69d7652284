"""Small simulated micrographs of every kind, with what the pore finder should answer."""

from typing import NamedTuple

import cv2
import numpy as np

from ladi_ros.simulation.micrograph_coats import COATS, Coat, any_coat, specimen_of
from ladi_ros.simulation.micrograph_looks import LOOKS, draw_look
from ladi_ros.simulation.micrographs import photograph
from ladi_ros.species.learned_pores import CORE, EDGE, HIDDEN, NETWORK_UM_PER_PX, SURFACE, planes

SIDE_PX = 160
CORE_RADII = 0.65
HARD_LOOKS = ("dark", "side-lit", "translucent")  # these come three times as often
FULL_WEIGHT_PX, MOST_WEIGHT = 150, 2.5  # a smaller pore counts for more in the loss, as it does in the density


class Patch(NamedTuple):
    planes: np.ndarray  # (PLANES, SIDE_PX, SIDE_PX)
    classes: np.ndarray  # (SIDE_PX, SIDE_PX)
    weights: np.ndarray  # of each pixel in the loss


def render_patch(seed: int, number: int) -> Patch:
    rng = np.random.default_rng([seed, number, SIDE_PX])
    look = draw_look(rng.choice([*LOOKS, *HARD_LOOKS, *HARD_LOOKS], rng.choice([1, 1, 2, 2, 3])).tolist(), rng)
    side_mm = SIDE_PX * NETWORK_UM_PER_PX / 1000
    shot = photograph(_coat(rng), look, NETWORK_UM_PER_PX, (side_mm, side_mm), rng, overlays=rng.random() < 0.15)
    classes = np.select([shot.hidden, shot.labels == 0, shot.away < CORE_RADII], [HIDDEN, SURFACE, CORE], EDGE)
    grey = _processed(shot.image[..., 0], rng)
    weights = np.sqrt(FULL_WEIGHT_PX / np.bincount(shot.labels.ravel())[shot.labels]).clip(1, MOST_WEIGHT)
    return Patch(planes(grey).astype(np.float16), classes.astype(np.uint8), weights.astype(np.float16))


def _coat(rng: np.random.Generator) -> Coat:
    choice = rng.random()
    if choice < 0.04:
        return Coat(0, 80)  # bald
    return any_coat(rng) if choice < 0.55 else specimen_of(COATS[rng.choice(list(COATS))], rng)


def _processed(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As cameras and their programs leave a picture: coarser, sharpened, compressed, or with traces of a grid."""
    side = round(SIDE_PX / rng.uniform(1, 1.7)) if rng.random() < 0.5 else SIDE_PX
    grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.25:
        amount = rng.uniform(0.3, 1.5)
        grey = cv2.addWeighted(grey, 1 + amount, cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2.5)), -amount, 0)
    if rng.random() < 0.15:
        dots = np.s_[:: rng.integers(2, 6), :: rng.integers(2, 6)]
        grey[dots] = np.clip(grey[dots] + rng.normal(rng.normal(0, 8), rng.uniform(2, 12), grey[dots].shape), 0, 255)
    if rng.random() < 0.3:
        compressed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1]
        grey = cv2.imdecode(compressed, cv2.IMREAD_GRAYSCALE)
    return cv2.resize(grey.astype(np.float32), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
