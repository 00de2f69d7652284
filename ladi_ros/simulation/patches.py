"""Small pictures of every kind of leather, ink, rim and camera, with each pixel's class, for the ink model."""

import colorsys
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from ladi_ros.hide import Placement
from ladi_ros.simulation import shapes
from ladi_ros.simulation.canvas import Canvas, blend
from ladi_ros.simulation.inks import MEDIA, Pen, draw
from ladi_ros.simulation.looks import Colour, Look, colour_difference, with_any_finish
from ladi_ros.simulation.noise import noise
from ladi_ros.simulation.painting import curl_rim, lay, photograph
from ladi_ros.simulation.shapes import Rng, heading
from ladi_ros.simulation.surface import Surface, lit_surface
from ladi_ros.simulation.table import paint_table

SIDE_PX = 128
LEATHER, INK, TABLE, UNCLEAR = range(4)  # the last is what is too faint to see, or its fading edge
MEDIA_SHARES = {"pigment": 0.36, "dye": 0.2, "chalk": 0.12, "dry": 0.1, "smeared": 0.08, "dab": 0.14}
TABLE_SHARES = (0.35, 0.15, 0.5)  # like the leather, pale, and any
VISIBLE, VISIBLE_TAIL = 3.0, 1.6  # times the spread of the bare leather's own colour; the second, of a plain stroke
# Even flawless leather varies by so much: in hue and in shade, as log colour, and in sheen, as grey levels.
LEAST_HUE, LEAST_SHADE, LEAST_SHEEN = 0.022, 0.05, 4.0


@dataclass(frozen=True)
class Patch:
    image: np.ndarray
    classes: np.ndarray
    mm_per_px: float
    leather: np.ndarray  # the colours of the bare leather and the table, as roughly as a survey finds them
    table: np.ndarray


def render_patch(seed: int) -> Patch:
    """Taken at 0.15 to 1.5 mm a pixel. Pixels finer than 0.4 mm are averaged, as in an inspection."""
    rng = np.random.default_rng([seed, 4])
    zoom = int(rng.choice([1, 2, 3], p=[0.87, 0.12, 0.01]))
    mm = rng.uniform(0.4, 0.8) if zoom > 1 or rng.random() < 0.7 else rng.uniform(0.8, 1.5)
    canvas, look = Canvas(SIDE_PX * zoom, SIDE_PX * zoom, Placement(mm / zoom)), any_look(rng)
    surface, leather = lit_surface(rng, canvas, look), leather_shape(rng, canvas, look)
    image = None if leather is None else paint_table(canvas, look)[0]
    table = np.array(look.table) if image is None else np.median(image[::4, ::4].reshape(-1, 3), 0)
    if image is not None:
        _stain_rim(rng, canvas, look, leather, image)
        curl_rim(rng, canvas, look, leather, surface, image)
        _darken_holes(rng, canvas, leather, image)
    bare = surface.seen(look)
    classes = draw_marks(rng, canvas, look, surface, bare)
    if image is None:
        image = surface.seen(look)
    else:
        lay(surface.seen(look), cover := canvas.fill(leather), image)
        classes[cover <= 127] = TABLE
    if rng.random() < 0.04:
        add_seam(rng, image, zoom)
    image = cv2.resize(through_camera(rng, look, image), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    if zoom > 1:
        shares = np.array([(classes == n).reshape(SIDE_PX, zoom, -1, zoom).sum((1, 3)) for n in range(UNCLEAR + 1)])
        classes = (shares + 0.5 * (np.arange(UNCLEAR + 1) == INK)[:, None, None]).argmax(0).astype(np.uint8)
    usual = np.median(bare[::4, ::4].reshape(-1, 3), 0)
    seen = (
        colour * np.exp(rng.normal(0, off) + rng.normal(0, off / 6, 3)) for colour, off in ((usual, 0.07), (table, 0.1))
    )
    return Patch(image, classes, mm, *seen)


def add_seam(rng: Rng, image: np.ndarray, zoom: int) -> None:
    """The step in brightness between two cameras."""
    beyond = image[:, rng.integers(SIDE_PX) * zoom :]
    beyond[:] = cv2.convertScaleAbs(beyond, alpha=rng.uniform(0.9, 1.1))


def without_crumbs(shape: shapely.Geometry) -> shapely.MultiPolygon:
    return shapely.MultiPolygon([part for part in shapely.get_parts(shape) if part.area > 4])


def _colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return blue, green, red


def _like(rng: Rng, colour: Colour, brightness: float, hue: float) -> Colour:
    blue, green, red = np.clip(colour * np.exp(rng.normal(0, brightness) + rng.normal(0, hue, 3)), 10, 245).tolist()
    return round(blue), round(green), round(red)


def _material_colour(rng: Rng, hue: float) -> Colour:
    saturation = rng.uniform(0, 0.15) if rng.random() < 0.38 else rng.uniform(0.15, 0.8)
    return _colour(hue, saturation, 0.1 + 0.83 * rng.random() ** 1.25)


def _ink_colour(rng: Rng, leather: Colour, table: Colour) -> Colour:
    hue, saturation, value = colorsys.rgb_to_hsv(*np.array(leather[::-1]) / 255)
    choices = [
        (0.3, _colour(rng.random(), rng.uniform(0.4, 0.95), rng.uniform(0.35, 1))),
        (0.25, _colour(rng.random(), rng.uniform(0, 0.08), rng.uniform(0.65, 1))),  # white and silver
        (0.18, _colour(rng.random(), rng.uniform(0, 0.4), rng.uniform(0.04, 0.25))),
        (
            0.18,
            _colour(hue + rng.normal(0, 0.06), min(saturation + rng.uniform(0.1, 0.5), 1), value * rng.uniform(0.7, 1)),
        ),
        (0.09, _like(rng, table, 0.1, 0.03)),
    ]
    return choices[int(rng.choice(len(choices), p=[share for share, _ in choices]))][1]


def any_look(rng: Rng) -> Look:
    leather = table = _material_colour(rng, rng.uniform(-0.03, 0.13) if rng.random() < 0.6 else rng.random())
    while colour_difference(leather, table) < 9:
        pale = _colour(rng.random(), rng.uniform(0, 0.25), rng.uniform(0.65, 0.95))
        tables = _like(rng, leather, 0.3, 0.1), pale, _material_colour(rng, rng.random())
        table = tables[int(rng.choice(3, p=TABLE_SHARES))]
    look = Look(
        leather,
        table,
        tuple(_ink_colour(rng, leather, table) for _ in range(2)),
        frame=None,
        pen_mm=(1, 5),
        table_seed=int(rng.integers(2**62)),
        table_grain=rng.uniform(0.005, 0.06),
        knife_tracks=rng.uniform(0, 0.4) * (rng.random() < 0.5),
        grid=_ink_colour(rng, leather, leather) if rng.random() < 0.16 else None,
        stains=int(rng.choice([0, 0, 1, 2])),
        shadows=rng.uniform(0, 0.45) if rng.random() < 0.8 else rng.uniform(0.45, 0.8),
        blur_px=rng.uniform(0.3, 0.9) if rng.random() < 0.85 else rng.uniform(0.9, 1.5),
        noise=rng.uniform(0.5, 4) if rng.random() < 0.9 else rng.uniform(4, 9),
    )
    return with_any_finish(rng, look)


def lobe_of_hide(rng: Rng, side: float, look: Look) -> shapely.Polygon:
    """A part of a hide, whose rim crosses the patch."""
    radius, turns = side * rng.uniform(0.3, 1.5), np.linspace(0, 1, 300, endpoint=False)
    lumps = 1 + side / radius * sum(rng.uniform(0, 0.012 * span) * shapes.wander(rng, 300, span) for span in (2, 8))
    centre = side / 2 + heading(rng.uniform(0, 7)) * (radius + side * rng.uniform(-0.4, 0.25))
    points = (centre + radius * np.reshape(lumps, (-1, 1)) * heading(2 * np.pi * turns))[:: rng.choice([1, 1, 9])]
    return shapes.frayed(rng, shapes.largest(shapely.Polygon(points).buffer(0.5, 2)), look.frayed)


def _stain_rim(rng: Rng, canvas: Canvas, look: Look, leather: shapely.Geometry, table: np.ndarray) -> None:
    """Pens run off the rim, so the table is stained most where rims lie. A stain may be much like the leather."""
    rim = shapely.get_coordinates(shapely.segmentize(leather.boundary, 3))
    rim = rim[((rim > 0) & (rim < canvas.size_mm)).all(1)]
    for _ in range(rng.choice([0, 1, 2], p=[0.65, 0.25, 0.1]) if len(rim) else 0):
        line = heading(rng.uniform(0, 7) + 0.4 * shapes.wander(rng, 20, 3)).cumsum(0) * rng.uniform(0.4, 2.5)
        pixels, cover, _ = canvas.stroke(line - rng.choice(line) + rng.choice(rim), rng.uniform(1.2, 5))
        colour = _like(rng, look.leather, 0.3, 0.15) if rng.random() < 0.4 else look.pens[0]
        blend(table, pixels, colour, cover * rng.uniform(0.3, 0.9))


def _darken_holes(rng: Rng, canvas: Canvas, leather: shapely.Geometry, table: np.ndarray) -> None:
    """Less light reaches the table through a small hole or a narrow notch."""
    if rng.random() < 0.6:
        around = cv2.GaussianBlur(canvas.fill(leather), (0, 0), rng.uniform(1, 3) / canvas.placement.mm_per_px)
        table[:] = table * (1 - rng.uniform(0, 0.9) * np.maximum(around / 255 - 0.45, 0))[..., None]


def leather_shape(rng: Rng, canvas: Canvas, look: Look) -> shapely.Geometry | None:
    """None where leather fills the patch."""
    side, chance = canvas.size_mm[0], rng.random()
    if chance < 0.5:
        return None
    shape = shapely.box(-12, -12, side + 12, side + 12)
    if chance < 0.83:
        lobe = lobe_of_hide(rng, side, look)
        shape = shape & lobe if rng.random() < 0.6 else shape - lobe
    for _ in range(rng.integers(1, 5) if chance > 0.66 and shape.area > 100 else 0):
        centre, size = rng.uniform(0, side, 2), np.exp(rng.uniform(np.log(3), np.log(35)))
        if chance < 0.83 and rng.random() < 0.7:  # a hide is most often torn by its rim
            centre = shapely.get_coordinates(shapely.shortest_line(shape.boundary, shapely.Point(centre)))[
                0
            ] + rng.normal(0, 4, 2)
        hole = shapes.hole(rng, centre, size) if rng.random() < 0.4 else shapes.tear(rng, centre, 3 + size)
        shape -= shapes.frayed(rng, hole, look.frayed / 2 * (hole.area > 60))
    return without_crumbs(shape) or None


def _strokes(rng: Rng, side: float, width: float) -> list[np.ndarray]:
    """One mark, or the part of it that a patch shows."""
    start, angle, kind = rng.uniform(0.08, 0.92, 2) * side, rng.uniform(0, 7), rng.random()
    if kind < 0.12:  # a dot
        return [start + np.outer([0, rng.uniform(0.2, 2)], heading(angle))]
    if 0.72 < kind < 0.84:  # hatching, as a zigzag or as loose lines
        count, half = rng.integers(4, 12), rng.uniform(7, 30)
        along = (np.arange(count) - count / 2) * (width + rng.uniform(1.5, 9)) + rng.normal(0, 0.7, count)
        ends = np.column_stack([along, half * (-1) ** np.arange(count) * rng.uniform(0.8, 1, count)])
        lines = [ends] if rng.random() < 0.55 else list(np.stack([ends, ends * (1, -1)], 1))
        return [start + shapes.turned(shapes.resampled(line, 2), angle) for line in lines]
    length = rng.uniform(8, 45) if kind < 0.4 else rng.uniform(45, 2 * side)
    steps = np.arange(0, length, 1.0)
    turns = angle + steps / rng.uniform(6, 90) * rng.choice([-1, 0, 1, 1]) + 0.15 * shapes.wander(rng, len(steps), 8)
    if rng.random() < 0.2:  # corners, as of a box, a zigzag or writing
        turns += np.cumsum((rng.random(len(steps)) < rng.uniform(0.02, 0.15)) * rng.uniform(-3, 3, len(steps)))
    line = heading(turns).cumsum(0)
    line += start - line[len(line) // 2]
    if kind > 0.84:  # dots or dashes in a row
        dash, gap = int(rng.integers(2, 7)), int(width + rng.uniform(3, 20))
        return [line[first : first + dash] for first in range(0, len(line) - 2, dash + gap)]
    if kind < 0.22:  # the pen went back over it
        return [line, line[len(line) // 3 :] + rng.normal(0, 0.7 * width, 2)]
    return [line, start + shapes.turned(line - start, rng.uniform(0.5, 2))] if 0.33 < kind < 0.42 else [line]


def draw_marks(rng: Rng, canvas: Canvas, look: Look, surface: Surface, bare: np.ndarray) -> np.ndarray:
    classes, mm = np.full(bare.shape[:2], LEATHER, np.uint8), canvas.placement.mm_per_px
    marks = []
    for _ in range(rng.choice([0, 1, 2, 3], p=[0.22, 0.38, 0.28, 0.12])):
        name = str(rng.choice(list(MEDIA_SHARES), p=list(MEDIA_SHARES.values())))
        widths = {"chalk": (2, 9), "dab": (2, 11), "smeared": (1.5, 6)}.get(name, (0.7, 4.5 + 5 * (rng.random() < 0.3)))
        width = max(np.exp(rng.uniform(*np.log(widths))), 1.1 * mm)
        lines = _strokes(rng, canvas.size_mm[0], width)
        if len(lines[0]) == 2 and len(lines) == 1:
            name, width = (
                ("sticker", 45 / 6 ** rng.random()) if rng.random() < 0.3 else (name, width + rng.uniform(1.5, 4))
            )
        usual, colour = MEDIA[name], _ink_colour(rng, look.leather, look.table)
        if name in ("dab", "dye") and colour_difference(colour, look.table) < 20:
            continue  # a ragged blot in the table's colour is a tear
        varied = {
            key: value * rng.uniform(0.3, 1.4) for key, value in vars(usual).items() if key not in ("dye", "body")
        }
        dye = (usual.dye or rng.random() < 0.15) and name != "sticker" and min(np.divide(colour, look.leather)) < 0.8
        medium = replace(
            usual, **varied, dye=dye, body=1 if name == "sticker" else min(1.3 * rng.random() ** (1 + 3 * dye), 1)
        )
        # Faint grey is the hardest ink to tell from creases and sheen, and so needs the most examples.
        strength = min(rng.uniform(0.3, 1.1 if np.ptp(colour) < 30 else 1.5), 1)
        blue, green, red = (strength * np.array(colour) + (1 - strength) * np.array(look.leather)).tolist()
        pen = Pen((blue, green, red), medium, width, 1 if name == "sticker" else min(rng.uniform(0.2, 1.2), 1))
        depth = np.full(classes.shape, -np.inf)
        for line in lines:
            pixels, inside = draw(rng, canvas, surface, look.leather, pen, line)
            depth[pixels] = np.maximum(depth[pixels], inside)
        marks.append((depth, pen))
    if marks:
        before, after = (np.log(image + np.float32(12)) for image in (bare, surface.seen(look)))
        for depth, pen in marks:
            fringe = pen.medium.soft_mm / 2 + 12 * pen.medium.smear
            classes[(depth > -fringe) & (classes != INK)] = UNCLEAR
            classes[_visible(before, after, depth >= -fringe * pen.medium.dye, pen.width_mm / mm, look)] = INK
    return classes


def _visible(before: np.ndarray, after: np.ndarray, stroke: np.ndarray, width_px: float, look: Look) -> np.ndarray:
    """Where the stroke's change of log colour is large against what the bare leather shows at the stroke's width."""
    sigma = float(np.clip(width_px / 2, 1.2, 4))
    texture = (cv2.GaussianBlur(before, (0, 0), sigma) - cv2.blur(before, (int(10 * sigma),) * 2))[::3, ::3]
    leather = np.add(look.leather, 12)
    grain, whiter = look.noise / leather.mean() / 3 / sigma, LEAST_SHEEN / leather
    spread = np.cov(texture.reshape(-1, 3).T) + np.eye(3) * (LEAST_HUE**2 + grain**2) + LEAST_SHADE**2
    spread += np.outer(whiter, whiter)
    share = stroke.astype(np.float32)
    change, weight = (cv2.blur(array, (9, 9))[stroke] for array in ((after - before) * share[..., None], share))
    change /= weight[:, None]
    visible = stroke.copy()
    strength = np.sqrt(np.einsum("ij,jk,ik->i", change, np.linalg.inv(spread), change))
    visible[stroke] = strength > (VISIBLE_TAIL if np.count_nonzero(strength > VISIBLE) > len(strength) / 3 else VISIBLE)
    return visible


def through_camera(rng: Rng, look: Look, image: np.ndarray) -> np.ndarray:
    """Blur and noise, and often what a phone adds: sharpening and JPEG."""
    photograph(rng, look, image)
    if rng.random() < 0.35:  # noise reduction leaves blotches of colour
        span, shape = rng.uniform(1.5, 8), (len(image), image.shape[1])
        blue, red = (rng.uniform(0.5, 4) * noise(rng, shape, span, rng.uniform(1, 2)) for _ in range(2))
        image = cv2.add(image, cv2.merge([blue, -0.2 * blue - 0.5 * red, red]), dtype=cv2.CV_8U)
    if rng.random() < 0.35:
        amount = rng.uniform(0.3, 1.5)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 2)), -amount, 0)
    if rng.random() < 0.6:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))])[1]
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return image
