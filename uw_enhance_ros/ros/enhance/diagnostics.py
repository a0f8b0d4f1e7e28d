"""/diagnostics: a node's measurements, and each fault with its remedy (REP 107)."""

from collections.abc import Iterator

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from uw_enhance_ros.ros.enhance.health import Fault
from uw_enhance_ros.ros.enhance.inputs import STALE_REMEDY, Input
from uw_enhance_ros.ros.enhance.outputs import key_values
from uw_enhance_ros.ros.enhance.session import Session
from uw_enhance_ros.ros.enhance.settings import StereoSettings

# Shares of the frames, below which these are hiccups.
_TOLERATED_DROPS, _TOLERATED_UNPAIRED = 0.1, 0.2


class Reporter:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: set[str] = set()

    def publish(self, summary: str, values: dict[str, object], faults: list[Fault]) -> None:
        """Publish the status. A fault is also logged, once, when it begins."""
        faults = sorted(faults, key=lambda fault: not fault.error)
        level = DiagnosticStatus.OK
        if faults:
            level = DiagnosticStatus.ERROR if faults[0].error else DiagnosticStatus.WARN
        status = DiagnosticStatus(
            level=level,
            name=full_name(self._node),
            message=" | ".join(fault.text for fault in faults) or summary,
            hardware_id=str(values["device"] or "none"),
            values=key_values(values),
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

        logger = self._node.get_logger()
        for fault in faults:
            if fault.kind in self._logged:
                continue
            if fault.error:
                logger.error(fault.text)
            else:
                logger.warning(fault.text)
        if self._logged and not faults:
            logger.info(f"no fault now; {summary}")
        self._logged = {fault.kind for fault in faults}


def full_name(node: Node) -> str:
    return f"{node.get_namespace().rstrip('/')}/{node.get_name()}"


def summarise(session: Session) -> str:
    tally = session.tally
    if any(camera.connecting for camera in session.inputs):
        return "waiting for the camera"
    if not session.wanted:
        return "idle: nothing subscribes to the output"
    if session.settings.hold:
        return "enhancing with a held correction"
    if len(tally.dropped.values()) > _TOLERATED_DROPS * len(tally.latencies.values()):
        return "enhancing the newest frames: the model is slower than the camera"
    return "enhancing"


def measurements(session: Session) -> dict[str, object]:
    tally = session.tally
    values: dict[str, object] = {}
    for camera in session.inputs:
        values |= {
            f"{camera.prefix}input_topic": camera.images.topic,
            f"{camera.prefix}reliability": camera.images.reliability,
            f"{camera.prefix}input_rate": camera.received.rate(),
            f"{camera.prefix}frames_in": camera.received.total,
            f"{camera.prefix}lost": camera.lost.total,
            f"{camera.prefix}frame_age_ms": _milliseconds(_age(session, camera)),
        }
    return values | {
        "output_rate": tally.latencies.rate(),
        "frames_out": tally.latencies.total,
        "dropped": tally.dropped.total,
        "unpaired": tally.unpaired.total if len(session.inputs) == 2 else None,
        "eyes_agree": session.stream.eyes_agree if len(session.inputs) == 2 else None,
        "bit_depth": session.decoder.bit_depth.bits if session.decoder.bit_depth.seen else None,
        "bad": tally.bad_frames.total,
        "passed_through": tally.inference_failures.total,
        **{f"latency_p{rank}_ms": _milliseconds(tally.latencies.percentile(rank)) for rank in (50, 95, 99)},
    }


def find_faults(session: Session) -> Iterator[Fault]:
    tally = session.tally
    if tally.passing_through or tally.inference_failures.values():
        yield Fault(
            "inference",
            f"inference failed ({tally.inference_failures.reason}), so frames pass through unchanged",
            "each frame tries again; if it lasts, set another model, device or mask",
            error=True,
        )
    if tally.output_failures.values():
        yield Fault(
            "output",
            f"an output was not published ({tally.output_failures.reason})",
            "check the free memory and any QoS overrides",
            error=True,
        )
    if tally.bad_frames.values():
        yield Fault(
            "bad",
            f"bad frames are refused ({tally.bad_frames.reason})",
            "check the camera driver's format",
            error=not tally.latencies.values(),
        )
    for camera in session.inputs:
        if not camera.connecting and (fault := camera.fault() or _staleness(session, camera)):
            yield fault._replace(kind=camera.prefix + fault.kind)
    if not session.stream.eyes_agree and tally.latencies.values():
        yield Fault(
            "eyes",
            "left and right look too different to share a correction, so each eye is corrected alone",
            "check for a covered or failed camera, and give both one exposure, white balance and colour mode",
        )
    both_arrive = all(camera.received.values() for camera in session.inputs)
    many = len(tally.unpaired.values()) > max(2, _TOLERATED_UNPAIRED * len(tally.paired.values()))
    if isinstance(session.settings, StereoSettings) and both_arrive and many:
        yield Fault(
            "unpaired",
            f"left and right frames do not pair within {session.settings.sync_tolerance:g} s",
            "synchronise the cameras, give them one rate, or raise sync_tolerance",
        )


def _age(session: Session, camera: Input) -> float | None:
    """From a frame's stamp to its output, or to its arrival while the node is idle."""
    on_arrival = camera.ages.percentile(50)
    return None if on_arrival is None else on_arrival + (session.tally.latencies.percentile(50) or 0.0)


def _staleness(session: Session, camera: Input) -> Fault | None:
    age = _age(session, camera)
    if age is None or age <= session.settings.max_age:
        return None
    remedy = STALE_REMEDY
    if (session.tally.latencies.percentile(50) or 0.0) > age / 2:
        remedy = "use a faster model or a smaller frame, or raise max_age"
    return Fault("stale", f"frames of {camera.images.topic} are stale, {age:.1f} s old", remedy)


def _milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(1e3 * seconds, 2)
