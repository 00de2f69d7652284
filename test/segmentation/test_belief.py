import cv2
import numpy as np
import pytest

from ladi_ros.segmentation.ink.belief import JUDGE, believed, log_odds
from ladi_ros.segmentation.ink.traits import Blots, Candidates, traits

RED, WHITE, BLACK = (-10, 60, -30), (70, 0, 0), (-60, 0, 0)


def blot(picture, odds, colour=WHITE, pen=0.0):
    rows, columns = np.nonzero(picture)
    ones = np.ones(len(rows))
    return rows, columns, odds * ones, ones > 0, 2 * (colour == RED) * ones, pen * ones, np.outer(ones, colour)


def bar(x, length, odds, width=2.0, y=0, **looks):
    """Pixels of 0.5 mm: so many millimetres from the corner, long and wide."""
    rows, columns, *rest = blot(np.ones((round(2 * width), round(2 * length))), odds, **looks)
    return rows + round(2 * y), columns + round(2 * x), *rest


def candidates(blots):
    """On a small hide with an ordinary grain."""
    return Candidates(*map(np.concatenate, zip(*blots, strict=True)), np.diag([25.0, 4, 4]), 0.5, 0.5)


def judge(*blots):
    kept = np.split(believed(candidates(blots)), np.cumsum([len(rows) for rows, *_ in blots])[:-1])
    return [bool(own.all()) for own in kept]


def glints(count, colour=WHITE):
    places = np.random.default_rng(0).uniform(100, 700, (count, 2))
    return [bar(x, 3, 1.5 - n % 4, y=y, colour=colour) for n, (x, y) in enumerate(places)]


CASES = {  # the blots, and which of them are believed
    "a plain dot": ([bar(0, 3, 6, width=3)], [True]),
    "a speck of dust": ([bar(0, 1, 1, width=1)], [False]),
    "a long, fairly likely line": ([bar(0, 60, 3)], [True]),
    "a long crease": ([bar(0, 100, -0.5, colour=BLACK)], [False]),
    "specks in a row": ([bar(20 * n, 1, 0.5, width=1) for n in range(6)], [False] * 6),
    "many faint strokes of one pen": ([bar(50 * n, 8, 2.5, colour=RED, pen=0.5) for n in range(20)], [True] * 20),
    "a crease beside a plain dot": ([bar(0, 4, 6, colour=RED), bar(8, 30, -0.5, colour=BLACK)], [True, False]),
    "a stroke that skips as it fades": (
        [bar(x, 10, odds, colour=RED, pen=0.5) for x, odds in ((0, 6), (14, 1))],
        [True] * 2,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_blot_is_believed_by_its_looks_or_its_company(name):
    blots, expected = CASES[name]
    assert judge(*blots) == expected


@pytest.mark.parametrize("colour", [WHITE, BLACK])
@pytest.mark.parametrize("count", [0, 30, 600])
def test_a_plain_stroke_is_believed_among_any_number_of_glints_like_it(count, colour):
    assert judge(bar(0, 15, 5, colour=colour), *glints(count, colour))[0]


def test_a_doubtful_stroke_is_believed_on_a_clean_hide_but_not_among_glints():
    assert [judge(bar(0, 10, 2.5), *glints(count))[0] for count in (0, 600)] == [True, False]


@pytest.mark.parametrize(("degrees", "expected"), [(360, True), (320, True), (100, False)])
def test_a_line_as_faint_as_a_crease_is_believed_if_it_is_a_ring(degrees, expected):
    picture = cv2.ellipse(np.zeros((200, 200), np.uint8), (100, 100), (40, 37), 0, 0, degrees, 1, 3)
    assert judge(blot(picture, 0.3)) == [expected]


@pytest.mark.parametrize(("squeezed", "expected"), [(1, True), (0.65, True), (0.1, False)])
def test_dots_as_faint_as_dust_are_believed_if_they_lie_in_a_ring(squeezed, expected):
    turns = np.arange(8) * np.pi / 4
    assert judge(*(bar(50 + 25 * np.cos(t), 2, 1.7, y=50 + 25 * squeezed * np.sin(t)) for t in turns)) == [expected] * 8


def test_the_shipped_judge_counts_each_trait_only_the_way_that_it_may():
    signs = np.array([sign for sign, _ in traits(Blots(candidates(glints(5))))])
    first, _, second, _ = np.load(JUDGE).values()
    assert (signs[:, None] * first >= 0).all() and (second >= 0).all()


def test_no_ink_gives_no_blot():
    assert believed(candidates([blot(np.zeros((1, 1)), 6)])).size == 0


def test_log_odds_are_even_about_a_half():
    assert log_odds(np.uint8([0, 127, 128, 255])) == pytest.approx([-6.24, 0, 0, 6.24], abs=0.01)
