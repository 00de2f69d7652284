"""Whether a fit shows the same, whole hide, and what the operator is told if not."""

import numpy as np
import shapely

from ladi_ros.contours.shapes import polygons
from ladi_ros.hide import HideMap, Reason
from ladi_ros.locating.fitting import Fit

TEXTS = {
    "other_hide": "This is not the stored hide, or it has changed too much. Check the hide, or inspect it anew.",
    "unknown_hide": "This is none of the stored hides. Name the hide, or inspect it anew.",
    "several_hides": "Several stored hides have this shape. Name the hide.",
    "flipped": "The hide lies flesh side up. Turn it over.",
    "piece_missing": "A piece of the hide is cut off or folded under. Lay it flat, or inspect it anew.",
    "piece_added": "There is leather that the stored map lacks. Clear the table, or inspect the hide anew.",
    "ambiguous": "The hide fits its stored map in more than one way. Inspect it anew.",
    "stretched": "The leather is stretched by {:.1f} mm, and the limit is {:g} mm. Lay it again without pulling.",
    "no_stored_outline": "The stored map has no outline to look for. Inspect the hide anew.",
}
NOT_LOCATED = Reason("not_located", "No stored map was carried over to this picture. Locate the hide again.")

MISFIT_MM = 0.8  # the median gap between two tracings of one rim stays under this
PIECE_MM, PIECE_MM2 = 5.0, 120.0  # a piece is wider and larger than this; less is a shred, a curl or a shadow
CUT_OUT_MM2 = 1000.0  # a smaller hole may have been missed in either picture


def reason(code: str, at: np.ndarray | None = None, *figures: float) -> Reason:
    return Reason(code, TEXTS[code].format(*figures), None if at is None else place(at))


def place(at: np.ndarray) -> tuple[float, float]:
    return round(float(at[0]), 1), round(float(at[1]), 1)


def is_same_hide(stored: HideMap, seen: HideMap, fit: Fit) -> bool:
    """Most of the rim fits. Panels that were cut to one shape differ in their holes."""
    if fit.misfit_mm > MISFIT_MM:
        return False
    if fit.landmarks or min(len(stored.holes), len(seen.holes)) < 2:
        return True
    return any(shapely.dwithin(fit.shape(hole), seen.holes, PIECE_MM).any() for hole in stored.holes)


def changes(stored: HideMap, seen: HideMap, fit: Fit, max_stretch_mm: float) -> list[Reason]:
    """What keeps the right hide from being cut by its stored map."""
    expected, found = fit.shape(fit.outline), []
    holes = shapely.union_all([shapely.Polygon(), *map(fit.shape, stored.holes)])
    new_holes = shapely.union_all([shapely.Polygon(), *seen.holes])
    for code, at_rim, inland in (
        ("piece_missing", expected - seen.outline - holes, new_holes - holes),
        ("piece_added", seen.outline - expected - new_holes, holes - new_holes),
    ):
        if pieces := [*_pieces(at_rim, PIECE_MM2), *_pieces(inland & expected, CUT_OUT_MM2)]:
            found.append(reason(code, max(pieces, key=shapely.area).representative_point().coords[0]))
    stretch_mm, at = fit.most_stretched
    if stretch_mm > max_stretch_mm:
        found.append(reason("stretched", at, stretch_mm, max_stretch_mm))
    return found


def _pieces(shape: shapely.Geometry, least_mm2: float) -> list[shapely.Polygon]:
    cores = [part.buffer(-PIECE_MM / 2) for part in polygons(shape) if part.area > least_mm2]
    return [piece for core in cores for piece in polygons(core.buffer(PIECE_MM / 2)) if piece.area > least_mm2]
