"""The images in a folder of specimens: DIR/SPECIES/SPECIMEN/*, or DIR/SPECIES/* with each its own specimen."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ladi_ros.errors import LadiError

MASK_SUFFIX = ".mask.png"
EVIDENCE_SUFFIX = ".pores.png"


@dataclass(frozen=True)
class Entry:
    species: str
    specimen: str
    path: Path

    @property
    def mask(self) -> Path:
        """Where its true pores are, if anyone painted them."""
        return self.path.with_name(self.path.stem + MASK_SUFFIX)


def list_images(folder: Path, suffixes: Collection[str]) -> list[Entry]:
    if not folder.is_dir():
        raise LadiError(f"{folder}: no such folder")
    entries = []
    for species in (path for path in _visible(folder) if path.is_dir()):
        for specimen in _visible(species):
            for path in _files(specimen):
                if path.suffix.lower() in suffixes and not path.name.lower().endswith((MASK_SUFFIX, EVIDENCE_SUFFIX)):
                    entries.append(Entry(species.name, specimen.name, path))
    if not entries:
        raise LadiError(f"{folder}: no images in SPECIES/SPECIMEN/ or SPECIES/ folders")
    names = {entry.species for entry in entries}
    if len({name.casefold() for name in names}) < len(names):
        raise LadiError(f"{folder}: two species differ only in case: {', '.join(sorted(names))}")
    return entries


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _files(path: Path) -> list[Path]:
    return [file for child in _visible(path) for file in _files(child)] if path.is_dir() else [path]
