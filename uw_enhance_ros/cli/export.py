"""`uw-enhance export`."""

from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Force, Model


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .onnx file to write.")],
    model: Model = "dembff",
    width: Annotated[int, typer.Option(help="The width of the frames that the graph takes.")] = 1280,
    height: Annotated[int, typer.Option(help="Their height.")] = 720,
    force: Force = False,
) -> None:
    """Write a model as ONNX, checked against torch."""
    from uw_enhance_ros.media.output import staged
    from uw_enhance_ros.pipeline.catalog import find_chain
    from uw_enhance_ros.pipeline.torch.export import export_onnx

    with staged(output, source=Path(find_chain(model)[0]), force=force) as draft:
        graph, difference = export_onnx(model, width, height)
        draft.write_bytes(graph)
    print(f"wrote {output} for {width}x{height} frames; 99.9% is within {difference:.2f} levels of torch")
