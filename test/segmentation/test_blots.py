import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.blots import blots


@pytest.mark.parametrize("seed", range(8))
def test_blots_are_opencvs_connected_components_in_any_order_and_with_repeats(seed):
    rng = np.random.default_rng(seed)
    picture = rng.random((40, 50)) < rng.uniform(0.1, 0.5)
    count, parts = cv2.connectedComponents(picture.view(np.uint8))
    rows, columns = rng.permutation(np.argwhere(picture).repeat(1 + seed % 2, 0)).T
    ours = blots(rows, columns)
    assert len(set(ours)) == len(set(zip(ours, parts[rows, columns], strict=True))) == count - 1
