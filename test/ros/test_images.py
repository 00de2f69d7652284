import cv2
import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ladi_ros.errors import LadiError
from ladi_ros.ros import images

PICTURE = np.random.default_rng(0).integers(0, 256, (6, 10, 3), np.uint8)
FLAT = np.full((8, 12, 3), (30, 120, 220), np.uint8)


def message(samples, encoding, padding=0, big_endian=False):
    if "16" in encoding:
        samples = (samples.astype(np.uint16) * 256 + 17).astype(">u2" if big_endian else "<u2")
    rows = [row.tobytes() + b"\xff" * padding for row in samples]
    height, width = samples.shape[:2]
    return Image(
        height=height, width=width, encoding=encoding, is_bigendian=big_endian, step=len(rows[0]), data=b"".join(rows)
    )


def mosaic(pattern):
    """As sensor_msgs defines it: the name spells the first two rows."""
    cell = np.array([FLAT[0, 0, "bgr".index(letter)] for letter in pattern], np.uint8).reshape(2, 2)
    return np.tile(cell, (4, 6))


@pytest.mark.parametrize(("bits", "big_endian"), [(8, False), (16, False), (16, True)])
@pytest.mark.parametrize("padding", [0, 1, 2])
class TestEveryLayout:
    @pytest.mark.parametrize(
        ("name", "order"), [("bgr", [0, 1, 2]), ("rgb", [2, 1, 0]), ("bgra", [0, 1, 2, 0]), ("rgba", [2, 1, 0, 1])]
    )
    def test_colour(self, name, order, bits, big_endian, padding):
        assert (images.to_bgr(message(PICTURE[..., order], f"{name}{bits}", padding, big_endian)) == PICTURE).all()

    @pytest.mark.parametrize("form", ["mono{}", "{}UC1"])
    def test_grey(self, form, bits, big_endian, padding):
        grey = images.to_bgr(message(PICTURE[..., 0], form.format(bits), padding, big_endian))
        assert (grey == PICTURE[..., [0, 0, 0]]).all()

    @pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
    def test_bayer(self, pattern, bits, big_endian, padding):
        assert (images.to_bgr(message(mosaic(pattern), f"bayer_{pattern}{bits}", padding, big_endian)) == FLAT).all()


@pytest.mark.parametrize(("encoding", "pair"), [("yuv422", [90, 81, 240, 81]), ("yuv422_yuy2", [81, 90, 81, 240])])
def test_yuv_red(encoding, pair):
    samples = np.tile(np.array(pair, np.uint8).reshape(2, 2), (2, 2, 1))
    assert np.abs(images.to_bgr(message(samples, encoding)) - np.array([0, 0, 255])).max() <= 2


@pytest.mark.parametrize(("encoding", "pair"), [("nv12", [90, 240]), ("nv21", [240, 90])])
@pytest.mark.parametrize(("row", "step"), [(4, 4), (4, 6), (6, 6)], ids=["plain", "step of both planes", "padded"])
def test_two_planes_of_red(encoding, pair, row, step):
    data = bytes([81] * 4 * row + pair * row)
    red = images.to_bgr(Image(height=4, width=4, step=step, encoding=encoding, data=data))
    assert red.shape == (4, 4, 3) and np.abs(red - np.array([0, 0, 255])).max() <= 2


@pytest.mark.parametrize(
    ("stored", "form", "expected"),
    [
        (PICTURE, "png", PICTURE),
        (PICTURE, "rgb8; png compressed bgr8", PICTURE),
        (PICTURE.astype(np.uint16) * 257, "rgb16; png compressed bgr16", PICTURE),
        (PICTURE[..., 0], "mono8; png compressed ", PICTURE[..., [0, 0, 0]]),
        (mosaic("grbg"), "bayer_grbg8; png compressed ", FLAT),
    ],
)
def test_compressed(stored, form, expected):
    data = cv2.imencode(".png", stored)[1].tobytes()
    assert (images.to_bgr(CompressedImage(format=form, data=data)) == expected).all()


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (Image(height=1, width=1, step=4, encoding="32FC1", data=b"1234"), "encoding '32FC1'"),
        (Image(height=2, width=2, step=6, encoding="bgr8", data=b"123456"), "from 6 bytes"),
        (Image(height=2, width=2, step=3, encoding="bgr8", data=b"123456"), "rows of 3 bytes"),
        (Image(height=1, width=1, step=2, encoding="mono16", data=b"\xff\x0f"), "only 12 bits"),
        (Image(encoding="bgr8"), "0 × 0"),
        (CompressedImage(format="jpeg", data=b"no picture"), "cannot be decoded"),
        (CompressedImage(format="jpeg"), "cannot be decoded"),
    ],
)
def test_a_faulty_image_is_named(faulty, cause):
    with pytest.raises(LadiError, match=cause):
        images.to_bgr(faulty)


@pytest.mark.parametrize("array", [PICTURE, PICTURE[:, ::2], PICTURE[..., 0], PICTURE[..., 0].astype(np.uint16) * 200])
def test_an_array_survives_the_wire(array):
    received = deserialize_message(serialize_message(images.to_message(array, Header())), Image)
    assert np.array_equal(images.to_array(received), array)


def test_a_frame_is_not_copied_in_either_direction():
    assert np.shares_memory(images.to_bgr(images.to_message(PICTURE, Header())), PICTURE)
