import numpy as np
import pytest
from shapely import Point, box

from ladi_ros.bags.differences import BEFORE, NOW, compare, draw
from ladi_ros.hide import HideMap, Placement, Reason, Zone

OUTLINE = box(10, 10, 390, 290)


def ring(x=100, radius=20, grade=1):
    return Zone(Point(x, 150).buffer(radius), grade, "ring")


def hide(*zones, outline=OUTLINE, **fields):
    return HideMap(outline, zones=zones, **fields)


NAME = "the grade 1 ring zone of 40 by 40 mm at x 100, y 150 mm"


@pytest.mark.parametrize(
    ("before", "now", "texts"),
    [
        (hide(ring(), ring(200)), hide(ring(200), ring(100.45)), []),
        (hide(ring()), hide(ring(100.55)), [f"{NAME} moved by up to 0.55 mm"]),
        (hide(ring(), ring(200)), hide(ring(200)), [f"{NAME} vanished"]),
        (hide(), hide(ring()), [f"{NAME} appeared"]),
        (hide(ring()), hide(ring(300)), [f"{NAME} vanished", "x 300, y 150 mm appeared"]),
        (hide(ring()), hide(ring(grade=2)), [f"{NAME} is now grade 2"]),
        (hide(ring(), ring(radius=60)), hide(ring(radius=60)), [f"{NAME} vanished"]),
        (hide(ring(), ring(grade=2)), hide(ring(grade=2), ring()), []),
        (hide(ring()), hide(Zone(ring().shape - ring(radius=2).shape, 1, "ring")), ["moved by up to 1"]),
        (hide(holes=(box(50, 50, 54, 56),)), hide(), ["the hole of 4 by 6 mm at x 52, y 53 mm vanished"]),
        (hide(), hide(outline=OUTLINE - box(200, 280, 200.2, 300)), ["outline moved by up to 10.00 mm, near x 200"]),
        (hide(), hide(outline=OUTLINE.segmentize(7).reverse()), []),
        (hide(), hide(reasons=(Reason("glare", "Glare."),)), ["was ready, and is now held. Glare."]),
        (hide(), HideMap(None), ["is now held", "the outline vanished"]),
        (HideMap(None), HideMap(None), []),
    ],
)
def test_what_differs_is_named(before, now, texts):
    found = [difference.text for difference in compare(before, now, 0.5)]
    assert len(found) == len(texts), found
    assert all(part in text for part, text in zip(texts, found, strict=True)), found


def test_the_picture_shows_each_shape_where_it_lies():
    now = hide(ring(300))
    picture = draw(compare(hide(ring()), now, 0.5), now, np.zeros((300, 400, 3), np.uint8), Placement(1.0))
    for colour, x in ((BEFORE, 100), (NOW, 300)):
        rows, columns = np.nonzero(np.abs(picture[50:].astype(int) - colour).max(axis=2) < 60)
        assert np.abs(np.hypot(columns - x, rows + 50 - 150) - 20).max() < 5
