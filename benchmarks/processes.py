"""What the benchmarks share: a private ROS domain, child processes, and their health."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from uw_enhance_ros.ros.dds import stay_on_localhost

Process = subprocess.Popen[bytes]


def use_private_domain() -> None:
    """Keep the traffic on this host, and away from a vehicle's own topics."""
    os.environ["ROS_DOMAIN_ID"] = str(1 + os.getpid() % 100)
    stay_on_localhost()


@contextmanager
def python_process(*arguments: object) -> Iterator[Process]:
    process = subprocess.Popen([sys.executable, *map(str, arguments)])
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def node_arguments(executable: str, **parameters: object) -> list[str]:
    settings = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    return ["-m", f"uw_enhance_ros.ros.{executable}", "--ros-args", "--log-level", "error", *settings]


def megabytes(process: Process, field: str) -> float:
    """A memory figure in /proc/PID/status, such as VmHWM, the peak of resident memory."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch(node: Node, topic: str, callback: Callable[[dict[str, str]], None]) -> None:
    """Pass the values of each DiagnosticArray on the topic to the callback."""
    node.create_subscription(
        DiagnosticArray, topic, lambda report: callback({v.key: v.value for v in report.status[0].values}), 10
    )


def spin_until(node: Node, moment: float) -> None:
    """Run callbacks until that time.monotonic(), and at least once."""
    while True:
        rclpy.spin_once(node, timeout_sec=max(moment - time.monotonic(), 0.0))
        if time.monotonic() >= moment:
            return
