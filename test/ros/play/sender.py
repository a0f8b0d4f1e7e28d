"""Network cameras on the loopback interface. FFmpeg's own muxers make their packets."""

import base64
import itertools
import re
import socket
import struct
import threading
import time
from fractions import Fraction

import av
import numpy as np

RATE, FRAMES = 30, 10


def free_port():
    """One whose successor, which RTP also takes, is free too."""
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as first, socket.socket(type=socket.SOCK_DGRAM) as second:
            first.bind(("127.0.0.1", 0))
            port = first.getsockname()[1]
            if port < 65535 and _binds(second, port + 1):
                return port


def _binds(listener, port):
    try:
        listener.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def packets(muxer, codec, colour, size=(320, 240), **options):
    """Endless lists of datagrams, one list a frame, of a noisy picture with that mean colour."""
    written = []

    class Sink:
        def write(self, data):
            written.append(bytes(data))
            return len(data)

    noise = np.random.default_rng(0).integers(-20, 21, (size[1], size[0], 1))
    container = av.open(
        Sink(), "w", muxer, options={"flush_packets": "1", "packetsize": "1200", **options}, buffer_size=1316
    )
    stream = container.add_stream(codec, RATE, width=size[0], height=size[1], time_base=Fraction(1, RATE))
    stream.options = {"tune": "zerolatency", "preset": "ultrafast", "g": str(FRAMES)}
    stream.options["x265-params" if "265" in codec else "x264-params"] = "repeat-headers=1:log-level=none"
    for index in itertools.count():
        frame = av.VideoFrame.from_ndarray((np.roll(noise, index, 1) + colour).astype(np.uint8), "rgb24")
        frame.pts = index
        container.mux(stream.encode(frame))
        yield written[:]
        written.clear()


def in_rtp(frames):
    """A transport stream's datagrams under RTP's payload type 33."""
    numbers = itertools.count()
    for datagrams in frames:
        yield [struct.pack(">BBHII", 0x80, 33, next(numbers) % 2**16, 0, 1) + each for each in datagrams]


class Sender:
    """A context in which a thread runs `self.run()`."""

    def __enter__(self):
        self.stop = threading.Event()
        self._thread = threading.Thread(target=self.run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stop.set()
        self._thread.join()

    def pace(self, frames):
        for datagrams in frames:
            if self.stop.wait(1 / RATE):
                return
            yield from datagrams


class UdpCamera(Sender):
    def __init__(self, port, frames):
        self.port, self.frames = port, frames

    def run(self):
        with socket.socket(type=socket.SOCK_DGRAM) as out:
            for datagram in self.pace(self.frames):
                out.sendto(datagram, ("127.0.0.1", self.port))


class RtspCamera(Sender):
    """Just enough of RFC 2326 for one client over TCP. It states its SPS and PPS only in its description."""

    def __init__(self, port, colour):
        self.server, self.colour = socket.create_server(("127.0.0.1", port)), colour
        self.server.settimeout(0.1)

    def run(self):
        with self.server:
            while not self.stop.is_set():
                try:
                    with self.server.accept()[0] as client:
                        self.serve(client)
                except OSError:
                    continue

    def serve(self, client):
        rest = (
            [datagram for datagram in datagrams if datagram[1] & 0x7F == 96]
            for datagrams in packets("rtp", "libx264", self.colour)
        )
        first = next(rest)
        aggregate, sets = first[0][13:], []  # STAP-A: each NAL unit follows its length
        for _ in range(2):
            length = int.from_bytes(aggregate[:2], "big")
            sets.append(base64.b64encode(aggregate[2 : 2 + length]).decode())
            aggregate = aggregate[2 + length :]
        description = (
            "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
            f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={','.join(sets)}\r\n"
        )
        request = ""
        while not request.startswith("PLAY"):
            while not (request := request + client.recv(4096).decode()).endswith("\r\n\r\n"):
                time.sleep(0.01)
                if self.stop.is_set():
                    return
            body = description if request.startswith("DESCRIBE") else ""
            number = re.search(r"CSeq: (\d+)", request)[1]
            client.sendall(
                f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
                f"Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n{body}".encode()
            )
            request = request if request.startswith("PLAY") else ""
        for datagram in self.pace(rest):
            if datagram[12] & 0x1F != 24:
                client.sendall(b"$\0" + len(datagram).to_bytes(2, "big") + datagram)
