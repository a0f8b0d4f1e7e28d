import numpy as np
import onnxruntime
import pytest
from typer.testing import CliRunner

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.cli.main import app
from uw_enhance_ros.pipeline.catalog import shipped_weights
from uw_enhance_ros.pipeline.torch.export import export_onnx


@pytest.mark.parametrize(
    ("model", "width", "height"),
    [*((name, 161, 119) for name in shipped_weights()), ("uirnet+dembff", 1280, 720)],
)
def test_the_graph_gives_what_the_enhancer_gives(shipped, murky, tmp_path, model, width, height):
    arguments = [
        "export",
        "-m",
        model,
        "-o",
        str(tmp_path / "m.onnx"),
        f"--width={width}",
        f"--height={height}",
    ]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    frame = murky(width, height)
    image = frame.transpose(2, 0, 1)[None] / np.float32(255)
    (result,) = onnxruntime.InferenceSession(tmp_path / "m.onnx", providers=["CPUExecutionProvider"]).run(
        ["enhanced"], {"image": image}
    )
    difference = np.abs(255 * result[0].transpose(1, 2, 0) - shipped(model)(frame))
    # Where a correction follows a restoration, its gain multiplies that one's level of rounding.
    assert difference.mean() < 0.6 and np.percentile(difference, 99.9) < (
        6 if model in ("student", "uirnet+dembff") else 1.5
    )
    assert isinstance(CliRunner().invoke(app, arguments).exception, EnhanceError)


@pytest.mark.parametrize("architecture", ["dembff", "uirnet"])
def test_the_papers_layers_export(random_weights, architecture):
    _, difference = export_onnx(random_weights(architecture, widths=[8, 8, 16]), 50, 30)
    assert difference < 0.5
