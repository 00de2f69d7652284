"""From settings to a link."""

from dataclasses import replace

from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.devices.cutters.live import LiveLink
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter


class SimulatedLink(LiveLink):
    """The real TCP link, with a simulated cutter at its other end."""

    def __init__(self, settings: LinkSettings) -> None:
        self._cutter = SimulatedCutter(settings.hot_folder, timeout=settings.timeout_s)
        self._cutter.start()
        super().__init__(replace(settings, link="tcp", host="127.0.0.1", port=self._cutter.port, ready_from="cutter"))

    def close(self) -> None:
        self._cutter.stop()


def open_link(settings: LinkSettings, owner: str) -> HotFolder | LiveLink:
    """The owner tells this cell from others that share its hot folder."""
    if settings.link == "hot_folder":
        return HotFolder(settings.hot_folder, owner)
    return SimulatedLink(settings) if settings.link == "simulated" else LiveLink(settings)
