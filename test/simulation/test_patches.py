import numpy as np

from ladi_ros.segmentation.ink import planes
from ladi_ros.simulation import patches
from ladi_ros.simulation.patches import render_patch


def test_the_seed_decides_the_patch():
    assert np.array_equal(render_patch(3).image, render_patch(3).image)
    assert not np.array_equal(render_patch(3).image, render_patch(4).image)


def test_patches_show_every_class_that_the_model_has_and_ink_differs_from_the_leather():
    assert tuple(planes.CLASSES) == (patches.LEATHER, patches.INK, patches.TABLE)
    some = [render_patch(seed) for seed in range(60)]
    assert set(np.unique([patch.classes for patch in some])) == {*planes.CLASSES, patches.UNCLEAR}
    apart = {
        label: np.median(np.concatenate([np.abs(p.image[p.classes == label] - p.leather).sum(1) for p in some]))
        for label in (patches.LEATHER, patches.INK)
    }
    assert apart[patches.INK] > 2 * apart[patches.LEATHER]
