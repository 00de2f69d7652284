"""Image to hide map, and the decision to hold. The nodes and the command line both call this."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ladi_ros.contours.ink import trace_ink
from ladi_ros.contours.outline import trace_hide
from ladi_ros.contours.zones import read_zones
from ladi_ros.hide import WORKBENCH, HideMap, Placement, Reason
from ladi_ros.inspection import holds
from ladi_ros.inspection.holds import Limits
from ladi_ros.inspection.overlaps import find_overlap
from ladi_ros.segmentation.ink.evidence import SENSITIVITY
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.segmentation.scene.survey import survey
from ladi_ros.segmentation.segmenter import classify

MARGIN_MM = 2.0
LIMITS = Limits()
# The matrices here are small. BLAS's other threads would only spin, on cores that the other nodes need.
one_thread = partial(ThreadpoolController().wrap, limits=1, user_api="blas")


@dataclass(frozen=True)
class Segmentation:
    mask: np.ndarray
    reasons: tuple[Reason, ...] = ()
    ink: np.ndarray | None = None  # each pixel's likelihood, from 0 to 255


@one_thread()
def segment(
    image: np.ndarray, placement: Placement, recipe: Recipe | None = None, sensitivity: float = SENSITIVITY
) -> Segmentation:
    """`image` is BGR uint8. A sensitivity from 0 to 1 says how faint a mark is still taken for one."""
    scene = survey(image, placement.mm_per_px, None if recipe is None else recipe.surfaces)
    if scene is None:
        return Segmentation(np.full(image.shape[:2], WORKBENCH, np.uint8), (holds.without_hide(image),))
    reasons = holds.scene_doubts(scene, placement, len(image))
    if recipe is not None and not holds.fits(recipe, scene):
        reasons.append(holds.reason("wrong_recipe"))
        recipe = None  # it would give the operator a wrong map to start from
    classes = classify(image, scene, recipe, sensitivity)
    for code, places in (("untaught_ink", classes.untaught[:5]), ("faint_ink", classes.faint[:1])):
        reasons += [holds.reason(code, at) for at in placement.to_mm(places, len(image))]
    return Segmentation(classes.mask, tuple(reasons), classes.ink)


@one_thread()
def map_hide(
    image: np.ndarray,
    segmentation: Segmentation,
    placement: Placement,
    margin_mm: float = MARGIN_MM,
    limits: Limits = LIMITS,
) -> HideMap:
    outline, holes = trace_hide(segmentation.mask, image, placement)
    if outline is None:
        return HideMap(None, reasons=holds.without_outline(segmentation.reasons, image, placement, limits))
    with ThreadPoolExecutor(1) as beside:  # each of the two uses only one core
        overlap = beside.submit(find_overlap, outline, holes, image, placement)
        ink = trace_ink(segmentation.mask, placement, outline)
        zones = read_zones(ink, outline, holes, margin_mm, placement.mm_per_px)
    reasons = [*segmentation.reasons, *holds.outline_doubts(outline, image, placement)]
    reasons += holds.scale_doubts(outline.area, placement, limits)
    if (place := overlap.result()) is not None:
        reasons.append(holds.reason("overlap", place))
    if ink.too_much:
        reasons.append(holds.reason("cluttered"))
    return HideMap(outline, tuple(holes), tuple(zones), holds.in_order(reasons))


def inspect(
    image: np.ndarray,
    placement: Placement,
    recipe: Recipe | None = None,
    margin_mm: float = MARGIN_MM,
    sensitivity: float = SENSITIVITY,
) -> tuple[HideMap, np.ndarray]:
    """The hide map, and the class mask that it was read from."""
    segmentation = segment(image, placement, recipe, sensitivity)
    return map_hide(image, segmentation, placement, margin_mm), segmentation.mask
