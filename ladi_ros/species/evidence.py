"""A picture of why a species was named: the pores by size, and the features beside each species' usual range."""

import textwrap

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ladi_ros.species.analysis import Analysis
from ladi_ros.species.model import Answer, Model
from ladi_ros.species.pores import SIZE_CLASSES, SIZE_LIMITS_UM2, size_classes
from ladi_ros.species.surface import UM_PER_PX

SIZE_COLOURS = np.array([(0, 158, 255), (255, 200, 0), (255, 60, 170)], np.uint8)  # RGB, distinct to the colour-blind
HIDDEN_COLOUR = np.array((0, 160, 110))


def draw_evidence(image: np.ndarray, analysis: Analysis, answer: Answer, model: Model) -> np.ndarray:
    figure = Figure((16, 9), dpi=100)
    canvas = FigureCanvasAgg(figure)
    votes = ", ".join(f"{name} {share:.0%}" for name, share in answer.probabilities.items())
    title = f"{answer.species}: {answer.reason.text if answer.reason else votes}"
    figure.suptitle(textwrap.fill(title, 130), fontsize=15, parse_math=False)
    _draw_pores(figure.add_axes((0.04, 0.1, 0.58, 0.82)), image, analysis)
    rows = (len(model.feature_names) + 1) // 2
    grid = figure.add_gridspec(
        rows, 2, left=0.69, right=0.98, top=0.9, bottom=0.1, hspace=0.25 + rows / 10, wspace=0.15
    )
    for index, name in enumerate(model.feature_names):
        axes = figure.add_subplot(grid[index])
        _draw_range(axes, name, answer, model)
        axes.tick_params(labelleft=index % 2 == 0, left=False, labelsize=8)
    figure.text(0.69, 0.03, "Bars: each species' usual range in training. Line: this image.")
    canvas.draw()
    return cv2.cvtColor(np.asarray(canvas.buffer_rgba()), cv2.COLOR_RGBA2BGR)


def _draw_pores(axes: Axes, image: np.ndarray, analysis: Analysis) -> None:
    labels, classes = analysis.labels, size_classes(analysis.pores)
    height, width = labels.shape
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (width, height), interpolation=cv2.INTER_AREA)
    picture = cv2.cvtColor(cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX), cv2.COLOR_GRAY2RGB)
    colours = np.zeros((labels.max() + 1, 3), np.uint8)
    colours[analysis.pores["label"].astype(int)] = SIZE_COLOURS[classes]
    inside = labels > 0
    rim = cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3)))[inside] > 0
    opacity = np.where(rim, 1.0, 0.2)[:, None]
    picture[inside] = picture[inside] * (1 - opacity) + colours[labels[inside]] * opacity
    picture[analysis.hidden] = 0.5 * picture[analysis.hidden] + 0.5 * HIDDEN_COLOUR
    axes.imshow(picture, extent=(0, width * UM_PER_PX / 1000, height * UM_PER_PX / 1000, 0))
    axes.set_ylabel("mm")
    small, large = SIZE_LIMITS_UM2
    limits = (f"up to {small:,}", f"up to {large:,}", f"over {large:,}")
    legend = [
        Patch(color=SIZE_COLOURS[index] / 255, label=f"{np.sum(classes == index)} {name}, {limits[index]} µm²")
        for index, name in enumerate(SIZE_CLASSES)
    ]
    if analysis.hidden.any():
        legend.append(Patch(color=HIDDEN_COLOUR / 255, label=f"{analysis.hidden.mean():.0%} left out"))
    axes.legend(handles=legend, loc="upper center", bbox_to_anchor=(0.5, -0.04), ncols=4, frameon=False)


def _draw_range(axes: Axes, name: str, answer: Answer, model: Model) -> None:
    for place, species in enumerate(model.species):
        colour = "tab:green" if species == answer.species else "0.7"
        axes.plot(model.usual_range(species, name), (place, place), "s-", color=colour, linewidth=6, markersize=5)
    axes.set_yticks(range(len(model.species)), model.species, parse_math=False)
    axes.set_ylim(len(model.species) - 0.5, -0.5)
    value = answer.features.get(name)
    axes.set_title(name if value is None else f"{name} {value:.4g}", fontsize=9, pad=2)
    if value is not None:
        axes.axvline(value, color="black")
