import socket
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.ros.play.address import Address, is_address, rtp_payload


@pytest.mark.parametrize(("encoder", "codec"), [("libx264", "H264"), ("libx265", "H265")])
@pytest.mark.parametrize("size", [(64, 64), (320, 240)])
def test_no_packet_is_taken_for_the_other_codec(sender, encoder, codec, size):
    frames = sender.packets("rtp", encoder, (40, 150, 170), size, payload_type="97")
    datagrams = [datagram for frame in islice(frames, 12) for datagram in frame]
    assert {*map(rtp_payload, datagrams)} - {None} == {(97, codec)}


def test_contributors_and_extensions_come_before_the_payload():
    header = bytes([0x91, 96]) + bytes(10) + b"\x62" * 4 + b"\xbe\xde\0\1" + b"\x62" * 4
    assert rtp_payload(header + b"\x7c\x85") == (96, "H264")


@given(st.integers(0x80, 0xBF), st.binary(max_size=100))
def test_any_datagram_is_safe_to_look_at(first, rest):
    payload = rtp_payload(bytes([first]) + rest)
    assert payload is None or payload[0] == rest[0] & 0x7F


@pytest.mark.parametrize(
    "text", ["udp://127.0.0.1", "rtp://127.0.0.1:99999", "http://127.0.0.1:1/a", "rtsp://"]
)
def test_an_address_that_can_never_work_is_refused(text):
    assert is_address(text)
    with pytest.raises(EnhanceError, match="address"):
        Address(text)


def test_a_taken_port_is_refused_with_the_remedy():
    with socket.socket(type=socket.SOCK_DGRAM) as station:
        station.bind(("127.0.0.1", 0))
        with pytest.raises(EnhanceError, match="ground station"):
            Address(f"udp://127.0.0.1:{station.getsockname()[1]}")


def test_a_password_is_never_shown():
    assert str(Address("rtsp://pilot:p@ss@127.0.0.1:1/video?token=1")) == "rtsp://127.0.0.1:1/video"
