"""Image files against Pillow and OpenCV, in both directions."""

import numpy as np
import pytest
from support import PHOTO, assert_same, draw, peer, run_python

import tercet as tc

cv2 = peer("cv2")
Image = peer("PIL.Image")
ImageOps = peer("PIL.ImageOps")

ORIENTATION_TAG = 0x112


@pytest.fixture(scope="module")
def photo():
    return Image.open(PHOTO).convert("RGB").crop((200, 100, 301, 175))


def planes(picture):
    return np.atleast_3d(np.asarray(picture)).transpose(2, 0, 1)


def as_opencv(image):
    order = [0] if len(image) == 1 else [2, 1, 0, 3][: len(image)]
    return np.ascontiguousarray(image[order].transpose(1, 2, 0))


@pytest.mark.parametrize(
    ("name", "modes", "options"),
    [
        ("a.png", "1 L LA P RGB RGBA", {}),
        ("a.jpg", "L RGB CMYK", {}),
        ("a.jpg", "L RGB CMYK", {"progressive": True}),
        ("a.pnm", "1 L RGB", {}),
        ("a.tif", "1 L LA P PA RGB RGBA CMYK", {}),
        ("a.tif", "1 L P RGB RGBA CMYK", {"compression": "tiff_lzw"}),
        ("a.tif", "L RGB", {"compression": "tiff_adobe_deflate"}),
        ("a.tif", "1 RGB", {"compression": "packbits"}),
        ("a.tif", "1", {"compression": "group3"}),
        ("a.tif", "1", {"compression": "group4"}),
        ("a.tif", "L RGB YCbCr CMYK", {"compression": "jpeg"}),
        ("a.tif", "YCbCr", {"compression": "tiff_lzw"}),
        ("a.tif", "RGB", {"big_tiff": True}),
    ],
)
def test_reads_what_pillow_shows(photo, tmp_path, name, modes, options):
    for mode in modes.split():
        (photo.quantize() if mode[0] == "P" else photo).convert(mode).save(
            tmp_path / name, **options
        )
        shown = planes(Image.open(tmp_path / name).convert("RGB"))
        assert_same(tc.read_image(tmp_path / name), shown, mode)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_turns_upright_as_pillow_does(photo, tmp_path, name, orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    photo.save(tmp_path / name, exif=exif)
    shown = planes(ImageOps.exif_transpose(Image.open(tmp_path / name)))
    assert_same(tc.read_image(tmp_path / name), shown)
    assert tc.read_image(tmp_path / name, apply_orientation=False).shape == (3, 75, 101)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize(
    ("name", "channels"), [("a.tif", 1), ("a.tif", 3), ("a.pgm", 1), ("a.ppm", 3)]
)
def test_opencv_both_ways(rng, tmp_path, name, channels, dtype):
    image, path = draw(rng, (channels, 217, 523), dtype), str(tmp_path / name)
    tc.write_image(path, tc.asarray(image))
    read = np.atleast_3d(cv2.imread(path, cv2.IMREAD_UNCHANGED))
    np.testing.assert_array_equal(read, as_opencv(image), strict=True)
    for as_bytes in (0, 1):
        options = [] if name == "a.tif" else [cv2.IMWRITE_PXM_BINARY, as_bytes]
        cv2.imwrite(path, as_opencv(~image), options)
        assert_same(tc.read_image(path, "unchanged"), ~image)


@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_in_tiff_reaches_pillow(rng, tmp_path, channels):
    image = draw(rng, (channels, 17, 23), "uint8")
    tc.write_image(tmp_path / "a.tif", tc.asarray(image))
    np.testing.assert_array_equal(planes(Image.open(tmp_path / "a.tif")), image)


def test_alpha_in_tiff_comes_from_opencv(rng, tmp_path):
    image = draw(rng, (4, 17, 23), "uint16")
    cv2.imwrite(str(tmp_path / "a.tif"), as_opencv(image))
    assert_same(tc.read_image(tmp_path / "a.tif", "unchanged"), image)


def test_libtiff_is_loaded_on_first_need(tmp_path):
    code = f"""
import pathlib, tercet as tc
is_loaded = lambda: "libtiff" in pathlib.Path("/proc/self/maps").read_text()
image = tc.read_image({str(PHOTO)!r})
print(is_loaded())
tc.write_image("a.tif", image)
print(is_loaded())
"""
    assert run_python(code, tmp_path).split() == ["False", "True"]
