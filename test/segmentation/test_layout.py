from dataclasses import replace

import cv2
import numpy as np
import pytest

from ladi_ros.hide import LEATHER
from ladi_ros.segmentation.scene.bench import find_bench
from ladi_ros.segmentation.scene.survey import survey
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import LOOKS


@pytest.mark.parametrize("seed", [1_000_209, 1_000_435, 1_000_904])
def test_the_table_beside_a_hide_that_runs_along_the_frame_is_not_taken_for_it(seed):
    hide = render_hide(seed, (560, 460), 1.2, offset=(0.15, 0))
    found = survey(hide.image, 1.2).layout.hide
    leather = cv2.resize(hide.mask, found.shape[::-1], interpolation=cv2.INTER_NEAREST) >= LEATHER
    assert np.mean(leather[found]) > 0.9


def test_a_floor_in_the_tables_colour_does_not_make_the_frame_a_part_of_the_table():
    look = replace(LOOKS["brown-on-green"], floor=LOOKS["brown-on-green"].table, frame=(110, 130, 110))
    bench = find_bench(survey((hide := render_hide(0, (1200, 1000), 0.55, look)).image, 0.55))
    assert bench[hide.mask[2::4, 2::4] < 2].mean() < 0.05
