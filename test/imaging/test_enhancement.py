import numpy as np

from ladi_ros.imaging.enhancement import enhance


def test_a_pixel_depends_only_on_its_neighbours():
    image = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
    before = image.copy()
    assert np.array_equal(enhance(image)[12:28, 12:38], enhance(image[10:30, 10:40])[2:-2, 2:-2])
    assert np.array_equal(image, before)


def test_specks_go_and_a_line_stays():
    image = np.full((20, 20, 3), 100, np.uint8)
    image[4, 4] = image[10:12] = 220
    result = enhance(image)
    assert np.array_equal(result[4, 4], result[0, 0])
    assert result[10:12].min() > 200


def test_contrast_rises_most_in_green_and_no_range_is_crushed():
    ramp = np.tile(np.arange(256, dtype=np.uint8)[None, :, None], (5, 1, 3))
    result = enhance(ramp)[2].astype(int)
    blue, green, red = result[150] - result[100]
    assert green > blue == red > 50
    assert (result[8:] - result[:-8]).min() >= 3
