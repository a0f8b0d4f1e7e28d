"""What `evaluate` and `bench` print. The console must have markup off, so that names stay text."""

from itertools import groupby

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from uw_enhance_ros.bench.benchmark import Benchmark
from uw_enhance_ros.evaluation.figures import FIGURES
from uw_enhance_ros.evaluation.section import Section


def plain_console(*, stderr: bool = False) -> Console:
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def progress_bars() -> Progress:
    """Shown only on a terminal, and redrawn only on progress, so that no thread disturbs a timing."""
    console = plain_console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_terminal,
    )


def show_section(section: Section) -> None:
    console = plain_console()
    console.print(f"\n{section.name}", style="bold")
    console.print(section.coverage)
    table = _table([""], list(section.figures))
    for key, figure in FIGURES.items():
        if key not in section.unavailable:
            found = (figures[key] for figures in section.figures.values())
            table.add_row(figure.label, *(figure.format(each.value) for each in found if each))
    console.print(table)
    for purpose, verdict in section.verdicts.items():
        console.print(f"For {purpose}: {verdict.headline} {verdict.detail}")


def show_benchmark(console: Console, results: Benchmark) -> None:
    load = ", one kept busy" if results.busy else ""
    console.print("{cpu}, {cores} cores{load}".format(load=load, **results.machine), style="bold")
    libraries = "Python {python}, OpenCV {opencv} ({opencv_threads} threads), ONNX Runtime {onnxruntime}"
    console.print(libraries.format(**results.machine))
    table = _table(["Size", "Method", "Device"], ["Frames", "Median ms", "99% ms", "x CLAHE"])
    for size, rows in groupby(results.speed, lambda row: row.size):
        for row in rows:
            figures = (f"{figure:.2f}" for figure in (row.median_ms, row.p99_ms, row.ratio_to_clahe))
            table.add_row(size, row.method, row.device, str(row.frames), *figures)
        table.add_section()
    console.print(table)

    if results.agreement:
        table = _table(["Size", "Method", "Against the CPU"], ["99% of values, levels", "The most"])
        for check in results.agreement:
            verdict = "agrees" if check.agrees else "DIFFERS"
            table.add_row(check.size, check.method, verdict, f"{check.p99_levels:g}", str(check.most_levels))
        console.print(table)

    table = _table(["Method"], ["Flicker beside a blinking light, 8-bit levels"])
    for method, flicker in results.flicker.items():
        table.add_row(method, f"{flicker:.2f}")
    console.print(table)
    console.print(f"UIQM plus UCIQE at 256x256: {results.uiqm_uciqe_ms:.2f} ms")


def _table(names: list[str], numbers: list[str]) -> Table:
    return Table(
        *(Column(header, overflow="fold") for header in names),
        *(Column(header, justify="right", overflow="fold") for header in numbers),
        box=box.SIMPLE,
    )
