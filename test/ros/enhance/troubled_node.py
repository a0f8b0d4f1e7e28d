"""The real enhance_node, whose model a test can hold up, break and watch through files in a folder."""

import os
import sys
import time
from pathlib import Path

sys.modules["cv_bridge"] = None  # as under NumPy 2, where the distribution's build does not import

from uw_enhance_ros.pipeline.enhancer import Enhancer, Stream  # noqa: E402
from uw_enhance_ros.ros import enhance_node  # noqa: E402
from uw_enhance_ros.ros.enhance import session  # noqa: E402

FOLDER = Path(os.environ["TROUBLE_FOLDER"])


def troubled(name, function):
    def call(*arguments):
        with (FOLDER / f"{name}_calls").open("a") as calls:
            calls.write(".")
        while (FOLDER / f"hold_{name}").exists():
            time.sleep(0.01)
        if (FOLDER / f"break_{name}").exists():
            raise RuntimeError("CUDA out of memory")
        return function(*arguments)

    return call


Stream.__call__ = troubled("model", Stream.__call__)
session.uiqm_parts = troubled("metrics", session.uiqm_parts)
Enhancer.warm_up = troubled("loading", Enhancer.warm_up)
enhance_node.main()
