"""uw-enhance demo"""

from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Device, Force, Model, Strength


def demo(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[SOURCE]", help="A video, a folder or a bag; a simulated dive if not given."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The side-by-side video; demo.mp4, demo-2.mp4... if not given."),
    ] = None,
    model: Model = "dembff",
    seconds: Annotated[
        float, typer.Option(min=0, max=3600, help="How much of the footage to play; 0 plays all of it.")
    ] = 10.0,
    topic: Annotated[str, typer.Option(help="A bag's image topic; its first camera if not given.")] = "",
    fps: Annotated[
        float, typer.Option(min=0, max=1000, help="Frames a second; 0 keeps the source's own timing.")
    ] = 0.0,
    strength: Strength = 1.0,
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Run a camera node and the enhancer node, show their figures, and save a side-by-side video."""
    from uw_enhance_ros.cli.printing import PlainConsole
    from uw_enhance_ros.libraries import ROS_MODULES, require

    require(*ROS_MODULES)
    from uw_enhance_ros.ros.demo.runner import run_demo

    play: dict[str, object] = {"topic": topic, "fps": fps, "duration": seconds}
    enhance: dict[str, object] = {"model": model, "device": device, "strength": strength}
    run_demo(source, output, play=play, enhance=enhance, force=force, console=PlainConsole())
