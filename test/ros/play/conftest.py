import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore


@pytest.fixture(scope="session")
def bag(tmp_path_factory, scene):
    """A colour and a grey camera at 20 frames a second, in water that darkens."""
    path = tmp_path_factory.mktemp("bags") / "dive"
    store = get_typestore(Stores.ROS2_JAZZY)
    image, header, time = (
        store.types[name]
        for name in ("sensor_msgs/msg/Image", "std_msgs/msg/Header", "builtin_interfaces/msg/Time")
    )
    stamps = [1_700_000_000_123_456_789 + 50_000_001 * index for index in range(8)]
    received = [stamp + 7_000_000 for stamp in stamps]
    colour = [(scene(96, 64) * (1 - 0.015 * index)).astype(np.uint8) for index in range(8)]
    cameras = {
        "/front/image_raw": ("bgr8", colour),
        "/rear/image_raw": ("mono8", [frame[:48, :, 1] for frame in colour]),
    }
    with Writer(path, version=9) as writer:
        for topic, (encoding, frames) in cameras.items():
            connection = writer.add_connection(topic, image.__msgtype__, typestore=store)
            for pixels, stamp, moment in zip(frames, stamps, received, strict=True):
                head = header(time(*divmod(stamp, 10**9)), "lens")
                message = image(head, *pixels.shape[:2], encoding, 0, pixels[0].size, pixels.flatten())
                writer.write(connection, moment, store.serialize_cdr(message, image.__msgtype__))
    path = path.rename(path.with_name("plongée #2: true"))
    return SimpleNamespace(path=path, stamps=stamps, received=received, cameras=cameras, store=store)


@pytest.fixture(scope="session")
def nanoseconds():
    return lambda stamp: stamp.sec * 10**9 + stamp.nanosec


@pytest.fixture(scope="session")
def sender():
    """The module sender.py."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("sender.py"))))
