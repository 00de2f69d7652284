"""Simulated specimens and a model of them, made once for all tests."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ladi_ros.simulation.micrograph_coats import COATS
from ladi_ros.simulation.micrographs import render_micrograph
from ladi_ros.species.analysis import analyse
from ladi_ros.species.model import Sample, train

UM_PER_PX = 6.0
STORED_MODEL = Path(__file__).with_name("simulated_v1.model")


@cache
def micrograph(species, seed, look="plain", um_per_px=UM_PER_PX, **options):
    return render_micrograph(species, seed, um_per_px, (3.6, 2.7), looks=[look], **options)


@cache
def analysis(species, seed):
    return analyse(micrograph(species, seed).image, UM_PER_PX)


def samples(seeds=(0, 1, 2)):
    return [Sample(species, str(seed), analysis(species, seed).features) for species in COATS for seed in seeds]


@cache
def model():
    return train(samples(), trees=100)


def as_image(values):
    values = np.clip(values, 0, 255).astype(np.uint8)
    return values if values.ndim == 3 else cv2.cvtColor(values, cv2.COLOR_GRAY2BGR)
