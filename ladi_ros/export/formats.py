"""The cutter file formats, by name."""

from collections.abc import Callable

from ladi_ros.export.profile import Profile
from ladi_ros.hide import HideMap

SUFFIXES = {"dxf": ".dxf", "hpgl": ".plt", "svg": ".svg"}


def writers() -> dict[str, Callable[[HideMap, Profile], bytes]]:
    """Importing ezdxf takes as long as half an inspection. Call this early, where that time is not missed."""
    from ladi_ros.export import astm, dxf, hpgl, svg

    return {"dxf": dxf.to_dxf, "astm": astm.to_astm, "hpgl": hpgl.to_hpgl, "svg": svg.to_svg}


def cutter_file(hide_map: HideMap, profile: Profile) -> bytes:
    is_astm = (profile.format, profile.dxf_version) == ("dxf", "ASTM")
    return writers()["astm" if is_astm else profile.format](hide_map, profile)
