"""Real processes on real DDS, in a ROS domain of this test run's own."""

import array
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import pytest

from uw_enhance_ros.messages import Decoder

PATIENCE = 90  # seconds: generous, because only a failing test waits this long


def _wait_for(condition, explain=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {PATIENCE} s\n{explain()}"
        time.sleep(0.03)
    return result


class Process:
    def __init__(self, command, log_path, environment):
        self._log_path = log_path
        with log_path.open("w") as log:
            self.popen = subprocess.Popen(
                command, stdout=log, stderr=subprocess.STDOUT, env=environment, start_new_session=True
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def wait(self):
        return self.popen.wait(PATIENCE)

    def stop(self, number=signal.SIGINT):
        """Signal the process and its children, as a terminal does. Gives the exit code."""
        if self.popen.poll() is None:
            os.killpg(self.popen.pid, number)
        try:
            return self.wait()
        except subprocess.TimeoutExpired:
            os.killpg(self.popen.pid, signal.SIGKILL)
            raise


@pytest.fixture(scope="session")
def wait_for():
    """wait_for(condition) gives the condition's first true value."""
    return _wait_for


@pytest.fixture(scope="session")
def ros_environment(tmp_path_factory, pytestconfig):
    pytest.importorskip("rclpy", reason="these tests need ROS 2")
    # A background job ignores SIGINT. `ros2 launch` would inherit that, and miss the tests' Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
        if os.environ.get("ROS_DISTRO") == "humble":
            patch.setenv("ROS_LOCALHOST_ONLY", "1")
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.delenv("ROS_STATIC_PEERS", raising=False)
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        patch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")  # as on Humble
        patch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
        yield dict(os.environ)


@pytest.fixture(scope="module")
def spawn(ros_environment, tmp_path_factory):
    """spawn(*python_arguments, **environment) starts a Process, which ends with the module at the latest."""
    folder, numbers, processes = tmp_path_factory.mktemp("processes"), itertools.count(), []

    def start(*arguments, program=sys.executable, **environment):
        command = [program, *map(str, arguments)]
        processes.append(Process(command, folder / f"{next(numbers)}.log", ros_environment | environment))
        return processes[-1]

    yield start
    for process in processes:
        process.stop()


@pytest.fixture(scope="session")
def peer(ros_environment):
    """A node in the test's own process, spinning in the background."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from uw_enhance_ros.ros.dds import use_profile

    use_profile()
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("test_peer", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    stop = threading.Event()

    def spin():
        while not stop.is_set():
            try:
                executor.spin_once(timeout_sec=0.1)
            except rclpy.exceptions.InvalidHandle:  # a test destroyed a subscription at that moment
                continue

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    yield node
    stop.set()
    thread.join()
    node.destroy_node()
    context.shutdown()


class Rig:
    """Plays the camera, the consumer and the operator of one enhancing node."""

    def __init__(self, peer, process, name):
        from diagnostic_msgs.msg import DiagnosticArray

        self.peer, self.process, self.name = peer, process, name
        self._publishers, self._subscriptions, self._clients = [], [], {}
        self._statuses = []
        self._diagnostics = peer.create_subscription(
            DiagnosticArray,
            "/diagnostics",
            lambda report: self._statuses.extend(status for status in report.status if status.name == name),
            10,
        )

    def wait(self, condition):
        def checked():
            assert self.process.popen.poll() is None, self.process.log
            return condition()

        return _wait_for(checked, lambda: f"{self._statuses[-1:]}\n{self.process.log}")

    def camera(self, topic, kind=None, **qos):
        def create():
            with suppress(RuntimeError):  # the executor still holds this topic under an earlier test's type
                return self.peer.create_publisher(_kind(kind), topic, _qos(qos))

        self._publishers.append(self.wait(create))
        return self._publishers[-1]

    def listen(self, topic, kind=None, **qos):
        """A list that fills with the topic's messages."""
        messages = []
        self._subscriptions.append(
            self.peer.create_subscription(_kind(kind), topic, messages.append, _qos(qos))
        )
        return messages

    def unplug(self):
        while self._publishers:
            self.peer.destroy_publisher(self._publishers.pop())
        while self._subscriptions:
            self.peer.destroy_subscription(self._subscriptions.pop())

    def frame(self, pixels=None, encoding="rgb8", stamp_ns=None, **fields):
        """An Image, by default of a small blue-green scene and stamped now."""
        pixels = seabed() if pixels is None else pixels
        layout = {"height": pixels.shape[0], "width": pixels.shape[1], "step": pixels[0].nbytes}
        image = _kind(None)(encoding=encoding, **layout | fields)
        image.data = array.array("B", pixels.tobytes())
        image.header.frame_id = "lens"
        stamp = image.header.stamp
        stamp.sec, stamp.nanosec = divmod(time.time_ns() if stamp_ns is None else stamp_ns, 10**9)
        return image

    @staticmethod
    def rgb(message):
        return Decoder().decode(message).rgb

    @staticmethod
    def difference(a, b):
        return np.abs(a.astype(float) - b).mean()

    def exchange(self, camera, received, make=None):
        """Publish until a frame comes back. Gives the message that was sent and its answer."""
        sent, start = [], len(received)

        def answered():
            for answer in received[start:]:
                for message in sent:
                    if message.header == answer.header:
                        return message, answer
            sent.append((make or self.frame)())
            camera.publish(sent[-1])
            return None

        return self.wait(answered)

    def status(self, level=None, saying="", *, meanwhile=lambda: None, where=lambda values: True):
        """Wait for a fresh status of that level ("OK", "WARN", "ERROR") and wording. Gives its values."""
        start = len(self._statuses)

        def found():
            meanwhile()
            for status in self._statuses[start:]:
                values = {pair.key: pair.value for pair in status.values} | {"message": status.message}
                at_level = level is None or status.level == getattr(status, level)
                if at_level and saying in status.message and where(values):
                    return values
            return None

        return self.wait(found)

    def request(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.peer.create_client(kind, f"{self.name}/{service}")
            self.wait(self._clients[service].service_is_ready)
        return self._clients[service].call_async(kind.Request(**fields))

    def call(self, kind, service, meanwhile=lambda: None, **fields):
        future = self.request(kind, service, **fields)
        self.wait(lambda: future.done() or (meanwhile() and False))
        return future.result()

    def set(self, meanwhile=lambda: None, **values):
        """Set parameters. Gives the first refusal's reason, or ''."""
        from rcl_interfaces.srv import SetParameters
        from rclpy.parameter import Parameter

        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        results = self.call(SetParameters, "set_parameters", meanwhile, parameters=parameters).results
        return next((result.reason for result in results if not result.successful), "")

    def get(self, *names):
        from rcl_interfaces.srv import GetParameters
        from rclpy.parameter import parameter_value_to_python

        values = self.call(GetParameters, "get_parameters", names=list(names)).values
        return [parameter_value_to_python(value) for value in values]


def _kind(kind):
    from sensor_msgs.msg import Image

    return kind or Image


def _qos(policies):
    from rclpy.qos import QoSProfile

    return QoSProfile(**{"depth": 50} | policies)


def seabed(width=64, height=48):
    y, x = np.mgrid[:height, :width]
    light = 0.6 + 0.3 * np.sin(12 * x / width) * np.cos(9 * y / height)
    return (light[..., None] * (40, 150, 170)).astype(np.uint8)


@pytest.fixture(scope="session")
def scene():
    """scene(width, height): a smooth blue-green picture."""
    return seabed


@pytest.fixture(scope="module")
def attach(peer):
    """attach(process, node_name) gives a Rig for a node that is starting."""
    rigs = []

    def make(process, name):
        rigs.append(Rig(peer, process, name))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.unplug()
