import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.belief import believed, log_odds

RED, WHITE = (0, 1, 0), (1, 0, 0)


def bar(x, length, odds, width=2, colour=RED):
    """Pixels of 0.5 mm: so many millimetres from the left, long and wide."""
    rows, columns = np.mgrid[: 2 * width, 2 * x : 2 * (x + length)].reshape(2, -1)
    return rows, columns, np.full(len(rows), float(odds)), np.tile(colour, (len(rows), 1))


CASES = {  # the bars, and which of them are believed
    "a plain dot": ([bar(0, 2, 6)], [True]),
    "a plain speck of dust": ([bar(0, 1, 6, width=1)], [False]),
    "a long, fairly likely line": ([bar(0, 60, 2.5)], [True]),
    "a long crease that is as likely ink as not": ([bar(0, 200, 0.3)], [False]),
    "a faint dot alone": ([bar(0, 2, 3)], [False]),
    "faint dots in a row after a plain one": ([bar(0, 2, 6), *(bar(x, 2, 3) for x in (15, 30, 45))], [True] * 4),
    "faint dots in a row": ([bar(20 * n, 2, 2.5) for n in range(6)], [True] * 6),
    "a speck some way from a plain dot": ([bar(0, 2, 6), bar(22, 2, 3)], [True, False]),
    "a crease beside a plain dot": ([bar(0, 2, 6), bar(8, 30, 0.3, colour=WHITE)], [True, False]),
    "a stroke that skips as it fades": ([bar(0, 10, 6), bar(14, 6, 0.5), bar(24, 4, 0.3)], [True] * 3),
    "the faint end of a plain stroke": ([bar(0, 10, 6), bar(10, 30, -0.3)], [True, True]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_blot_is_believed_by_its_weight_or_its_company(name):
    bars, expected = CASES[name]
    found = believed(*map(np.concatenate, zip(*bars, strict=True)), 0.5)
    assert found.tolist() == np.repeat(expected, [len(rows) for rows, *_ in bars]).tolist()


@pytest.mark.parametrize(
    ("radius", "degrees", "expected"), [(20, 360, True), (20, 320, True), (20, 150, False), (4, 360, False)]
)
def test_a_line_as_faint_as_a_crease_is_believed_if_it_is_a_ring(radius, degrees, expected):
    picture = cv2.ellipse(np.zeros((200, 200), np.uint8), (100, 100), (2 * radius, 2 * radius - 3), 0, 0, degrees, 1, 3)
    rows, columns = np.nonzero(picture)
    assert set(believed(rows, columns, np.zeros(len(rows)), np.ones((len(rows), 3)), 0.5)) == {expected}


@pytest.mark.parametrize(("squeezed", "expected"), [(1, True), (0.65, True), (0.1, False)])
def test_dots_as_faint_as_dust_are_believed_if_they_lie_in_a_ring(squeezed, expected):
    picture = np.zeros((200, 200), np.uint8)
    for turn in np.arange(8) * np.pi / 4:
        cv2.circle(
            picture, (round(100 + 50 * np.cos(turn)), round(100 + 50 * squeezed * np.sin(turn))), 2, 1, cv2.FILLED
        )
    rows, columns = np.nonzero(picture)
    assert set(believed(rows, columns, np.full(len(rows), 1.7), np.ones((len(rows), 3)), 0.5)) == {expected}


def test_no_ink_gives_no_blot():
    assert believed(*(array[:0] for array in bar(0, 1, 6)), 0.5).size == 0


def test_log_odds_are_even_about_a_half():
    assert log_odds(np.uint8([0, 127, 128, 255])) == pytest.approx([-6.24, 0, 0, 6.24], abs=0.01)
