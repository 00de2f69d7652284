import numpy as np
import pytest

from ladi_ros.species.limits import LEAST_REACH, limits


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([0, 0.1], [20, 20.1], LEAST_REACH),
        ([0, 3], [20, 23], 3),  # as far as a left-out specimen lies from its kin
        ([0, 3], [4.5, 7.5], 1),  # but short of the nearest stranger
        ([0], [1.5], 0.75),  # and the shorter, the fewer strangers were seen
    ],
)
def test_a_limit_reaches_new_specimens_but_not_other_species(first, second, expected):
    rows = np.array(first + second, float)[:, None]
    classes = np.repeat([0, 1], [len(first), len(second)])
    assert limits(rows, classes, np.arange(len(rows))) == pytest.approx([expected] * 2)


def test_more_images_of_one_specimen_do_not_count_as_more_specimens():
    classes = np.repeat([0, 1], 5)
    assert limits(1.5 * classes[:, None], classes, classes) == pytest.approx([0.75] * 2)
