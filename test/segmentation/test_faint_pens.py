import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.belief import Candidates
from ladi_ros.segmentation.ink.faint_pens import by_a_faint_pen

CASES = {  # the ring's degrees and odds, the stroke's length in pixels and its brightness; the answer
    "by a plain ring's pen": (360, 4, 30, -50, False),
    "by a faint ring's pen": (360, 1, 30, -50, True),
    "weaker than the ring": (360, 1, 30, -30, False),
    "of another colour": (360, 1, 30, 50, False),
    "a speck": (360, 1, 3, -50, False),
    "like a crease that was believed": (150, 1, 30, -50, False),
}


@pytest.mark.parametrize("name", CASES)
def test_a_doubtful_stroke_is_believed_if_it_looks_like_a_faint_ring_of_the_same_hide(name):
    degrees, odds, length, brightness, expected = CASES[name]
    picture = cv2.ellipse(np.zeros((300, 200), np.uint8), (100, 100), (60, 50), 0, 0, degrees, 1, 3)
    picture[250:254, 50 : 50 + length] = 2
    rows, columns = np.nonzero(picture)
    ring, zeros = picture[rows, columns] == 1, np.zeros(len(rows))
    change = np.outer(np.where(ring, -50, brightness), (1, 0, 0))
    found = by_a_faint_pen(Candidates(rows, columns, odds * ring, zeros, zeros, change, zeros == 0), ring, 0.5)
    assert found.tolist() == (~ring & expected).tolist()
