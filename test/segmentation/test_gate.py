from dataclasses import replace

import cv2
import numpy as np
import pytest

from ladi_ros.inspection import inspect
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.ink import evidence, gate
from ladi_ros.segmentation.scene.survey import survey
from ladi_ros.simulation.hides import render_hide
from ladi_ros.simulation.looks import random_look, with_any_finish
from ladi_ros.simulation.marks import HABITS
from ladi_ros.simulation.scoring import score


@pytest.mark.parametrize("seed", range(6))
def test_squares_cover_all_that_is_wanted(seed):
    rng = np.random.default_rng(seed)
    wanted, side = rng.random(rng.integers(1, 90, 2)) < 0.3**seed, int(rng.integers(1, 30))
    covered = np.zeros_like(wanted)
    for left, top in gate.cover(wanted.copy(), side):
        assert wanted[top : top + side, left : left + side].any()
        covered[top : top + side, left : left + side] = True
    assert covered[wanted].all()


def test_a_straight_line_needs_no_more_squares_than_fit_along_it():
    assert len(gate.cover(np.eye(60, dtype=bool), 12)) == len(gate.cover(np.eye(60, dtype=bool)[::-1], 12)) == 5


def test_the_number_of_threads_changes_nothing():
    hide, usual, found = render_hide(5, look="random"), cv2.getNumThreads(), []
    try:
        for threads in (1, 2, 4):
            cv2.setNumThreads(threads)
            found.append(inspect(hide.image, hide.placement)[1])
    finally:
        cv2.setNumThreads(usual)
    assert all(np.array_equal(found[0], mask) for mask in found)


def test_most_of_a_plain_hide_is_passed_over():
    hide = render_hide(3, (1600, 1300), 0.55, marks=4)
    cells = gate.glance(survey(hide.image, 0.55), 0)
    assert (cells.plain | cells.doubtful).mean() < 0.1
    assert masks.enlarged(cells.plain | cells.doubtful, 4, hide.mask.shape)[hide.mask > 3].mean() > 0.999


def test_a_stroke_is_followed_beyond_what_the_gate_saw(monkeypatch):
    hide = render_hide(1, (900, 800), 0.6, marks=0, holes=0)
    cv2.line(hide.image, (250, 400), (650, 400), hide.look.pens[1], 4)
    scene = survey(hide.image, 0.6)
    cells = gate.glance(scene, 0)
    for seen in (cells.plain, cells.doubtful, cells.ink):
        seen[:, 70:] = False
    monkeypatch.setattr(evidence, "glance", lambda *_: cells)
    assert evidence.find_evidence(scene).ink[400, 250:650].min() > 200


@pytest.mark.parametrize("seed", range(4))
def test_the_gate_loses_no_mark_that_is_found_without_it(seed, monkeypatch):
    look = replace(with_any_finish(np.random.default_rng(seed), random_look(seed)), pen_mm=(0.7, 2), faintest=0.3)
    hide = render_hide(seed, (1000, 800), 0.6, look, ["dot", "dot", "scar", "cross", *HABITS])
    gated = score(inspect(hide.image, hide.placement)[0], hide.truth)
    monkeypatch.setattr(gate, "BARE_UNDER", 0)
    ungated = score(inspect(hide.image, hide.placement)[0], hide.truth)
    assert len(ungated.lost) < 3
    assert set(gated.lost) <= set(ungated.lost) and set(gated.lost_holes) <= set(ungated.lost_holes)
