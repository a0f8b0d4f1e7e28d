"""Starts the two nodes, shows their figures until the footage ends, and saves the video."""

import itertools
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from rclpy.executors import SingleThreadedExecutor
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.output import staged
from uw_enhance_ros.media.video import ENCODERS
from uw_enhance_ros.ros.dds import stay_on_localhost
from uw_enhance_ros.ros.demo.children import Child
from uw_enhance_ros.ros.demo.clip import Clip
from uw_enhance_ros.ros.demo.display import table
from uw_enhance_ros.ros.demo.viewer import Viewer
from uw_enhance_ros.ros.play.footage import open_recording
from uw_enhance_ros.ros.process import ros_session

_START_SECONDS = 180  # a first start compiles kernels, perhaps on a small computer
_LAST_FRAME_SECONDS = 10


def _free_name() -> Path:
    names = itertools.chain(["demo.mp4"], (f"demo-{number}.mp4" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def run_demo(
    source: Path | None,
    output: Path | None,
    *,
    play: dict[str, object],
    enhance: dict[str, object],
    force: bool,
    console: Console,
) -> None:
    """`play` and `enhance` are the two nodes' parameters."""
    output = output or _free_name()
    if output.suffix.lower() not in ENCODERS:
        raise EnhanceError(f"{output}: a video's name must end in one of {', '.join(ENCODERS)}")
    if source:
        source = source.expanduser()  # make passes ~ on as it is
        open_recording(source, str(play["topic"]))  # refuses bad input before anything starts
    play = {**play, "source": str(source or ""), "keep_stamps": False, "subscribers": 2}
    captions = ("Camera" if source else "Camera (simulated dive)", "Enhanced")
    console.soft_wrap = True  # paths stay whole, to be copied
    cv2.setNumThreads(1)
    stay_on_localhost()

    with (
        ros_session(args=[]) as stop,
        staged(output, source=source or Path(os.devnull), force=force) as draft,
        TemporaryDirectory(prefix="uw-enhance-demo-") as scratch,
    ):
        folder, namespace = Path(scratch), f"/demo_{os.getpid()}"
        console.print(f"Playing {source or 'a simulated dive'} through {enhance['model']}. Ctrl-C stops it.")
        console.print(f"{namespace}/image_raw -> enhance_node -> {namespace}/enhanced/image", style="dim")
        clip = Clip(folder, captions)
        viewer = Viewer(namespace, clip)
        with (
            # The enhancer would warn of a silent camera while the player is starting.
            closing(Child("enhance_node", namespace, enhance, folder, "error")) as enhancer,
            closing(Child("play_node", namespace, play, folder, "warn")) as player,
            Live(Spinner("dots", "Starting the nodes"), console=console) as live,
        ):
            _watch(viewer, live, stop, ended=lambda: enhancer.has_ended() or player.has_ended())
        viewer.destroy_node()
        if not console.is_terminal:
            console.line()  # there, Live leaves its last line open
        for warnings in filter(None, (player.warnings, enhancer.warnings)):
            console.print(warnings, style="yellow")
        if not clip:
            raise EnhanceError("the demo ended before a frame was enhanced, so no video was saved")
        with console.status("Saving the video"):
            clip.save(draft)
    console.print(f"Saved {len(clip)} frames, before and after, to {output}")


def _watch(viewer: Viewer, live: Live, stop: threading.Event, ended: Callable[[], bool]) -> None:
    readings = viewer.readings
    executor = SingleThreadedExecutor()
    executor.add_node(viewer)

    def spin_until(done: Callable[[], object], seconds: float) -> None:
        deadline, redraw = time.monotonic() + seconds, 0.0
        while not stop.is_set() and not done() and (now := time.monotonic()) < deadline:
            executor.spin_once(timeout_sec=0.1)
            if readings.raw and now > redraw:
                live.update(table(readings))
                redraw = now + 0.25

    try:
        spin_until(lambda: readings.raw or ended(), _START_SECONDS)
        if not readings.raw and not stop.is_set() and not ended():
            raise EnhanceError(f"no frame arrived in {_START_SECONDS} s; `uw-enhance doctor` may say why")
        spin_until(ended, float("inf"))
        spin_until(lambda: readings.enhanced[-1:] == readings.raw[-1:], _LAST_FRAME_SECONDS)
    finally:
        executor.shutdown()
        live.update(table(readings) if readings.raw else "")
