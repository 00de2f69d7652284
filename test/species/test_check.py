from ladi_ros.hide import Reason
from ladi_ros.species.check import Check, reasons_to_hold
from ladi_ros.species.model import Answer

COW, GOAT = (Answer(name, {"cow": 0.1, "goat": 0.1} | {name: 0.9}, {}) for name in ("cow", "goat"))
BLURRED = Answer("unknown", {"cow": 0, "goat": 0}, {}, Reason("blurred", "soft"))


def test_a_check_is_done_once_enough_new_images_were_judged():
    check = Check(since_ns=10, images=2)
    for stamp, answer in ((9, GOAT), (10, COW), (11, BLURRED)):
        check.offer(stamp, answer)
    assert not check.done.is_set()
    assert check.answer.species == "cow"
    check.offer(0, COW)
    check.offer(12, GOAT)
    assert check.done.is_set()
    assert reasons_to_hold("cow", check.answer) == []


def test_a_first_image_of_the_expected_species_does_not_pass_a_hide_whose_next_shows_another():
    check = Check(since_ns=0, images=3)
    for answer in (COW, GOAT, COW, COW):
        check.offer(1, answer)
    assert not check.done.is_set()
    assert [reason.code for reason in reasons_to_hold("cow", check.answer)] == ["species_unknown"]
