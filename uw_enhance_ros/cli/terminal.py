"""What `evaluate` and `bench` print."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from rich import box
from rich import progress as rich
from rich.console import Console
from rich.table import Column, Table

from uw_enhance_ros.bench.benchmark import Benchmark
from uw_enhance_ros.cli.printing import PlainConsole, printable
from uw_enhance_ros.evaluation.figures import GROUPS
from uw_enhance_ros.evaluation.progress import Progress
from uw_enhance_ros.evaluation.section import Section
from uw_enhance_ros.evaluation.tracking import GAPS

#: Figures stand in columns, so that ten methods fit 80 characters. The others' keys are short enough.
_HEADINGS = {
    "psnr": "PSNR, dB",
    **{key: key.upper() for key in ("ssim", "rmse", "uiqm", "uciqe")},
    "clipped": "clipped\n%",
    "matches_median": "matches\nmedian",
    "matches_worst_5": "worst\n5%",
    "poor": "poor\n%",
    **{f"matches_gap_{gap}": f"{gap}\napart" for gap in GAPS},
    "matches_usual": "usual\nORB",
    "followed": "corners\nfollowed",
}


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Shown only on a terminal, and redrawn only on progress, so that no thread disturbs a timing."""
    console = PlainConsole(stderr=True)
    title = rich.TextColumn("{task.description}", markup=False)
    columns = title, rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn()
    with rich.Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bars:
        yield lambda steps, total=None, *, description: bars.track(
            steps, total, description=printable(description)
        )


def show_section(section: Section) -> None:
    console = PlainConsole()
    console.print(f"\n{section.name}", style="bold")
    console.print(section.coverage)
    for title, group in GROUPS.items():
        if shown := {key: figure for key, figure in group.items() if key not in section.unavailable}:
            table = _table([title], [_HEADINGS.get(key, key) for key in shown])
            for method, found in section.figures.items():
                table.add_row(
                    method, *(shown[key].format(each.value) for key in shown if (each := found[key]))
                )
            console.print(table)
    for note in section.tracking_notes:
        console.print(note)
    for purpose, verdict in section.verdicts.items():
        console.print(f"For {purpose}: {verdict.headline} {verdict.detail}")
        if verdict.command:
            console.print(f"  {verdict.command}", style="bold", soft_wrap=True)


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
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
