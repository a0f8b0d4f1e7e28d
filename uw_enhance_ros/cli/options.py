"""What several commands share."""

from typing import Annotated

import typer

from uw_enhance_ros.limits import STRENGTH, THREADS

Model = Annotated[
    str,
    typer.Option("--model", "-m", help="A shipped model, a weights file, or a chain such as uirnet+dembff."),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Strength = Annotated[
    float,
    typer.Option(
        min=STRENGTH[0], max=STRENGTH[1], help="0 gives the input, 1 the full effect; more pushes it."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing output.")]
Models = Annotated[
    list[str] | None,
    typer.Option("--model", "-m", help="A model, weights file or chain; repeatable. Default: the main ones."),
]
Threads = Annotated[
    int | None, typer.Option(min=THREADS[0], max=THREADS[1], help="CPU threads for every method.")
]

#: The exit status when the output is there, but part of the input was unreadable.
INCOMPLETE = 3
