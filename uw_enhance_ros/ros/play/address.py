"""Opening a network camera's address with FFmpeg."""

import errno
import io
import ipaddress
import re
import socket
import time
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from uw_enhance_ros.errors import EnhanceError

_LISTENING = ("udp", "udp265", "rtp")  # BlueOS writes udp:// and udp265:// for RTP
_CALLING = ("rtsp", "rtsps")
_OPEN_SECONDS = 5.0
_SILENCE_SECONDS = 2.0
_OPTIONS = {
    "protocol_whitelist": "udp,rtp,tcp,tls",
    "analyzeduration": "100000",  # microseconds; frames that FFmpeg spends on a first look are late
    "reorder_queue_size": "0",  # with a queue, a sender that restarts at a lower number is never heard again
    "buffer_size": str(8 * 2**20),  # key frames come in bursts; the kernel caps this at net.core.rmem_max
    "overrun_nonfatal": "1",
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
}

_RTP_VERSION, _RTP_HEADER_BYTES, _FIRST_DYNAMIC_TYPE, _TRANSPORT_STREAM_TYPE = 2, 12, 96, 33  # RFC 3550, 3551
# A payload's first byte is a NAL header. Each codec sends these all the time, and the other never does.
_H264_TYPES = {1, 5, 7, 24, 28}  # RFC 6184: slice, key slice, SPS, STAP-A, FU-A
_H265_HEADERS = {kind << 1 for kind in (1, 32, 48, 49)}  # RFC 7798: slice, VPS, aggregate, fragment
_DATAGRAMS_HEARD = 3  # the middle of a bare stream can look like RTP, but not from one sender thrice


def is_address(source: str) -> bool:
    return bool(re.match(r"\w+://", source))


class Address:
    """A port on which to listen for a camera, or its RTSP server. As text it has no password.

    Raises EnhanceError for an address that can never work, or a port that is taken.
    """

    def __init__(self, text: str) -> None:
        self._shown = re.sub(r"(?<=//).+@|\?.*", "", text)
        try:
            parts = urlsplit(text)
            self._host, self._port = parts.hostname or "0.0.0.0", parts.port or 0
        except ValueError as error:
            raise EnhanceError(f"{self} is not a valid address: {error}") from None
        self._url, self._listens = parts.geturl(), parts.scheme in _LISTENING
        if not (self._port if self._listens else parts.scheme in _CALLING and parts.hostname):
            raise EnhanceError(f"{self} is not an address like udp://0.0.0.0:5600 or rtsp://host:8554/path")
        if self._listens:
            try:
                self._listen().close()
            except OSError as error:
                if error.errno != errno.EADDRNOTAVAIL:  # that one may mend when the tether is plugged in
                    raise EnhanceError(f"cannot listen on {self}: {self.explain(error)}") from None

    def __str__(self) -> str:
        return self._shown

    def open(self) -> InputContainer:
        """Raises OSError or av.FFmpegError if the camera is not there within a few seconds."""
        timeout = (_OPEN_SECONDS, _SILENCE_SECONDS)
        if not self._listens:
            return av.open(self._url, "r", options=_OPTIONS, timeout=timeout)
        options = _OPTIONS if self._multicast else {**_OPTIONS, "localaddr": self._host}
        if (payload := self._overhear()) is None:
            return av.open(f"udp://{self._host}:{self._port}", "r", options=options, timeout=timeout)
        number, codec = payload
        description = f"v=0\nc=IN IP4 {self._host}\nm=video {self._port} RTP/AVP {number}\n"
        if number >= _FIRST_DYNAMIC_TYPE:
            description += f"a=rtpmap:{number} {codec}/90000\na=fmtp:{number} packetization-mode=1\n"
        return av.open(io.BytesIO(description.encode()), "r", format="sdp", options=options, timeout=timeout)

    def explain(self, error: OSError | av.FFmpegError) -> str:
        """Without FFmpeg's own text, which repeats the password."""
        if isinstance(error, TimeoutError | av.ExitError):
            return "nothing arrives; check that the camera runs and sends to this computer, and the firewall"
        if error.errno == errno.EADDRINUSE:
            return "another program, such as a ground station, has the port; send a second stream to another"
        if error.errno == errno.EADDRNOTAVAIL:
            return "that is not this computer's address; name the one that the camera sends to, or 0.0.0.0"
        if isinstance(error, av.InvalidDataError):
            return "no video that can be read arrives"
        return str(error.strerror)

    @property
    def _multicast(self) -> bool:
        return ipaddress.ip_address(socket.gethostbyname(self._host)).is_multicast

    def _listen(self) -> socket.socket:
        listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            if self._multicast:
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                group = socket.inet_aton(self._host) + socket.inet_aton("0.0.0.0")
                listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
            listener.bind((self._host, self._port))
        except OSError:
            listener.close()
            raise
        return listener

    def _overhear(self) -> tuple[int, str] | None:
        """FFmpeg reads RTP only from a description, which the sender does not give. None if it is not RTP."""
        with self._listen() as listener:
            listener.settimeout(_OPEN_SECONDS)
            deadline, heard = time.monotonic() + _OPEN_SECONDS, []
            while time.monotonic() < deadline:
                heard.append(datagram := listener.recv(2**16))
                if len(heard) >= _DATAGRAMS_HEARD:
                    if not any(map(_is_rtp, heard[-_DATAGRAMS_HEARD:])):
                        return None
                    one_sender = len({each[8:_RTP_HEADER_BYTES] for each in heard[-_DATAGRAMS_HEARD:]}) == 1
                    if one_sender and (payload := rtp_payload(datagram)):
                        return payload
                    del heard[0]
        raise OSError(errno.EPROTO, "what arrives is not H.264 or H.265")


def _is_rtp(datagram: bytes) -> bool:
    return len(datagram) > _RTP_HEADER_BYTES and datagram[0] >> 6 == _RTP_VERSION


def rtp_payload(datagram: bytes) -> tuple[int, str] | None:
    """The payload type and codec of an RTP packet, if this one tells them."""
    if not _is_rtp(datagram):
        return None
    number, start = datagram[1] & 0x7F, _RTP_HEADER_BYTES + 4 * (datagram[0] & 0x0F)  # after any contributors
    if number == _TRANSPORT_STREAM_TYPE:
        return number, "MP2T"
    if datagram[0] & 0x10:  # an extension, with its length in words
        start += 4 + 4 * int.from_bytes(datagram[start + 2 : start + 4], "big")
    if number < _FIRST_DYNAMIC_TYPE or start >= len(datagram):
        return None
    if datagram[start] in _H265_HEADERS:
        return number, "H265"
    return (number, "H264") if datagram[start] & 0x1F in _H264_TYPES else None
