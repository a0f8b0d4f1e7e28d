"""What a video holds comes out again, or its loss is named."""

import select
import socket
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras

pytestmark = pytest.mark.slow  # each starts FFmpeg several times

HEVC = "-c:v libx265 -x265-params log-level=none"


@pytest.mark.parametrize(
    ("matrix", "layout", "weights"),
    [
        ("bt709", "yuv420p", (0.2126, 0.7152, 0.0722)),
        ("bt2020nc", "yuv420p", (0.2627, 0.678, 0.0593)),
        ("bt2020nc", "yuv420p10le", (0.2627, 0.678, 0.0593)),
        ("bt709", "yuvj420p", (0.2126, 0.7152, 0.0722)),
    ],
)
def test_colours_follow_their_matrix_and_keep_its_tag(matrix, layout, weights, ffmpeg, run, tmp_path):
    tag = f"-colorspace {matrix}"
    convert = f"format=rgb24,scale=out_color_matrix={matrix.removesuffix('nc')}"
    ffmpeg(f"-f lavfi -i color=0x14c88c:s=48x32:d=0.1 -vf {convert} -pix_fmt {layout} {tag} in.mp4")
    assert next(open_cameras(tmp_path / "in.mp4")[0].frames()).rgb[0, 0] == pytest.approx(
        (20, 200, 140), abs=3
    )
    inverse = type("Inverse", (), {"stream": lambda self, smoothing: lambda rgb, stamp: ~rgb})()
    job = run(tmp_path / "in.mp4", tmp_path / "out.mp4", inverse)
    assert ffmpeg.probe(job.output)["streams"][0]["color_space"] == matrix
    luma = ffmpeg.planes(job.output, np.uint16)[0] / 4 if "10" in layout else ffmpeg.planes(job.output)[0]
    assert luma == pytest.approx(16 + 219 / 255 * np.dot((235, 55, 115), weights), abs=2)


@pytest.mark.parametrize(
    ("output", "layout", "dtype"),
    [("o.mp4", "yuv420p", np.uint8), ("o.webm", "yuv420p", np.uint8), ("o.mp4", "yuv420p10le", np.uint16)],
)
def test_an_unchanged_video_keeps_its_depth_and_its_brightness(
    output, layout, dtype, ffmpeg, run, same, tmp_path
):
    source = ffmpeg.clip("in.mp4", f"-vf gblur=sigma=4,eq=contrast=0.5:saturation=0.4 -pix_fmt {layout}")
    job = run(source, tmp_path / output, same)
    assert ffmpeg.probe(job.output)["streams"][0]["pix_fmt"] == layout
    change = ffmpeg.planes(job.output, dtype) - ffmpeg.planes(source, dtype)
    assert abs(change.mean()) < (0.15 if dtype == np.uint8 else 0.6)


def test_webm_names_the_bits_that_it_lacks(ffmpeg, run, same, tmp_path):
    job = run(ffmpeg.clip("in.mp4", "-pix_fmt yuv420p10le"), tmp_path / "out.webm", same)
    assert job.findings.notes == ["a video of 10 bits is written with 8"]


def test_the_enhancer_sees_all_ten_bits(ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i nullsrc=s=256x16:d=0.04,format=yuv420p10le,geq=100+X/2:512:512 -c:v ffv1 ramp.mkv")
    (shot,) = open_cameras(tmp_path / "ramp.mkv", deep=True)[0].frames()
    assert (shot.rgb.dtype, len(np.unique(shot.rgb[..., 1]))) == (np.uint16, 128)
    assert next(open_cameras(tmp_path / "ramp.mkv")[0].frames()).rgb.dtype == np.uint8


@pytest.mark.parametrize(("curve", "name"), [("smpte2084", "PQ"), ("arib-std-b67", "HLG")])
def test_hdr_is_refused_by_name(curve, name, ffmpeg, run, tmp_path):
    with pytest.raises(EnhanceError, match=rf"in\.mp4: HDR video \({name}\)"):
        run(ffmpeg.clip("in.mp4", f"-pix_fmt yuv420p10le -color_trc {curve}"), tmp_path / "out.mp4")


@pytest.mark.parametrize(
    ("order", "output", "beside"),
    [("tff", "o.mp4", False), ("bff", "o.mkv", False), ("bff", "o.MTS", True), ("bff", "o.mov", False)],
)
def test_the_field_order_is_kept(order, output, beside, ffmpeg, run, tmp_path):
    source = ffmpeg.clip(
        "in.MTS", f"-vf setfield={order} -flags +ilme+ildct -c:a ac3", inputs="-f lavfi -i sine=d=0.4"
    )
    job = run(source, tmp_path / output, side_by_side=beside)
    fields = {(frame["interlaced_frame"], frame["top_field_first"]) for frame in ffmpeg.frames(job.output)}
    assert fields == {(1, order == "tff")}
    assert ffmpeg.probe(job.output)["streams"][0]["field_order"] == order[0] * 2
    assert (job.findings.notes, job.findings.problems) == ([], [])
    shot, result = (next(open_cameras(path)[0].frames()).rgb for path in (source, job.output))
    assert np.abs(result[:, -96:] - (255.0 - shot)).mean() < 15  # the card is busy


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.mkv", "out.ts"])
@pytest.mark.parametrize(
    ("what", "options", "value"),
    [("timecode", "-timecode 10:20:30:00", "10:20:30:00"), ("chapters", "-i marks -map_chapters 1", "Wreck")],
)
def test_timecode_and_chapters_are_kept_or_named(what, options, value, output, ffmpeg, run, tmp_path):
    (tmp_path / "marks").write_text(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=3\ntitle=Wreck\n")
    job = run(ffmpeg.clip("in.mp4", inputs=options), tmp_path / output)
    found, kept = ffmpeg.probe(job.output), output != "out.ts"
    places = [found["streams"][0], *found["chapters"]]
    assert any(value in place.get("tags", {}).values() for place in places) == kept
    assert (job.findings.notes, job.findings.problems) == (
        [f"{job.source}: left out the {what}"] * (not kept),
        [],
    )


def test_a_phones_tags_are_kept_or_named(ffmpeg, run, tmp_path):
    place = "com.apple.quicktime.location.ISO6709"
    source = ffmpeg.clip("in.mov", f"-movflags use_metadata_tags -metadata {place}=+12+034/")
    job = run(source, tmp_path / "out.mov")
    assert (ffmpeg.probe(job.output)["format"]["tags"][place], job.findings.notes) == ("+12+034/", [])
    assert place.lower() in run(source, tmp_path / "out.ts").findings.notes[0]


@pytest.mark.parametrize(
    ("name", "options", "output"),
    [
        ("in.avi", "-c:a adpcm_ima_wav -ar 8000", "out.mp4"),
        ("in.wmv", "-c:v wmv2", "out.webm"),
        ("in.m2ts", "-c:a pcm_bluray -ar 48000 -ac 2", "out.mp4"),
    ],
)
def test_sound_that_cannot_be_copied_is_encoded_anew(name, options, output, ffmpeg, run, tmp_path):
    job = run(ffmpeg.clip(name, options, inputs="-f lavfi -i sine=f=500:d=1"), tmp_path / output)
    assert (job.findings.problems, "encoded anew" in job.findings.notes[0]) == ([], True)
    sound = np.frombuffer(ffmpeg(f"-i {output} -ac 1 -ar 8000 -f s16le -"), np.int16)
    assert len(sound) == pytest.approx(8000, rel=0.1)
    assert np.abs(np.fft.rfft(sound, 8000)).argmax() == pytest.approx(500, abs=2)


def test_tags_in_another_encoding_do_no_harm(ffmpeg, run, tmp_path):
    source = ffmpeg.clip("in.avi", "-metadata title=Recif")
    source.write_bytes(source.read_bytes().replace(b"Recif", "Récif".encode("latin-1")))
    assert run(source, tmp_path / "out.avi").done == 10
    assert "Récif".encode("latin-1") in (tmp_path / "out.avi").read_bytes()


def make_spherical(path):
    """Adds Google's Spherical Video V2 box to the sample entry of an MP4 whose index comes last."""

    def box(name, *parts):
        return struct.pack(">I4s", 8 + sum(map(len, parts)), name) + b"".join(parts)

    added = box(
        b"sv3d", box(b"svhd", bytes(5)), box(b"proj", box(b"prhd", bytes(16)), box(b"equi", bytes(20)))
    )
    data, start = bytearray(path.read_bytes()), path.read_bytes().rindex(b"moov") - 4
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", None):
        start = data.index(name, start) - 4 if name else start + 16
        (size,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, size + len(added))
    path.write_bytes(data[: start + size] + added + data[start + size :])
    return path


@pytest.mark.parametrize(
    ("codec", "output", "kept"),
    [
        ("", "o.mp4", True),
        (HEVC, "o.mp4", True),
        ("", "o.mkv", True),
        ("", "o.avi", False),
        ("-c:v mpeg4", "o.mp4", False),
    ],
)
def test_a_360_tag_is_kept_or_named(codec, output, kept, ffmpeg, run, tmp_path):
    job = run(make_spherical(ffmpeg.clip("in.mp4", codec)), tmp_path / output)
    (stream,) = ffmpeg.probe(job.output)["streams"]
    assert [data["projection"] for data in stream.get("side_data_list", ())] == ["equirectangular"] * kept
    assert job.findings.notes == [f"{job.source}: left out the 360 or 3D tag"] * (not kept)
    shot, result = (list(open_cameras(path)[0].frames())[9].rgb for path in (job.source, job.output))
    assert np.abs(result - (255.0 - shot)).mean() < 15  # the card is busy


def test_every_lens_is_enhanced(ffmpeg, run, tmp_path):
    source = ffmpeg.clip("both.insv", "-map 0 -map 1 -f mp4", inputs="-f lavfi -i smptebars=s=64x48:d=0.4")
    job = run(source, tmp_path / "out.mp4")
    assert (job.done, job.total, job.findings.problems) == (20, 20, [])
    for track, pixels in enumerate((96 * 64, 64 * 48)):
        before, after = (ffmpeg.planes(path, track=track)[:pixels] for path in (source, job.output))
        assert np.abs(after - (251 - before)).mean() < 4


def test_depth_video_is_left_alone(ffmpeg, run, tmp_path):
    (tmp_path / "card").mkdir()
    options = "-map 0 -map 0 -c:v:1 ffv1 -pix_fmt:v:1 gray16le -metadata:s:v:1 title=DEPTH"
    both, alone = (
        ffmpeg.clip("card/a.mkv", options),
        ffmpeg.clip("card/Depth.mkv", "-c:v ffv1 -pix_fmt gray16le"),
    )
    job = run(both.parent, tmp_path / "out")
    assert (job.done, job.findings.problems) == (10, [])
    assert (job.output / alone.name).read_bytes() == alone.read_bytes()
    assert np.array_equal(ffmpeg.planes(job.output / both.name, track=1), ffmpeg.planes(both, track=1))
    assert run(both, tmp_path / "out.webm").findings.problems[0].endswith("name the output .mkv")


def test_the_loss_of_xmp_and_a_change_of_size_are_named(exiftool, ffmpeg, run, tmp_path):
    exiftool("-overwrite_original", "-XMP:Creator=me", ffmpeg.clip("in.mp4"))
    assert run(tmp_path / "in.mp4", tmp_path / "out.mp4").findings.notes[0].endswith("the tag(s) xmp")
    pieces = [ffmpeg.clip("part.h264", size).read_bytes() for size in ("", "-s 48x32")]
    (tmp_path / "in.h264").write_bytes(b"".join(pieces))
    (note,) = run(tmp_path / "in.h264", tmp_path / "out.mkv").findings.notes
    assert note.endswith("10 frame(s) of another size are scaled to 96x64")


def test_a_cover_picture_is_no_lens(ffmpeg, run, tmp_path):
    ffmpeg("-f lavfi -i smptebars=s=64x48 -frames 1 cover.jpg")
    source = ffmpeg.clip(
        "in.mp4", "-map 0 -map 1 -c:v:1 copy -disposition:v:1 attached_pic", inputs="-i cover.jpg"
    )
    job = run(source, tmp_path / "out.mp4")
    assert (job.done, job.findings.problems) == (10, [])
    assert job.findings.notes == [f"{source}: left out the cover picture"]


def with_telemetry(clip, path, codec):
    with av.open(str(clip)) as source, av.open(str(path), "w") as output:
        video, data = output.add_stream_from_template(source.streams.video[0]), output.add_data_stream(codec)
        data.time_base = Fraction(1, 1000)
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            reading = av.Packet(b"\x06\x0e\x2b\x34 depth %d" % index)
            reading.pts, reading.dts, reading.duration = 40 * index, 40 * index, 40
            packet.stream, reading.stream, reading.time_base = video, data, Fraction(1, 1000)
            output.mux([packet, reading])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "tag", "holder", "other"),
    [
        ("gopro.mp4", "bin_data", "gpmd", ".mp4", ".mkv"),
        ("misb.ts", "klv", "KLVA", ".ts", ".mov"),
    ],
)
def test_telemetry_is_copied_or_is_a_loss(name, codec, tag, holder, other, ffmpeg, run, tmp_path):
    source = with_telemetry(ffmpeg.clip("plain.mp4", "-bf 0"), tmp_path / name, codec)
    source.write_bytes(source.read_bytes().replace(b"gpmd", tag.encode()))
    job = run(source, tmp_path / f"out{holder}")
    assert job.findings.problems == []
    assert ffmpeg.probe(job.output)["streams"][1]["codec_tag_string"] == tag
    before, after = (ffmpeg(f"-i {path} -map d -c copy -f data -") for path in (source, job.output))
    assert b"depth 9" in after == before

    (problem,) = run(source, tmp_path / f"out{other}").findings.problems
    assert problem.endswith(f"(telemetry), which cannot be copied to {other}; name the output {holder}")


def test_telemetry_that_ffmpeg_does_not_know_is_a_loss(ffmpeg, run, tmp_path):
    source = with_telemetry(ffmpeg.clip("plain.mp4", "-bf 0"), tmp_path / "in.mp4", "bin_data")
    source.write_bytes(source.read_bytes().replace(b"gpmd", b"djmd"))
    assert run(source, tmp_path / "out.mov").findings.problems[0].endswith("cannot be copied to .mov")


def test_subtitles_are_copied_or_are_a_loss(ffmpeg, run, tmp_path):
    (tmp_path / "text").write_text("1\n00:00:00,100 --> 00:00:00,300\nDepth 3 m\n")
    source = ffmpeg.clip("in.mkv", "-c:s ass", inputs="-f srt -i text")
    assert run(source, tmp_path / "out.mkv").findings.problems == []
    assert b"00:00:00,100 --> 00:00:00,300\nDepth 3 m" in ffmpeg("-i out.mkv -f srt -")
    for output in ("out.mp4", "out.ts"):
        (problem,) = run(source, tmp_path / output).findings.problems
        assert "(subtitles)" in problem


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.m3u8",
            "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{}/a.ts\n#EXT-X-ENDLIST\n",
        ),
        ("a.m3u8", "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nhttp://127.0.0.1:{}/b.m3u8\n"),
        ("a.mp4", "ffconcat version 1.0\nfile tcp://127.0.0.1:{}\n"),
        ("a.sdp", "v=0\nc=IN IP4 127.0.0.1\nm=video {} RTP/AVP 96\na=rtpmap:96 H264/90000\n"),
    ],
)
def test_opening_a_file_never_reaches_the_network(name, text, run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(text.format(server.getsockname()[1]))
        with pytest.raises(EnhanceError, match="not a readable"):
            run(tmp_path / name, tmp_path / "out.mp4")
        assert select.select([server], [], [], 0)[0] == []
