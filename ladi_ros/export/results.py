"""The files of one inspection, in an output folder that a cutter may be watching."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.errors import UsageError
from ladi_ros.export.formats import SUFFIXES, cutter_file
from ladi_ros.export.hide_json import to_json
from ladi_ros.export.overlay import draw_overlay
from ladi_ros.export.pictures import mask_png, photo_png
from ladi_ros.export.profile import Profile
from ladi_ros.files import write_whole
from ladi_ros.hide import HideMap, Placement

HELD_FOLDER = "held"
JSON, OVERLAY, MASK, INK = ".json", ".overlay.png", ".mask.png", ".ink.png"
DRAWING = Profile(tool_down=True)  # for nesting software to import, not for a machine, so HP-GL's pen draws


def write_result(
    folder: Path,
    stem: str,
    hide_map: HideMap,
    image: np.ndarray | None,
    placement: Placement,
    formats: Iterable[str] = ("dxf",),
    mask: np.ndarray | None = None,
    profile: Profile | None = None,
    ink: np.ndarray | None = None,
    **extras: Any,
) -> list[Path]:
    """Replace any earlier result of this stem, ready or held. Returns the files; the first format's comes last.

    The image is 8-bit BGR, (height, width, 3); with none there is no overlay. The mask has a class for each of its
    pixels. Extras become entries of the JSON.
    """
    contents = {} if image is None else {OVERLAY: photo_png(draw_overlay(hide_map, image, placement))}
    if mask is not None:
        contents[MASK] = mask_png(mask)
    if ink is not None:
        contents[INK] = mask_png(ink)
    for name in reversed(list(formats)):
        if name not in SUFFIXES:
            raise UsageError(f"unknown format {name!r}: choose from {', '.join(SUFFIXES)}")
        contents[SUFFIXES[name]] = cutter_file(hide_map, replace(profile or DRAWING, format=name))
    described = to_json(hide_map, **extras, files=[stem + suffix for suffix in contents])

    remove_result(folder, stem)
    place = folder / HELD_FOLDER if hide_map.status == "held" else folder
    files = {place / (stem + suffix): content for suffix, content in ({JSON: described.encode()} | contents).items()}
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def add_suspects(files: list[Path], hide_map: HideMap, image: np.ndarray, placement: Placement, **extras: Any) -> None:
    """Write a result's JSON and overlay again, from its map with suspects. `files` are what write_result returned."""
    described, overlay, *_ = files
    write_whole(overlay, photo_png(draw_overlay(hide_map, image, placement)))
    write_whole(described, to_json(hide_map, **extras, files=[path.name for path in files[1:]]).encode())


def result_folders(folder: Path) -> tuple[Path, Path]:
    return folder, folder / HELD_FOLDER


def has_result(folder: Path, stem: str) -> bool:
    places, suffixes = result_folders(folder), (JSON, *SUFFIXES.values())
    return any((place / (stem + suffix)).exists() for place in places for suffix in suffixes)


def read_entries(path: Path) -> dict[str, Any]:
    """Those of a result's JSON. A file that is missing or damaged has none."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def remove_result(folder: Path, stem: str) -> None:
    """Cutter files go first, so that none is ever seen beside another inspection's JSON."""
    for place in result_folders(folder):
        ours = read_entries(place / (stem + JSON)).get("files")
        # Any other mask may be the user's own labels.
        masks = [suffix for suffix in (MASK, INK) if isinstance(ours, list) and stem + suffix in ours]
        for suffix in (*SUFFIXES.values(), OVERLAY, *masks, JSON):
            (place / (stem + suffix)).unlink(missing_ok=True)
