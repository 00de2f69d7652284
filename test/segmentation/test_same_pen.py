import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.belief import Candidates
from ladi_ros.segmentation.ink.same_pen import by_a_faint_pen, by_a_plain_pen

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


PLAIN_CASES = {  # the line's odds, the stroke's odds and brightness, how many creases there are; the answer
    "a little fainter": (4, 0, -35, 0, True),
    "much fainter": (4, 0, -20, 0, False),
    "of another colour": (4, 0, 50, 0, False),
    "unlikely to be ink": (4, -1.5, -50, 0, False),
    "like a line that is in doubt itself": (2, 0, -50, 0, False),
    "on a creased hide": (4, 0, -50, 8, False),
}


@pytest.mark.parametrize("name", PLAIN_CASES)
def test_a_doubtful_stroke_is_believed_if_it_looks_like_a_plain_line_of_the_same_hide(name):
    line_odds, odds, brightness, creases, expected = PLAIN_CASES[name]
    picture = np.zeros((300, 400), np.uint8)
    picture[10:15, 20:380], picture[50:54, 50:110], picture[100 : 100 + 20 * creases : 20, 50:90] = 1, 2, 3
    rows, columns = np.nonzero(picture)
    kind, zeros = picture[rows, columns] - 1, np.zeros(len(rows))
    change = np.outer(np.choose(kind, (-50, brightness, -15)), (1, 0, 0))
    ink = Candidates(rows, columns, np.choose(kind, (line_odds, odds, 1)), zeros, zeros, change, zeros == 0)
    assert by_a_plain_pen(ink, kind == 0, 0.5, 0.3).tolist() == ((kind == 1) & expected).tolist()
