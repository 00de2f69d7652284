"""One micrograph to its pores and features, or the reason why it cannot be judged."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import stats

from ladi_ros.hide import Reason
from ladi_ros.species import surface
from ladi_ros.species.features import paper_features, pattern_features
from ladi_ros.species.pores import measure_pores
from ladi_ros.species.segmentation import find_pores

FEWEST_PORES = 12
LEAST_SHARPNESS = 1.6  # a model asks for more if its training images were sharper
LEAST_SKEW = 0.15
LEAST_SHARE_IN_PORES = 0.7
MOST_WHITE = 0.35  # beyond this the surface's roughness is lost, and pores are measured against nothing


@dataclass(frozen=True)
class Analysis:
    labels: np.ndarray  # on the working grid
    pores: np.ndarray  # PORE records
    features: dict[str, float]  # all of them, unless there is a fault
    fault: Reason | None

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """True in pores, at the size of the image."""
        return (
            cv2.resize((self.labels > 0).astype(np.float32), (shape[1], shape[0]), interpolation=cv2.INTER_AREA) > 0.5
        )


def analyse(image: np.ndarray, um_per_px: float) -> Analysis:
    darkness = surface.darkness(image, um_per_px)
    labels = find_pores(darkness)
    pores = measure_pores(labels, darkness)
    features = paper_features(pores, darkness) | {"sharpness": sharpness(darkness)}
    fault = _fault(darkness, labels, len(pores), features["sharpness"])
    if (white := np.mean(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) > 253)) > MOST_WHITE:
        fault = Reason("exposure", f"{white:.0%} of the image is white, which hides the pores' edges; expose less")
    if fault is None:
        features |= pattern_features(pores, darkness)
    return Analysis(labels, pores, features, fault)


def sharpness(darkness: np.ndarray) -> float:
    """How much steeper the steepest edges are after slight smoothing than after three times as much.

    A perfect step gives 3, fine detail more, and a wholly blurred image 1. Contrast cancels out.
    """
    slopes = []
    for sigma_um in (8, 24):
        smoothed = surface.smooth(darkness, sigma_um)
        slope = cv2.magnitude(cv2.Sobel(smoothed, -1, 1, 0), cv2.Sobel(smoothed, -1, 0, 1))
        slopes.append(np.quantile(slope[::2, ::2], 0.999))
    return float(slopes[0] / max(slopes[1], 1e-9))


def blurred(found: float, needed: float) -> Reason:
    return Reason("blurred", f"the image is blurred (sharpness {found:.2f}, needs {needed:.2f}); focus again")


def _fault(darkness: np.ndarray, labels: np.ndarray, count: int, sharp: float) -> Reason | None:
    if count and sharp < LEAST_SHARPNESS:
        return blurred(sharp, LEAST_SHARPNESS)
    if count < FEWEST_PORES:
        return Reason("no_pores", f"no pores, or too few to judge ({count} found, needs {FEWEST_PORES})")
    if not _has_hollows(darkness, labels):
        return Reason("no_pores", "no pores stand out from the roughness, creases or dirt; try another spot")
    return None


def _has_hollows(darkness: np.ndarray, labels: np.ndarray) -> bool:
    """Mere roughness has as many bright spots as dark ones, and mere creases are darkest where no pore is."""
    detail = (surface.smooth(darkness, 10) - surface.smooth(darkness, 80))[::2, ::2]
    without_glints = np.maximum(detail, -3 * stats.median_abs_deviation(detail, axis=None, scale="normal"))
    in_pores = labels[::2, ::2][detail >= np.quantile(detail, 0.997)] > 0
    return stats.skew(without_glints, axis=None) >= LEAST_SKEW and in_pores.mean() >= LEAST_SHARE_IN_PORES
