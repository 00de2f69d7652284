"""The production document: one printable, self-contained HTML page for a hide."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import shapely

from ladi_ros.export.overlay import draw_overlay
from ladi_ros.export.pictures import photo_jpeg
from ladi_ros.export.style import HOLE, Colour, grade_colour, grade_hatch
from ladi_ros.hide import HideMap, Location, Placement

MM2_PER_M2, MM2_PER_FT2 = 1e6, 304.8**2
STYLE = """
@page { size: A4; margin: 12mm }
body { font: 9.5pt/1.35 sans-serif; color: #111; background: #fff; max-width: 186mm; margin: 0 auto }
header { display: flex; justify-content: space-between; align-items: center; gap: 6mm; margin: 2mm 0 }
h1 { font-size: 17pt; margin: 0; overflow-wrap: anywhere }
small { font-weight: normal }
h2 { font-size: 10.5pt; margin: 3mm 0 1mm; break-after: avoid }
.state { font-size: 12pt; font-weight: bold; text-transform: uppercase; border: 2px solid; padding: 1mm 3mm }
.reason { border-left: 2mm solid #fc0; padding-left: 2mm; margin: 1mm 0 }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 8mm; align-items: start }
img { display: block; max-width: 100%; max-height: 118mm; margin: 0 auto }
table { border-collapse: collapse; width: 100% }
tr { break-inside: avoid }
th, td { border-bottom: 1px solid #ccc; padding: 0.3mm 1mm; text-align: left; vertical-align: top }
.facts td { overflow-wrap: anywhere }
.numbers :is(th, td):nth-last-child(-n + 3) { text-align: right; font-variant-numeric: tabular-nums }
.defects { font-size: 7.5pt; line-height: 1.2; grid-template-columns: 1fr 1fr 1fr; gap: 5mm }
.key { display: inline-block; width: 7mm; height: 3mm; margin-right: 2mm; border: 1px solid; print-color-adjust: exact }
"""


def sheet_html(
    title: str,
    state: str,
    facts: Sequence[tuple[str, str]],
    hide_map: HideMap,
    image: np.ndarray | None,
    placement: Placement,
) -> str:
    """The image is 8-bit BGR, (height, width, 3). With none, the map is drawn on plain grey."""
    if image is None:
        image, placement = _backdrop(hide_map)
    picture = base64.b64encode(photo_jpeg(draw_overlay(hide_map, image, placement, for_print=True))).decode()
    reasons = "".join(f'<p class="reason">{escape(reason.text)}</p>' for reason in hide_map.reasons)
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in facts)
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Hide {escape(title)}</title><style>{STYLE}</style></head><body>
<header><h1>Hide {escape(title)}</h1><span class="state">{escape(state)}</span></header>
{reasons}
<img alt="The hide with its zones" src="data:image/jpeg;base64,{picture}">
<div class="pair">
<div><h2>Inspection</h2><table class="facts">{rows}</table></div>
<div><h2>Areas</h2>{_areas(hide_map)}</div>
</div>
<h2>Defects and holes <small>(x and y in mm; ? is uncertain)</small></h2>
{_defects(hide_map)}
</body></html>
"""


def move_in_words(location: Location) -> str:
    x, y = location.shift_mm
    return f"turned {location.turn_deg:.2f}°, shifted {x:.1f}, {y:.1f} mm, stretched up to {location.stretch_mm:.1f} mm"


def _areas(hide_map: HideMap) -> str:
    areas = hide_map.areas
    named = [
        ("Gross", areas.gross),
        (_key(HOLE, ()) + "Holes", areas.holes),
        *((f"{_key(grade_colour(n), grade_hatch(n))}Grade {n}", area) for n, area in areas.by_grade.items()),
        ("<b>Usable</b>", areas.usable),
    ]
    rows = [
        (name, f"{area / MM2_PER_M2:.3f}", f"{area / MM2_PER_FT2:.2f}", f"{100 * area / (areas.gross or 1):.1f}")
        for name, area in named
    ]
    return _table(("", "m²", "ft²", "%"), rows)


def _defects(hide_map: HideMap) -> str:
    """Numbered as in the picture, in three columns."""
    items = [(str(zone.grade), zone.kind + "?" * zone.uncertain, zone.shape) for zone in hide_map.zones]
    items += [("", "hole", hole) for hole in hide_map.holes]
    rows = [
        (str(number), grade, escape(kind), f"{shape.area / 100:.1f}", f"{middle.x:.0f}", f"{middle.y:.0f}")
        for number, (grade, kind, shape) in enumerate(items, 1)
        if not (middle := shape.representative_point()).is_empty
    ]
    length, heads = (len(rows) + 2) // 3 or 1, ("No.", "Grade", "Kind", "cm²", "x", "y")
    tables = "".join(_table(heads, rows[start : start + length]) for start in range(0, len(rows), length))
    return f'<div class="pair defects">{tables}</div>' if rows else "<p>None found.</p>"


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{text}</th>" for text in heads)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table class="numbers"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _key(colour: Colour, hatch: tuple[int, ...]) -> str:
    ink = "#" + bytes(colour).hex()
    stripes = ", ".join(f"repeating-linear-gradient({-angle}deg, {ink} 0 1px, transparent 1px 4px)" for angle in hatch)
    return f'<span class="key" style="color: {ink}; background: {stripes or "none"}"></span>'


def _backdrop(hide_map: HideMap) -> tuple[np.ndarray, Placement]:
    left, bottom, right, top = (hide_map.outline or shapely.box(0, 0, 1000, 200)).buffer(50).bounds
    mm_per_px = max(right - left, top - bottom) / 1200
    shape = (round((top - bottom) / mm_per_px), round((right - left) / mm_per_px), 3)
    return np.full(shape, 235, np.uint8), Placement(mm_per_px, (left, bottom))
