"""`uw-enhance export`."""

from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Force, Model
from uw_enhance_ros.cli.printing import printable
from uw_enhance_ros.libraries import require


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .onnx file to write.")],
    model: Model = "dembff",
    width: Annotated[int, typer.Option(help="The width of the frames that the graph takes.")] = 1280,
    height: Annotated[int, typer.Option(help="Their height.")] = 720,
    force: Force = False,
) -> None:
    """Write a network, or a chain of networks, as ONNX, checked against torch."""
    from uw_enhance_ros.media.output import check_output, staged
    from uw_enhance_ros.pipeline.catalog import FORMULAS, find_chain

    files = [Path(name) for name in find_chain(model) if name not in FORMULAS]
    for file in files:
        check_output(output, source=file, force=force)
    require("torch", "onnx", "onnxruntime")
    from uw_enhance_ros.pipeline.torch.export import export_onnx

    graph, difference = export_onnx(model, width, height)
    with staged(output, source=files[0], force=force) as draft:
        draft.write_bytes(graph)
    agreement = f"99.9% is within {difference:.2f} levels of torch"
    print(f"wrote {printable(output)} for {width}x{height} frames; {agreement}")
    print("the graph keeps no state: it sees no earlier frames, and treats each frame as a still")
