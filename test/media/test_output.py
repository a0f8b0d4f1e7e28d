"""Nothing is lost: not the input, not an earlier output, and nothing half-written looks finished."""

import resource
import signal
import threading
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.convert.overlap import DEPTH, overlapped
from uw_enhance_ros.media.output import staged


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(params=["picture", "folder", "video", "humble-sqlite3", "jazzy-mcap", "ros1"])
def paths(request, bags_of, make_video, scene, tmp_path):
    """An input and the name of its output."""
    if request.param == "video":
        return make_video(tmp_path / "in.mp4"), tmp_path / "out.mp4"
    if request.param in ("picture", "folder"):
        (tmp_path / "in").mkdir()
        Image.fromarray(scene()).save(tmp_path / "in/a.bmp")
        if request.param == "folder":
            return tmp_path / "in", tmp_path / "out"
        return tmp_path / "in/a.bmp", tmp_path / "out.bmp"
    bags = bags_of(request.param)
    return bags.write(tmp_path / "in", bags.dive(3)), tmp_path / f"out{bags.suffix}"


@contextmanager
def disk_that_fills():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_an_existing_output_needs_force_and_the_input_never_changes(paths, run, tmp_path):
    source, output = paths
    before = snapshot(tmp_path)
    run(source, output)
    after = snapshot(tmp_path)
    assert before.items() <= after.items()

    with pytest.raises(EnhanceError, match="--force"):
        run(source, output)
    link = tmp_path / f"link{source.suffix}"
    link.symlink_to(source)
    for same in (source, link, *([source / "enhanced"] if source.is_dir() else [])):
        with pytest.raises(EnhanceError, match="the input is never changed"):
            run(source, same, force=True)
    link.unlink()
    assert snapshot(tmp_path) == after
    run(source, output, force=True)
    assert snapshot(tmp_path).keys() == after.keys()


@pytest.mark.parametrize("replacing", [False, True])
def test_a_full_disk_leaves_everything_as_it_was(replacing, paths, run, tmp_path):
    if replacing:
        run(*paths)
    before, threads = snapshot(tmp_path), threading.active_count()
    with pytest.raises(EnhanceError, match="was not written"), disk_that_fills():
        run(*paths, force=True)
    assert snapshot(tmp_path) == before
    assert threading.active_count() == threads


def test_nothing_is_visible_until_the_end(paths, run, tmp_path):
    seen = []
    before = set(tmp_path.iterdir())
    run(*paths, on_progress=lambda done, total: seen.extend(set(tmp_path.iterdir()) - before))
    assert paths[1].exists()
    assert paths[1].suffix == ".bmp" or (seen and all(path.match(".*.partial") for path in seen))


def test_force_replaces_a_bag_but_spares_other_files(jazzy, run, tmp_path):
    output = jazzy.write(tmp_path / "out", jazzy.dive(2), parts=2)
    (output / "notes.txt").write_text("keep")
    source = jazzy.write(tmp_path / "in", jazzy.dive(2))
    run(source, output, force=True)
    assert {path.name for path in output.iterdir()} == {"metadata.yaml", "out_0.mcap", "notes.txt"}

    (output / "other dive.mcap").write_text("keep")
    with pytest.raises(EnhanceError, match=r"holds other dive\.mcap"):
        run(source, output, force=True)


def test_stages_overlap_in_order_and_stay_close():
    read, working = [], threading.Event()

    def items():
        for item in range(100):
            assert item == 0 or working.wait(60)
            read.append(item)
            yield item

    with overlapped(items(), lambda item: working.set() or -item) as results:
        for expected, result in enumerate(results):
            assert result == -expected
            assert len(read) <= expected + 2 * DEPTH + 1
    assert len(read) == 100


def test_an_error_in_a_stage_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), overlapped(range(-9, 9), lambda item: 1 / item) as results:
        list(results)


@pytest.mark.parametrize("style", ["humble-sqlite3", "jazzy-mcap", "ros1"])
def test_memory_is_bounded_by_a_few_frames(style, bags_of, run, tmp_path):
    bags, pixels = bags_of(style), np.zeros((240, 320, 3), np.uint8)
    source = bags.write(tmp_path / "in", [bags.image("/image_raw", index, pixels) for index in range(120)])
    tracemalloc.start()
    try:
        assert run(source, tmp_path / f"out{bags.suffix}").done == 120
        assert tracemalloc.get_traced_memory()[1] < 40 * pixels.nbytes
    finally:
        tracemalloc.stop()


ROUTES = {
    "a folder of the output leads into the input": ("out/day", "in/day"),
    "it leads to another folder of the input": ("out/day", "in"),
    "a file of the output is the input": ("out/day/a.png", "in/day/a.png"),
    "it leads to where the input's link does": ("out/day", "drive"),
    "a file of the input lies in the output": ("in/day/b.png", "out/b.png"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_no_link_leads_a_write_to_an_input(route, run, scene, tmp_path):
    for name in ("in/day/a.png", "drive/a.png", "out/b.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        Image.fromarray(scene()).save(tmp_path / name)
    (tmp_path / "in/more").symlink_to(tmp_path / "drive")
    link, target = (tmp_path / name for name in ROUTES[route])
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target)
    before = snapshot(tmp_path)
    with pytest.raises(EnhanceError, match="the input is never changed"):
        run(tmp_path / "in", tmp_path / "out", force=True)
    refusal = pytest.raises(EnhanceError, match="the input is never changed")
    with refusal, staged(tmp_path / "out", source=tmp_path / "in", force=True, folder=True) as draft:
        (draft / "day").mkdir()
        (draft / "day/a.png").touch()
    assert snapshot(tmp_path) == before


def test_replacing_a_bag_spares_the_files_that_the_input_links_to(jazzy, run, tmp_path):
    output = jazzy.write(tmp_path / "out", jazzy.dive(2))
    (tmp_path / "in").mkdir()
    for path in output.iterdir():
        (tmp_path / "in" / path.name).symlink_to(path)
    with pytest.raises(EnhanceError, match="the input is never changed"):
        run(tmp_path / "in", output, force=True)


def test_a_mask_and_a_playlists_clips_are_inputs_too(make_video, run, scene, tmp_path):
    for name in ("in.png", "mask.png"):
        Image.fromarray(scene()).save(tmp_path / name)
    make_video(tmp_path / "a.mp4")
    (tmp_path / "list.txt").write_text("ffconcat version 1.0\nfile a.mp4\n")
    for source, output in ("in.png", "mask.png"), ("list.txt", "a.mp4"):
        with pytest.raises(EnhanceError, match="the input is never changed"):
            run(tmp_path / source, tmp_path / output, force=True, other_inputs=[tmp_path / "mask.png"])
