"""Pores as the paper finds them, where they are darker than the surface.

The paper's chain finds what is dark. On real grain that also takes in creases and roughness, and joins neighbours,
so a pore is then a round hollow within it, outlined at half its own depth.
"""

import cv2
import numpy as np
from scipy import ndimage, sparse, spatial, stats
from sklearn.cluster import KMeans

from ladi_ros.species.surface import UM_PER_PX, area_cm2, disc, smooth

RADII_UM = 12 * np.sqrt(2) ** np.arange(7)  # of the hollows sought: 12 to 96 µm
OPENING_UM = 12
TILE_UM = 1000
LEAST_DEPTH = 0.02  # of the surface's brightness
SHARE_OF_CLEAREST = 0.4
LEAST_RIM = 0.1  # between two pores the surface rises by this share of the shallower one's depth
FEWEST_PER_CM2 = 200  # every species has more, so the clearest this many hollows are surely pores
LEAST_SKEW = 0.15
LEAST_SHARE_IN_PORES = 0.7


def find_pores(darkness: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Labels on the working grid: 0 for the surface, and a number for each pore where `seen` is true."""
    hollows = _hollows(darkness, dark_regions(darkness) & seen, area_cm2(seen))
    return _join_parts(_outline(darkness, hollows), darkness) * seen


def stand_out(darkness: np.ndarray, labels: np.ndarray) -> bool:
    """Mere roughness has as many bright spots as dark ones, and mere creases are darkest where no pore is."""
    detail = (smooth(darkness, 10) - smooth(darkness, 80))[::2, ::2]
    without_glints = np.maximum(detail, -3 * stats.median_abs_deviation(detail, axis=None, scale="normal"))
    in_pores = labels[::2, ::2][detail >= np.quantile(detail, 0.997)] > 0
    return stats.skew(without_glints, axis=None) >= LEAST_SKEW and in_pores.mean() >= LEAST_SHARE_IN_PORES


def dark_regions(darkness: np.ndarray) -> np.ndarray:
    """The paper's chain: adaptive histogram equalisation, k-means, and opening with a disc."""
    fine = smooth(darkness, 6)
    low, high = np.quantile(fine[::3, ::3], (0.001, 0.999))
    grey = np.clip((high - fine) / max(high - low, LEAST_DEPTH) * 255, 0, 255).astype(np.uint8)
    rows, columns = (max(1, round(side * UM_PER_PX / TILE_UM)) for side in grey.shape)
    equalised = cv2.createCLAHE(clipLimit=1.0, tileGridSize=(columns, rows)).apply(grey)
    dark = (equalised < _k_means_border(equalised)).astype(np.uint8)
    return cv2.morphologyEx(dark, cv2.MORPH_OPEN, disc(OPENING_UM / UM_PER_PX)) > 0


def _k_means_border(grey: np.ndarray) -> float:
    """The grey level that parts the darkest of three clusters (pores, shading, bare surface) from the rest."""
    counts = np.bincount(grey.ravel(), minlength=256)
    means = KMeans(3, init=np.array([[0.0], [128.0], [255.0]]), n_init=1)
    centres = np.sort(means.fit(np.arange(256.0)[:, None], sample_weight=counts + 1e-6).cluster_centers_.ravel())
    return centres[:2].mean()


def _roundness(darkness: np.ndarray, radius_um: float) -> tuple[np.ndarray, float]:
    """How deep a round hollow of this radius lies at each point, and how rough the surface is at this size."""
    sigma = radius_um / np.sqrt(2) / UM_PER_PX
    # Mirrored at the border, a crease would meet itself and look round.
    blurred = cv2.GaussianBlur(darkness, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT) * np.float32(sigma**2)
    xx, yy = cv2.Sobel(blurred, -1, 2, 0, ksize=1), cv2.Sobel(blurred, -1, 0, 2, ksize=1)
    xy = cv2.Sobel(blurred, -1, 1, 1, scale=0.25)
    curvature = -(xx + yy)
    # A crease curves one way only, which the difference between the two principal curvatures takes away.
    response = curvature - 0.7 * cv2.magnitude(xx - yy, 2 * xy)
    response[[0, -1]] = response[:, [0, -1]] = 0  # the border has no curvature
    return response, 1.4826 * float(np.median(np.abs(curvature[::4, ::4])))


def _hollows(darkness: np.ndarray, dark: np.ndarray, field_cm2: float) -> np.ndarray:
    """Rows of x, y and radius in pixels, the clearest first."""
    found = []
    responses, roughnesses = zip(*(_roundness(darkness, radius_um) for radius_um in RADII_UM), strict=True)
    for radius_um, response, roughness in zip(RADII_UM, responses, roughnesses, strict=True):
        # Chance makes many more small hollows than large ones, so small ones must stand out further.
        chance = roughness * np.interp(radius_um, (12, 48), (2.0, 0.7))
        speckle = max(roughness - roughnesses[-2], 0)
        clearness = response - np.float32(chance + 4 * speckle)
        y, x = np.nonzero((clearness == cv2.dilate(clearness, np.ones((3, 3)))) & (clearness > LEAST_DEPTH / 4) & dark)
        found.append(np.column_stack([x, y, np.full(len(x), radius_um / UM_PER_PX), clearness[y, x]]))
    hollows = np.vstack(found)
    # Of two that overlap, the larger is favoured a little: the smaller is often just its darkest corner.
    hollows = hollows[np.argsort(-hollows[:, 3] * hollows[:, 2] ** 0.25, kind="stable")]
    kept = np.ones(len(hollows), bool)
    tree = spatial.KDTree(hollows[:, :2])
    for index, (x, y, radius, _) in enumerate(hollows):
        if kept[index]:
            near = np.array(tree.query_ball_point((x, y), 2 * RADII_UM[-1] / UM_PER_PX))
            near = near[near > index]
            apart = np.hypot(hollows[near, 0] - x, hollows[near, 1] - y)
            kept[near[apart < np.maximum(0.5 * hollows[near, 2], 1.2 * radius)]] = False
    hollows = hollows[kept]
    if not len(hollows):
        return hollows[:, :3]
    clearest = np.median(np.sort(hollows[:, 3])[-max(3, round(field_cm2 * FEWEST_PER_CM2)) :])
    return hollows[hollows[:, 3] >= SHARE_OF_CLEAREST * clearest, :3]


def _outline(darkness: np.ndarray, hollows: np.ndarray) -> np.ndarray:
    labels = np.zeros(darkness.shape, np.int32)
    if not len(hollows):
        return labels
    tree = spatial.KDTree(hollows[:, :2])
    for number, (x, y, radius) in enumerate(hollows, 1):
        x, y, reach = int(x), int(y), int(2 * radius) + 1
        window = np.s_[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        patch = smooth(darkness[window], radius * UM_PER_PX / 6)
        rows, columns = np.indices(patch.shape)
        rows, columns = rows + window[0].start, columns + window[1].start
        away = np.hypot(columns - x, rows - y) / radius
        own = (away <= 2) & (labels[window] == 0)
        for other_x, other_y, other_radius in hollows[tree.query_ball_point((x, y), 4 * radius)]:
            own &= away <= np.hypot(columns - other_x, rows - other_y) / other_radius
        level = (np.median(patch[away <= 0.6]) + np.median(patch[away >= 1.5])) / 2
        inside = ndimage.binary_fill_holes(own & (patch > level)).astype(np.uint8)
        inside = cv2.morphologyEx(inside, cv2.MORPH_OPEN, disc(max(OPENING_UM / UM_PER_PX, 0.7 * radius)))
        count, parts = cv2.connectedComponents(inside, connectivity=4)
        votes = np.bincount(parts[away <= 0.6], minlength=count)[1:]
        if votes.any():
            labels[window][(parts == votes.argmax() + 1) & (labels[window] == 0)] = number
    return labels


def _join_parts(labels: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """Hollows that touch with no rim between them are parts of one long or ragged pore."""
    fine, size = smooth(darkness, 8), labels.max() + 1
    depths = np.zeros(size)
    np.maximum.at(depths, labels[labels > 0], fine[labels > 0])
    neighbours = cv2.dilate(labels.astype(np.float32), np.ones((3, 3))).astype(np.int32)
    seam = (labels > 0) & (neighbours > labels)
    one, other = labels[seam], neighbours[seam]
    rimless = fine[seam] > (1 - LEAST_RIM) * np.minimum(depths[one], depths[other])
    links = sparse.coo_matrix((np.ones(rimless.sum()), (one[rimless], other[rimless])), (size, size))
    return sparse.csgraph.connected_components(links, directed=False)[1][labels]
