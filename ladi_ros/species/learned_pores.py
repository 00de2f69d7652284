"""Pores and overlays as a small network sees them. `training.pores` makes its weights from simulated grain."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage, special

from ladi_ros.network import STEP_PX, load_network
from ladi_ros.species.pores import main_area
from ladi_ros.species.surface import UM_PER_PX, disc, smooth

WEIGHTS = Path(__file__).with_name("pores.npz")
NETWORK_UM_PER_PX = 6.0
PLANES = 3
CLASSES = SURFACE, EDGE, CORE, HIDDEN = range(4)  # a pore is a core with its edge, which parts it from its neighbours
LIGHT_UM = 200
SMALLEST_UM2 = 300
SMALLEST_SHARE = 0.08  # of a main pore's area
SMALLEST_OVERLAY_UM2 = 8000
FLAT_UM, WIDEST_PORE_UM = 60, 300
CLEARANCE_UM = 30  # around an overlay, for its blurred or compressed edge


@dataclass(frozen=True)
class Finding:
    """Both arrays are on the working grid."""

    labels: np.ndarray  # 0 for the surface, and a number for each pore
    hidden: np.ndarray  # true at scale bars, lettering and dark corners
    clarity: float  # the ZSI that the network's own probabilities expect of the labels, 0 to 1


def find_pores(grey: np.ndarray) -> Finding:
    """From grey values, 0 to 255, on the working grid."""
    edge, core, overlay = _probabilities(grey)
    inside = edge + core > 0.5
    labels = _without_specks(_parted(inside, inside & (smooth(core - edge, 6) > 0)))
    clarity = 2 * (edge + core)[labels > 0].sum() / max((edge + core).sum() + np.count_nonzero(labels), 1)
    return Finding(labels, _overlays(overlay, grey), float(clarity))


def planes(grey: np.ndarray) -> np.ndarray:
    """From grey values, 0 to 255, on the network's grid: (PLANES, rows, columns), each within about ±3.

    They are the detail over the grain's own contrast, the detail as it is, and the brightness.
    """
    logs = np.log(np.maximum(grey, 0, dtype=np.float32) + 8)
    coarse = cv2.resize(logs, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    light = cv2.GaussianBlur(coarse, (0, 0), LIGHT_UM / NETWORK_UM_PER_PX / 8, borderType=cv2.BORDER_REFLECT)
    detail = logs - cv2.resize(light, grey.shape[::-1])
    contrast = float(np.quantile(np.abs(detail[::3, ::3]), 0.7)) + 0.005
    return np.stack([np.arcsinh(detail / (1.5 * contrast)), np.arcsinh(3 * detail), grey / 128 - 1], dtype=np.float32)


def _probabilities(grey: np.ndarray) -> list[np.ndarray]:
    """Of EDGE, CORE and HIDDEN, on the working grid. A speck seldom looks like a pore from all four sides."""
    size = [STEP_PX * round(side * UM_PER_PX / NETWORK_UM_PER_PX / STEP_PX) for side in grey.shape[::-1]]
    network, seen = load_network(WEIGHTS), planes(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
    seen = np.moveaxis(seen, 0, -1)[None]
    views = (np.rot90(network.logits(np.rot90(seen, turns, (1, 2))), -turns, (2, 3)) for turns in range(4))
    probabilities = np.mean([special.softmax(logits[0], axis=0) for logits in views], axis=0)
    return [cv2.resize(plane, grey.shape[::-1]) for plane in probabilities[EDGE:]]


def _parted(inside: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """Labels. A patch with several cores is shared out among them, and one with none is no pore."""
    patches = ndimage.label(inside)[0]
    nearest = cv2.distanceTransformWithLabels((~cores).view(np.uint8), cv2.DIST_L2, 5)[1]
    patch_of = np.zeros(nearest.max() + 1, int)
    patch_of[nearest[cores]] = patches[cores]
    return nearest * (inside & (patch_of[nearest] == patches))


def _without_specks(labels: np.ndarray) -> np.ndarray:
    """The network sees under a millimetre at once, often too little to know how large this hide's pores are."""
    areas = np.bincount(labels[labels > 0], minlength=1) * UM_PER_PX**2
    kept = areas >= SMALLEST_UM2
    if kept.any():
        kept &= areas >= SMALLEST_SHARE * main_area(areas[kept])
    return labels * kept[labels]


def _overlays(probability: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """What is likely an overlay, with all that adjoins it and might be.

    The network knows a wide overlay only by its edge. Its inside is far flatter or far darker than the leather.
    """
    window, beyond_pores = (np.ones((round(side / UM_PER_PX),) * 2, np.uint8) for side in (FLAT_UM, WIDEST_PORE_UM))
    relief = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, window)
    flat = cv2.dilate((relief < min(2, 0.15 * np.quantile(relief[::8, ::8], 0.6))).view(np.uint8), window) > 0
    level = np.quantile(grey[::8, ::8], 0.6)
    black = cv2.morphologyEx((grey < 0.25 * level).view(np.uint8), cv2.MORPH_OPEN, beyond_pores) > 0
    fading = (cv2.dilate(black.view(np.uint8), beyond_pores, iterations=2) > 0) & (grey < 0.8 * level)
    parts, count = ndimage.label((probability > 0.15) | flat | fading)
    large = (
        np.bincount(parts[(probability > 0.5) | (black & fading)], minlength=count + 1) * UM_PER_PX**2
        >= SMALLEST_OVERLAY_UM2
    )[parts]
    return cv2.dilate(large.view(np.uint8), disc(2 * CLEARANCE_UM / UM_PER_PX)) > 0
