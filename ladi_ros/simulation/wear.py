"""What handling leaves on a sound hide. It is pale and has an edge, as ink has, but no inspector meant it."""

import numpy as np

from ladi_ros.simulation import shapes
from ladi_ros.simulation.canvas import Canvas
from ladi_ros.simulation.inks import Medium, Pen, draw
from ladi_ros.simulation.looks import Look
from ladi_ros.simulation.shapes import Rng
from ladi_ros.simulation.surface import Surface


def add_wear(rng: Rng, canvas: Canvas, look: Look, surface: Surface) -> None:
    def line(points: np.ndarray, width_mm: float, towards: float, share: float, medium: Medium) -> None:
        blue, green, red = (share * towards + (1 - share) * np.array(look.leather)).tolist()
        placed = centre + shapes.turned(shapes.resampled(points, 0.5), angle)
        draw(rng, canvas, surface, look.leather, Pen((blue, green, red), medium, width_mm, 0.5), placed)

    for _ in range(rng.poisson(look.wear * canvas.size_mm.prod() / 70**2) if look.wear else 0):
        centre, angle, kind = rng.uniform(0, canvas.size_mm), rng.uniform(0, 7), rng.random()
        if kind < 0.55:  # a crumb of dust, or a glint
            crumb = np.outer((0, rng.uniform(0.1, 1.5)), (1, 0))
            line(
                crumb,
                rng.uniform(0.5, 1.8),
                rng.choice([230, 230, 15]),
                rng.uniform(0.3, 1),
                Medium(soft_mm=0.6, ragged=0.2),
            )
        elif kind < 0.75:  # a scratch
            scratch = shapes.arc(np.zeros(2), np.array([rng.uniform(6, 45), 0]), rng.normal(0, 0.03))
            line(scratch, rng.uniform(0.2, 0.6), 220, rng.uniform(0.1, 0.35), Medium(swell=0.4, skips=0.45))
        else:  # the ribs of a clamp that held it to dry
            count, pitch, half = rng.integers(3, 8), rng.uniform(1.8, 4), rng.uniform(4, 10)
            depth, rib = rng.uniform(0.06, 0.4), Medium(soft_mm=rng.uniform(0.6, 1.5), swell=0.25, ragged=0.15)
            for across in np.arange(count) * pitch:
                points = np.column_stack([half * rng.uniform(0.7, 1, 2) * (-1, 1), (across, across)])
                line(points + (0, pitch / 2), pitch / 2.5, 0, depth * rng.random(), rib)
                line(points, pitch / 2.5, 210, depth * rng.uniform(0.5, 1), rib)
