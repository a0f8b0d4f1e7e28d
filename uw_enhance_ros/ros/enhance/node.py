"""The lifecycle node behind enhance_node and stereo_node."""

import ctypes
import gc
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from uw_enhance_ros.errors import EnhanceError, one_line
from uw_enhance_ros.metrics import uciqe, uiqm
from uw_enhance_ros.pipeline.devices import release_device_memory, set_process_threads
from uw_enhance_ros.pipeline.enhancer import Enhancer
from uw_enhance_ros.pipeline.mask import Mask
from uw_enhance_ros.ros.enhance import diagnostics
from uw_enhance_ros.ros.enhance.health import Fault
from uw_enhance_ros.ros.enhance.names import pinning_arguments, refuse_loops, resolve_wiring
from uw_enhance_ros.ros.enhance.outputs import Outputs
from uw_enhance_ros.ros.enhance.session import Eye, Session
from uw_enhance_ros.ros.enhance.settings import Settings, StereoSettings
from uw_enhance_ros.ros.internals import survive_impossible_transitions
from uw_enhance_ros.ros.parameters import declare, rules

_FOLLOW_SECONDS = 0.2
_NEEDS_LOADING = {"model", "device", "threads"}


class EnhancingNode(LifecycleNode):
    """Configured, it holds the model and its publishers. Active, it also holds subscriptions and threads."""

    def __init__(self, name: str, prefixes: Sequence[str]) -> None:
        self._wiring = resolve_wiring(name, prefixes)
        super().__init__(name, cli_args=pinning_arguments(self._wiring))
        self._enhancer: Enhancer | None = None
        self._eyes: list[Eye] = []
        self._session: Session | None = None
        self._finalized = False
        self._refusal = ""

        self._settings = declare(
            self, Settings if len(prefixes) == 1 else StereoSettings, tolerated=rules(StereoSettings)
        )
        self.add_on_set_parameters_callback(self._change_parameters)

        # Apart from the default group, which is busy while a parameter change loads a model.
        self._frame_group = MutuallyExclusiveCallbackGroup()
        self._reporter = diagnostics.Reporter(self)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # a timer on ROS time stalls when a bag loops
        self.create_timer(_FOLLOW_SECONDS, self._follow, self._frame_group, steady)
        self.create_timer(1.0, self._report, self._frame_group, steady)
        survive_impossible_transitions(self)

    def autostart(self) -> None:
        """With no manager to ask again, a node that cannot start raises the reason."""
        if self._settings.autostart:
            for trigger in (self.trigger_configure, self.trigger_activate):
                if trigger() != TransitionCallbackReturn.SUCCESS:
                    raise EnhanceError(self._refusal)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._configure, undo=self._release)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._activate, undo=self._deactivate)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._deactivate()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._release()
        return TransitionCallbackReturn.SUCCESS

    on_error = on_cleanup

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._finalized = True
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self._deactivate()
        super().destroy_node()

    def _attempt(self, step: Callable[[], None], undo: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it without a word
            undo()
            self._refusal = one_line(error)
            return TransitionCallbackReturn.FAILURE
        self._refusal = ""
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        refuse_loops(self._wiring)
        self._enhancer = self._load(self._settings)
        # Their first call builds tables, which would stall the first frames.
        blank = np.zeros((16, 16, 3), np.uint8)
        uiqm(blank), uciqe(blank)
        infos = [wiring.source.info for wiring in self._wiring]
        for wiring in self._wiring:
            self._eyes.append(Eye(wiring.prefix, wiring.source, Outputs(self, wiring, camera_infos=infos)))

    def _activate(self) -> None:
        assert self._enhancer is not None
        self._session = Session(self, self._frame_group, self._eyes, self._enhancer, self._settings)
        self._session.follow()
        for source, eye in zip(self._session.inputs, self._eyes, strict=True):
            self.get_logger().info(f"enhancing {source.images.topic} to {eye.outputs.topics.raw}")

    def _deactivate(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def _release(self) -> None:
        self._deactivate()
        while self._eyes:
            self._eyes.pop().outputs.close()
        self._enhancer = None
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        release_device_memory()
        _return_free_memory()

    def _load(self, settings: Settings) -> Enhancer:
        threads = None if settings.threads == "auto" else settings.threads
        enhancer = Enhancer(
            settings.model,
            device=settings.device,
            strength=settings.strength,
            threads=threads,
            mask=settings.mask or None,
        )
        if threads is None:
            # The Enhancer's own workers share a frame out. These pools spin, and crawl on a busy computer.
            set_process_threads(1)
        enhancer.warm_up()
        _return_free_memory()
        self.get_logger().info(f"loaded {enhancer.name} on {enhancer.device} (device is {settings.device})")
        return enhancer

    def _change_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        """Runs beside the frames, which keep the old model until the new one is loaded and warm."""
        ours = rules(type(self._settings))
        try:
            changes = {p.name: ours[p.name].check(p.value) for p in parameters if p.name in ours}
            settings = replace(self._settings, **changes)
            enhancer = self._enhancer
            if _NEEDS_LOADING & changes.keys():
                enhancer = self._load(settings)
            elif "mask" in changes and enhancer:
                enhancer.mask = settings.mask or None
            elif changes.get("mask"):
                Mask(settings.mask)
        except Exception as error:
            self.get_logger().warning(f"parameter change refused: {error}")
            return SetParametersResult(successful=False, reason=str(error))
        if changes:
            self._settings = settings
            if self._enhancer is not None and enhancer is not None:  # unconfigured, it was only a check
                enhancer.strength = settings.strength
                self._enhancer = enhancer
                if self._session:
                    self._session.change(enhancer, settings)
        return SetParametersResult(successful=True)

    def _follow(self) -> None:
        if self._session:
            self._session.follow()

    def _report(self) -> None:
        session, enhancer = self._session, self._enhancer
        state = "active" if session else "inactive" if enhancer else "unconfigured"
        state = "finalized" if self._finalized else state
        values: dict[str, object] = {
            "state": state,
            "model": self._settings.model,
            "device": enhancer.device if enhancer else None,
        }
        if session:
            values |= diagnostics.measurements(session)
            self._reporter.publish(
                diagnostics.summarise(session), values, list(diagnostics.find_faults(session))
            )
        else:
            fault = Fault(
                self._refusal, f"cannot start ({self._refusal})", "mend that and try again", error=True
            )
            self._reporter.publish(state, values, [fault] if self._refusal else [])


def _return_free_memory() -> None:
    """glibc keeps what a model's loading has freed, tens of megabytes for each thread, until it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def start(name: str, prefixes: Sequence[str]) -> EnhancingNode:
    """Make the process's one node, and tune the interpreter for it."""
    # A frame's thread takes the interpreter lock back several times, waiting this long each time at worst.
    sys.setswitchinterval(0.001)
    node = EnhancingNode(name, prefixes)
    try:
        node.autostart()
    except EnhanceError:
        node.destroy_node()
        raise
    # Walking the libraries' objects makes a full collection last longer than a frame.
    gc.collect()
    gc.freeze()
    return node
