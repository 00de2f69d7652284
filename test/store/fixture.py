"""A store with a hot folder or another link, and short ways to put hides through it."""

import uuid
from dataclasses import replace

from export.samples import READY, fetch_table

from ladi_ros.devices.cutters.hot_folder import HotFolder
from ladi_ros.export.profile import Profile
from ladi_ros.store.dispatch import Dispatch
from ladi_ros.store.record import Record
from ladi_ros.store.settings import StoreSettings


class StoreFixture:
    def __init__(self, folder, link=None, **settings):
        self.hot, self.output, self.store = folder / "hot", folder / "out", folder / "store"
        self.hot.mkdir(exist_ok=True)
        self.link = link or HotFolder(self.hot, "test")
        self.settings = replace(StoreSettings(self.store, self.output, min_free_mb=0, hold_same_hide=False), **settings)
        self.dispatch = Dispatch(self.settings, self.link, Profile())

    @property
    def database(self):
        return self.dispatch.database

    def restart(self):
        self.dispatch.close()
        self.dispatch = Dispatch(self.settings, self.link, Profile())
        self.retry()

    def retry(self):
        self.dispatch.delivery.retry().result(60)

    def send(self, record, **options):
        return self.dispatch.delivery.send(record, **options)

    def open(self, hide_id, **fields):
        self.dispatch.open(capture := Record(uuid.uuid4().hex, hide_id, **fields), 600)
        return capture

    def inspect(self, hide_id, hide_map=READY, **fields):
        record, _ = self.dispatch.deliver(self.open(hide_id, **fields), hide_map, fetch_table)
        self.dispatch.result_writer.finish()
        return self.now(record)

    def now(self, record):
        return self.database.get(record.capture_id)

    def states(self, record):
        return [event.state for event in self.database.events(record.capture_id)]

    def kinds(self, record):
        return [event.kind for event in self.database.events(record.capture_id)]

    def take(self):
        """As the cutter does. Returns the names."""
        for name in (names := self.visible()):
            (self.hot / name).unlink()
        return names

    def visible(self):
        return sorted(path.name for path in self.hot.iterdir() if not path.name.startswith("."))
