"""Cell by cell: background, workbench or hide."""

from dataclasses import dataclass

import cv2
import numpy as np

from ladi_ros.segmentation import masks
from ladi_ros.segmentation.scene.survey import Context, Survey
from ladi_ros.segmentation.tones import BLEND_AXES, dot, mix, norm, tones

LARGEST_DOT_MM2 = 150.0  # a smaller patch of the table's colour could be ink, so its pixels decide
WIDEST_PEN_MM = 9.0
HUE_NOISE = 3.0  # levels


@dataclass(frozen=True)
class Ground:
    bench: np.ndarray  # the table, and all that lies on it
    hide: np.ndarray  # without its larger holes


def towards_table(colours: np.ndarray, leather: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far a colour lies along the way from leather (0) to table (1), and how far off that way."""
    change, way = mix(colours - leather, BLEND_AXES), mix(table - leather, BLEND_AXES)
    length = np.maximum(dot(way, way), 25)
    along = dot(change, way) / length
    return along, np.sqrt(np.maximum(dot(change, change) / length - along**2, 0))


def table_share(colours: np.ndarray, context: Context) -> np.ndarray:
    """From 0 for leather to 1 for table, even in the hide's shadow: the nearer in brightness, the more hue decides.

    `colours` has several for each row of the context.
    """
    way, size = context.table - context.leather, np.maximum(norm(context.table), 1)
    shading = context.table / size[:, None]
    brightness = dot(way, shading)
    hue = way - brightness[:, None] * shading
    trust = np.maximum(1 - HUE_NOISE**2 / np.maximum(dot(hue, hue), 1e-3), 0)
    axis = shading * (brightness * np.clip(0.4 * (brightness / size) ** 4, 0.003, 1))[:, None] + hue * trust[:, None]
    axis /= np.maximum(dot(way, axis), 1e-3)[:, None]
    return dot(colours, axis[:, None]) - dot(context.leather, axis)[:, None]


def find_ground(survey: Survey) -> Ground:
    layout = survey.layout
    bench = _bench(survey)
    near = survey.on_cells(masks.grow(layout.hide, 5) & (masks.grow(layout.hide) | ~masks.shrink(layout.table, 2)))
    rows, columns = masks.where(near & (survey.unusual | ~survey.on_cells(survey.plain)))
    colours, context = survey.cells[rows, columns].astype(np.float32), survey.context(rows, columns)
    along, aside = towards_table(colours, context.leather, context.table)
    inside, inland = (survey.on_cells(mask)[rows, columns] for mask in (layout.hide, masks.shrink(layout.hide, 2)))
    table_like = np.where(inland, (aside < 0.4) & (along < 1.6), ~inside | (aside < 0.8))  # the rest is ink
    bare = ~near | ~bench | survey.faint_holes
    bare[rows, columns] |= (table_share(colours[:, None], context)[:, 0] > 0.5) & table_like
    # A pen stain on the table may touch the rim. Unlike a narrow tip of leather, it has a colour of its own.
    narrow = ~masks.grow(masks.shrink(~bare | survey.on_cells(masks.shrink(layout.hide)), 2), 2)[rows, columns]
    bare[rows, columns] |= narrow & (aside > 0.25)
    # A pen line may have the table's colour, but not its width.
    wide = masks.grow(masks.shrink(bare))
    contours, hierarchy = cv2.findContours((~wide).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return Ground(bench, ~wide)
    areas = np.array([cv2.contourArea(contour) for contour in contours]) * survey.cell_mm**2
    outline = int(areas.argmax())
    widths = 2 * areas / (np.array([cv2.arcLength(contour, True) for contour in contours]) * survey.cell_mm + 1)
    holes = np.flatnonzero((hierarchy[0, :, 3] == outline) & (areas > LARGEST_DOT_MM2) & (widths > WIDEST_PEN_MM))
    open_table = wide & masks.painted([contours[hole] for hole in holes], wide.shape)
    return Ground(bench, masks.painted([contours[outline]], wide.shape) & ~open_table)


def _bench(survey: Survey) -> np.ndarray:
    """The overview's border of the table, settled cell by cell by the table's colour."""
    alike = masks.grow(masks.shrink(norm(tones(survey.overview) - tones(survey.table)) < 0.15))
    rough = masks.largest_part(alike | masks.shrink(masks.grow(survey.layout.table | survey.layout.hide)))
    rough = masks.filled(rough)
    bench = survey.on_cells(masks.shrink(rough) | masks.grow(survey.layout.hide, 2) & rough)
    rows, columns = masks.where(survey.on_cells(masks.grow(rough)) & ~bench)
    bench[rows, columns] = norm(tones(survey.cells[rows, columns]) - tones(survey.context(rows, columns).table)) < 0.25
    return bench
