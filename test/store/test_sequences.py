"""Whatever operators, the cutter and the share do, and in any order, no outdated map is on offer."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest
import shapely
from export.samples import HELD, OTHER_HIDE, READY

from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Zone
from ladi_ros.store import review
from ladi_ros.store.record import Record, Search


def described(hide_map, _):
    return f"{hide_map.species} {len(hide_map.zones)}".encode()


class Line:
    """Each map carries its capture's id as its species, and so does the cutter's file."""

    def __init__(self, store, seed):
        self.store, self.random, self.taken, self.asked = store, random.Random(seed), [], set()
        self.away = store.hot.with_name("away")

    def inspect(self):
        hide_id, hide_map = (
            self.random.choice("AB"),
            self.random.choice([READY, READY, HELD, OTHER_HIDE, HideMap(None)]),
        )
        goal = self.random.random() < 0.8
        capture = self.store.open(hide_id) if goal else Record(f"{self.random.getrandbits(64):x}", hide_id)
        end = self.store.dispatch.deliver if goal else self.store.dispatch.file
        end(capture, replace(hide_map, species=capture.capture_id), lambda: None)

    def decide(self):
        database, verb = self.store.database, self.random.choice(["edit", "release", "release", "reject", "redeliver"])
        for record in self.random.choices(database.search(Search(limit=3)) or [None]):
            if record and (hide_map := database.hide_map(record.capture_id)):
                zones = (*hide_map.zones, Zone(shapely.box(40, 40, 60, 60), 1, "operator"))
                getattr(review, verb)(database, record, *[replace(hide_map, zones=zones)] * (verb == "edit"))
                warned = "already_sent" in [reason.code for reason in hide_map.reasons]
                if verb == "redeliver" or (verb == "release" and warned):
                    self.asked.add(record.capture_id)

    def take(self):
        for path in self.on_offer():
            record = self.store.database.get(path.read_text().split()[0])
            assert record.capture_id in self.asked or record.hide_id not in [one.hide_id for one in self.taken]
            self.taken.append(record)
            path.unlink()

    def unplug_or_plug(self):
        self.away.rename(self.store.hot) if self.away.exists() else self.store.hot.rename(self.away)

    def on_offer(self):
        return [] if self.away.exists() else [self.store.hot / name for name in self.store.visible()]

    def check(self):
        database, offered = self.store.database, [path.read_bytes() for path in self.on_offer()]
        records = [database.get(job.split()[0].decode()) for job in offered]
        for job, record in zip(offered, records, strict=True):
            assert record.state == "delivered" and job == described(database.hide_map(record.capture_id), None)
            later = [one for one in database.with_id_of(record) if one.number > record.number]
            assert record.cutter == "this_map" and not any(one.gross_mm2 for one in later)
        assert all(database.get(one.capture_id).cutter != "nothing" for one in self.taken)
        known = {record.capture_id for record in [*records, *self.taken]}
        assert self.away.exists() or {one.capture_id for one in database.search(Search(states=("delivered",)))} <= known


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence(store, seed, monkeypatch):
    monkeypatch.setattr("ladi_ros.store.delivery.cutter_file", described)
    monkeypatch.setattr("ladi_ros.store.result_writer.write_result", lambda *_, **__: [])
    monkeypatch.setattr("ladi_ros.store.reinspection.same_shape", shapely.equals)
    line = Line(store, seed)
    steps = [line.inspect, line.decide, line.take, line.unplug_or_plug, store.restart]
    for step in line.random.choices(steps, [3, 6, 1, 2, 1], k=40):
        with suppress(LadiError):
            step()
        store.retry()
        line.check()
