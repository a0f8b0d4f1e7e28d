"""A network camera's frames, with little delay and through every outage."""

import array
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import av
from rclpy.impl.rcutils_logger import RcutilsLogger
from sensor_msgs.msg import CompressedImage

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages import Decoder, Picture, VideoDecoder, rgb_of
from uw_enhance_ros.ros.play.address import Address

_LONGEST_QUEUE = 60  # packets; a decoder this far behind will not catch up
_TOLERATED_BACKLOG = 3  # packets; behind more than network jitter, frames are decoded but not shown
_KEY_FRAME_SECONDS = 10.0  # then connect afresh, since the camera may have changed its codec
_RETRY_SECONDS = 0.5
_STOP_CHECK_SECONDS = 0.1


class LiveCamera:
    """One thread only reads the socket, whose buffer holds less than a key frame. The caller's decodes."""

    def __init__(self, address: Address, logger: RcutilsLogger, stop: threading.Event) -> None:
        self.name = str(address)
        self._address, self._logger, self._stop = address, logger, stop
        self._packets: queue.Queue[tuple[VideoDecoder, CompressedImage]] = queue.Queue(_LONGEST_QUEUE)
        self._progress_at = 0.0  # the latest frame or connection
        self._troubles: set[str] = set()
        rgb_of(av.VideoFrame(16, 16, "yuv420p"))  # a slow first call would make packets pile up

    def pictures(self) -> Iterator[Picture]:
        """Until `stop` is set."""
        # A daemon, because nothing can interrupt FFmpeg's wait for a camera.
        threading.Thread(target=self._keep_reading, name="network", daemon=True).start()
        decoder = Decoder()
        while not self._stop.is_set():
            try:
                video, packet = self._packets.get(timeout=_STOP_CHECK_SECONDS)
                frames = video.feed(packet)
            except queue.Empty:
                continue
            except EnhanceError as error:
                self._complain(str(error), kind="decoding")
                continue
            for frame in frames:
                self._progress_at = time.monotonic()
                if self._troubles and frame.planes.key_frame:
                    self._troubles.clear()
                    self._logger.info(f"{self.name}: frames arrive")
                if self._packets.qsize() <= _TOLERATED_BACKLOG:
                    yield decoder.decode(frame)

    def _keep_reading(self) -> None:
        while not self._stop.is_set():
            try:
                self._read()
            except (OSError, av.FFmpegError) as error:
                self._complain(f"{self._address.explain(error)}. Still trying")
            except EnhanceError as error:
                self._complain(f"{error}. Still trying")
            self._stop.wait(_RETRY_SECONDS)

    def _read(self) -> None:
        with self._address.open() as container:
            if not container.streams.video:
                raise EnhanceError("the stream has no video")
            stream, video = container.streams.video[0], VideoDecoder()
            # An RTSP camera may state its parameter sets only when asked for its description.
            codec, parameter_sets = stream.codec_context.name, stream.codec_context.extradata or b""
            self._progress_at = time.monotonic()
            for packet in container.demux(stream):
                if self._stop.is_set():
                    return
                if time.monotonic() - self._progress_at > _KEY_FRAME_SECONDS:
                    raise EnhanceError("no key frame came; have the camera send one every second or two")
                if packet.size:
                    data = array.array("B", parameter_sets + bytes(packet))
                    self._queue(video, CompressedImage(format=codec, data=data))
                    parameter_sets = b""
        raise EnhanceError("the stream ended")

    def _queue(self, video: VideoDecoder, packet: CompressedImage) -> None:
        if self._packets.full():
            self._complain("this computer is too slow for the stream; lower its size or rate")
            with suppress(queue.Empty):
                while True:
                    self._packets.get_nowait()
        self._packets.put((video, packet))

    def _complain(self, text: str, *, kind: str = "") -> None:
        """Each kind once, until the picture is whole again."""
        if (kind or text) not in self._troubles:
            self._troubles.add(kind or text)
            self._logger.warning(f"{self.name}: {text}")
