"""The cutter file formats, by name."""

from ladi_ros.export.astm import to_astm
from ladi_ros.export.dxf import to_dxf
from ladi_ros.export.hpgl import to_hpgl
from ladi_ros.export.profile import Profile
from ladi_ros.export.svg import to_svg
from ladi_ros.hide import HideMap

SUFFIXES = {"dxf": ".dxf", "hpgl": ".plt", "svg": ".svg"}
_WRITERS = {"dxf": to_dxf, "hpgl": to_hpgl, "svg": to_svg}


def cutter_file(hide_map: HideMap, profile: Profile) -> bytes:
    if (profile.format, profile.dxf_version) == ("dxf", "ASTM"):
        return to_astm(hide_map, profile)
    return _WRITERS[profile.format](hide_map, profile)
