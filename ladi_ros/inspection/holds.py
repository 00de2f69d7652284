"""The doubts that hold a hide for the operator."""

import cv2
import numpy as np
import shapely

from ladi_ros.contours.outline import edge_profiles, normals
from ladi_ros.hide import Placement, Reason
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.scene.faint_holes import LEAST_HUE
from ladi_ros.segmentation.scene.survey import Survey
from ladi_ros.segmentation.tones import tones

TEXTS = {
    "no_hide": "No hide stands out from the table. Lay one flat, with bare table all around it.",
    "two_hides": "A second hide or another large object lies on the table. Leave only one hide.",
    "cut_by_frame": "The hide reaches the edge of the picture. Move it towards the middle of the table.",
    "off_table": "A stretch of the rim does not lie on bare table. Move the hide, or what touches it.",
    "dark": "The picture is too dark to show faint marks. Check the lights and the exposure.",
    "blown_out": "Part of the hide is blown out, which can hide marks. Lower the exposure or the lights.",
    "blurred": "The picture is blurred. Check the focus, and that nothing moved.",
    "grainy": "The picture is too noisy, or the leather too patterned, to show faint marks. Check the gain.",
    "low_contrast": "The leather looks so like the table that holes could be missed. Use a mat of another colour.",
    "wrong_recipe": "The recipe was taught on another leather or under other light. Pick another, or teach anew.",
    "untaught_ink": "There is ink of a colour that the recipe does not know. Check its grade, or teach this pen.",
    "covered": "Something lies on the hide, or a large patch has another colour. Clear it, or check the zones.",
    "cluttered": "There are too many specks of ink to read as marks. Check the recipe and the picture.",
}

DARKEST = 35  # of 255, for the brighter of leather and table
CLIPPED = 253
LARGEST_CLIPPED_MM2 = 900.0
WIDEST_EDGE_MM, WIDEST_EDGE_PX = 3.2, 4.0  # a blur must pass both
STRONGEST_GRAIN = (0.38, 0.7)  # in brightness and in hue
FAINTEST_HOLE = 0.27  # in brightness, where hue does not help
RECIPE_BRIGHTNESS, RECIPE_HUE = 0.55, 0.45  # in tones
THICKEST_PATCH_MM = 40.0


def reason(code: str, at: np.ndarray | None = None) -> Reason:
    return Reason(code, TEXTS[code], None if at is None else (round(float(at[0]), 1), round(float(at[1]), 1)))


def without_hide(image: np.ndarray) -> Reason:
    """Why nothing was found, if the picture itself says."""
    sample = image[::8, ::8]
    if np.percentile(sample, 95) < DARKEST:
        return reason("dark")
    return reason("blown_out" if np.mean(sample.min(2) >= CLIPPED) > 0.2 else "no_hide")


def scene_doubts(scene: Survey, placement: Placement, height: int) -> list[Reason]:
    def at(mask: np.ndarray) -> np.ndarray:
        """The deepest point of a mask on any of the survey's grids."""
        depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L1, 3)
        point = np.array(np.unravel_index(depth.argmax(), mask.shape)[::-1]) + 0.5
        return placement.to_mm(point * height / len(mask) - 0.5, height)

    layout, found = scene.layout, []
    if layout.other_hide is not None:
        found.append(reason("two_hides", at(layout.other_hide)))
    elif (strange := _not_table(scene)).any():
        found.append(reason("off_table", at(strange)))
    if (dark := _dark(scene)).any():
        found.append(reason("dark", at(dark)))
    if (clipped := _clipped(scene)).any():
        found.append(reason("blown_out", at(clipped)))
    if (np.median(scene.grain[layout.hide], 0) > STRONGEST_GRAIN).any():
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
    places = np.linspace(1, travelled[-1], 400, endpoint=False)[:, None] + (-1, 0, 1)
    points = np.stack([np.interp(places.ravel(), travelled, axis) for axis in corners.T], 1)
    pixels = placement.to_pixels(points, len(image))
    step = max(1, 0.5 / placement.mm_per_px)
    across = normals(pixels)[1::3]
    profiles = edge_profiles(image, pixels[1::3], across, np.arange(-12, 13) * step)
    # Averaging neighbours first keeps noise from passing for a sharp step.
    rises = np.diff(np.median(profiles.reshape(-1, 4, profiles.shape[1]), 1)).max(1)
    sectors = (np.arctan2(*across[2::4].T) % np.pi // (np.pi / 4)).astype(int)
    slowest = min(np.quantile(rises[sectors == sector], 0.7) for sector in np.flatnonzero(np.bincount(sectors) > 8))
    return float(step / max(slowest, 1e-3))


def _not_table(scene: Survey) -> np.ndarray:
    hide = scene.layout.hide
    around = masks.grow(hide, 2) & ~masks.grow(hide)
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
    return bool(np.hypot(*hue) < LEAST_HUE and abs(brightness) < FAINTEST_HOLE)


def _covered(scene: Survey) -> np.ndarray:
    """A wide patch inside the hide that is parted from the leather by a sharp edge, and is not a hole."""
    plain = cv2.resize(scene.plain.view(np.uint8), scene.overview.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    leather = cv2.resize(scene.leather, scene.overview.shape[1::-1])
    look = tones(scene.overview)
    apart = np.minimum(*(np.linalg.norm(look - tones(other), axis=2) for other in (leather, scene.table)))
    strange = scene.layout.hide & (plain == 0) & (apart > 0.35)
    if strange.any():  # leather shows between the lines of a scribble
        strange &= (
            cv2.resize(scene.unusual.view(np.uint8) * 255, strange.shape[::-1], interpolation=cv2.INTER_AREA) > 230
        )
    return masks.shrink(strange, max(1, round(THICKEST_PATCH_MM / scene.overview_mm / 2)))
