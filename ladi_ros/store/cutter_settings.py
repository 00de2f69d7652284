"""The cutter interface's parameters, and their checks. Free of ROS, so that `ladi doctor` can use them."""

import os
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import setting
from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.devices.cutters.links import open_link
from ladi_ros.devices.cutters.live import LiveLink
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.errors import LadiError
from ladi_ros.export.profile import Profile, load_profile
from ladi_ros.store.database import FILE_NAME, Database, has_held_hides
from ladi_ros.store.record import HELD, PENDING, Search
from ladi_ros.store.settings import StoreSettings


@dataclass(frozen=True)
class CutterSettings(StoreSettings, LinkSettings):
    profile: Profile = setting(Profile(), "What the cutter wants of its files.")
    profile_file: Path | None = setting(None, "A YAML file that holds the profile instead.")

    def __post_init__(self) -> None:
        StoreSettings.__post_init__(self)
        LinkSettings.__post_init__(self)
        if self.profile_file and self.profile != Profile():
            raise LadiError("set profile or profile_file, not both")
        if self.link == "hot_folder":
            self._check_folders()

    def _check_folders(self) -> None:
        if not self.hot_folder.is_absolute():
            raise LadiError(
                f"hot_folder must be a full path on this PC, not {self.hot_folder}; "
                "mount the cutter's share, and name a folder in it, such as /mnt/cutter/hides"
            )
        for name, folder in (("output_folder", self.output_folder), ("store_folder", self.store_folder)):
            if folder.resolve().is_relative_to(self.hot_folder.resolve()):
                raise LadiError(f"{name} must lie outside hot_folder, or the cutter would see hides not meant for it")

    def cutter_profile(self) -> Profile:
        return load_profile(self.profile_file) if self.profile_file else self.profile

    def open_link(self) -> HotFolder | LiveLink:
        return open_link(self, owner=f"{socket.gethostname()}:{self.store_folder.resolve()}")

    @property
    def first_start(self) -> bool:
        return not ((self.store_folder / FILE_NAME).exists() or has_held_hides(self.store_folder))

    @property
    def makes_hot_folder(self) -> bool:
        """Only our own: in place of a mistyped or unmounted folder, a new one would swallow every hide."""
        is_simulated = self.hot_folder == Path("~/ladi/simulation/cutter").expanduser()
        return is_simulated or (self.first_start and self.hot_folder == LinkSettings.hot_folder)


def check_profile(settings: CutterSettings) -> str:
    """Each check returns what it found, or raises LadiError with the fault and its cure. None changes anything."""
    profile = settings.cutter_profile()
    if profile.format == "hpgl":
        return "HP-GL, which LOWERS THE TOOL" if profile.tool_down else "HP-GL with the tool up: a dry run"
    return f"DXF {profile.dxf_version} in {profile.units}" if profile.format == "dxf" else f"SVG in {profile.units}"


def check_link(settings: CutterSettings) -> str:
    if settings.link == "simulated":
        return "a simulated cutter"
    if settings.link == "hot_folder":
        if settings.makes_hot_folder and not settings.hot_folder.exists():
            _check_writable(settings.hot_folder)
            return f"the hot folder {settings.hot_folder} will be made at the first start"
        settings.open_link().check()
        return f"the hot folder {settings.hot_folder}"
    try:
        settings.open_link().check()
    except LadiError as error:
        cure = "host and port" if settings.link == "tcp" else "device, and that this user is in the group dialout"
        raise LadiError(f"{error}; check the cutter's power and cable, and the settings {cure}") from error
    return f"the cutter's {settings.link} port is open; the {settings.ready_from} says when it is ready"


def check_store(settings: CutterSettings) -> str:
    _check_writable(settings.output_folder)
    free = shutil.disk_usage(_check_writable(settings.store_folder)).free / 1e6
    if free < settings.min_free_mb:
        raise LadiError(f"only {free:.0f} MB are free for {settings.store_folder}; make room, or lower keep_images")
    if settings.first_start:
        return f"a new store, with {free / 1000:.1f} GB free"
    database = Database(settings.store_folder)
    counts = [database.count(Search(states=states)) for states in ((), (HELD,), (PENDING,))]
    database.close()
    return "{} hides, {} held and {} pending, with {:.1f} GB free".format(*counts, free / 1000)


def _check_writable(folder: Path) -> Path:
    """The folder or, if it has yet to be made, the nearest one above it."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise LadiError(f"{nearest} is not a folder that this user can write to; choose another, or give access")
    return nearest
