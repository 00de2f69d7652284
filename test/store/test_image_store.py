import numpy as np
import pytest
from export.samples import READY

from ladi_ros.hide import Placement


@pytest.mark.parametrize(("shape", "width"), [((300, 400), 400), ((301, 2700), 1350), ((301, 5746), 1437)])
@pytest.mark.parametrize("has_jpeg", [True, False])
def test_a_backdrop_shows_each_place_where_the_picture_does(store, shape, width, has_jpeg):
    image, placement = np.zeros((*shape, 3), np.uint8), Placement(0.5, (100, -40))
    image[200:208, 304:312] = 255
    record, _ = store.dispatch.deliver(store.open("A"), READY, lambda: (image, placement))
    store.dispatch.result_writer.finish()
    if not has_jpeg:
        (store.store / "images/1.jpg").unlink()
    backdrop, lying = store.dispatch.result_writer.backdrop(record)
    spot = np.argwhere(backdrop[..., 0] > 128).mean(0)[::-1]
    assert backdrop.shape[1] == width
    assert lying.to_mm(spot, len(backdrop)) == pytest.approx(placement.to_mm((307.5, 203.5), len(image)), abs=0.01)
