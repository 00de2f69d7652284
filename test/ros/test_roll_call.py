import pytest
from ladi_ros.msg import RollCall

from ladi_ros.ros.roll_call import ROUNDS_KEPT, Responder


class Wire:
    """Stands for the nodes' connections, of which those in `cut` are not made yet."""

    def __init__(self, *cut):
        self.cut, self.listeners, self.queue = set(cut), {}, []

    def responder(self, name):
        self._making = name
        return Responder(self, name)

    def get_namespace(self):
        return "/line"

    def create_publisher(self, *_):
        return self

    def create_subscription(self, kind, topic, hear, *_, **options):
        self.listeners[self._making] = hear

    def publish(self, message):
        self.queue.append(message)

    def carry(self):
        while self.queue:
            message = self.queue.pop()
            for name, hear in self.listeners.items():
                if (message.speaker.removeprefix("/line/"), name) not in self.cut:
                    hear(message)


def call(wire):
    caller, *_ = map(wire.responder, ["caller", "a", "b", "c"])
    missing = caller.call(["a", "b", "c"]).missing
    assert missing() == "a"
    wire.carry()
    return missing


@pytest.mark.parametrize(
    ("cut", "blamed"),
    [(("caller", "b"), "b"), (("a", "caller"), "a"), (("a", "c"), "c"), (("b", "c"), "c"), (("c", "a"), "")],
)
def test_every_connection_down_the_roll_and_with_the_caller_is_needed(cut, blamed):
    assert call(Wire(cut))() == blamed


def test_the_roll_is_called_again_until_a_late_connection_is_made(monkeypatch):
    monkeypatch.setattr("ladi_ros.ros.roll_call.REPEAT_S", 0)
    missing = call(wire := Wire(("a", "c")))
    wire.cut.clear()
    assert missing() == "c"
    wire.carry()
    assert missing() == ""


def test_another_cells_roll_is_not_answered_and_old_rounds_are_forgotten():
    responder = (wire := Wire()).responder("a")
    wire.listeners["a"](RollCall(id="other", roll=["/other/cell", "/other/a"], speaker="/other/cell"))
    assert wire.queue == []
    for number in range(2 * ROUNDS_KEPT):
        wire.listeners["a"](RollCall(id=str(number), roll=["/line/cell", "/line/a"], speaker="/line/cell"))
    assert len(wire.queue) == 2 * ROUNDS_KEPT and len(responder._rounds) <= ROUNDS_KEPT + 1
