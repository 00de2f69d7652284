"""File names from users' text."""

import hashlib
import itertools
import re
from collections.abc import Callable

LONGEST_BYTES = 120
# What no file name may hold or be, on Linux or on a Windows share; a leading dot would hide the file.
UNSAFE = re.compile(r"[^\w .+#()@=,-]|^[ .-]|[ .]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).", re.IGNORECASE)


def file_stem(text: str) -> str:
    """Never a path, and different for different texts: unsafe characters are written as in a URL."""
    stem = UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)
    if len(encoded := stem.encode()) > LONGEST_BYTES:
        return f"{encoded[: LONGEST_BYTES - 13].decode(errors='ignore')}~{hashlib.sha256(encoded).hexdigest()[:12]}"
    return stem or "%"


def free_stem(stem: str, is_taken: Callable[[str], bool]) -> str:
    """The first of stem, stem~2, stem~3, ... that is free. No other text's file_stem looks like these."""
    stems = itertools.chain([stem], (f"{stem}~{number}" for number in itertools.count(2)))
    return next(itertools.filterfalse(is_taken, stems))


def claim_name(stem: str, suffix: str, taken: set[str]) -> str:
    """A file name that is not yet in `taken`, to which it is added. Case is ignored, as on a Windows share."""
    name = free_stem(stem, lambda stem: (stem + suffix).casefold() in taken) + suffix
    taken.add(name.casefold())
    return name
