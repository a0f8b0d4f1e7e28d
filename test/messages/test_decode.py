import struct
import tracemalloc
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.messages import Decoder, image_fields, is_depth, rgb_of
from uw_enhance_ros.messages.raw import LAYOUTS

ORANGE = (200, 120, 40)
ORANGE_YUV = (132, 82, 168)  # BT.601, studio range
SIZES = [(16, 12), (17, 11)]


def image(samples, encoding, *, padding=0, big=False, width=None, height=None):
    rows = samples.astype(samples.dtype.newbyteorder(">" if big else "<")).reshape(len(samples), -1)
    rows = np.pad(np.ascontiguousarray(rows).view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    return SimpleNamespace(
        height=height or samples.shape[0],
        width=width or samples.shape[1],
        encoding=encoding,
        is_bigendian=int(big),
        step=rows.shape[1],
        data=rows.tobytes(),
    )


def compressed(samples, format_text, extension=".png"):
    return SimpleNamespace(format=format_text, data=cv2.imencode(extension, samples)[1].tobytes())


def mosaic(pattern, width, height):
    tile = np.array([ORANGE["rgb".index(letter)] for letter in pattern], np.uint8).reshape(2, 2)
    return np.tile(tile, (height, width))[:height, :width]


def distance(picture, colour):
    return np.abs(picture.rgb.astype(int) - colour).max()


@pytest.mark.parametrize(("padding", "big"), [(0, False), (3, False), (5, True)])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra", "mono"])
def test_plain_encodings_decode_exactly(order, bits, padding, big):
    rgba = np.random.default_rng(0).integers(0, 256, (11, 17, 4), np.uint8)
    samples = rgba[..., [0] if order == "mono" else ["rgba".index(letter) for letter in order]]
    if bits == 16:
        samples = (samples.astype(np.uint16) * 257) ^ 0x40  # unequal bytes, so that their order shows
    picture = Decoder().decode(image(samples, f"{order}{bits}", padding=padding, big=big))
    np.testing.assert_array_equal(picture.rgb, rgba[..., [0, 0, 0] if order == "mono" else [0, 1, 2]])
    assert picture.encoding == (
        "mono8" if order == "mono" else "rgb8" if (order, bits) == ("rgb", 8) else "bgr8"
    )


def test_opencv_type_names_are_bgr_and_mono():
    assert distance(Decoder().decode(image(np.full((2, 2, 3), ORANGE[::-1], np.uint8), "8UC3")), ORANGE) == 0
    assert Decoder().decode(image(np.zeros((2, 2), np.uint8), "8UC1")).encoding == "mono8"


def test_rgb8_is_not_copied():
    message = image(np.zeros((4, 4, 3), np.uint8), "rgb8", padding=4)
    assert np.shares_memory(Decoder().decode(message).rgb, np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_keeps_its_colours(pattern, bits, size):
    samples = mosaic(pattern, *size) if bits == 8 else mosaic(pattern, *size).astype(np.uint16) * 257
    picture = Decoder().decode(image(samples, f"bayer_{pattern}{bits}", padding=3))
    assert (picture.rgb.shape[1::-1], picture.encoding, distance(picture, ORANGE)) == (size, "bgr8", 0)


@pytest.mark.parametrize(("width", "row_bytes"), [(16, 32), (17, 34), (17, 36)])
@pytest.mark.parametrize(
    ("encoding", "order"), [("yuv422", "uyvy"), ("uyvy", "uyvy"), ("yuv422_yuy2", "yuyv"), ("yuyv", "yuyv")]
)
def test_packed_yuv(encoding, order, width, row_bytes):
    pair = np.array([ORANGE_YUV["yuv".index(letter)] for letter in order], np.uint8)
    picture = Decoder().decode(image(np.tile(pair, (5, 9))[:, :row_bytes], encoding, width=width))
    assert picture.rgb.shape == (5, width, 3)
    assert distance(picture, ORANGE) <= 2


@pytest.mark.parametrize(("width", "height"), SIZES)
@pytest.mark.parametrize("encoding", ["nv12", "nv21"])
def test_semi_planar_yuv(encoding, width, height):
    y, u, v = ORANGE_YUV
    colour = np.tile([u, v] if encoding == "nv12" else [v, u], ((height + 1) // 2, 10))
    planes = np.vstack([np.full((height, 20), y), colour]).astype(np.uint8)
    picture = Decoder().decode(image(planes, encoding, width=width, height=height))
    assert picture.rgb.shape == (height, width, 3)
    assert distance(picture, ORANGE) <= 2


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_sensor_with_fewer_bits_is_properly_exposed(bits):
    samples = np.full((4, 4, 4), 65535, np.uint16)
    samples[..., :3] = np.round(np.array(ORANGE) / 255 * (2**bits - 1))
    for decoder in (Decoder(), Decoder(bits)):
        assert distance(decoder.decode(image(samples, "rgba16")), ORANGE) == 0


def test_automatic_bit_depth_only_grows():
    decoder = Decoder()
    levels = [
        decoder.decode(image(np.full((2, 2), value, np.uint16), "mono16")).rgb[0, 0, 0]
        for value in (1000, 4095, 1000)
    ]
    assert levels == [249, 255, 62]


@pytest.mark.parametrize(
    ("format_text", "extension", "stored", "answer"),
    [
        ("rgb8; jpeg compressed bgr8", ".jpg", np.uint8(ORANGE[::-1]), "rgb8"),
        ("bgr8; jpeg compressed bgr8", ".jpg", np.uint8(ORANGE[::-1]), "bgr8"),
        ("rgb8; jpeg compressed rgb8", ".jpg", np.uint8(ORANGE), "rgb8"),
        ("bayer_rggb8; jpeg compressed bgr8", ".jpg", np.uint8(ORANGE[::-1]), "bgr8"),
        ("jpg", ".jpg", np.uint8(ORANGE[::-1]), "bgr8"),
        ("png", ".png", np.uint8((*ORANGE[::-1], 255)), "bgr8"),
        ("rgb16; png compressed bgr16", ".png", np.uint16(ORANGE[::-1]) * 16, "bgr8"),
    ],
)
def test_compressed_colour(format_text, extension, stored, answer):
    picture = Decoder().decode(compressed(np.tile(stored, (11, 17, 1)), format_text, extension))
    assert (picture.rgb.shape, picture.encoding) == ((11, 17, 3), answer)
    assert distance(picture, ORANGE) <= 2


@pytest.mark.parametrize(
    "format_text",
    ["mono8; jpeg compressed ", "bayer_rggb8; jpeg compressed mono8", "yuv422_yuy2; jpeg compressed mono8"],
)
def test_compressed_grey(format_text):
    picture = Decoder().decode(compressed(np.full((8, 8), 90, np.uint8), format_text, ".jpg"))
    assert (picture.encoding, distance(picture, 90)) == ("mono8", 0)


def test_a_compressed_mosaic_is_demosaiced():
    picture = Decoder().decode(compressed(mosaic("rggb", 16, 12), "bayer_rggb8; png compressed "))
    assert (picture.encoding, distance(picture, ORANGE)) == ("bgr8", 0)


@pytest.mark.parametrize(
    ("message", "name"),
    [
        (image(np.zeros((2, 2), np.uint16), "16UC1"), "16UC1"),
        (image(np.zeros((2, 2), np.float32), "32FC1"), "32FC1"),
        (compressed(np.zeros((2, 2), np.uint16), "16UC1; compressedDepth png"), "compressedDepth"),
    ],
)
def test_depth_is_refused_by_name(message, name):
    assert is_depth(message)
    with pytest.raises(EnhanceError, match=f"{name}.*depth image"):
        Decoder().decode(message)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"step": 11}, "at least 12 bytes, but step is 11"),
        ({"data": bytes(23)}, "needs 24 bytes, but data has 23"),
        ({"width": 0}, "0x2 frame is empty"),
        ({"width": 9000, "height": 8000}, "64 megapixels"),
        ({"encoding": "h264"}, "unsupported encoding 'h264'"),
    ],
)
def test_a_malformed_frame_is_refused_with_the_numbers(change, words):
    message = SimpleNamespace(**vars(image(np.zeros((2, 4, 3), np.uint8), "rgb8")) | change)
    with pytest.raises(EnhanceError, match=words):
        Decoder().decode(message)


@pytest.mark.parametrize("extension", [".jpg", ".png"])
def test_a_small_file_that_claims_a_huge_size_is_refused_unallocated(extension):
    message = compressed(np.zeros((8, 8, 3), np.uint8), extension, extension)
    data = message.data = bytearray(message.data)
    if extension == ".png":
        struct.pack_into(">II", data, 16, 9000, 8000)
    else:
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 8000, 9000)
    tracemalloc.start()
    with pytest.raises(EnhanceError, match=r"9000x8000.*64 megapixels"):
        Decoder().decode(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize("extension", [".jpg", ".png"])
def test_half_a_file_is_refused(extension):
    message = compressed(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), "", extension)
    message.data = message.data[: len(message.data) // 2]
    with pytest.raises(EnhanceError, match=r"cut short|damaged"):
        Decoder().decode(message)


def picture_or_error(message):
    try:
        picture = Decoder().decode(message)
    except EnhanceError as error:
        assert "\n" not in str(error)
        return None
    assert (picture.rgb.dtype, picture.rgb.shape[2:]) == (np.uint8, (3,))
    assert picture.encoding in ("rgb8", "bgr8", "mono8")
    return picture


def uint32(usually_up_to):
    usual = st.integers(1, usually_up_to)
    return st.sampled_from([usual] * 7 + [st.integers(0, 2**32 - 1)]).flatmap(lambda chosen: chosen)


@settings(max_examples=400)
@given(
    uint32(7),
    uint32(7),
    uint32(60),
    st.sampled_from([*LAYOUTS, "", "16UC1", "é\n"]),
    uint32(2),
    st.integers(0, 700),
)
def test_any_image_gives_a_picture_or_one_error(width, height, step, encoding, big, length):
    data = np.random.default_rng(length).bytes(length)
    picture = picture_or_error(
        SimpleNamespace(
            width=width, height=height, step=step, encoding=encoding, is_bigendian=big - 1, data=data
        )
    )
    assert picture is None or picture.rgb.shape[:2] == (height, width)


@settings(max_examples=300)
@given(
    st.sampled_from([".jpg", ".png"]),
    st.sampled_from([(1, 1), (2, 5), (9, 7, 3)]),
    st.builds("{}; {}".format, st.sampled_from([*LAYOUTS, "bayer"]), st.text(max_size=5))
    | st.text(max_size=9),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=3),
    st.none() | st.integers(0, 700),
)
def test_any_compressed_image_gives_a_picture_or_one_error(extension, shape, format_text, damage, cut):
    message = compressed(np.full(shape, 99, np.uint8), format_text, extension)
    data = bytearray(message.data)
    for position, value in damage:
        data[position % len(data)] = value
    message.data = data[:cut]
    picture = picture_or_error(message)
    assert picture is not None or damage or cut is not None


@pytest.mark.parametrize(("padding", "whole_step"), [(0, False), (3, False), (0, True)])
def test_nv24_agrees_with_ffmpeg(padding, whole_step):
    yuv = np.random.default_rng(0).integers(16, 236, (3, 11, 17), np.uint8)
    padded = np.pad(yuv, ((0, 0), (0, 0), (0, padding)))
    message = image(
        np.vstack([padded[0], np.dstack(padded[1:]).reshape(22, -1)]), "nv24", width=17, height=11
    )
    message.step *= 3 if whole_step else 1
    picture = Decoder().decode(message)
    assert picture.encoding == "bgr8"
    assert distance(picture, rgb_of(av.VideoFrame.from_ndarray(yuv, "yuv444p"))) <= 1


def test_the_letter_case_of_an_encoding_does_not_matter():
    assert distance(Decoder().decode(image(np.full((2, 2, 3), ORANGE, np.uint8), "RGB8")), ORANGE) == 0
    assert all(is_depth(image(np.zeros((2, 2), np.uint16), name)) for name in ("16uc1", "32fc1", "Z16"))


@pytest.mark.parametrize("encoding", ["mono16", "bayer_rggb16", "rgb16", "bgra16"])
def test_deep_frames_keep_every_level_and_are_answered_in_8_bits(encoding):
    ramp = np.repeat(np.arange(4096, dtype=np.uint16)[None, :, None], 4, axis=0)
    message = image(np.repeat(ramp, LAYOUTS[encoding].channels, axis=2), encoding)
    deep, plain = Decoder(deep=True).decode(message), Decoder().decode(message)
    assert (deep.rgb.dtype, deep.encoding) == (np.uint16, plain.encoding)
    assert np.abs(deep.rgb[1, 1:-1, 1] - np.arange(1, 4095) * 65535 / 4095).max() <= 1
    assert np.abs(image_fields(*deep)["data"] - image_fields(*plain)["data"].astype(int)).max() <= 1
