"""`uw-enhance calibrate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import INCOMPLETE, Force
from uw_enhance_ros.cli.termination import tidy_termination


def calibrate(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A raw bag, video or folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The calibration, FILE.safetensors.")],
    topic: Annotated[str | None, typer.Option(help="A bag's image topic, if it has several cameras.")] = None,
    mask: Annotated[
        Path | None, typer.Option(help="A picture that is black where the frame is not scene.")
    ] = None,
    bit_depth: Annotated[int, typer.Option(help="Bits in use in 16-bit frames, 8 to 16; 0 finds out.")] = 0,
    force: Force = False,
) -> None:
    """Fit one fixed correction for a camera, its lamps and the water, to use as a model.

    Exits with 3 if the calibration was written but part of the input was unreadable.
    """
    from uw_enhance_ros.cli.printing import PlainConsole
    from uw_enhance_ros.convert import calibrate as fitting

    with tidy_termination():
        count, findings = fitting.calibrate(
            source, output, topic=topic, mask=mask, bit_depth=bit_depth, force=force
        )
    for finding in (*findings.notes, *findings.problems):
        PlainConsole(stderr=True).print(finding, soft_wrap=True)
    PlainConsole().print(
        f"Fitted to {count} frames. {fitting.sheet_for(output)} shows raw above and calibrated below, "
        f"with the mean frame last.\nUse it with {shlex.quote(f'model:={output.resolve()}')}",
        soft_wrap=True,
    )
    if findings.problems:
        raise typer.Exit(INCOMPLETE)
