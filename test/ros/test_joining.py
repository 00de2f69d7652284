from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from ladi_ros.ros.joining import Joining


class Bench:
    def __init__(self, wait_s=60.0):
        self.whole, self.lost = [], {}
        self.joining = Joining(wait_s, lambda *parts: self.whole.append(parts), self._lose)

    def _lose(self, capture, text):
        assert capture.id not in self.lost
        self.lost[capture.id] = text

    def hear(self, words):
        """Such as "t1 c1 p1": the table, classes and progress of capture 1."""
        for word in words.split():
            part = {"t": {"table": word}, "c": {"classes": word}, "p": {}}[word[0]]
            self.joining.add(SimpleNamespace(id=word[1:]), **part)
        return self


def test_parts_meet_in_any_order():
    bench = Bench().hear("c1 p1 t1 t2 c2 p2")
    assert (bench.whole, bench.lost) == ([("t1", "c1"), ("t2", "c2")], {})


def test_a_capture_that_is_overtaken_is_named():
    bench = Bench().hear("t1 p2 t3 c3")
    assert bench.whole == [("t3", "c3")]
    assert "class mask never came" in bench.lost["1"]
    assert "table image never came" in bench.lost["2"]


def test_a_capture_that_waits_too_long_is_named_unless_it_failed_elsewhere():
    bench = Bench(wait_s=-1).hear("t1 t2")
    bench.joining.forget(SimpleNamespace(id="2"))
    bench.joining.expire()
    assert list(bench.lost) == ["1"]


def test_a_flood_still_gives_results():
    bench = Bench().hear(
        " ".join(f"t{n}" for n in range(10)) + " c0 " + " ".join(f"t{n}" for n in range(10, 20)) + " c8"
    )
    assert bench.whole == [("t0", "c0"), ("t8", "c8")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([f"{part}{number}" for part in "tcp" for number in range(8)]), unique=True))
def test_every_capture_ends_once_and_never_with_the_mask_of_another(words):
    bench = Bench(wait_s=-1).hear(" ".join(words))
    bench.joining.expire()
    assert all(table[1:] == classes[1:] for table, classes in bench.whole)
    assert sorted([*bench.lost, *(table[1:] for table, _ in bench.whole)]) == sorted({word[1:] for word in words})
