"""Hide maps for the tests of everything that follows an inspection."""

from dataclasses import replace

import numpy as np
import shapely
from shapely import affinity

from ladi_ros.hide import HideMap, Placement, Reason, Zone

# Like an F with a slanted foot, it is its own mirror image in no axis, and no turn maps it onto itself.
OUTLINE = shapely.Polygon([(20, 10), (130, 30), (110, 120), (260, 120), (260, 180), (110, 180), (380, 290), (20, 290)])
READY = HideMap(
    OUTLINE,
    holes=(shapely.Point(60, 60).buffer(8),),
    zones=(
        Zone(shapely.Point(200, 150).buffer(20), 1, "ring"),
        Zone(shapely.Polygon([(40, 200), (90, 210), (50, 270)]), 2, "stroke", uncertain=True),
    ),
)
HELD = replace(READY, reasons=(Reason("untaught_ink", "Ink of a colour that was not taught.", (150.0, 250.0)),))
OTHER_HIDE = HideMap(shapely.box(30, 30, 200, 250))
PLACEMENT = Placement(1.0)
IMAGE = np.random.default_rng(0).integers(90, 110, (300, 400, 3), np.uint8)


def fetch_table():
    return IMAGE, PLACEMENT


def blob(random, x, y, radius, roughness):
    angles = np.linspace(0, 2 * np.pi, int(random.integers(8, 400)), endpoint=False)
    waves = sum(random.uniform(0, 0.15) * np.sin(n * angles + random.uniform(0, 7)) for n in range(2, 7))
    radii = np.maximum(radius * (1 + waves) + random.uniform(-roughness, roughness, len(angles)), 0.01)
    return affinity.translate(shapely.Polygon(np.c_[radii * np.cos(angles), radii * np.sin(angles)]), x, y)


def random_map(seed):
    """Smooth and jagged, tiny and large, overlapping, and with good leather inside some zones."""
    random = np.random.default_rng(seed)

    def shape():
        return blob(random, *random.uniform(50, 450, 2), random.choice([0.3, 3, 20, 70]), random.choice([0, 0.3, 2]))

    zones = [shape() for _ in range(8)] + [shape().exterior.buffer(random.uniform(0.1, 4)) for _ in range(2)]
    return HideMap(
        blob(random, 250, 250, 200, random.choice([0, 0.4])),
        tuple(shape() for _ in range(3)),
        tuple(Zone(part, int(random.integers(1, 4)), "ring") for part in shapely.get_parts(zones)),
    )
