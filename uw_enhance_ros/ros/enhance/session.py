"""The path of a frame through an active node: from its inputs, through the model, to its outputs."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from std_msgs.msg import Header

from uw_enhance_ros.errors import EnhanceError, one_line
from uw_enhance_ros.frames import Frame, Pixels, to_bytes
from uw_enhance_ros.messages import Decoder, header_of, stamp_ns
from uw_enhance_ros.messages.decode import Decodable
from uw_enhance_ros.messages.pairing import Pairer
from uw_enhance_ros.metrics import at_scoring_size, effect, uciqe, uiqm, uiqm_parts
from uw_enhance_ros.pipeline.enhancer import Enhancer
from uw_enhance_ros.ros.enhance.health import Tally
from uw_enhance_ros.ros.enhance.inputs import Input
from uw_enhance_ros.ros.enhance.names import ImageTopics
from uw_enhance_ros.ros.enhance.outputs import Outputs
from uw_enhance_ros.ros.enhance.settings import Settings, StereoSettings
from uw_enhance_ros.ros.enhance.worker import NewestWins


class Eye(NamedTuple):
    """The node's one camera, or one of its two."""

    prefix: str  # "", "left/" or "right/"
    source: ImageTopics
    outputs: Outputs


class _Arrival(NamedTuple):
    messages: Sequence[Decodable]  # one an eye
    moment: float


class _Sample(NamedTuple):
    outputs: Outputs
    header: Header
    raw: Pixels
    enhanced: Frame
    processing_ms: float


class Session:
    """Lasts from activation to deactivation.

    The executor's thread only hands frames over, after decoding a video's. One thread enhances them and
    another scores the results, and each takes just the newest, so nothing queues behind a slow model.
    """

    def __init__(
        self,
        node: Node,
        group: CallbackGroup,
        eyes: Sequence[Eye],
        enhancer: Enhancer,
        settings: Settings,
    ) -> None:
        self.eyes, self.settings = eyes, settings
        self.tally = Tally()
        self.inputs = [
            Input(
                node,
                prefix,
                source,
                group,
                partial(self._receive, side),
                outputs.info.receive if outputs.info else None,
                bad_frames=self.tally.bad_frames,
            )
            for side, (prefix, source, outputs) in enumerate(eyes)
        ]
        self._pairer: Pairer[Decodable] = Pairer(lambda side, message: self.tally.unpaired.add())
        self._enhancer, self.stream = enhancer, enhancer.stream(smoothing=settings.smoothing)
        self.stream.hold = settings.hold
        self.decoder = self._new_decoder()
        self._quality_due = 0.0
        self._scorer = NewestWins("quality", self._score, self._report_fault)
        self._worker = NewestWins("enhance", self._process, self._report_fault)

    @property
    def wanted(self) -> bool:
        return any(eye.outputs.wanted for eye in self.eyes)

    def change(self, enhancer: Enhancer, settings: Settings) -> None:
        """Takes effect from the next frame. Safe from any thread."""
        previous, self.settings = self.settings, settings
        if enhancer is not self._enhancer:
            self._enhancer, self.stream = enhancer, enhancer.stream(smoothing=settings.smoothing)
        self.stream.smoothing, self.stream.hold = settings.smoothing, settings.hold
        if settings.bit_depth != previous.bit_depth:
            self.decoder = self._new_decoder()
        if settings.quality_rate != previous.quality_rate:
            self._quality_due = 0.0

    def follow(self) -> None:
        for camera in self.inputs:
            camera.follow(self.settings)

    def close(self) -> None:
        for camera in self.inputs:
            camera.close()
        self._worker.close()
        self._scorer.close()

    def _new_decoder(self) -> Decoder:
        bit_depth = self.settings.bit_depth
        return Decoder(0 if bit_depth == "auto" else bit_depth, deep=True)

    def _receive(self, side: int, message: Decodable) -> None:
        moment = time.monotonic()
        messages = [message] if len(self.eyes) == 1 else self._pair(side, message)
        if messages and self.wanted and self._worker.offer(_Arrival(messages, moment)):
            self.tally.dropped.add()

    def _pair(self, side: int, message: Decodable) -> Sequence[Decodable] | None:
        assert isinstance(self.settings, StereoSettings)
        stamp = stamp_ns(message) or time.monotonic_ns()  # unstamped frames pair by their arrival
        pair = self._pairer.add(side, stamp, message, self.settings.sync_tolerance * 1e9)
        if pair:
            self.tally.paired.add()
        return pair

    def _process(self, arrival: _Arrival) -> None:
        started = time.monotonic()
        try:
            pictures = self.decoder.decode_together(arrival.messages)
        except EnhanceError as error:
            self.tally.bad_frames.report(str(error))
            return
        enhanced = self._enhance([picture.rgb for picture in pictures], stamp_ns(arrival.messages[0]) / 1e9)
        processing_ms = 1e3 * (time.monotonic() - started)

        # A CompressedVideo has a header's two fields, but no Header.
        headers = [Header(stamp=h.stamp, frame_id=h.frame_id) for h in map(header_of, arrival.messages)]
        results = list(zip(self.eyes, headers, pictures, enhanced, strict=True))
        for eye, header, picture, rgb in results:
            eye.outputs.publish_raw(header, rgb, picture.encoding)
        for eye, header, picture, rgb in results:
            eye.outputs.publish_compressed(header, rgb, picture.encoding, self.settings.jpeg_quality)
        self.tally.latencies.add(time.monotonic() - arrival.moment)

        samples = [
            _Sample(eye.outputs, header, picture.rgb, rgb, processing_ms)
            for eye, header, picture, rgb in results
            if eye.outputs.quality_wanted
        ]
        if samples and (rate := self.settings.quality_rate) and started >= self._quality_due:
            # Counted from the last due time, so that jitter does not lower the rate.
            self._quality_due = max(self._quality_due + 1 / rate, started + 0.5 / rate)
            self._scorer.offer(samples)

    def _enhance(self, frames: list[Pixels], stamp: float) -> list[Frame]:
        stream = self.stream
        try:
            enhanced = (
                [stream(frames[0], stamp)] if len(frames) == 1 else stream.pair(frames[0], frames[1], stamp)
            )
        except Exception as error:
            # A pilot is better off with the raw picture than with none. Every frame tries again.
            self.tally.inference_failures.report(one_line(error))
            self.tally.passing_through = True
            stream.reset()
            return list(map(to_bytes, frames))
        self.tally.passing_through = False
        return list(map(to_bytes, enhanced))

    def _score(self, samples: list[_Sample]) -> None:
        for sample in samples:
            whole = to_bytes(sample.raw)
            raw, enhanced = at_scoring_size(whole), at_scoring_size(sample.enhanced)
            scores = uiqm_parts(enhanced)._asdict() | {
                "uciqe": uciqe(enhanced),
                "raw_uiqm": uiqm(raw),
                "raw_uciqe": uciqe(raw),
                "effect": effect(whole, sample.enhanced),
                "processing_ms": sample.processing_ms,
            }
            sample.outputs.publish_quality(sample.header, scores)

    def _report_fault(self, error: Exception) -> None:
        self.tally.output_failures.report(one_line(error))
