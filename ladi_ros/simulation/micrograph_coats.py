"""Where a hide's hair pores lie, by species and by specimen."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import spatial

MARGIN_UM = 400  # pores are scattered beyond the field, so that its border cuts through groups
GAP_UM = 4  # the least leather between two pores


@dataclass(frozen=True)
class Coat:
    """Main hairs grow alone or side by side in groups, and fine hairs beside them."""

    main_per_cm2: float
    main_um: float  # a mouth's mean diameter
    size_spread: float = 0.15  # the deviation of log diameter
    group: float = 1  # main pores in a group, on average
    fine_per_main: float = 0
    fine_um: float = 38
    row_um: float = 600  # from one row of groups to the next
    in_rows: float = 0  # 0: groups lie anywhere; 1: exactly on their row
    spacing: float = 0.6  # the least distance between groups, over that in a square grid


# The densities are those that Jawahar et al. measured.
COATS = {
    "buffalo": Coat(304, 125, size_spread=0.25),
    "cow": Coat(2263, 90, in_rows=0.15, row_um=350, spacing=0.5),
    "goat": Coat(936, 80, group=3, fine_per_main=1.33, in_rows=0.72),
    "sheep": Coat(850, 74, size_spread=0.22, group=1.5, fine_per_main=0.3, in_rows=0.3),
}


def specimen_of(coat: Coat, rng: np.random.Generator) -> Coat:
    """One animal. Its skin has grown and been stretched, which parts the pores and widens them together."""
    growth = rng.lognormal(0, 0.08)
    return replace(
        coat,
        main_per_cm2=coat.main_per_cm2 * rng.lognormal(0, 0.12) / growth**2,
        main_um=coat.main_um * growth * rng.lognormal(0, 0.1),
        size_spread=coat.size_spread * rng.lognormal(0, 0.2),
        group=1 + (coat.group - 1) * rng.lognormal(0, 0.3),
        fine_per_main=coat.fine_per_main * rng.lognormal(0, 0.3),
        fine_um=coat.fine_um * growth * rng.lognormal(0, 0.08),
        row_um=coat.row_um * growth * rng.lognormal(0, 0.1),
        in_rows=min(coat.in_rows * rng.lognormal(0, 0.15), 0.95),
        spacing=coat.spacing * rng.uniform(0.8, 1.15),
    )


def any_coat(rng: np.random.Generator) -> Coat:
    """The coat of no particular animal, with pores from 34 to 240 µm."""
    main_um = float(np.exp(rng.triangular(np.log(34), np.log(95), np.log(240))))
    covered = np.exp(rng.uniform(np.log(0.02), np.log(0.26)))
    grouped = main_um < 130 and rng.random() < 0.5
    return Coat(
        min(covered / (np.pi / 4 * main_um**2) * 1e8, 1800 if grouped else 4500),
        main_um,
        size_spread=rng.uniform(0.08, 0.3),
        group=rng.uniform(1, 4) if grouped else 1,
        fine_per_main=rng.uniform(0, 2) if grouped else 0,
        fine_um=max(25, main_um * rng.uniform(0.3, 0.55)),
        row_um=rng.uniform(300, 800),
        in_rows=rng.uniform(0, 0.95 if grouped else 0.5),
        spacing=rng.uniform(0.2, 0.7),
    )


def scatter(coat: Coat, field_um: np.ndarray, lie: float, length: float, rng: np.random.Generator) -> np.ndarray:
    """Rows of x, y and diameter in µm, in and around a field of this width and height.

    The hairs point along `lie`, in radians, and their mouths are `length` times as long as wide.
    """
    side = float(np.hypot(*field_um)) + MARGIN_UM
    # Until the last step, the first axis runs along the hairs and the second along the rows.
    count = round(coat.main_per_cm2 / coat.group * side**2 / 1e8)
    if not count:
        return np.empty((0, 3))
    places = rng.uniform(-side / 2, side / 2, (6 * count, 2))
    places[:, 0] -= coat.in_rows * ((places[:, 0] + rng.uniform(0, coat.row_um)) % coat.row_um - coat.row_um / 2)
    room = max(coat.spacing * side / np.sqrt(count), 1.1 * coat.main_um)
    places = places[_apart(places, np.full(len(places), room))][:count]
    sizes = np.maximum(np.floor(coat.group + rng.uniform(-0.5, 1.5, len(places))).astype(int), 1)
    sizes = sizes if coat.group > 1 else np.ones_like(sizes)
    rank = np.concatenate([np.arange(size) - (size - 1) / 2 for size in sizes])
    bend = np.repeat(rng.normal(0, 0.3, len(places)), sizes)
    main = np.repeat(places, sizes, axis=0) + 1.4 * coat.main_um * np.column_stack([rank * bend, rank])
    main += rng.normal(0, 0.08 * coat.main_um, main.shape)
    fine_count = round(len(main) * coat.fine_per_main)
    ahead = 0.7 * (coat.main_um + coat.fine_um) * np.sqrt(length)
    fine = rng.choice(main, 3 * fine_count) + rng.normal((-ahead, 0), (0.2 * ahead, 0.7 * ahead), (3 * fine_count, 2))
    diameters = np.concatenate(
        [coat.main_um * rng.lognormal(0, coat.size_spread, len(main)), coat.fine_um * rng.lognormal(0, 0.15, len(fine))]
    )
    pores = np.vstack([main, fine])
    # Only part of a mouth's length is kept clear, so that long ones run together.
    kept = np.flatnonzero(_apart(pores * (length**-0.25, length**0.5), diameters + GAP_UM))
    kept = kept[: np.sum(kept < len(main)) + fine_count]
    along, across = pores[kept].T
    along = along + 0.1 * coat.row_um * np.sin(across / rng.uniform(300, 700) + rng.uniform(0, 7))  # rows wander
    points = field_um / 2 + np.outer(along, (np.cos(lie), np.sin(lie))) + np.outer(across, (-np.sin(lie), np.cos(lie)))
    near = (np.abs(points - field_um / 2) < field_um / 2 + diameters[kept, None]).all(axis=1)
    return np.column_stack([points, diameters[kept]])[near]


def _apart(points: np.ndarray, diameters: np.ndarray) -> np.ndarray:
    """Which discs to keep so that none overlap. The earlier of two stays."""
    pairs = spatial.KDTree(points).query_pairs(diameters.max(), output_type="ndarray")
    pairs = pairs[np.hypot(*(points[pairs[:, 0]] - points[pairs[:, 1]]).T) < diameters[pairs].mean(axis=1)]
    kept = [True] * len(points)
    for earlier, later in pairs[np.argsort(pairs[:, 0], kind="stable")].tolist():
        if kept[earlier]:
            kept[later] = False
    return np.array(kept)
