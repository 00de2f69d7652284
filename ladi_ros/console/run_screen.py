"""Run inspects the hide on the table. Locate finds a stored one there."""

from ladi_ros.console.goal_screen import GoalScreen
from ladi_ros.console.widgets import choice, field, watch
from ladi_ros.ros.console_client import Hide
from ladi_ros.store.record import trimmed

AFTERWARDS = {"": "Send it to the cutter", "store": "Store it for later"}


class RunScreen(GoalScreen):
    locates, busy_word = False, "Inspecting"
    id_words, start_words = ("Hide id", "Scan or type"), ("Inspect", "photo_camera")
    idle_words = "qr_code_scanner", "Lay a hide flat on the table", "Scan its id, step back, and press Inspect."

    def _add_fields(self) -> None:
        self._lot = field("Lot").on("keydown.enter", self.await_scan)
        self._afterwards = choice("Afterwards", AFTERWARDS).on("popup-hide", self.await_scan)
        watch(lambda: self._shared.recipe, self._follow_choice)

    def _job(self) -> dict[str, object]:
        return {"lot": trimmed(self._lot.value or ""), "store_only": bool(self._afterwards.value)}

    def _go_on_from(self, latest: Hide) -> None:
        super()._go_on_from(latest)
        self._lot.value = self._lot.value or latest.lot
        self._afterwards.value = self._afterwards.value or "store" * latest.store_only
        self._follow_choice()

    def _picked(self) -> None:
        self._shared.recipe = self._recipe.value
        super()._picked()

    def _follow_choice(self) -> None:
        if self._shared.recipe is not None:
            self._show_recipe(self._shared.recipe)


class LocateScreen(GoalScreen):
    locates, busy_word = True, "Locating"
    id_words, start_words = ("Stored id", "If you have it"), ("Find it", "my_location")
    idle_words = "my_location", "Lay a stored hide flat on the table", "Scan any id, step back, and press Find it."
