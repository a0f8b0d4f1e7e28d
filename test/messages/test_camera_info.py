from types import SimpleNamespace

import pytest

from uw_enhance_ros.messages import InfoMatcher


@pytest.mark.parametrize(
    ("order", "delivered"),
    [
        ("F1 i1 F2 i2 F3 i3 i4", "F1:1 F2:2 F3:3"),
        ("i1 i2 i3 F1 F2 F3", "F1:1 F2:2 F3:3"),
        ("i0 F1 F2", "F1:0 F2:0"),
        ("F1 F2 i1 i2", "F1:1 F2:2"),
        ("i1 F1 F2 i3 F3", "F1:1 F2:3 F3:3"),
        ("F1 F2", ""),
    ],
    ids=["trailing", "well before", "latched", "late start", "one lost", "none"],
)
def test_a_frame_gets_the_info_of_its_stamp_or_else_the_latest(order, delivered):
    found = []
    matcher = InfoMatcher(lambda frame, info: found.append(f"{frame}:{info.header.stamp.nanosec}"))
    for event in order.split():
        stamp = SimpleNamespace(sec=0, nanosec=int(event[1]))
        if event[0] == "F":
            matcher.accompany(stamp.nanosec, event)
        else:
            matcher.receive(SimpleNamespace(header=SimpleNamespace(stamp=stamp)))
    assert found == delivered.split()
