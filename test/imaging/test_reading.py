import os
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from ladi_ros.errors import LadiError
from ladi_ros.imaging.reading import read_image, read_labels, read_picture

BGR = np.kron([[[200, 40, 10], [10, 200, 40], [40, 10, 200]], [[0] * 3, [128] * 3, [255] * 3]], np.ones((32, 33, 1)))
BGR = BGR.astype(np.uint8)
PICTURE = Image.fromarray(BGR[..., ::-1])
LABELS = np.tile(np.array([0, 2, 3, 5], np.uint8), (6, 2))


def assert_same(image, expected):
    assert (image.shape, image.dtype) == (expected.shape, np.uint8)
    assert image.flags.writeable and image.flags.c_contiguous
    assert np.abs(image.astype(int) - expected)[16::32, 16::33].max() <= 3


MODES = {"png": "RGB RGBA P L LA", "jpg": "RGB L CMYK", "tif": "RGB RGBA CMYK L", "bmp": "RGB RGBA L"}


@pytest.mark.parametrize(("suffix", "mode"), [(suffix, mode) for suffix in MODES for mode in MODES[suffix].split()])
def test_every_format_and_mode_gives_bgr(tmp_path, suffix, mode):
    PICTURE.convert(mode, palette=Image.Palette.ADAPTIVE).save(path := tmp_path / f"hide.{suffix}")
    grey = cv2.cvtColor(cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert_same(read_image(path), grey if mode in ("L", "LA") else BGR)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("channels", [[0], [0, 1, 2], [0, 1, 2, 0]])
def test_16_bits_are_scaled_not_clipped(tmp_path, suffix, channels):
    deep = BGR[..., channels].astype(np.uint16) * 256 + 77
    deep[..., 3:] = 65535
    cv2.imwrite(str(path := tmp_path / f"deep.{suffix}"), deep)
    assert_same(read_image(path), BGR[..., (channels * 3)[:3]])


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, np.fliplr(BGR)),
        (3, np.rot90(BGR, 2)),
        (4, np.flipud(BGR)),
        (5, BGR.swapaxes(0, 1)),
        (6, np.rot90(BGR)),
        (7, np.rot90(BGR, 2).swapaxes(0, 1)),
        (8, np.rot90(BGR, -1)),
    ],
)
def test_exif_orientation_is_applied_once(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored[..., ::-1]).save(path := tmp_path / f"turned.{suffix}", exif=exif)
    assert_same(read_image(path), BGR)
    picture = read_picture(path)
    assert np.abs(picture.pixels.astype(int) - stored).mean() < 3
    assert np.array_equal(picture.as_stored(picture.upright()), picture.pixels)


RGB = BGR[..., ::-1]
DEEP, GREY = RGB.astype(np.uint16) * 257, np.ascontiguousarray(BGR[..., 1])
PLANES = {"photometric": "rgb", "planarconfig": "separate"}


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (np.moveaxis(RGB, 2, 0), PLANES),
        (np.moveaxis(DEEP, 2, 0), {**PLANES, "compression": "lzw", "predictor": True}),
        (DEEP, {"byteorder": ">", "bigtiff": True}),
        (RGB, {"tile": (32, 48), "compression": "zstd"}),
        (RGB, {"compression": "jpeg", "compressionargs": {"level": 98}}),
        (np.dstack([RGB, GREY]), {"photometric": "rgb", "extrasamples": ["unspecified"]}),
        (cv2.cvtColor(BGR, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]], {"photometric": "ycbcr", "subsampling": (1, 1)}),
        (DEEP >> 4, {"extratags": [(281, "H", 3, (4095,) * 3)]}),
        (~GREY, {"photometric": "miniswhite"}),
        (~GREY.astype(np.uint16) * 256, {"photometric": "miniswhite"}),
        (~GREY, {"colormap": np.tile(np.arange(255, -1, -1, dtype=np.uint16) * 257, (3, 1))}),
    ],
)
def test_ordinary_tiff_layouts(tmp_path, samples, options):
    tifffile.imwrite(path := tmp_path / "hide.tif", samples, **options)
    assert_same(read_image(path), BGR if samples.ndim == 3 else BGR[..., [1, 1, 1]])


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([(RGB[::4, ::4], {"subfiletype": 1}), (RGB, {})], None),
        ([(RGB[::4, ::4], {"subifds": 1}), (RGB, {})], None),
        ([(RGB, {}), (RGB[::2, ::2], {})], None),
        ([(RGB, {}), (RGB, {})], "several pages"),
        ([(RGB, {"subifds": 1}), (GREY, {"photometric": "cfa"})], "raw file is unsupported"),
        ([(RGB, {"extratags": [(50706, "B", 4, (1, 4, 0, 0))]})], "raw file is unsupported"),
        ([(RGB, {"subfiletype": 1})], "only a preview"),
        ([(RGB, {"photometric": "minisblack", "planarconfig": "contig"})], "3 channels of MINISBLACK is unsupported"),
        ([(RGB, {"photometric": "cielab"})], "CIELAB is unsupported"),
        ([(DEEP >> 4, {})], "use only 12 bits"),
    ],
)
def test_a_tiff_must_hold_one_plain_picture(tmp_path, pages, cause):
    with tifffile.TiffWriter(path := tmp_path / "hide.tif") as file:
        for samples, options in pages:
            file.write(samples, metadata=None, **options)
    if not cause:
        assert_same(read_image(path), BGR)
        return
    with pytest.raises(LadiError, match=rf"hide\.tif: .*{cause}"):
        read_image(path)


def test_packed_12_bit_tiff(tmp_path):
    tifffile.imwrite(path := tmp_path / "packed.tif", np.array([[0xFF, 0xF8, 0x00]], np.uint8), metadata=None)
    with tifffile.TiffFile(path, mode="r+") as file:
        for tag, value in (("ImageWidth", 2), ("BitsPerSample", 12)):
            file.pages[0].tags[tag].overwrite(value)
    assert read_image(path)[..., 0].tolist() == [[255, 128]]


@pytest.mark.parametrize("channels", [[1], [0, 1, 2]])
def test_12_bits_in_a_png_are_read_if_declared_and_else_named(tmp_path, channels):
    cv2.imwrite(str(path := tmp_path / "deep.png"), BGR[..., channels].astype(np.uint16) << 4)
    with pytest.raises(LadiError, match="use only 12 bits"):
        read_image(path)
    content, chunk = path.read_bytes(), b"sBIT" + bytes([12] * len(channels))
    chunk = struct.pack(">I", len(channels)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    path.write_bytes(content[:33] + chunk + content[33:])
    assert_same(read_image(path), BGR[..., (channels * 3)[:3]])


@pytest.mark.parametrize("suffix", MODES)
def test_pixels_that_are_not_square_are_refused(tmp_path, suffix):
    PICTURE.save(path := tmp_path / f"scan.{suffix}", dpi=(300, 300))
    assert_same(read_image(path), BGR)
    PICTURE.save(path, dpi=(300, 350))
    with pytest.raises(LadiError, match="not square"):
        read_image(path)


@pytest.mark.parametrize(
    "name", ["皮革 №1.bmp", "-a'b\"%s.bmp", "no suffix", "wrong.png", os.fsdecode(b"h\xe4ute.bmp")]
)
def test_any_file_name(tmp_path, name):
    PICTURE.save(tmp_path / name, "BMP")
    assert_same(read_image(tmp_path / name), BGR)


def test_a_bmp_may_be_stored_top_down(tmp_path):
    PICTURE.save(path := tmp_path / "camera.bmp")
    content = path.read_bytes()
    path.write_bytes(content[:22] + struct.pack("<i", -PICTURE.height) + content[26:])
    assert np.array_equal(read_image(path), BGR[::-1])


def test_jpeg_with_a_trailer_is_whole(tmp_path):
    PICTURE.save(path := tmp_path / "phone.jpg")
    path.write_bytes(path.read_bytes() + b"a phone's own data")
    assert_same(read_image(path), BGR)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("png", {}),
        ("jpg", {}),
        ("jpg", {"progressive": True}),
        ("bmp", {}),
        ("tif", {}),
        ("tif", {"compression": "tiff_lzw"}),
    ],
)
@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.97])
@pytest.mark.filterwarnings("ignore::UserWarning")  # pytest drops the product's own filter
def test_a_truncated_file_gets_one_line(tmp_path, capfd, suffix, options, kept):
    noise = np.random.default_rng(0).integers(0, 256, (120, 150, 3), np.uint8)
    Image.fromarray(noise).save(path := tmp_path / f"cut.{suffix}", **options)
    os.truncate(path, int(kept * path.stat().st_size))
    with pytest.raises(LadiError, match=rf"^[^\n]*cut\.{suffix}: [^\n]*truncated[^\n]*$"):
        read_image(path)
    assert capfd.readouterr().err == ""


def test_what_is_no_image_is_named(tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    Image.new("F", (4, 4)).save(tmp_path / "float.tif")
    causes = {"notes.png": "not a PNG", "absent.png": "No such file", ".": "directory", "float.tif": "32-bit"}
    PICTURE.save(tmp_path / "film.png", save_all=True, append_images=[PICTURE.rotate(180)])
    (tmp_path / "canon.tif").write_bytes(b"II*\0\x10\0\0\0CR\2\0")
    causes |= {"film.png": "animated", "canon.tif": "raw file"}
    for name, cause in causes.items():
        with pytest.raises(LadiError, match=cause):
            read_image(tmp_path / name)


@pytest.mark.parametrize(("height", "cause"), [(10_001, "limit of 200 megapixels"), (10_000, "truncated")])
def test_the_size_limit_is_judged_from_the_header(tmp_path, height, cause):
    Image.new("1", (4, 4)).save(path := tmp_path / "huge.png")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 20_000, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(LadiError, match=cause):
        read_image(path)


def indexed(indices, palette):
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(np.ravel(palette).tolist())
    return picture


@pytest.mark.parametrize(
    "picture",
    [
        Image.fromarray(LABELS),
        Image.fromarray(LABELS).convert("RGB"),
        Image.fromarray(LABELS.astype(np.uint16)),
        Image.fromarray(np.dstack([np.where(LABELS, LABELS, 255), (LABELS > 0) * 255]).astype(np.uint8)),
        indexed(LABELS, np.arange(18) * 14),
        indexed(np.searchsorted([0, 2, 3, 5], LABELS), np.repeat([0, 2, 3, 5], 3)),
    ],
    ids=["grey", "grey as RGB", "16 bits", "transparent layer", "colour palette", "optimised greys"],
)
def test_labels_as_editors_save_them(tmp_path, picture):
    picture.save(path := tmp_path / "labels.png")
    assert np.array_equal(read_labels(path, (6, 8, 3)), LABELS)


@pytest.mark.parametrize(
    ("name", "picture", "cause"),
    [
        ("a.png", Image.new("L", (6, 8)), "labels are 6 x 8 pixels, but the image is 8 x 6"),
        ("a.png", Image.new("RGB", (8, 6), "red"), "in colour"),
        ("a.png", Image.new("L", (8, 6), 255), "255 is not a class"),
        ("a.jpg", Image.new("L", (8, 6), 3), "JPEG alters"),
    ],
)
def test_unfit_labels_are_refused(tmp_path, name, picture, cause):
    picture.save(tmp_path / name)
    with pytest.raises(LadiError, match=cause):
        read_labels(tmp_path / name, (6, 8, 3))
