"""Photos of real skins, cut out and laid on a simulated table. Their ink is rendered."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely

from ladi_ros.hide import Placement
from ladi_ros.inspection import inspect
from ladi_ros.locating import locate
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.relaying import Laying, judge, random_laying

PHOTOS = Path(__file__).parents[3] / "shared" / "bench" / "photos"
PLACEMENT = Placement(0.9)
MAT = (70, 150, 60)

pytestmark = pytest.mark.skipif(not PHOTOS.is_dir(), reason="the photos of real skins are not here")


def leather_of(skin):
    truth = json.loads((PHOTOS / skin / "a.truth.json").read_text())
    holes = shapely.union_all([shapely.Polygon(), *map(shapely.from_wkt, truth["holes"])])
    return shapely.from_wkt(truth["outline"]) - holes, Placement(truth["mm_per_px"])


def inspect_laid(rng, skin, photo, laying, leather=None):
    whole, placement = leather_of(skin)
    picture, laid = cv2.imread(str(PHOTOS / skin / f"{photo}.jpg")), laying.shape(leather or whole)
    picture = cv2.GaussianBlur(picture, (0, 0), 0.4 * PLACEMENT.mm_per_px / placement.mm_per_px)
    width, height = (8 * np.ceil((np.array(laid.bounds[2:]) + 60) / PLACEMENT.mm_per_px / 8)).astype(int).tolist()
    grid = np.dstack(np.meshgrid(np.arange(3.5, width, 8), np.arange(3.5, height, 8)))
    sources = placement.to_pixels(laying.back(PLACEMENT.to_mm(grid.reshape(-1, 2), height)), len(picture))
    sources = cv2.resize(sources.reshape(grid.shape).astype(np.float32), (width, height))
    cover = Canvas(width, height, PLACEMENT).fill(laid)[..., None] / np.float32(255)
    image = cv2.remap(picture, sources, None, cv2.INTER_LINEAR) * cover + (1 - cover) * np.float32(MAT)
    light = cv2.resize(rng.uniform(0.75, 1, (2, 2, 1)) * rng.uniform(0.95, 1.05, 3), (width, height))
    image = image * light + 2 * rng.standard_normal(image.shape, np.float32)
    return inspect(image.clip(0, 255).astype(np.uint8), PLACEMENT)[0]


@pytest.mark.parametrize(("skin", "photo"), [("S1", "a"), ("S4", "clean")])
def test_a_real_skin_is_found_again_with_its_ink_or_without(skin, photo):
    rng, first = np.random.default_rng(0), Laying(shift_mm=(60, 60))
    stored = inspect_laid(rng, skin, "a", first)
    again = random_laying(rng, stored.outline, 10)
    both = Laying(again.turn_deg, again.shift_mm, lambda at: first.shift_mm + again.stretch(at + first.shift_mm))
    located = locate(stored, inspect_laid(rng, skin, photo, both))
    assert located.hide_map.reasons == () and len(stored.zones) > 5
    carried = judge(stored, again, located.hide_map)
    assert carried.lost == 0 and carried.growth < 0.3
