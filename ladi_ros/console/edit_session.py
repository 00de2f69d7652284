"""One page's work on one stored hide. Each edit is saved at once, and only on the revision that the page has shown."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from ladi_ros.hide import HideMap
from ladi_ros.ros.console_client import ConsoleClient, Hide, HideDetails
from ladi_ros.store.recall import UNCONFIRMED
from ladi_ros.store.record import DELIVERED, FILED, HELD, STORED
from ladi_ros.store.reinspection import shows_the_hide


class EditSession:
    def __init__(self, cell: ConsoleClient, details: HideDetails) -> None:
        self._cell, self.details = cell, details
        self._earlier: list[HideMap] = []
        self._undone: list[HideMap] = []
        self._in_turn = asyncio.Lock()  # strokes can come faster than they are saved

    @property
    def hide_map(self) -> HideMap:
        return self.details.hide_map or HideMap(None)

    @property
    def unconfirmed(self) -> bool:
        return self.details.hide.state == HELD and any(why.code == UNCONFIRMED for why in self.hide_map.reasons)

    @property
    def can_edit(self) -> bool:
        """Not while the cutter could take, or may have taken, a map that is half corrected."""
        at_rest = self.details.hide.state in (HELD, STORED, FILED, DELIVERED) and not self.unconfirmed
        return at_rest and shows_the_hide(self.details.hide, self.hide_map) and not self.details.inspected_again

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    async def refresh(self) -> bool:
        """True if someone else has changed the zones."""
        async with self._in_turn:
            before = self.hide_map
            await self._read()
            if (changed := self.hide_map.zones != before.zones) or self.hide_map.suspects != before.suspects:
                self._forget_steps()  # an undo would take their work back too
            return changed

    async def settled(self) -> None:
        async with self._in_turn:
            pass

    async def edit(self, change: Callable[[HideMap], HideMap], note: str) -> None:
        async with self._in_turn:
            before = self.hide_map
            await self._save(change(before), note)
            self._earlier.append(before)
            self._undone.clear()

    async def undo(self) -> None:
        await self._step(self._earlier, self._undone, "undo")

    async def redo(self) -> None:
        await self._step(self._undone, self._earlier, "redo")

    async def decide(self, service: str, seen: Hide) -> None:
        async with self._in_turn:
            await asyncio.to_thread(self._cell.decide, service, seen)
            self._forget_steps()
            await self._read()

    async def drop_correction(self, seen: Hide) -> None:
        """Go back to the map that the cutter has."""
        async with self._in_turn:
            if sent := self.details.sent_map:
                await asyncio.to_thread(self._cell.edit, seen, replace(sent, suspects=()), "correction dropped")
            self._forget_steps()
            await self._read()

    async def _step(self, source: list[HideMap], target: list[HideMap], note: str) -> None:
        async with self._in_turn:
            if source:
                before = self.hide_map
                await self._save(source[-1], note)
                source.pop()
                target.append(before)

    def _forget_steps(self) -> None:
        self._earlier.clear()
        self._undone.clear()

    async def _save(self, hide_map: HideMap, note: str) -> None:
        dismissed = [replace(one, score=0.0) for one in self.hide_map.suspects if one not in hide_map.suspects]
        asked = replace(hide_map, suspects=(*hide_map.suspects, *dismissed))
        hide, stored = await asyncio.to_thread(self._cell.edit, self.details.hide, asked, note)
        if hide.state == self.details.hide.state:  # the next refresh brings the rest
            self.details = replace(self.details, hide=hide, hide_map=replace(stored, suspects=hide_map.suspects))
        else:  # its file was taken back from the hot folder
            await self._read()

    async def _read(self) -> None:
        self.details = await asyncio.to_thread(self._cell.details, self.details.hide.capture_id)
