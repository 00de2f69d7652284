"""Which blots of ink are believed. A small network, the judge, weighs their traits."""

from functools import cache
from pathlib import Path

import numpy as np

from ladi_ros.segmentation.ink.traits import Blots, Candidates, traits

JUDGE = Path(__file__).with_name("judge.npz")
INK_FROM = -1.9  # the log odds from which a pixel is ink


def log_odds(likelihood: np.ndarray) -> np.ndarray:
    """From likelihoods of 0 to 255, as float32 within ±6.3."""
    share = likelihood.astype(np.float32) + 0.5
    return np.log(share / (256 - share))


def believed(ink: Candidates) -> np.ndarray:
    """For each pixel, whether its blot is."""
    if not len(ink.rows):
        return np.zeros(0, bool)
    found = Blots(ink)
    return (verdicts(np.column_stack([values for _, values in traits(found)])) > 0)[found.number]


def verdicts(features: np.ndarray) -> np.ndarray:
    """Log odds, in which a lost mark already counts for more than a false zone."""
    first, bias, second, last_bias = _judge()
    return np.tanh(features @ first + bias) @ second + last_bias


@cache
def _judge() -> list[np.ndarray]:
    with np.load(JUDGE) as stored:
        return list(stored.values())
