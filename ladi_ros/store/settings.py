"""Where hides are kept, and for how long."""

from dataclasses import dataclass
from pathlib import Path

from ladi_ros.config.settings import setting
from ladi_ros.errors import LadiError
from ladi_ros.export.formats import SUFFIXES

HOME = Path("~/ladi").expanduser()


@dataclass(frozen=True)
class StoreSettings:
    store_folder: Path = setting(HOME / "store", "The hide store. Each cell needs its own, on a local disk.")
    output_folder: Path = setting(HOME / "results", "Gets every capture's files, as `ladi inspect` writes them.")
    formats: tuple[str, ...] = setting(("dxf",), "Formats in the output folder.", choices=tuple(SUFFIXES))
    file_name: str = setting("{hide_id}", "How files are named, from {hide_id} and {lot}.")
    keep_images: int = setting(200, "Table images kept, besides those of held and pending hides.", low=0)
    keep_results: int = setting(10_000, "Finished hides whose files stay in the output folder.", low=1)
    hold_same_hide: bool = setting(True, "Hold a hide that has the outline of the one before it, under another id.")
    min_free_mb: float = setting(200.0, "With less free space in the store, a capture fails at once.", low=0)
    retry_period_s: float = setting(2.0, "Seconds between offers of a pending hide.", low=0.05, high=3600)

    def __post_init__(self) -> None:
        rest = self.file_name.replace("{hide_id}", "").replace("{lot}", "")
        if "{hide_id}" not in self.file_name or set(rest) & set("{}"):
            raise LadiError(f"file_name must hold {{hide_id}}, and no other field but {{lot}}, not {self.file_name!r}")
