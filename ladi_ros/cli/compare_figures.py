"""The paper's Figures 6 to 9, drawn from one comparison."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ladi_ros.comparison.experiment import Trial, mask_path
from ladi_ros.contours.ink import trace_ink
from ladi_ros.export.style import grade_colour
from ladi_ros.files import write_whole
from ladi_ros.hide import FIRST_PEN, LEATHER, Placement
from ladi_ros.imaging.enhancement import enhance, enhancement_steps
from ladi_ros.imaging.reading import MAX_PENS, read_image, read_labels
from ladi_ros.inspection import Segmentation, map_hide
from ladi_ros.segmentation.recipes.colour_table import ColourTable

Table = dict[str, dict[str, float]]
Window = tuple[slice, slice]

NAMES = {"mlp_pca": "MLP_PCA", "mlp": "MLP", "knn": "KNN", "svm": "SVM_RBF", "gmm": "GMM"}
WINDOW_PX = 900
_CLASSES = {"unlabelled": (255,) * 3, "background": (0,) * 3, "workbench": (110,) * 3, "leather": (235, 225, 205)}
_CLASSES |= {f"pen {pen}": grade_colour(pen) for pen in range(1, MAX_PENS + 1)}
_PALETTE = np.array(list(_CLASSES.values()), np.uint8)


def draw_figures(folder: Path, table: Table, trials: Sequence[Trial], placement: Placement) -> None:
    """`trials` are one round's. The pictures show a part of an image that none of them trained on."""
    image = read_image(trials[0].tested_on[0])
    truth, enhanced = read_labels(mask_path(trials[0].tested_on[0])), enhance(image)
    window = _richest_in_ink(truth)
    found = {NAMES[trial.method]: ColourTable(trial.classifier).classify(enhanced[window]) for trial in trials}
    _save(folder / "figure6.png", _preprocessing(image[window]), "6. Each step of preprocessing, with its histogram")
    _save(folder / "figure7.png", _times(table), "7. Execution times")
    _save(folder / "figure8.png", _masks(image[window], {"truth": truth[window]} | found), "8. Segmentation results")
    mask = ColourTable(next(trial for trial in trials if trial.method == "mlp_pca").classifier).classify(enhanced)
    _save(folder / "figure9.png", _postprocessing(image, mask, placement, window), "9. Post-processing")


def _richest_in_ink(truth: np.ndarray) -> Window:
    height, width = np.minimum(truth.shape, WINDOW_PX)
    ink = cv2.integral((truth >= FIRST_PEN).view(np.uint8))
    within = (ink[height:, width:] - ink[:-height, width:] - ink[height:, :-width] + ink[:-height, :-width])[::8, ::8]
    top, left = 8 * np.array(np.unravel_index(within.argmax(), within.shape))
    return slice(top, top + height), slice(left, left + width)


def _preprocessing(image: np.ndarray) -> Figure:
    steps = {"original": image, **dict(enhancement_steps(image))}
    figure = Figure((2.4 * len(steps), 5), layout="constrained")
    for (name, picture), (above, below) in zip(steps.items(), figure.subplots(2, len(steps)).T, strict=True):
        _show(above, picture[..., ::-1] if picture.ndim == 3 else picture, name)
        for channel, colour in zip(cv2.split(picture), "bgr" if picture.ndim == 3 else "g", strict=True):
            below.stairs(
                np.bincount(channel.ravel() // 4, minlength=64) * 100 / channel.size, range(0, 257, 4), color=colour
            )
        below.set(xlabel="level", yscale="log", ylim=(0.001, 100), ylabel="% of pixels" if name == "original" else "")
    return figure


def _times(table: Table) -> Figure:
    figure = Figure((9, 3.6), layout="constrained")
    titles = {"Training (s)": "training", "Segmentation (s)": "segmenting one picture, pixel by pixel"}
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.bar_label(axes.bar(list(NAMES.values()), [table[name][column] for name in NAMES.values()]), fmt="%.2f")
        axes.set(title=title, ylabel="seconds on one core", ymargin=0.1)
    return figure


def _masks(image: np.ndarray, masks: dict[str, np.ndarray]) -> Figure:
    figure = Figure((14, 7.6), layout="constrained")
    first, *panels, last = figure.subplots(2, 4).ravel()
    _show(first, image[..., ::-1], "picture")
    for axes, (name, mask) in zip(panels, masks.items(), strict=True):
        _show(axes, _PALETTE[mask], name)
    names, shown = list(_CLASSES), np.unique(list(masks.values()))
    last.legend(handles=[Patch(fc=_PALETTE[label] / 255, ec="k", label=names[label]) for label in shown], loc="center")
    last.set_axis_off()
    return figure


def _postprocessing(image: np.ndarray, mask: np.ndarray, placement: Placement, window: Window) -> Figure:
    figure = Figure((13, 4.9), layout="constrained")
    raw, tidied, closed = figure.subplots(1, 3)
    _show(raw, _PALETTE[mask[window]], "(a) MLP_PCA's classes")
    _show(tidied, _PALETTE[np.minimum(mask[window], LEATHER)], "(b) ink traced, without its specks")
    _show(closed, image[window][..., ::-1], "(c) curves closed, as polygons")
    hide_map = map_hide(image, Segmentation(mask), placement)
    blots = trace_ink(mask, placement, hide_map.outline).blots if hide_map.outline else []
    for axes, shapes in ((tidied, blots), (closed, [(z.grade, z.shape) for z in hide_map.zones])):
        axes.autoscale(False)
        for grade, shape in shapes:
            colour = np.array(grade_colour(grade)) / 255
            for ring in shapely.get_exterior_ring(shapely.get_parts(shape.buffer(0.01))):
                points = placement.to_pixels(shapely.get_coordinates(ring), len(image))
                axes.fill(*(points - (window[1].start, window[0].start)).T, fc=(*colour, 0.3), ec=colour)
    return figure


def _show(axes: Axes, picture: np.ndarray, title: str) -> None:
    axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
    axes.set(title=title, xticks=[], yticks=[])


def _save(path: Path, figure: Figure, title: str) -> None:
    figure.suptitle(f"Figure {title}")
    figure.savefig(content := io.BytesIO(), format="png", dpi=100)
    write_whole(path, content.getvalue())
