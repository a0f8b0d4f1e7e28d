"""`uw-enhance bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Device, Models, Threads


def bench(
    source: Annotated[
        Path | None,
        typer.Argument(help="A video, folder or bag to take frames from. Default: a simulated dive."),
    ] = None,
    models: Models = None,
    sizes: Annotated[
        list[str] | None, typer.Option("--size", help="WIDTHxHEIGHT; repeatable. Default: 320x240 to 4K.")
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="Frames to time at each size.")] = 200,
    seconds: Annotated[
        float, typer.Option(min=0, help="A slow model stops after this long at one size.")
    ] = 5,
    busy: Annotated[bool, typer.Option("--busy", help="Keep one core busy, as on a vehicle.")] = False,
    device: Device = "auto",
    threads: Threads = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Time each model beside CLAHE on this machine, and measure its flicker.

    On a GPU it also checks the pictures against the CPU's, and exits with 1 if they differ.
    """
    from uw_enhance_ros.bench.benchmark import run_benchmark
    from uw_enhance_ros.bench.timing import SIZES, load_footage, parse_size
    from uw_enhance_ros.cli.printing import PlainConsole
    from uw_enhance_ros.cli.terminal import progress_bars, show_benchmark
    from uw_enhance_ros.evaluation.methods import DEFAULT_MODELS, load_models

    parsed_sizes = [parse_size(size) for size in sizes or SIZES]
    footage = load_footage(source)
    methods = load_models(models or DEFAULT_MODELS, device=device, threads=threads)
    with progress_bars() as progress:
        results = run_benchmark(
            methods, footage, parsed_sizes, frames=frames, seconds=seconds, busy=busy, progress=progress
        )
    if as_json:
        print(json.dumps(asdict(results), indent=2))
    else:
        show_benchmark(PlainConsole(), results)
    if not all(check.agrees for check in results.agreement):
        raise typer.Exit(1)
