"""How a hide map looks in every picture. Colours are red, green, blue."""

Colour = tuple[int, int, int]

OUTLINE: Colour = (0, 200, 120)
HOLE: Colour = (0, 190, 255)
HOLD: Colour = (255, 225, 0)
SUSPECT: Colour = (255, 255, 255)
_GRADES: tuple[Colour, ...] = ((255, 50, 40), (255, 160, 0), (230, 90, 255), (110, 140, 255))
_HATCHES = ((45, 135), (45,), (0,), (90,), (135,))  # five against four colours, so that pairs seldom repeat


def grade_colour(grade: int) -> Colour:
    return _GRADES[(grade - 1) % len(_GRADES)]


def grade_hatch(grade: int) -> tuple[int, ...]:
    """The angles of a grade's hatching in degrees, for those who cannot rely on colour."""
    return _HATCHES[(grade - 1) % len(_HATCHES)]
