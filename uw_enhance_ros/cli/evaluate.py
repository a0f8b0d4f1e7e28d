"""`uw-enhance evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import INCOMPLETE, Device, Force, Models, Strength, Threads
from uw_enhance_ros.cli.termination import tidy_termination

NamingRule = Annotated[
    str | None,
    typer.Option(
        metavar="REGEX", help="Pair these files by the expression's first group, not the whole name."
    ),
]


def evaluate(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help="A bag, video, picture, or folder; it may hold input/ and target/."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the report.")],
    models: Models = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="A bag's image topic; repeatable. Default: every camera.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(help="What the result should look like. Adds PSNR, SSIM and RMSE.")
    ] = None,
    input_key: NamingRule = None,
    target_key: NamingRule = None,
    frames: Annotated[
        int | None,
        typer.Option(
            min=0, help="Frames to score of each camera; 0 for all. Default: up to 240, or all pairs."
        ),
    ] = None,
    sequence: Annotated[
        bool | None,
        typer.Option("--sequence/--stills", help="Whether frames follow one another. Default: find out."),
    ] = None,
    bit_depth: Annotated[int, typer.Option(help="Bits in use in 16-bit frames, 8 to 16; 0 finds out.")] = 0,
    mask: Annotated[
        Path | None, typer.Option(help="A picture that is black where the frame is not scene.")
    ] = None,
    strength: Strength = 1.0,
    device: Device = "auto",
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Find out whether enhancement helps on a recording, for viewing and for tracking.

    Exits with 3 if the report was written but part of the input could not be scored.
    """
    from uw_enhance_ros.cli.printing import PlainConsole
    from uw_enhance_ros.cli.terminal import progress_bars, show_section
    from uw_enhance_ros.evaluation.compare import compare
    from uw_enhance_ros.evaluation.methods import DEFAULT_MODELS, USEFUL_CHAINS, load_baselines, load_models
    from uw_enhance_ros.evaluation.report import HTML, write_report
    from uw_enhance_ros.evaluation.sampling import Selection, open_excerpts
    from uw_enhance_ros.media.output import staged
    from uw_enhance_ros.messages import Decoder

    Decoder(bit_depth)  # refuses a depth that no sensor has
    selection = Selection(reference, topic or (), frames, sequence, input_key, target_key, bit_depth, mask)
    inputs = [path for path in (reference, mask) if path]
    with tidy_termination(), staged(output, source=source, force=force, folder=True, also=inputs) as draft:
        excerpts = open_excerpts(source, selection)
        names = models or DEFAULT_MODELS + USEFUL_CHAINS
        chosen = load_models(names, device=device, strength=strength, threads=threads, mask=mask)
        methods = [*load_baselines(mask=mask), *chosen]
        with progress_bars() as progress:
            sections, findings = compare(excerpts, methods, progress=progress)
        write_report(draft, source.resolve().name, sections, findings)

    for section in sections:
        show_section(section)
    for finding in (*findings.notes, *findings.problems):
        PlainConsole(stderr=True).print(finding, soft_wrap=True)
    PlainConsole().print(f"\nOpen {output / HTML}", soft_wrap=True)
    if findings.problems:
        raise typer.Exit(INCOMPLETE)
