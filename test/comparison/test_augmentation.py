import numpy as np

from ladi_ros.comparison.augmentation import augmented, rotate

MASK = np.kron(np.random.default_rng(0).choice([2, 5], (4, 4)), np.ones((50, 50))).astype(np.uint8)
IMAGE = np.dstack([MASK * 40] * 3)


def test_each_copy_moves_picture_and_mask_together():
    original, *copies = augmented(IMAGE, MASK, np.random.default_rng(1))
    assert original[1] is MASK and len(copies) == 3
    for image, mask in copies:
        assert set(np.unique(mask)) == {0, 2, 5}  # no class is invented between two others
        assert np.mean(mask != MASK) > 0.02
        assert np.mean((image[..., 0] > 140)[mask > 0] == (mask[mask > 0] == 5)) > 0.998


def test_rotation_is_about_the_centre():
    assert np.array_equal(rotate(IMAGE, MASK, 90)[1], np.rot90(MASK))
