"""One micrograph to its pores and features, or the reason why it cannot be judged."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.hide import Reason
from ladi_ros.species import learned_pores, paper_pores, surface
from ladi_ros.species.features import paper_features, pattern_features
from ladi_ros.species.pores import measure_pores

PORE_FINDERS = LEARNED, PAPER = "learned", "paper"
FEWEST_PORES = 12
LEAST_SHARPNESS = 1.6  # a model asks for more if its training images were sharper
PERFECT_STEP = 3.0
LEAST_CLARITY = 0.5  # likewise
INDISTINCT = Reason("no_pores", "no pores stand out from the roughness, creases or dirt; try another spot")
MOST_WHITE = 0.35  # beyond this the surface's roughness is lost, and pores are measured against nothing


@dataclass(frozen=True)
class Analysis:
    labels: np.ndarray  # on the working grid
    hidden: np.ndarray  # on the working grid: true at overlays, which are left out of every measure
    pores: np.ndarray  # PORE records
    features: dict[str, float]  # all of them, unless there is a fault
    fault: Reason | None

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """True in pores, at the size of the image."""
        return surface.resized_mask(self.labels > 0, shape)


def analyse(image: np.ndarray, um_per_px: float, pore_finder: str = LEARNED) -> Analysis:
    """From an 8-bit BGR image. The network finds the overlays, whichever finder gives the pores."""
    grey = surface.working_grey(image, um_per_px)
    found = learned_pores.find_pores(grey)
    hidden = found.hidden
    if hidden.any():  # they upset the estimates of light and contrast for the rest of the image too
        grey = surface.working_grey(surface.painted_out(image, hidden, um_per_px), um_per_px)
        found = learned_pores.find_pores(grey)
    darkness = surface.darkness(grey)
    if pore_finder == LEARNED:
        labels, stand_out = found.labels * ~hidden, found.clarity >= LEAST_CLARITY
    else:
        labels = paper_pores.find_pores(darkness, ~hidden)
        stand_out = paper_pores.stand_out(darkness, labels)
    pores = measure_pores(labels, darkness)
    features = paper_features(pores, ~hidden) | {"sharpness": sharpness(darkness), "clarity": found.clarity}
    fault = _fault(image, len(pores), stand_out, features["sharpness"])
    if fault is None:
        features |= pattern_features(pores, darkness, ~hidden)
    return Analysis(labels, hidden, pores, features, fault)


def sharpness(darkness: np.ndarray) -> float:
    """How much steeper the steepest edges are after slight smoothing than after three times as much.

    A perfect step gives 3, fine detail more, and a wholly blurred image 1. Contrast cancels out.
    """
    slopes = []
    for sigma_um in (8, 24):
        smoothed = surface.smooth(darkness, sigma_um)
        slope = cv2.magnitude(cv2.Sobel(smoothed, -1, 1, 0), cv2.Sobel(smoothed, -1, 0, 1))
        slopes.append(np.quantile(slope[::2, ::2], 0.999))
    return float(slopes[0] / slopes[1]) if slopes[1] > 1e-5 else PERFECT_STEP  # a blank image is not blurred


def blurred(found: float, needed: float) -> Reason:
    return Reason("blurred", f"the image is blurred (sharpness {found:.2f}, needs {needed:.2f}); focus again")


def _fault(image: np.ndarray, count: int, stand_out: bool, sharp: float) -> Reason | None:
    if (white := np.mean(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) > 253)) > MOST_WHITE:
        return Reason("exposure", f"{white:.0%} of the image is white, which hides the pores' edges; expose less")
    if sharp < LEAST_SHARPNESS:
        return blurred(sharp, LEAST_SHARPNESS)
    if count < FEWEST_PORES:
        return Reason("no_pores", f"no pores, or too few to judge ({count} found, needs {FEWEST_PORES})")
    if not stand_out:
        return INDISTINCT
    return None
