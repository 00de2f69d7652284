import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.belief import Candidates, believed, log_odds

RED, WHITE, BLACK = (0, 60, 0), (60, 0, 0), (-60, 0, 0)


def judge(rows, columns, odds, change=None, pen=0.0):
    """On a small hide, at 0.5 mm a pixel."""
    zeros, change = np.zeros(len(rows)), np.ones((len(rows), 3)) if change is None else change
    return believed(Candidates(rows, columns, odds + zeros, zeros, pen + zeros, change, zeros == 0), 0.5, 0.3)


def bar(x, length, odds, width=2, colour=RED):
    """Pixels of 0.5 mm: so many millimetres from the left, long and wide."""
    rows, columns = np.mgrid[: 2 * width, 2 * x : 2 * (x + length)].reshape(2, -1)
    return rows, columns, np.full(len(rows), float(odds)), np.tile(colour, (len(rows), 1))


CASES = {  # the bars, and which of them are believed
    "a plain dot": ([bar(0, 2, 6)], [True]),
    "a plain speck of dust": ([bar(0, 1, 6, width=1)], [False]),
    "a long, fairly likely line": ([bar(0, 60, 2.5)], [True]),
    "a long crease that is as likely ink as not": ([bar(0, 200, 0.3)], [False]),
    "the same, but far bolder than a crease": ([bar(0, 20, 0.3, colour=(-130, 0, 0))], [True]),
    "a faint dot alone": ([bar(0, 2, 3)], [False]),
    "a faint dot in a row of plain ones": ([*(bar(x, 2, 6) for x in (0, 15, 30)), bar(45, 2, 2)], [True] * 4),
    "a glint in a row of plain dots": (
        [*(bar(x, 2, 6) for x in (0, 15, 30)), bar(45, 2, 2, colour=WHITE)],
        [True] * 3 + [False],
    ),
    "specks in a row": ([bar(20 * n, 2, 2.5) for n in range(6)], [False] * 6),
    "many faint strokes of one pen": ([bar(50 * n, 8, 2.5) for n in range(20)], [True] * 20),
    "a speck some way from a plain dot": ([bar(0, 2, 6), bar(22, 2, 3)], [True, False]),
    "a crease beside a plain dot": ([bar(0, 2, 6), bar(8, 30, 0.3, colour=WHITE)], [True, False]),
    "a stroke that skips as it fades": ([bar(0, 10, 6), bar(14, 6, 0.5), bar(24, 4, 0.3)], [True] * 3),
    "the faint end of a plain stroke": ([bar(0, 10, 6), bar(10, 30, -0.3)], [True, True]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_blot_is_believed_by_its_weight_or_its_company(name):
    bars, expected = CASES[name]
    found = judge(*map(np.concatenate, zip(*bars, strict=True)))
    assert found.tolist() == np.repeat(expected, [len(rows) for rows, *_ in bars]).tolist()


@pytest.mark.parametrize(
    ("glints", "colour", "odds", "pen", "expected"),
    [
        (0, WHITE, 2.5, 0, True),
        (20, WHITE, 2.5, 0, False),
        (20, WHITE, 2.5, 0.8, True),
        (20, WHITE, 3.5, 0, True),
        (20, BLACK, 2.5, 0, True),
    ],
    ids=["on a clean hide", "among glints", "in a known pen's colour", "if it is plain", "if it is dark"],
)
def test_a_faint_stroke_is_not_believed_among_many_glints_like_it(glints, colour, odds, pen, expected):
    bars = [stroke := bar(0, 10, odds, colour=colour), *(bar(50 * (n + 1), 3, 1, colour=WHITE) for n in range(glints))]
    pixels = [np.concatenate(own) for own in zip(*bars, strict=True)]
    in_stroke = np.arange(len(pixels[0])) < len(stroke[0])
    assert judge(*pixels, pen * in_stroke).tolist() == (in_stroke & expected).tolist()


@pytest.mark.parametrize(
    ("radius", "degrees", "expected"), [(20, 360, True), (20, 320, True), (20, 150, False), (4, 360, False)]
)
def test_a_line_as_faint_as_a_crease_is_believed_if_it_is_a_ring(radius, degrees, expected):
    picture = cv2.ellipse(np.zeros((200, 200), np.uint8), (100, 100), (2 * radius, 2 * radius - 3), 0, 0, degrees, 1, 3)
    rows, columns = np.nonzero(picture)
    assert set(judge(rows, columns, 0)) == {expected}


@pytest.mark.parametrize(("squeezed", "expected"), [(1, True), (0.65, True), (0.1, False)])
def test_dots_as_faint_as_dust_are_believed_if_they_lie_in_a_ring(squeezed, expected):
    picture = np.zeros((200, 200), np.uint8)
    for turn in np.arange(8) * np.pi / 4:
        cv2.circle(
            picture, (round(100 + 50 * np.cos(turn)), round(100 + 50 * squeezed * np.sin(turn))), 2, 1, cv2.FILLED
        )
    rows, columns = np.nonzero(picture)
    assert set(judge(rows, columns, 1.7)) == {expected}


def test_no_ink_gives_no_blot():
    assert judge(*(array[:0] for array in bar(0, 1, 6))).size == 0


def test_log_odds_are_even_about_a_half():
    assert log_odds(np.uint8([0, 127, 128, 255])) == pytest.approx([-6.24, 0, 0, 6.24], abs=0.01)
