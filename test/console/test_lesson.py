import numpy as np

from ladi_ros.console.lesson import Lesson, Stroke
from ladi_ros.hide import FIRST_PEN, LEATHER, WORKBENCH, Placement


def lesson(*strokes):
    return Lesson(np.zeros((50, 80, 3), np.uint8), Placement(2.0, (1000.0, 500.0)), strokes)


def test_strokes_land_on_their_pixels_and_leather_never_covers_a_pen():
    painted = lesson(Stroke(FIRST_PEN, [[1021, 511]], 4), Stroke(LEATHER, [[1001, 511], [1101, 511]], 12))
    labels = painted.labels(painted.strokes)
    assert (labels[44, 10], labels[44, 40], labels[44, 60], labels[5, 10]) == (FIRST_PEN, LEATHER, 0, 0)


def test_a_skipped_pen_is_missing():
    assert lesson().missing() == [WORKBENCH, LEATHER, FIRST_PEN]
    assert lesson(*(Stroke(label, [[0, 0]], 1) for label in (WORKBENCH, LEATHER, FIRST_PEN + 1))).missing() == [
        FIRST_PEN
    ]
