import pytest

from ladi_ros.imaging import pairing

MS = 10**6


class Pairs(pairing.Pairing):
    def __init__(self):
        self.now, self.ends = 0.0, []
        super().__init__(
            ["left", "right"],
            tolerance_s=0.1,
            timeout_s=20,
            complete=lambda done: self.ends.append((done.job, done.frames["left"], done.frames["right"])),
            fail=lambda failed, text: self.ends.append((failed.job, text)),
            clock=lambda: self.now,
        )

    def wait(self, seconds):
        self.now += seconds
        self.expire()


@pytest.fixture
def pairs():
    return Pairs()


def test_frames_pair_with_the_nearest_stamp_within_the_tolerance(pairs):
    for camera, stamp in (("left", 1000), ("left", 1080), ("right", 1010), ("right", 1070), ("right", 1500)):
        pairs.add(camera, stamp * MS, stamp)
    pairs.wait(21)
    assert pairs.ends == [(None, 1000, 1010), (None, 1080, 1070), (None, "no frame came from camera left in time")]


def test_a_job_gets_its_own_frames(pairs):
    pairs.expect(5000 * MS, "job", 60)
    for stamp in (1000, 5000):
        pairs.add("left", stamp * MS, stamp)
        pairs.add("right", stamp * MS, stamp)
    assert pairs.ends == [(None, 1000, 1000), ("job", 5000, 5000)]


def test_a_job_fails_once_and_its_late_frames_start_nothing(pairs):
    pairs.expect(MS, "job", 5)
    pairs.wait(6)
    pairs.add("left", MS, "late")
    pairs.add("right", MS, "late")
    pairs.wait(100)
    assert pairs.ends == [("job", "no frame came from camera left or right in time")]


def test_a_job_that_failed_elsewhere_is_not_failed_again_and_its_stamp_can_be_reused(pairs):
    pairs.expect(MS, "cancelled", 60)
    pairs.add("left", MS, "old")
    pairs.abandon(lambda job: job == "cancelled")
    pairs.expect(MS, "next", 60)
    pairs.add("right", MS, "new")
    pairs.add("left", MS, "new")
    pairs.wait(100)
    assert pairs.ends == [("next", "new", "new")]


@pytest.mark.parametrize(("order", "pause"), [(("left", "right"), 0), (("right", "left"), 3)])
def test_with_an_unset_clock_no_hide_gets_anothers_frame(pairs, order, pause):
    pairs.add("left", 0, "first")
    pairs.wait(pause)
    for camera in order:
        pairs.add(camera, 0, "second")
    assert "no frame came from camera right" in pairs.ends[0][1]
    assert pairs.ends[1:] == [(None, "second", "second")]


def test_frames_do_not_pile_up_behind_a_dead_camera(pairs):
    for second in range(1, 11):
        pairs.add("left", second * 1000 * MS, second)
    assert len(pairs.ends) == 10 - pairing.MOST_WAITING


def test_streamed_frames_neither_answer_a_job_nor_push_it_out(pairs):
    pairs.expect(5000 * MS, "job", 60)
    pairs.add("right", 4990 * MS, "streamed")
    pairs.add("left", 5000 * MS, "triggered")
    for stamp in range(5010, 7000, 200):
        pairs.add("left", stamp * MS, "streamed")
    pairs.add("right", 6810 * MS, "streamed")
    pairs.add("right", 5000 * MS, "triggered")
    assert [end for end in pairs.ends if end[0]] == [("job", "triggered", "triggered")]
