"""What every ROS process here needs: its libraries, the DDS profile, and a clean exit on a signal.

rclpy is imported inside the functions, so that a missing one can be explained.
"""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.libraries import ROS_MODULES, require
from uw_enhance_ros.ros.dds import use_profile

if TYPE_CHECKING:
    from rclpy.node import Node

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_START_GRACE_SECONDS = 3.0  # launch waits 5 before it escalates


@contextmanager
def ros_session(args: Sequence[str] | None = None) -> Iterator[threading.Event]:
    """Initialise rclpy under the DDS profile. Yields an event that SIGINT and SIGTERM set."""
    require(*ROS_MODULES)
    import rclpy
    import rclpy.logging
    from rclpy.signals import SignalHandlerOptions

    profile = use_profile()
    stop = threading.Event()
    # From a thread of its own, because the signal may interrupt code that holds the event's lock.
    previous = [signal.signal(n, lambda *_: _thread.start_new_thread(stop.set, ())) for n in _SIGNALS]
    try:
        try:
            # rclpy's own handlers would end the context under threads that still publish.
            rclpy.init(
                args=None if args is None else list(args), signal_handler_options=SignalHandlerOptions.NO
            )
        except RuntimeError as error:
            raise EnhanceError(f"ROS did not start: {error}") from None
        if profile.fix:
            rclpy.logging.get_logger("uw_enhance_ros").warning(
                f"DDS profile: {profile.summary}; {profile.fix}"
            )
        yield stop
    finally:
        rclpy.try_shutdown()
        for number, handler in zip(_SIGNALS, previous, strict=True):
            # Under launch one Ctrl-C arrives twice, and the second must not spoil the exit.
            signal.signal(number, signal.SIG_IGN if stop.is_set() else handler)


def run_node(make_node: Callable[[], "Node"], *, needs: Sequence[str] = ()) -> None:
    """The whole life of a node's process. Exits 0 on a signal, and 1 with one line on bad input."""
    # Importing the libraries takes seconds, and until ROS starts there is nothing to tidy.
    for number in _SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    try:
        require(*ROS_MODULES, *needs)
        from rclpy.exceptions import ParameterException

        from uw_enhance_ros.ros.internals import spin

        with ros_session() as stop:
            started = threading.Event()
            threading.Thread(target=_abandon_slow_start, args=(stop, started), daemon=True).start()
            try:
                node = make_node()
            except ParameterException as error:  # one of rclpy's own, such as use_sim_time
                raise EnhanceError(str(error)) from None
            started.set()
            try:
                spin(node, stop)
            finally:
                node.destroy_node()
    except EnhanceError as error:
        sys.exit(f"error: {error}")


def _abandon_slow_start(stop: threading.Event, started: threading.Event) -> None:
    """A first start compiles for up to a minute, and cannot be interrupted. A quick one may end tidily."""
    stop.wait()
    if not started.wait(_START_GRACE_SECONDS):
        os._exit(0)
