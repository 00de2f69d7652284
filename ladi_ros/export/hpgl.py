"""HP-GL: a pen a layer, in whole plotter units."""

import numpy as np

from ladi_ros.export.drawing import layers
from ladi_ros.export.profile import Profile
from ladi_ros.hide import HideMap


def to_hpgl(hide_map: HideMap, profile: Profile) -> bytes:
    """Unless the profile says tool_down, the head only travels along the rings."""
    move = "PD" if profile.tool_down else "PU"
    lines = ["IN;", "PA;"]
    for layer in layers(hide_map, profile, profile.hpgl_unit_mm):
        lines.append(f"SP{layer.pen};")
        for ring in layer.rings:
            first, *others = (f"{x},{y};" for x, y in np.rint(ring / profile.hpgl_unit_mm).astype(int).tolist())
            lines += [f"PU{first}", *(move + corner for corner in (*others, first)), "PU;"]
    return "\n".join([*lines, profile.hpgl_end, ""]).encode("ascii")
