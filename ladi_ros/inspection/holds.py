"""The doubts that hold a hide for the operator."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ladi_ros.contours.outline import edge_profiles, normals
from ladi_ros.hide import OUTLINE_DOUBTS, Placement, Reason
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.scene.layout import LEAST_FREE, free_share
from ladi_ros.segmentation.scene.references import resized
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import norm, tones

# In the order in which they are given: a cause comes before what it may lead to.
TEXTS = {
    "too_coarse": "The pixels are too large to show a pen line. Check the scale, or use a finer camera.",
    "dark": "The picture is too dark to show faint marks. Check the lights and the exposure.",
    "blown_out": "Part of the hide is blown out, which can hide marks. Lower the exposure or the lights.",
    "no_hide": "No hide stands out from the table. Lay one flat, with bare table all around it.",
    "wrong_size": "The hide's area is not plausible. Check the scale or the calibration.",
    "off_table": "A stretch of the rim does not lie on bare table. Move the hide, or what touches it.",
    "cut_by_frame": "The hide reaches the edge of the picture. Move it towards the middle of the table.",
    "two_hides": "A second hide or another large object lies on the table. Leave only one hide.",
    "overlap": "A flap seems folded over here, or two hides overlap. Lay one hide flat, or release one that is.",
    "blurred": "The picture is blurred. Check the focus, and that nothing moved.",
    "grainy": "The picture is too noisy, or the leather too patterned, to show faint marks. Check the gain.",
    "low_contrast": "The leather looks so like the table that holes could be missed. Use a mat of another colour.",
    "covered": "Something lies on the hide, or a large patch has another colour. Clear it, or check the zones.",
    "wrong_recipe": "The recipe was taught on another leather or under other light. Pick another, or teach anew.",
    "untaught_ink": "There is ink of a colour that the recipe does not know. Check its grade, or teach this pen.",
    "faint_ink": "This pen barely shows, so marks may be missing. Check the zones, and use a bolder pen.",
    "suspect": "A place that nobody marked is unlike the rest of the hide. Give it up, or release the hide.",
    "cluttered": "There are too many specks of ink to read as marks. Check the recipe and the picture.",
}

DARKEST = 35  # of 255, for the brighter of leather and table
CLIPPED = 253
LARGEST_CLIPPED_MM2 = 900.0
WIDEST_EDGE_MM, WIDEST_EDGE_PX = 3.2, 4.0  # a blur must pass both
STRONGEST_GRAIN = (0.2, 0.5)  # the median step between cells, in brightness and in hue
FAINTEST_HOLE = (0.27, 0.09)  # in brightness, or else in hue
RECIPE_BRIGHTNESS, RECIPE_HUE = 0.55, 0.45  # in tones
THICKEST_PATCH_MM = 40.0


@dataclass(frozen=True)
class Limits:
    """What a wrong scale is known by."""

    smallest_m2: float = 0.055
    largest_m2: float = 8.0
    coarsest_mm_per_px: float = 1.5


def in_order(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    """Causes first. What follows a doubt about the outline is left out: it may be an effect, and cannot be mended."""
    rank = {code: number for number, code in enumerate(TEXTS)}
    ordered = sorted(reasons, key=lambda reason: rank.get(reason.code, -1))
    doubts = [place for place, reason in enumerate(ordered) if reason.code in OUTLINE_DOUBTS]
    return tuple(ordered[: doubts[0] + 1] if doubts else ordered)


def scale_doubts(area_mm2: float, placement: Placement, limits: Limits) -> list[Reason]:
    found = [reason("too_coarse")] * (placement.mm_per_px > limits.coarsest_mm_per_px)
    if not limits.smallest_m2 <= area_mm2 / 1e6 <= limits.largest_m2:
        figures = f"It measures {area_mm2 / 1e6:.2g} m2, not {limits.smallest_m2:g} to {limits.largest_m2:g}."
        found.append(Reason("wrong_size", f"{TEXTS['wrong_size']} {figures}"))
    return found


def reason(code: str, at: np.ndarray | None = None) -> Reason:
    return Reason(code, TEXTS[code], None if at is None else (round(float(at[0]), 1), round(float(at[1]), 1)))


def without_hide(image: np.ndarray) -> Reason:
    """Why nothing was found, if the picture itself says."""
    sample = image[::8, ::8]
    if np.percentile(sample, 95) < DARKEST:
        return reason("dark")
    return reason("blown_out" if np.mean(sample.min(2) >= CLIPPED) > 0.2 else "no_hide")


def without_outline(
    known: Sequence[Reason], image: np.ndarray, placement: Placement, limits: Limits
) -> tuple[Reason, ...]:
    found = list(known) or [reason("no_hide")]
    if (area := image.shape[0] * image.shape[1] * placement.mm_per_px**2 / 1e6) < limits.smallest_m2:
        text = f"The whole picture shows {area:.2g} m2, which is less than a hide. Check the scale or the calibration."
        found = [Reason("wrong_size", text) if own.code == "no_hide" else own for own in found]
    return in_order(found)


def scene_doubts(scene: Survey, placement: Placement, height: int) -> list[Reason]:
    def at(mask: np.ndarray) -> np.ndarray:
        """The deepest point of a mask on any of the survey's grids."""
        depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L1, 3)
        point = np.array(np.unravel_index(depth.argmax(), mask.shape)[::-1]) + 0.5
        return placement.to_mm(point * height / len(mask) - 0.5, height)

    layout, found = scene.layout, []
    if layout.other_hide is not None:
        found.append(reason("two_hides", at(layout.other_hide)))
    if (strange := _not_table(scene)).any():
        found.append(reason("off_table", at(strange)))
    if (dark := _dark(scene)).any():
        found.append(reason("dark", at(dark)))
    if (clipped := _clipped(scene)).any():
        found.append(reason("blown_out", at(clipped)))
    if _grainy(scene):
        found.append(reason("grainy"))
    if _blends_in(scene):
        found.append(reason("low_contrast"))
    if (patch := _covered(scene)).any():
        found.append(reason("covered", at(patch)))
    return found


def fits(recipe: Recipe, scene: Survey) -> bool:
    brightness, *hue = tones(scene.surfaces()[0]) - tones(recipe.surfaces[0])
    return bool(abs(brightness) < RECIPE_BRIGHTNESS and np.hypot(*hue) < RECIPE_HUE)


def outline_doubts(outline: shapely.Polygon, image: np.ndarray, placement: Placement) -> list[Reason]:
    found, height = [], len(image)
    corners = shapely.get_coordinates(outline)
    pixels = placement.to_pixels(corners, height)
    clearance = np.minimum(pixels, np.array(image.shape[1::-1]) - 1 - pixels).min(1)
    if clearance.min() < 1:
        found.append(reason("cut_by_frame", corners[clearance.argmin()]))
    if edge_width_px(outline, image, placement) > max(WIDEST_EDGE_PX, WIDEST_EDGE_MM / placement.mm_per_px):
        found.append(reason("blurred"))
    return found


def edge_width_px(outline: shapely.Polygon, image: np.ndarray, placement: Placement) -> float:
    """How far the rim's step is drawn out, in the direction where it is worst.

    A shake blurs one direction, on both sides of the hide. A shadow softens one side only, and does not count.
    """
    corners = shapely.get_coordinates(outline.exterior)
    travelled = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    places = np.linspace(1, travelled[-1], 800, endpoint=False)[:, None] + (-1, 0, 1)
    points = np.stack([np.interp(places.ravel(), travelled, axis) for axis in corners.T], 1)
    pixels = placement.to_pixels(points, len(image))
    step = max(1, 0.5 / placement.mm_per_px)
    across = normals(pixels)[1::3]
    profiles = edge_profiles(image, pixels[1::3], across, np.arange(-12, 13) * step)
    # Averaging neighbours first keeps noise from passing for a sharp step.
    rises = np.diff(np.median(profiles.reshape(-1, 4, profiles.shape[1]), 1)).max(1)
    sectors = (np.arctan2(*across[2::4].T) // (np.pi / 4)).astype(int) % 8
    sides = [np.quantile(own, 0.6) if len(own := rises[sectors == sector]) > 4 else np.inf for sector in range(8)]
    slowest = np.reshape(sides, (2, 4)).max(0).min()
    return float(step / max(slowest, 1e-3))


def _not_table(scene: Survey) -> np.ndarray:
    hide = scene.layout.hide
    around = masks.grow(hide, 2) & ~masks.grow(hide)
    if free_share(hide) < LEAST_FREE:  # it may be the bare table beside a hide
        return around
    strange = around & ~masks.grow(scene.layout.table)
    return strange & (np.count_nonzero(strange) > 0.04 * np.count_nonzero(around))


def _dark(scene: Survey) -> np.ndarray:
    hide = scene.layout.hide
    dark = hide & (np.maximum(scene.overview, scene.table) < DARKEST).all(2)
    return dark & (np.count_nonzero(dark) > 0.05 * np.count_nonzero(hide))


def _clipped(scene: Survey) -> np.ndarray:
    """Where ink cannot be seen: a patch with every channel at its limit, or most of the hide with one."""
    hide, channels = masks.shrink(scene.layout.hide), cv2.split(scene.overview)
    partly = hide & (np.maximum.reduce(channels) >= CLIPPED)
    if np.count_nonzero(partly) > np.count_nonzero(hide) / 2:
        return partly
    white = masks.grow(masks.shrink(hide & (np.minimum.reduce(channels) >= CLIPPED)))
    white[white] = scene.table[white].min(1) < CLIPPED - 8  # on a white table it is a hole
    return white & (np.count_nonzero(white) * scene.overview_mm**2 > LARGEST_CLIPPED_MM2)


def _blends_in(scene: Survey) -> bool:
    hide = scene.layout.hide
    brightness, *hue = np.median(tones(scene.table[hide]) - tones(scene.overview[hide]), 0)
    return bool(abs(brightness) < FAINTEST_HOLE[0] and np.hypot(*hue) < FAINTEST_HOLE[1])


def _covered(scene: Survey) -> np.ndarray:
    """A wide patch inside the hide that is parted from the leather by a sharp edge, and is not a hole."""
    look = tones(scene.overview)
    apart = np.minimum(*(norm(look - tones(other)) for other in (scene.leather, scene.table)))
    strange = scene.layout.hide & ~scene.plain & (apart > 0.35)
    reach = max(1, round(THICKEST_PATCH_MM / scene.overview_mm / 2))
    if masks.shrink(strange, reach).any():  # leather shows between the lines of a scribble
        unlike = norm(tones(scene.cells) - tones(resized(scene.leather, scene.cells.shape))) > 0.2
        strange &= cv2.resize(unlike.view(np.uint8) * 255, strange.shape[::-1], interpolation=cv2.INTER_AREA) > 230
    return masks.core(strange, reach)


def _grainy(scene: Survey) -> bool:
    rows, columns = (
        axis[::11] for axis in masks.where(masks.stretch(masks.shrink(scene.layout.hide), scene.cells.shape))
    )
    step = tones(scene.cells[rows, columns]) - tones(scene.cells[rows - 2, columns - 2])
    return bool(
        np.median(np.abs(step[:, 0])) > STRONGEST_GRAIN[0] or np.median(np.hypot(*step[:, 1:].T)) > STRONGEST_GRAIN[1]
    )
