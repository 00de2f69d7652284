"""What is measured of a whole micrograph: the paper's features, and the pattern that an expert looks at."""

from dataclasses import dataclass

import numpy as np
from scipy import spatial, stats

from ladi_ros.species.pores import SIZE_CLASSES, centres, main_area, size_classes
from ladi_ros.species.surface import UM_PER_PX, area_cm2, smooth

CLUSTER_UM = 180
ROW_PORES = 7
MAIN_SHARE = 0.35  # of the typical main pore's area: what is smaller is a fine hair's pore, or a speck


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
    "main_diameter_um": Feature(0.22, knee=1),
    "size_spread": Feature(0.18),
    "evenness": Feature(0.12),
    "cluster_size": Feature(0.15, knee=0),
    "bare_patches": Feature(0.08),
    "rows": Feature(0.15, knee=0),
    "isolation": Feature(0.35),
    "main_per_cm2": Feature(0.25, knee=0),
    "main_evenness": Feature(0.09),
    "bare_um": Feature(0.13, knee=1),
    "alignment": Feature(0.08),
}
_NAMES = tuple(FEATURES)
FEATURE_SETS = {
    # Depth and outline say more of the finish and the lamp than of the animal, so this set leaves them out.
    "pattern": (
        *("density_per_cm2", "main_per_cm2", "main_diameter_um", "main_evenness"),
        *("bare_um", "cluster_size", "rows", "alignment"),
    ),
    "paper": _NAMES[: _NAMES.index("main_diameter_um")],
}


def paper_features(pores: np.ndarray, seen: np.ndarray) -> dict[str, float]:
    """Counts, densities and porosity; and, if there are pores, the mean of each of their measures."""
    field_cm2 = max(area_cm2(seen), 1e-6)
    counts = np.bincount(size_classes(pores), minlength=len(SIZE_CLASSES))
    return {
        "count": len(pores),
        "density_per_cm2": len(pores) / field_cm2,
        **{f"{size}_per_cm2": float(count / field_cm2) for size, count in zip(SIZE_CLASSES, counts, strict=True)},
        "porosity": float(pores["area_um2"].sum() / 1e8 / field_cm2),
        **{name: float(pores[name].mean()) for name in FEATURES if name in pores.dtype.fields and len(pores)},
    }


def pattern_features(pores: np.ndarray, darkness: np.ndarray, seen: np.ndarray) -> dict[str, float]:
    """Needs at least ROW_PORES pores."""
    points, log_areas = centres(pores), np.log(pores["area_um2"])
    tree = spatial.KDTree(points)
    height, width = np.array(darkness.shape) * UM_PER_PX
    random_um = 0.5 * np.sqrt(
        1e8 * area_cm2(seen) / len(pores)
    )  # from anywhere to the nearest pore, if they fell at random
    probes = np.mgrid[100 : width - 100 : 40, 100 : height - 100 : 40].reshape(2, -1).T
    probes = probes[seen[tuple((probes.T[::-1] / UM_PER_PX).astype(int))]]
    groups = points[tree.query(points, ROW_PORES)[1]]
    narrow, wide = np.linalg.svd(groups - groups.mean(axis=1, keepdims=True), compute_uv=False).T[::-1] + UM_PER_PX
    features = {
        "main_diameter_um": 2 * np.sqrt(main_area(pores["area_um2"]) / np.pi),
        "size_spread": log_areas.std(),
        "evenness": pores["neighbour_um"].mean() / random_um,
        "cluster_size": tree.count_neighbors(tree, CLUSTER_UM) / len(pores),
        "bare_patches": tree.query(probes)[0].mean() / random_um,
        "rows": np.median(wide / narrow),
        "isolation": stats.skew(smooth(darkness, 48)[::4, ::4][seen[::4, ::4]]),
    }
    features |= _main_features(pores, probes, area_cm2(seen))
    return {name: float(value) for name, value in features.items()}


def _main_features(pores: np.ndarray, probes: np.ndarray, field_cm2: float) -> dict[str, float]:
    areas = pores["area_um2"]
    points = centres(pores[areas >= min(MAIN_SHARE * main_area(areas), np.sort(areas)[-ROW_PORES])])
    tree = spatial.KDTree(points)
    random_um = 0.5 * np.sqrt(1e8 * field_cm2 / len(points))
    steps = np.diff(points[tree.query_pairs(3.5 * random_um, output_type="ndarray")], axis=1)[:, 0]
    doubled_angles = 2 * np.arctan2(steps[:, 1], steps[:, 0])
    return {
        "main_per_cm2": len(points) / field_cm2,
        "main_evenness": tree.query(points, [2])[0].mean() / random_um,
        "bare_um": tree.query(probes)[0].mean(),
        "alignment": abs(np.exp(1j * doubled_angles).sum()) / max(len(steps), 1),
    }
