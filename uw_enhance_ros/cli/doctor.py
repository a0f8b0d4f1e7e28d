"""`uw-enhance doctor`."""

from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Device
from uw_enhance_ros.cli.printing import printable

_SUBJECT_WIDTH = 14


def doctor(
    topic: Annotated[
        str | None, typer.Argument(help="A camera topic to listen to, such as /cam/image_raw.")
    ] = None,
    device: Device = "auto",
    seconds: Annotated[float, typer.Option(min=0.5, max=600, help="How long to listen to the topic.")] = 3.0,
) -> None:
    """Say what is wrong with this set-up, and how to fix it. Exits 1 if anything is."""
    from uw_enhance_ros.ros.doctor.examine import examine

    faults = 0
    for finding in examine(topic, device=device, seconds=seconds):
        mark = typer.style("FAULT", fg="red") if finding.fix else typer.style("ok   ", fg="green")
        typer.echo(f"{mark} {finding.subject:<{_SUBJECT_WIDTH}} {printable(finding.text)}")
        if finding.fix:
            faults += 1
            typer.echo(f"      {'fix':<{_SUBJECT_WIDTH}} {printable(finding.fix)}")
    if faults:
        raise typer.Exit(1)
