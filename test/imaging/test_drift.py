"""The checks on every capture: each camera against its reference, and neighbours against each other."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from ladi_ros.devices.cameras.rig import knocked, photograph, simulated_calibration
from ladi_ros.errors import LadiError
from ladi_ros.imaging.drift import Reference
from ladi_ros.imaging.seams import seams_of
from ladi_ros.simulation.hides import render_hide

RIG = simulated_calibration(size=(640, 480), mm_per_px=1.2)
LEFT = RIG.cameras["left"]


@cache
def scene(seed, offset=(0, 0)):
    return render_hide(seed, RIG.size, 1.2, marks=6, offset=offset).image


def frames(picture, left=LEFT, z=1.5):
    return {
        name: photograph(camera, picture, RIG.placement, z) for name, camera in {**RIG.cameras, "left": left}.items()
    }


def taught(path=None, hides=2):
    reference = Reference(RIG, path)
    for seed in range(hides):
        assert not any(drift.moved for drift in reference.check(frames(scene(seed))))
    return reference


@pytest.mark.parametrize("hides", [1, 2])
@pytest.mark.parametrize(("shift", "roll"), [((2, 0), 0), ((0, -2), 0), ((-7, 7), 0), ((-55, 0), 0), ((0, 0), 1.5)])
def test_a_knock_is_measured_and_only_that_camera_is_named(hides, shift, roll):
    left, right = taught(hides=hides).check(frames(scene(2), knocked(LEFT, shift, roll)))
    assert left.moved and not right.moved and left.reason.text.startswith("Camera left has moved by")
    assert float(left.text.split()[3]) == pytest.approx(np.hypot(*shift) or 9, rel=0.3)


def test_a_grid_does_not_hide_a_knock_of_its_own_pitch():
    grid = np.full_like(scene(0), 130)
    grid[::16], grid[:, ::16] = 200, 200
    grid[:20], grid[-20:], grid[:, :20], grid[:, -20:] = 20, 20, 20, 20
    reference = Reference(RIG, None)
    assert not any(drift.moved for _ in range(3) for drift in reference.check(frames(grid)))
    assert reference.check(frames(grid, replace(LEFT, position=LEFT.position + (16 * 1.2, 0, 0))))[0].moved


def test_a_faint_table_is_still_watched_in_dim_light():
    rng = np.random.default_rng(0)
    felt = cv2.GaussianBlur(rng.normal(80, 9, scene(0).shape[:2]), (0, 0), 1).astype(np.uint8)

    def moved(light, left=LEFT):
        frame = frames(np.dstack([felt] * 3), left)["left"]
        return reference.check({"left": (frame * light + rng.normal(20, 3, frame.shape)).astype(np.uint8)})[0].moved

    reference = Reference(RIG, None)
    assert [moved(1), moved(1), moved(0.05), moved(0.05, knocked(LEFT, (4, 0)))] == [False, False, False, True]


@pytest.mark.parametrize(("shift", "roll"), [((2, 0), 0), ((0, -3), 0), ((0, 0), 0.5), ((40, 0), 0)])
def test_a_dark_smooth_mat_with_no_frame_is_watched_and_warned_of(shift, roll):
    rng = np.random.default_rng(0)
    mat = np.dstack([cv2.GaussianBlur(rng.normal(50, 2, scene(0).shape[:2]), (0, 0), 1)] * 3)

    def check(left=LEFT):
        frame = photograph(replace(left, flat_field=None), mat, RIG.placement, 0)
        return reference.check({"left": (frame + rng.normal(0, 4, frame.shape)).astype(np.uint8)})[0]

    reference = Reference(RIG, None)
    check()
    assert all(drift.warning and "faint" in drift.text and not drift.moved for drift in [check() for _ in range(4)])
    assert check(knocked(LEFT, shift, roll)).moved


def test_the_sensors_own_pattern_does_not_vouch_for_a_knocked_camera():
    table = cv2.copyMakeBorder(np.full((440, 600, 3), 150, np.uint8), *[20] * 4, cv2.BORDER_CONSTANT, value=(40,) * 3)
    pattern = np.random.default_rng(0).normal(1, 0.02, (*LEFT.lens.size[::-1], 1))
    reference = Reference(RIG, None)
    views = ((frames(table, left)["left"] * pattern).astype(np.uint8) for left in (LEFT, LEFT, knocked(LEFT, (10, 0))))
    assert [reference.check({"left": view})[0].moved for view in views] == [False, False, True]


def test_drift_is_a_warning_before_it_holds():
    left, right = taught().check(frames(scene(2), knocked(LEFT, (0.65, 0))))
    assert (left.moved, left.warning, right.warning) == (False, True, False)


@pytest.mark.parametrize("hides", [1, 2])
@pytest.mark.parametrize(
    "picture", [lambda: scene(0, (0.02, 0.01)), lambda: scene(2, (0.15, 0)), lambda: scene(2) // 3]
)
def test_a_hide_that_was_moved_lies_askew_or_is_dimly_lit_is_no_knock(hides, picture):
    assert not any(drift.moved for drift in taught(hides=hides).check(frames(picture())))


def test_a_view_in_which_nothing_is_found_holds_unless_nothing_was_ever_fixed():
    rng = np.random.default_rng(0)
    belts = [cv2.blur(rng.integers(0, 256, scene(0).shape, np.uint8), (3, 3)) for _ in range(2)]
    assert all(drift.moved and "no longer sees" in drift.text for drift in taught().check(frames(belts[0])))
    reference = Reference(RIG, None)
    reference.check(frames(belts[0]))
    assert all(drift.warning and not drift.moved for drift in reference.check(frames(belts[1])))


def test_the_file_outlives_the_process_but_not_its_deletion_or_a_new_calibration(tmp_path):
    taught(path := tmp_path / "reference.npz").save()
    moved = frames(scene(2), camera := knocked(LEFT, (10, 0)))
    again, recalibrated = Reference(RIG, path), replace(RIG, cameras={**RIG.cameras, "left": camera})
    assert again.check(moved)[0].moved
    assert Reference(replace(RIG, leather_thickness_mm=3), path).check(moved)[0].moved
    assert list(Reference(recalibrated, path).landmarks) == ["right"]
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(LadiError, match="reference.npz is damaged"):
        again.check(moved)
    path.unlink()
    assert not again.check(moved)[0].moved


def test_a_camera_that_shows_the_previous_hide_disagrees_at_the_seam():
    (seam,), first, second = seams_of(RIG), frames(scene(0)), frames(scene(1))
    assert seam.check(first) is seam.check(frames(scene(1), z=8)) is None  # a wave of 6.5 mm
    reason = seam.check({"left": first["left"], "right": second["right"]})
    assert reason.code == "cameras_disagree" and abs(reason.at[0] - 384) < 50
