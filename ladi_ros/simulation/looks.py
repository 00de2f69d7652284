"""How a simulated scene looks: its colours (BGR) and its nuisances."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Look:
    """One lot of leather on one table. Zero switches a nuisance off."""

    leather: Colour
    table: Colour
    pens: tuple[Colour, ...]
    frame: Colour | None = (150, 146, 142)  # the table's rim; None for a table that fills the picture
    floor: Colour = (48, 44, 42)
    pen_mm: tuple[float, float] = (1.5, 4.0)  # narrowest and widest stroke
    media: tuple[str, ...] = ("pigment",)  # each pen's, from inks.MEDIA
    faintest: float = 0.45  # opacity of a stroke's faint stretches

    # The leather. Strengths are relative changes of brightness.
    grain: float = 0.05
    grain_mm: float = 0.8
    embossing: float = 0.0
    embossing_mm: float = 3.0
    wrinkles: float = 0.02
    wrinkle_mm: float = 3.0
    creases: float = 0.18
    crease_density: float = 0.06  # about so many in a square of 70 mm
    folds: float = 0.03
    pleats: float = 0.0  # deep folds and dents, in a square of 70 mm
    streaks: float = 0.0  # soft pale or dark lines where it was folded, in a square of 70 mm
    mottling: float = 0.04
    nap: float = 0.0
    dust: float = 0.0  # specks in a square of 70 mm
    curl: float = 0.1  # of the rim
    frayed: float = 0.0  # mm, of the rim
    glare: float = 22.0  # grey levels at the brightest
    veil: float = 0.0  # the share of the glare that lies on all level leather
    highlight: float = 0.15  # the range of slopes that shine; a glossy finish has a small one
    blotches: float = 0.0  # mm, of a sheen that comes in spots

    # The table.
    table_seed: int = 0
    table_grain: float = 0.03
    knife_tracks: float = 0.0
    grid: Colour | None = None
    stains: int = 8  # pen strokes

    # The light and the camera.
    side_light: float = 0.7  # 0 is light from all around
    light_colour: tuple[float, float, float] = (1.0, 1.0, 1.0)
    gamma: bool = False  # False for a linear camera
    shadows: float = 0.2  # relative depth
    uneven_light: float = 0.22  # relative loss in the corners
    seam: float = 0.04  # relative step between the two cameras
    blur_px: float = 0.6
    noise: float = 2.0  # grey levels


LOOKS = {
    "brown-on-green": Look((48, 78, 128), (88, 122, 62), ((238, 238, 238), (50, 215, 240))),
    "black-on-grey": Look((36, 34, 35), (128, 130, 128), ((228, 228, 232), (60, 140, 245))),
    "ivory-on-blue": Look((188, 212, 224), (128, 84, 52), ((42, 38, 40), (52, 48, 196))),
    "red-on-grey": Look((44, 40, 150), (104, 104, 100), ((236, 236, 236), (70, 220, 235))),
    "camel-on-black": Look((96, 150, 196), (44, 42, 40), ((150, 58, 30), (46, 36, 170))),
    "navy-on-beige": Look((84, 50, 34), (150, 176, 190), ((232, 228, 226), (170, 110, 245))),
}


def colour_difference(first: Colour, second: Colour) -> float:
    """CIE 1976 delta E: about 2 is just noticeable."""
    lab = cv2.cvtColor(np.array([[first, second]], np.float32) / 255, cv2.COLOR_BGR2Lab)[0]
    return float(np.linalg.norm(lab[0] - lab[1]))


def random_look(seed: int, pens: int = 2) -> Look:
    """Any leather, table and pens that a person can tell apart, with nuisances from mild to strong."""
    rng = np.random.default_rng([seed, 1])
    between = rng.uniform

    def colour(hue: float, saturation: float, value: float) -> Colour:
        red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, saturation, value))
        return blue, green, red

    def muted(hue: float) -> Colour:
        return colour(hue, between(0, 0.12) if rng.random() < 0.3 else between(0.15, 0.75), between(0.13, 0.88))

    def ink() -> Colour:
        if rng.random() < 0.35:  # white, silver or black
            return colour(rng.random(), between(0, 0.06), rng.choice([0.95, 0.8, 0.12]))
        return colour(rng.random(), between(0.55, 0.9), between(0.5, 0.98))

    def apart(draw: Callable[[], Colour], others: list[tuple[Colour, float]]) -> Colour:
        for _ in range(10_000):
            candidate = draw()
            if all(colour_difference(candidate, other) >= least for other, least in others):
                return candidate
        raise ValueError(f"{pens} pens cannot be told apart")

    leather = muted(between(0, 0.13) if rng.random() < 0.6 else rng.random())  # most leather is red to yellow
    table = apart(lambda: muted(rng.random()), [(leather, 20)])
    inks: list[Colour] = []
    for _ in range(pens):
        inks.append(apart(ink, [(leather, 40), (table, 20), *((other, 40) for other in inks)]))
    frame = apart(lambda: colour(rng.random(), between(0, 0.15), between(0.15, 0.8)), [(table, 12)])
    return Look(
        leather,
        table,
        tuple(inks),
        frame=frame if rng.random() < 0.8 else None,
        floor=colour(rng.random(), between(0, 0.25), between(0.1, 0.5)),
        faintest=between(0.35, 0.7),
        grain=between(0.02, 0.08),
        grain_mm=between(0.5, 1.4),
        mottling=between(0.02, 0.07),
        creases=between(0.05, 0.28),
        glare=between(0, 40),
        shadows=between(0.05, 0.35),
        stains=int(rng.integers(0, 20)),
        uneven_light=between(0.05, 0.35),
        seam=between(-0.07, 0.07),
        blur_px=between(0.4, 0.9),
        noise=between(1, 4),
        table_seed=seed,
        table_grain=between(0.015, 0.05),
        knife_tracks=between(0, 0.15),
        wrinkles=between(0, 0.05),
        folds=between(0, 0.06),
        curl=between(0, 0.25),
    )


def with_any_finish(rng: np.random.Generator, look: Look) -> Look:
    """The same colours on any finish, from smooth to embossed, glossy, cloudy or napped, in any light."""

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    def sometimes(share: float, low: float, high: float) -> float:
        return between(low, high) * (rng.random() < share)

    blotches, warmth = sometimes(0.35, 3, 25), rng.normal(0, 0.08)
    return replace(
        look,
        grain=between(0.01, 0.14),
        grain_mm=between(0.35, 1.8),
        embossing=sometimes(0.35, 0.025, 0.14),
        embossing_mm=between(1.5, 9),
        wrinkles=sometimes(0.55, 0.02, 0.2),
        wrinkle_mm=between(1, 9),
        creases=between(0.08, 0.5),
        crease_density=between(0.1, 2.5),
        folds=sometimes(0.7, 0.02, 0.25),
        pleats=sometimes(0.3, 0.4, 2.5),
        streaks=sometimes(0.45, 0.3, 2.5),
        mottling=between(0.01, 0.15),
        nap=sometimes(0.15, 0.03, 0.12),
        dust=sometimes(0.4, 1, 30),
        curl=sometimes(0.75, 0.08, 0.6),
        frayed=sometimes(0.3, 0.3, 1.5),
        glare=sometimes(0.75, 12, 130 if blotches else 220),
        veil=sometimes(0.5, 0.15, 0.6),
        highlight=between(0.05, 0.35),
        blotches=blotches,
        side_light=rng.uniform(0.2, 1.1),
        light_colour=(1 - warmth, 1 + rng.normal(0, 0.02), 1 + warmth),
        gamma=bool(rng.random() < 0.5),
    )
