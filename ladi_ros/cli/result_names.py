"""The stem under which each image's result is written, and the files that it must not replace."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from ladi_ros.errors import LadiError
from ladi_ros.export.formats import SUFFIXES
from ladi_ros.export.names import free_stem
from ladi_ros.export.results import INK, JSON, MASK, OVERLAY, read_entries, result_folders

LONGEST_STEM = 235  # bytes; file systems allow 255 with a number and a suffix


def source_of(image: Path) -> str:
    """What a result records of its image, to know it again."""
    return os.path.realpath(image)


def choose_stems(images: Sequence[Path], folder: Path) -> dict[Path, str]:
    """Images that share a stem become STEM, STEM~2 and so on, and each keeps its name when it is inspected again.

    An earlier result is replaced by that of the same file or a copy, or once its own image is gone.
    Case is ignored, as it is on a cutter's Windows share. An image that is named twice is listed once.
    """
    wanted = {image: os.fsencode(image.stem)[:LONGEST_STEM].decode(errors="ignore") or "hide" for image in images}
    earlier: dict[str, list[Path]] = defaultdict(list)
    for path in (path for place in result_folders(folder) for path in place.glob(f"*{JSON}")):
        for key in {path.stem, path.stem.rpartition("~")[0]}:
            earlier[key.casefold()].append(path)
    unique = list({(source_of(image), stem): image for image, stem in wanted.items()}.values())
    same_stem = {image: earlier.get(wanted[image].casefold(), ()) for image in unique}
    sources = {path: str(read_entries(path).get("source", "")) for paths in same_stem.values() for path in paths}
    stems = {image: path.stem for image in unique for path in same_stem[image] if sources[path] == source_of(image)}
    taken = {stem.casefold() for stem in stems.values()}
    for image in unique:
        for path in same_stem[image]:
            if image not in stems and path.stem.casefold() not in taken and _same_bytes(sources[path], image):
                stems[image] = path.stem
                taken.add(path.stem.casefold())
    taken |= {path.stem.casefold() for path, source in sources.items() if Path(source).is_file()}
    spoken_for = earlier.keys() | {stem.casefold() for stem in wanted.values()}
    for image in unique:
        if image not in stems:
            stem = wanted[image]
            if stem.casefold() in taken:
                stem = free_stem(stem, lambda name: name.casefold() in taken or name.casefold() in spoken_for)
            stems[image] = stem
            taken.add(stem.casefold())
    return {image: stems[image] for image in unique}


def check_nothing_is_lost(image: Path, folder: Path, stem: str, inputs: Collection[str], with_mask: bool) -> None:
    """Refuse to replace an input, or the image's own annotations: a mask or JSON beside it that is no result."""
    for place in result_folders(folder):
        ours = read_entries(place / (stem + JSON)).get("files", ())
        beside_image = source_of(place) == source_of(image.parent)
        for suffix in (*SUFFIXES.values(), JSON, OVERLAY, MASK, INK):
            path = place / (stem + suffix)
            if suffix in (MASK, INK) and not with_mask and path.name not in ours:
                continue
            is_result = bool(ours) if suffix == JSON else path.name in ours
            if os.path.lexists(path) and (source_of(path) in inputs or (beside_image and not is_result)):
                raise LadiError(f"{image}: its result would replace {path}; choose another folder with --out")


def _same_bytes(source: str, image: Path) -> bool:
    try:
        return filecmp.cmp(source, image, shallow=False)
    except OSError:
        return False
