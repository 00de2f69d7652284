from ladi_ros.imaging.admission import Admission
from ladi_ros.imaging.pairing import FrameSet


def test_every_frame_is_admitted_or_counted_and_a_lost_end_does_not_jam():
    admitted, now = [], [0.0]

    def admit(frames):
        admitted.append(frames.stamp)
        entrance.begin(str(frames.stamp), 20)

    entrance = Admission(admit, lambda: now[0])
    for stamp in range(1, 11):
        entrance.offer(FrameSet(stamp, 0, stamps={"left": stamp, "right": stamp}))
    entrance.end("another")
    assert (admitted, entrance.dropped_frames) == ([1], 16)
    now[0] = 21
    entrance.advance()
    assert admitted == [1, 10]
