"""Which regions of the overview are the hide and the table."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.regions import SMALLEST_SHARE, Region, find_regions
from ladi_ros.segmentation.tones import norm

WEAKEST_RIM = 0.1  # in tones: about what a person still sees as another surface
THINNEST_PX = 4
LEAST_FREE = 0.6  # of a hide's outline
FRAME_SHARE = 0.12  # of the picture, at each side
TABLE_SHARE = 0.65  # of the picture; a larger rectangle is the table, not a panel of leather


@dataclass(frozen=True)
class Layout:
    """Masks on the overview, good to a pixel or two."""

    hide: np.ndarray
    table: np.ndarray  # where it is seen bare
    other_hide: np.ndarray | None
    rim_step: float


def find_layout(look: np.ndarray, taught: np.ndarray | None = None) -> Layout | None:
    """`taught` holds the tones of a recipe's leather and table; they find a hide that edges and shape do not."""
    regions = find_regions(look, WEAKEST_RIM / 2)
    pieces = _loose_pieces(look, [region for region in regions if region.outer_step >= WEAKEST_RIM])
    if not pieces and taught is not None and (by_colour := _by_colour(look, taught)):
        pieces = [by_colour]
    if not pieces:
        return None
    hide = masks.filled(pieces[0].mask)
    around = masks.grow(hide, 3) & ~masks.grow(hide, 1)
    if not around.any():
        return None
    table_tone = np.median(look[around], axis=0)
    contrast = float(norm(_tone(look, pieces[0].mask) - table_tone))
    hide = _without_pockets(look, regions, hide, table_tone, contrast)
    table = _bare_table(look, regions, hide, table_tone, contrast)
    if contrast < WEAKEST_RIM or not masks.shrink(table).any() or not masks.shrink(hide, 2).any():
        return None
    plain = min(contrast / 2, 2 * WEAKEST_RIM)  # a cloud in the felt has a weaker edge
    others = (piece.mask for piece in pieces[1:] if piece.outer_step > plain and _lies_apart(piece.mask, hide, table))
    return Layout(hide, table, next(others, None), min(pieces[0].outer_step, contrast))


def _tone(look: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.median(look[::2, ::2][mask[::2, ::2]], axis=0)


def _loose_pieces(look: np.ndarray, regions: list[Region]) -> list[Region]:
    """The regions that could be a hide, the likeliest first."""
    ranked: list[tuple[float, Region]] = []
    for region in map(_without_frame, regions):
        mask, area = region.mask, np.count_nonzero(region.mask)
        rim = np.count_nonzero(masks.grow(mask) & ~mask)
        at_border = sum(np.count_nonzero(side) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
        outline = _outline(mask)
        if rim > at_border and not _is_strip(mask) and not _is_table(outline, look, regions):
            compact = area / cv2.contourArea(cv2.convexHull(outline)) * rim / (rim + at_border)
            ranked.append((area * (region.outer_step - region.inner_step / 2) * min(compact, 0.75) ** 3, region))
    pieces = [region for _, region in sorted(ranked, key=lambda entry: -entry[0])]
    others = [piece for piece in pieces if not (piece.mask & pieces[0].mask).any()]
    if (
        others
        and others[0].mask.mean() > 0.1
        and free_share(pieces[0].mask) < min(free_share(others[0].mask), LEAST_FREE)
        # A hide may run near the frame too. But it is the hide that bites into the table, and not the reverse.
        and _solidity(_outline(pieces[0].mask)) < _solidity(_outline(others[0].mask))
    ):
        return others
    return pieces


def _without_frame(region: Region) -> Region:
    """A hide that lies over the table's thin frame is merged with it, and would then seem to surround the table."""
    band = 1 + round(FRAME_SHARE / 2 * min(region.mask.shape))
    inner = region.mask[band:-band, band:-band]
    if inner.mean() < 0.1 or np.count_nonzero(masks.filled(region.mask)) < 1.3 * np.count_nonzero(region.mask):
        return region
    body = masks.grow(masks.core(region.mask, band // 2), band // 2)
    body[band:-band, band:-band] = inner
    return replace(region, mask=masks.largest_part(body))


def free_share(mask: np.ndarray) -> float:
    """How much of a region's outline does not run along the picture's edge, or the table's frame just inside it.

    Where a hide lies over the frame, the rest of the table is a loose piece too, but it follows the frame farther.
    """
    whole = np.pad(masks.filled(mask), 1)
    along = 0
    for view in (whole, whole[::-1], whole.T, whole.T[::-1]):
        starts = np.count_nonzero(view[1:] & ~view[:-1], 1)[: round(FRAME_SHARE * len(view))]
        along += np.convolve(starts, np.ones(3)).max()
    return 1 - along / sum(np.count_nonzero(view[1:] != view[:-1]) for view in (whole, whole.T))


def _is_strip(mask: np.ndarray) -> bool:
    """Very long and narrow, or fairly so and along the picture's edge, as a table's frame is."""
    depth = cv2.distanceTransform(np.pad(mask.view(np.uint8), 1), cv2.DIST_L1, 3).max()
    down, across = (side // 8 for side in mask.shape)
    central = np.count_nonzero(mask[down:-down, across:-across]) > np.count_nonzero(mask) / 2
    return bool(depth < max(THINNEST_PX, (0.04 if central else 0.11) * max(cv2.boundingRect(mask.view(np.uint8))[2:])))


def _is_table(outline: np.ndarray, look: np.ndarray, regions: list[Region]) -> bool:
    """A rectangle across most of the picture, or something convex with a hide lying on it."""
    corners, shape = cv2.convexHull(outline), look.shape[:2]
    hull = cv2.contourArea(corners)
    if hull > TABLE_SHARE * np.prod(shape) and hull > 0.96 * np.prod(cv2.minAreaRect(outline)[1]):
        # A hide's four legs may span a rectangle too, but its flanks do not run along the sides.
        sides = cv2.polylines(np.zeros(shape, np.uint8), [corners], True, (1,)).view(bool)
        if masks.grow(masks.painted([outline], shape), 2)[sides].mean() > 0.6:
            return True
    if _solidity(outline) < 0.96:
        return False
    # A hole in a panel shows what is around the panel, and a sheet or a ring on it is convex. A hide is neither.
    whole = masks.painted([outline], shape)
    inside, around = masks.shrink(whole), masks.grow(whole, 3) & ~whole
    return any(
        np.count_nonzero(other.mask) > 0.1 * hull
        and not (other.mask & ~inside).any()
        and _solidity(_outline(other.mask)) < 0.91
        and not (around.any() and norm(np.median(look[around], 0) - _tone(look, other.mask)) < WEAKEST_RIM)
        for other in regions
        if other.distinctness > 1.5 and other.outer_step > 2 * WEAKEST_RIM
    )


def _outline(mask: np.ndarray) -> np.ndarray:
    return max(masks.outlines(mask), key=cv2.contourArea)


def _solidity(outline: np.ndarray) -> float:
    return cv2.contourArea(outline) / max(cv2.contourArea(cv2.convexHull(outline)), 1)


def _by_colour(look: np.ndarray, taught: np.ndarray) -> Region | None:
    contrast = float(norm(taught[0] - taught[1]))
    mask = masks.largest_part(masks.grow(masks.shrink(norm(look - taught[0]) < 0.4 * contrast)))
    plausible = mask.mean() > SMALLEST_SHARE and not _is_strip(mask)
    return Region(mask, contrast, contrast) if plausible else None


def _without_pockets(
    look: np.ndarray, regions: list[Region], hide: np.ndarray, table_tone: np.ndarray, contrast: float
) -> np.ndarray:
    """A part of the table that the hide all but shuts in against the frame may have been merged with the hide."""
    rest = hide.copy()
    for region in regions:
        within = region.outer_step > contrast / 2 and np.mean(hide[region.mask]) > 0.9
        if within and norm(_tone(look, region.mask) - table_tone) < contrast / 2:
            rest &= ~region.mask
    return masks.filled(masks.largest_part(rest))


def _bare_table(
    look: np.ndarray, regions: list[Region], hide: np.ndarray, table_tone: np.ndarray, contrast: float
) -> np.ndarray:
    """The hide may part the table into several regions. The most distinct ones leave the table's frame out."""
    beside, table = masks.grow(hide, 3), np.zeros_like(hide)
    outside = [region for region in regions if not (region.mask & hide).any() and (region.mask & beside).any()]
    for region in sorted(outside, key=lambda region: -np.log(region.distinctness) * np.count_nonzero(region.mask)):
        if not (region.mask & table).any() and norm(_tone(look, region.mask) - table_tone) < 0.35:
            table |= region.mask
    pockets = masks.grow(hide, 6) & ~hide & (norm(look - table_tone) < min(0.3, contrast / 3))
    stray = ~masks.grow(hide, 4) & (norm(look - table_tone) > 0.45)  # a thin frame may have been merged into it
    return table & ~stray | pockets


def _lies_apart(piece: np.ndarray, hide: np.ndarray, table: np.ndarray) -> bool:
    in_corner = piece[[0, 0, -1, -1], [0, -1, 0, -1]].any()  # clutter beside a table that is not square
    if in_corner or (piece & hide).any() or np.mean(table[piece]) > 0.5:
        return False
    return bool(np.mean((table | hide)[masks.grow(piece, 2) & ~masks.filled(piece)]) > 0.75)
