"""uw-enhance run"""

import re
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import INCOMPLETE, Device, Force, Model, Strength
from uw_enhance_ros.cli.termination import tidy_termination
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.limits import SMOOTHING, THREADS


class FrameFormat(Enum):
    PNG = "png"
    JPG = "jpg"
    TIF = "tif"


def run(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A picture, a folder, a video or a bag.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="Of the input's kind, or a video, or a folder for frames."),
    ],
    model: Model = "dembff",
    topic: Annotated[
        list[str] | None,
        typer.Option(help="A bag's image topic; can be repeated. By default, one for each camera."),
    ] = None,
    side_by_side: Annotated[
        bool, typer.Option("--side-by-side", help="Show the input on the left and the result on the right.")
    ] = False,
    strength: Strength = 1.0,
    mask: Annotated[
        Path | None, typer.Option(help="A picture that is black where the frame is not scene.")
    ] = None,
    smoothing: Annotated[
        float,
        typer.Option(
            min=SMOOTHING[0], max=SMOOTHING[1], help="Seconds over which the correction changes; 0 is off."
        ),
    ] = 1.0,
    bit_depth: Annotated[
        int, typer.Option(help="Bits that the sensor fills in 16-bit frames, 8 to 16; 0 finds out.")
    ] = 0,
    name: Annotated[str, typer.Option(help="Where a bag's new topics go: CAMERA/NAME/image.")] = "enhanced",
    rate: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1000, help="Frames a second of a folder made into a video, or of a bare stream."
        ),
    ] = None,
    frames: Annotated[
        FrameFormat | None, typer.Option(help="Write a video or a bag as a folder of such pictures.")
    ] = None,
    every: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Write only every Nth frame there.")
    ] = None,
    device: Device = "auto",
    threads: Annotated[
        int | None,
        typer.Option(min=THREADS[0], max=THREADS[1], help="Threads for the model; up to 4 if not given."),
    ] = None,
    force: Force = False,
) -> None:
    """Enhance a picture, a folder of pictures and clips, a video or a bag.

    Exits with 3 if the output was written but lacks pictures, sound or telemetry of the input.
    """
    from rich import progress

    from uw_enhance_ros.cli.printing import PlainConsole
    from uw_enhance_ros.convert.job import Job
    from uw_enhance_ros.convert.run import check, convert
    from uw_enhance_ros.messages import BitDepth

    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise EnhanceError(f"--name {name!r} must be a letter followed by letters, digits and underscores")
    BitDepth(bit_depth)  # refuses a depth that no sensor has
    job = Job(
        source,
        output,
        topics=topic or (),
        name=name,
        side_by_side=side_by_side,
        smoothing=smoothing,
        bit_depth=bit_depth,
        rate=rate,
        frames=frames and frames.value,
        every=every,
        force=force,
        other_inputs=[mask] if mask else [],
    )
    check(job)

    from uw_enhance_ros import Enhancer

    enhancer = Enhancer(model, device=device, strength=strength, threads=threads, mask=mask)
    console = PlainConsole(stderr=True)
    console.soft_wrap = True
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with tidy_termination(), progress.Progress(*columns, console=console) as bar:
        task = bar.add_task("", total=None)
        job.on_progress = lambda done, total: bar.update(task, completed=done, total=total)
        convert(job, enhancer)

    for note in job.findings.notes:
        console.print(note)
    for problem in job.findings.problems:
        console.print(f"incomplete: {problem}", style="yellow")
    console.print(f"{output}: {job.done:,} frame(s) enhanced with {enhancer.name} on {enhancer.device}")
    if job.findings.problems:
        raise typer.Exit(INCOMPLETE)
