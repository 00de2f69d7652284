import itertools

import numpy as np
from export.samples import blob
from shapely import affinity

from ladi_ros.store.outlines import same_shape


def test_a_hide_is_known_however_it_lies_and_told_from_others_of_its_size():
    random = np.random.default_rng(0)
    outlines = [blob(random, 0, 0, 500, 0.5) for _ in range(6)]
    outlines = [affinity.scale(one, *[1000 / one.area**0.5] * 2) for one in outlines]
    for outline in outlines:
        moved = affinity.translate(affinity.rotate(outline, random.uniform(0, 360)), *random.uniform(-900, 900, 2))
        assert same_shape(outline, moved.buffer(1))
    assert not any(itertools.starmap(same_shape, itertools.combinations(outlines, 2)))
