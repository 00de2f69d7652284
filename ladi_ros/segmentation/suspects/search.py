"""Compares a hide with itself: what stands out far more than its own grain and creases do is a suspect."""

import cv2
import numpy as np
import shapely

from ladi_ros.contours.shapes import on_grid, polygons
from ladi_ros.hide import HideMap, Placement, Suspect
from ladi_ros.segmentation.scene.survey import reduce
from ladi_ros.segmentation.suspects.responses import CELL_MM, responses

FINEST_MM = 0.18
RIM_MM, ZONE_MM = 10.0, 3.0  # how far the search keeps from the rim and the holes, and from zones
FEWEST_CELLS = 400
# A step goes from a response's median to its 95th percentile. Among n cells of sound grain, the highest lies about
# ln(n) / 2.6 steps up, so the threshold grows with the hide.
MARGIN_STEPS, STEPS_A_FOLD = 0.7, 1 / 2.6
GAP_CELLS = 4  # within one place
EXTENT = 0.5  # of the threshold: a suspect reaches as far as its cells are this strange
CORE = 0.35  # the same, of its highest score
ORDINARY, RARE = 10, 2.0  # what a hide shows so often is its nature, and a suspect is so much stranger


def find_suspects(image: np.ndarray, hide_map: HideMap, placement: Placement) -> tuple[Suspect, ...]:
    """On the good leather of a BGR table image, the strongest first. Their scores are 1 or more."""
    if hide_map.outline is None:
        return ()
    corners = placement.to_pixels(np.reshape(hide_map.outline.bounds, (2, 2)), len(image))
    (left, top), (right, bottom) = np.maximum(corners.min(0), 0).astype(int), corners.max(0).astype(int)
    factor = int(np.ceil(FINEST_MM / placement.mm_per_px))
    window = reduce(image[top:bottom, left:right], factor)
    size = np.array(window.shape[1::-1]) * factor
    cells = np.maximum(size * placement.mm_per_px // CELL_MM, 1).astype(int)

    def to_mm(points: np.ndarray) -> np.ndarray:
        return placement.to_mm((points + 0.5) * size / cells - 0.5 + (left, top), len(image))

    leather = (hide_map.outline - shapely.union_all([shapely.Polygon(), *hide_map.holes])).buffer(-RIM_MM, 2)
    leather &= hide_map.usable.buffer(-ZONE_MM, 2)
    shapely.prepare(leather)
    searched = shapely.contains_xy(leather, *np.moveaxis(to_mm(np.dstack(np.meshgrid(*map(np.arange, cells)))), 2, 0))
    if np.count_nonzero(searched) < FEWEST_CELLS:
        return ()
    strangeness = np.zeros(searched.shape, np.float32)
    for response in responses(window, searched, placement.mm_per_px * factor):
        np.maximum(strangeness, rarity(response, searched), out=strangeness)
    suspects = []
    for score, points in strange_places(strangeness):
        shape = shapely.multipoints(to_mm(points)).convex_hull.buffer(CELL_MM / 4, 2)
        suspects += [Suspect(part, round(score, 2)) for part in polygons(shapely.union_all(on_grid(shape)))]
    return tuple(suspects)


def rarity(response: np.ndarray, searched: np.ndarray) -> np.ndarray:
    """A response in units of its threshold on this hide."""
    median, high = np.percentile(response[searched], (50, 95))
    steps = np.where(searched, (response - median) / max(high - median, 0.02), 0).astype(np.float32)
    threshold = MARGIN_STEPS + STEPS_A_FOLD * float(np.log(np.count_nonzero(searched)))
    peaks = np.sort(_places(steps, EXTENT * threshold)[1])[::-1]
    return steps / max(threshold, RARE * peaks[ORDINARY] if len(peaks) > ORDINARY else 0)


def strange_places(strangeness: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """The score and the (column, row) cells of each place that reaches 1, the strongest first."""
    parts, peaks = _places(strangeness, EXTENT)
    parts *= strangeness > CORE * peaks[parts]  # the coarse sizes smear a strong defect far beyond itself
    return [(float(peaks[n]), np.argwhere(parts == n)[:, ::-1]) for n in np.argsort(-peaks) if peaks[n] >= 1]


def _places(values: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """A number for each group of cells above `least`, and each number's highest value."""
    above = values > least
    count, parts = cv2.connectedComponents(cv2.dilate(above.view(np.uint8), np.ones((GAP_CELLS, GAP_CELLS))))
    peaks = np.zeros(count)
    np.maximum.at(peaks, parts[above], values[above])
    return parts * above, peaks
