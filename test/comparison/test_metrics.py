import numpy as np
import pytest

from ladi_ros.comparison.metrics import confusion, pixel_figures


def figures(true, found, weights=None):
    return pixel_figures(confusion(np.array(true, np.uint8), np.array(found, np.uint8), weights))


def test_a_worked_example():
    expected = {"PA": 400 / 6, "mPA": 62.5, "mIoU": (60 + 100 / 3) / 2, "FWIoU": (4 * 60 + 2 * 100 / 3) / 6}
    assert figures([3, 3, 3, 3, 4, 4], [3, 3, 3, 4, 4, 3]) == pytest.approx(expected)


def test_pens_are_one_class_and_unlabelled_truth_is_skipped():
    assert set(figures([0, 3, 4, 5], [4, 3, 5, 4]).values()) == {100}


def test_a_weight_counts_as_repeats():
    assert figures([2, 3, 3], [2, 3, 2], np.array([1, 3, 1])) == figures([2, 3, 3, 3, 3], [2, 3, 3, 3, 2])
