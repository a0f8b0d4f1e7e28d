"""One enhance_node process for each module's tests."""

import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

IN, OUT = "/cam/image_raw", "/rov/enhanced/image"


class Trouble:
    """The test's side of troubled_node.py."""

    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def flag(self, name):
        (self.folder / name).touch()
        try:
            yield
        finally:
            (self.folder / name).unlink()

    def calls(self, name):
        path = self.folder / f"{name}_calls"
        return path.stat().st_size if path.exists() else 0


@pytest.fixture(scope="module")
def trouble(tmp_path_factory):
    return Trouble(tmp_path_factory.mktemp("trouble"))


@pytest.fixture(scope="module")
def running(spawn, attach, trouble):
    from rclpy.qos import ReliabilityPolicy

    script = Path(__file__).with_name("troubled_node.py")
    process = spawn(
        script, "--ros-args", "-r", "__ns:=/rov", "-r", f"image_raw:={IN}", TROUBLE_FOLDER=str(trouble.folder)
    )
    rig = attach(process, "/rov/enhance_node")
    # This camera and consumer are there before the node; those of the tests come after it.
    rig.exchange(rig.camera(IN, reliability=ReliabilityPolicy.BEST_EFFORT), rig.listen(OUT))
    rig.unplug()
    yield rig
    assert process.stop(signal.SIGINT) == 0
    assert "Traceback" not in process.log


@pytest.fixture
def node(running):
    yield running
    running.unplug()
    assert not running.set(
        strength=1.0,
        hold=False,
        mask="",
        smoothing=1.0,
        image_transport="raw",
        reliability="auto",
        bit_depth="auto",
    )


@pytest.fixture
def link(node):
    """A camera and a consumer between which frames already flow."""
    camera, received = node.camera(IN), node.listen(OUT)
    node.status(where=lambda values: values["reliability"] == "reliable")
    node.exchange(camera, received)
    return camera, received
