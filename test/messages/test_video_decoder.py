import re
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.messages import Decoder, VideoDecoder, is_video, rgb_of, stamp_ns, video

CODECS = ["h264", "h265"]


def message(data, stamp=0, text="h264", form="CompressedImage"):
    stamp = SimpleNamespace(sec=0, nanosec=stamp)
    if form == "CompressedVideo":
        return SimpleNamespace(timestamp=stamp, frame_id="cam", format=text, data=data)
    header = SimpleNamespace(stamp=stamp, frame_id="cam")
    if form == "FFMPEGPacket":
        return SimpleNamespace(header=header, encoding=text, pts=0, data=data)
    return SimpleNamespace(header=header, format=text, data=data)


def play(messages, video_camera):
    """The decoder, and each frame's stamp and true place."""
    decoder = VideoDecoder()
    frames = [frame for each in messages for frame in decoder.feed(each)] + decoder.flush()
    assert all(frame.header.frame_id == "cam" for frame in frames)
    return decoder, [
        (stamp_ns(frame), video_camera.place_of(Decoder().decode(frame).rgb)) for frame in frames
    ]


@pytest.mark.parametrize(
    ("codec", "form", "text"),
    [
        ("h264", "CompressedImage", "h264"),
        ("h264", "CompressedImage", "bgr8; H.264 compressed"),
        ("h265", "CompressedImage", "HEVC"),
        ("h264", "CompressedVideo", "h264"),
        ("h265", "CompressedVideo", "h265"),
        ("h264", "FFMPEGPacket", "libx264"),
        ("h265", "FFMPEGPacket", "hevc_nvenc"),
        ("h265", "FFMPEGPacket", "hevc;nv12;bgr8;bayer_rggb8"),
    ],
)
def test_each_packet_gives_its_frame_at_once(codec, form, text, video_camera):
    decoder = VideoDecoder()
    for place, data in video_camera.packets(codec):
        assert is_video(message(data, place, text, form))
        (frame,) = decoder.feed(message(data, place, text, form))
        picture = Decoder().decode(frame)
        assert (stamp_ns(frame), video_camera.place_of(picture.rgb), picture.encoding) == (
            place,
            place,
            "bgr8",
        )
        assert abs((picture.rgb - video_camera.frame(place).astype(float)).mean()) < 1


@settings(max_examples=40)
@given(st.sampled_from(CODECS), st.booleans(), st.booleans(), st.integers(0, 9))
def test_joining_anywhere_gives_true_frames_from_the_next_key_frame(
    video_camera, codec, b_frames, headers, start
):
    packets = video_camera.packets(codec, b_frames=b_frames)
    messages = [message(data, place, codec) for place, data in packets[start:]]
    if headers:  # the parameter sets, latched in a message of their own
        first_slice = re.search(rb"\0\0\x01[\x65\x26\x28]", packets[0][1]).start()
        messages.insert(0, message(packets[0][1][:first_slice], 0, codec))
    decoder, frames = play(messages, video_camera)
    first = next(place for place, _ in packets[start:] if place % video_camera.KEY_EVERY == 0)
    assert frames == [(place, place) for place in range(first, len(packets))]
    assert (decoder.skipped, decoder.lost) == (len(packets) - start - len(frames), 0)


@pytest.mark.parametrize("codec", CODECS)
def test_reordered_frames_that_were_stamped_on_arrival_get_rising_stamps(codec, video_camera):
    packets = video_camera.packets(codec, b_frames=True)
    assert [place for place, _ in packets] != sorted(place for place, _ in packets)
    _, frames = play(
        [message(data, arrival, codec) for arrival, (_, data) in enumerate(packets)], video_camera
    )
    assert frames == [(place, place) for place in range(len(packets))]


def test_a_stream_without_key_frames_is_joined_once_it_has_refreshed(video_camera):
    packets = video_camera.packets("h264", extra="intra-refresh=1")
    _, frames = play([message(data, place) for place, data in packets[2:]], video_camera)
    assert frames[-6:] == [(place, place) for place in range(14, 20)]


def test_the_size_and_the_codec_may_change(video_camera):
    decoder, shapes = VideoDecoder(), []
    for codec, width in (("h264", 64), ("h264", 96), ("h265", 64)):
        for _, data in video_camera.packets(codec, width=width)[:2]:
            shapes += [Decoder().decode(each).rgb.shape[1] for each in decoder.feed(message(data, 0, codec))]
    assert shapes == [64, 64, 96, 96, 64, 64]


def test_empty_packets_are_no_loss(video_camera):
    packets = [b"", *(data for _, data in video_camera.packets("h264")), b""]
    decoder, frames = play([message(data) for data in packets], video_camera)
    assert (len(frames), decoder.skipped, decoder.lost) == (20, 0, 0)


@pytest.mark.parametrize(
    ("colorspace", "color_range", "yuv"),
    [(2, 0, (132, 82, 168)), (6, 1, (132, 82, 168)), (1, 1, (129, 85, 166)), (6, 2, (135, 75, 174))],
    ids=["untagged", "BT.601", "BT.709", "full range"],
)
def test_colours_follow_the_matrix_and_range(colorspace, color_range, yuv):
    planes = np.repeat(np.uint8(yuv), (256, 64, 64)).reshape(24, 16)
    frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
    frame.colorspace, frame.color_range = colorspace, color_range
    assert np.abs(rgb_of(frame) - np.array([200, 120, 40])).max() <= 2


def test_ten_bits_stay_deep(video_camera):
    (frame,) = VideoDecoder().feed(
        message(video_camera.packets("h265", layout="yuv420p10le")[0][1], 0, "h265")
    )
    deep, plain = Decoder(deep=True).decode(frame).rgb, Decoder().decode(frame).rgb
    assert (deep.dtype, plain.dtype) == (np.uint16, np.uint8)
    assert np.abs(deep / 257 - video_camera.frame(0)).mean() < 2
    assert len(np.unique(deep)) > 2 * len(np.unique(plain))


def test_hdr_other_codecs_and_other_framing_are_refused_by_name(video_camera):
    hdr = video_camera.packets("h265", layout="yuv420p10le", extra="transfer=smpte2084")[0][1]
    for refused, words in [
        (message(hdr, 0, "h265"), r"HDR video \(PQ\)"),
        (message(b"\0\0\1", 0, "vp9", "CompressedVideo"), "unsupported video codec 'vp9'"),
        (message(b"\0\0\0\x09" + bytes(9)), "no Annex B start code"),
    ]:
        with pytest.raises(EnhanceError, match=words):
            VideoDecoder().feed(refused)


@pytest.mark.parametrize("codec", CODECS)
def test_an_oversized_frame_is_refused_undecoded(codec, video_camera, monkeypatch):
    for module in ("uw_enhance_ros.frames", video.__name__):
        monkeypatch.setattr(f"{module}.MAX_PIXELS", 1000)
    with pytest.raises(EnhanceError, match="64x48 frame is over the limit"):
        VideoDecoder().feed(message(video_camera.packets(codec)[0][1], 0, codec))


@settings(max_examples=150)
@given(
    st.sampled_from(CODECS),
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 3000), st.integers(-2, 255)), max_size=4),
)
def test_any_damage_gives_frames_or_one_error_and_heals_at_a_key_frame(video_camera, codec, b_frames, damage):
    packets = [(place, bytearray(data)) for place, data in video_camera.packets(codec, b_frames=b_frames)]
    for number, position, value in damage:
        data = packets[number][1]
        position %= max(len(data), 1)
        data[position : position + 1 if value >= 0 else None] = [value] * (value >= 0)
    decoder, frames = VideoDecoder(), []
    for place, data in packets:
        try:
            frames += decoder.feed(message(data, place, codec))
        except EnhanceError as error:
            assert "\n" not in str(error)
    pictures = [Decoder().decode(frame).rgb for frame in frames + decoder.flush()]
    assert all(rgb.dtype == np.uint8 and rgb.shape[2] == 3 for rgb in pictures)
    assert [video_camera.place_of(rgb) for rgb in pictures[-2:]] == [18, 19]
