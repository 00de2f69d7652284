"""What is measured of a whole micrograph: the paper's features, and the pattern that an expert looks at."""

from dataclasses import dataclass

import numpy as np
from scipy import spatial, stats

from ladi_ros.species.pores import SIZE_CLASSES, centres, size_classes
from ladi_ros.species.surface import UM_PER_PX, area_cm2, smooth

CLUSTER_UM = 180
ROW_PORES = 7


@dataclass(frozen=True)
class Feature:
    """`spread` is the least by which specimens of one species are taken to differ, as a standard deviation.

    A feature with a `knee` varies by a factor, and is compared as log(value + knee); so is its spread.
    """

    spread: float
    knee: float | None = None

    def comparable(self, value: float) -> float:
        return value if self.knee is None else float(np.log(value + self.knee))


FEATURES = {
    "density_per_cm2": Feature(0.25, knee=50),
    "small_per_cm2": Feature(0.35, knee=100),
    "medium_per_cm2": Feature(0.35, knee=100),
    "large_per_cm2": Feature(0.35, knee=100),
    "porosity": Feature(0.3, knee=0.001),
    "area_um2": Feature(0.3, knee=1),
    "feret_um": Feature(0.15, knee=1),
    "circularity": Feature(0.04),
    "aspect_ratio": Feature(0.15),
    "solidity": Feature(0.02),
    "intensity_mean": Feature(0.08),
    "intensity_deviation": Feature(0.02),
    "intensity_least": Feature(0.1),
    "intensity_most": Feature(0.05),
    "neighbour_um": Feature(0.15, knee=1),
    "main_diameter_um": Feature(0.15, knee=1),
    "size_spread": Feature(0.18),
    "evenness": Feature(0.12),
    "cluster_size": Feature(0.15, knee=0),
    "bare_patches": Feature(0.08),
    "rows": Feature(0.15, knee=0),
    "isolation": Feature(0.35),
}
_NAMES = tuple(FEATURES)
FEATURE_SETS = {
    # Depth and outline say more of the finish and the lamp than of the animal, so this set leaves them out.
    "pattern": ("density_per_cm2", *_NAMES[_NAMES.index("neighbour_um") :]),
    "paper": _NAMES[: _NAMES.index("main_diameter_um")],
}


def paper_features(pores: np.ndarray, darkness: np.ndarray) -> dict[str, float]:
    """Counts, densities and porosity; and, if there are pores, the mean of each of their measures."""
    field_cm2 = area_cm2(darkness)
    counts = np.bincount(size_classes(pores), minlength=len(SIZE_CLASSES))
    return {
        "count": len(pores),
        "density_per_cm2": len(pores) / field_cm2,
        **{f"{size}_per_cm2": float(count / field_cm2) for size, count in zip(SIZE_CLASSES, counts, strict=True)},
        "porosity": float(pores["area_um2"].sum() / 1e8 / field_cm2),
        **{name: float(pores[name].mean()) for name in FEATURES if name in pores.dtype.fields and len(pores)},
    }


def pattern_features(pores: np.ndarray, darkness: np.ndarray) -> dict[str, float]:
    """Needs at least ROW_PORES pores."""
    points, log_areas = centres(pores), np.log(pores["area_um2"])
    tree = spatial.KDTree(points)
    height, width = np.array(darkness.shape) * UM_PER_PX
    random_um = 0.5 * np.sqrt(width * height / len(pores))  # from anywhere to the nearest pore, if they fell at random
    probes = np.mgrid[100 : width - 100 : 40, 100 : height - 100 : 40].reshape(2, -1).T
    groups = points[tree.query(points, ROW_PORES)[1]]
    narrow, wide = np.linalg.svd(groups - groups.mean(axis=1, keepdims=True), compute_uv=False).T[::-1] + UM_PER_PX
    features = {
        "main_diameter_um": 2 * np.sqrt(np.exp(np.average(log_areas, weights=pores["area_um2"])) / np.pi),
        "size_spread": log_areas.std(),
        "evenness": pores["neighbour_um"].mean() / random_um,
        "cluster_size": tree.count_neighbors(tree, CLUSTER_UM) / len(pores),
        "bare_patches": tree.query(probes)[0].mean() / random_um,
        "rows": np.median(wide / narrow),
        "isolation": stats.skew(smooth(darkness, 48)[::4, ::4], axis=None),
    }
    return {name: float(value) for name, value in features.items()}
