"""The hide's outline and holes: traced in the mask, then moved to the picture's edge by a fraction of a pixel."""

import cv2
import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from ladi_ros.contours.shapes import enclosed, on_grid, polygons
from ladi_ros.hide import LEATHER, SMALLEST_HOLE_MM2, Placement

SMALLEST_HIDE_MM2 = 700.0
TOLERANCE_MM = 0.15
SLIVER_MM = 2.0  # half the width of a shred of leather, in or between holes, that counts as hole
HOLE_ALLOWANCE_MM = 1.0  # a hole's lips curl and shade it, so it is larger than the table that it shows
TAB_MM = 4.6
SMOOTHING_PX, SMOOTHING_MM = 1.5, 0.9  # whichever is less
REACH_PX = 3
STRAY, USUAL_MM = 0.35, 70.0  # a share of the edge's step, from the colours that are usual over this stretch
STAIN_LIP_MM, WIDEST_STAIN_MM = 3.0, 24.0


def trace_hide(
    mask: np.ndarray, image: np.ndarray, placement: Placement
) -> tuple[shapely.Polygon | None, list[shapely.Polygon]]:
    contours, hierarchy = cv2.findContours((mask >= LEATHER).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    areas = np.array([cv2.contourArea(contour) for contour in contours]) * placement.mm_per_px**2
    if not contours or areas.max() < SMALLEST_HIDE_MM2:
        return None, []

    def polygon(points: np.ndarray) -> shapely.Geometry:
        line = shapely.linestrings(placement.to_mm(points, len(mask)))
        return enclosed(shapely.get_coordinates(line.simplify(TOLERANCE_MM, preserve_topology=False)))

    def edge(number: int) -> np.ndarray:
        return _fine_edge(contours[number][:, 0], image, placement.mm_per_px)

    largest = int(areas.argmax())
    shape = polygon(rim := edge(largest)) & polygon(rim[~_stained(rim, image, placement.mm_per_px)])
    outline = max(on_grid(_without_tabs(shape)), key=shapely.area, default=None)
    inner = np.flatnonzero((hierarchy[0, :, 3] == largest) & (areas > SMALLEST_HOLE_MM2))
    holes = shapely.union_all(
        [polygon(edge(hole)).buffer(HOLE_ALLOWANCE_MM + SLIVER_MM, quad_segs=4) for hole in inner]
    ).buffer(-SLIVER_MM, quad_segs=4)
    solid = [shapely.Polygon(hole.exterior).simplify(TOLERANCE_MM / 2) for hole in polygons(holes)]
    return outline, [part for hole in solid for part in on_grid(hole)]


def _without_tabs(shape: shapely.Geometry) -> shapely.Geometry:
    """A thin tab is a shred, or a pen stain on the table that touches the rim. Mitres keep true corners."""
    core = shape.simplify(2 * TOLERANCE_MM).buffer(-TAB_MM / 2, join_style="mitre")
    body = core.buffer(TAB_MM / 2 + 4 * TOLERANCE_MM, join_style="mitre", mitre_limit=4)
    return shape & body


def _stained(rim: np.ndarray, image: np.ndarray, mm_per_px: float) -> np.ndarray:
    """The points of short stretches beside which the colours stray. A stain on the table draws the rim outwards."""
    beside = _colours_across(image, rim, normals(rim), np.array([-2, 2]) * max(1, 0.8 / mm_per_px)).reshape(-1, 6)
    skip = max(1, round(USUAL_MM / mm_per_px / 12))
    usual = median_filter(beside[::skip], (13, 1), mode="wrap").repeat(skip, 0)[: len(rim)]
    stray = np.linalg.norm(beside - usual, axis=1)
    limit = np.maximum(STRAY * np.linalg.norm(usual[:, :3] - usual[:, 3:], axis=1), 4 * np.median(stray))
    stained = maximum_filter1d(stray > limit, 2 * round(STAIN_LIP_MM / mm_per_px) + 1, mode="wrap")
    if stained.mean() > 0.5:
        return np.zeros_like(stained)
    clean = rim[~stained]
    short = np.hypot(*(np.roll(clean, -1, 0) - clean).T) * mm_per_px < WIDEST_STAIN_MM
    return stained & short[np.cumsum(~stained) - 1]


def _colours_across(image: np.ndarray, points: np.ndarray, normals: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    places = (points[:, None] + offsets[:, None] * normals[:, None]).astype(np.float32)
    bands = [
        cv2.remap(image, band, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        for band in np.array_split(places, len(places) // 30_000 + 1)  # remap takes at most 32,767 rows
    ]
    return np.concatenate(bands).astype(np.float32)


def edge_profiles(image: np.ndarray, points: np.ndarray, normals: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Across an edge at each point: how far the colour has gone from that of one side (0) to the other's (1)."""
    colours = _colours_across(image, points, normals, offsets)
    change = colours - colours[:, :1]
    way = change[:, -1]
    return np.einsum("ijk,ik->ij", change, way) / np.maximum(np.einsum("ik,ik->i", way, way), 1)[:, None]


def normals(ring: np.ndarray) -> np.ndarray:
    along = np.roll(ring, -1, 0) - np.roll(ring, 1, 0)
    return along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]


def _fine_edge(contour: np.ndarray, image: np.ndarray, mm_per_px: float) -> np.ndarray:
    sigma = min(SMOOTHING_PX, SMOOTHING_MM / mm_per_px)
    inset_px = TOLERANCE_MM / 2 / mm_per_px  # for what simplifying would add to the leather
    points = gaussian_filter1d(contour.astype(float), sigma, axis=0, mode="wrap")
    outward = normals(points)
    points += 0.5 * outward  # a contour runs through the centres of the hide's outermost pixels
    profiles = edge_profiles(image, points, outward, np.arange(-REACH_PX, REACH_PX + 1)).clip(0, 1)
    # A shadow on the table draws the edge outwards, so only a crisp edge may move far that way.
    farthest = np.where(profiles[:, REACH_PX + 2] > 0.9, 0.6, 0.1)
    shift = np.where(profiles[:, -1] > 0.99, (REACH_PX + 0.5 - profiles.sum(1)).clip(-0.8, farthest), 0)
    points += gaussian_filter1d(shift - inset_px, SMOOTHING_PX, mode="wrap")[:, None] * outward
    return gaussian_filter1d(points, sigma / 2, axis=0, mode="wrap")
