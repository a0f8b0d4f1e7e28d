"""The demo's node processes. Imports no rclpy."""

import json
import os
import subprocess
import sys
from pathlib import Path

from uw_enhance_ros.errors import EnhanceError

_STOP_SECONDS = 10


class Child:
    """Shares the terminal's process group, so that it ends with the terminal too."""

    def __init__(
        self, executable: str, namespace: str, parameters: dict[str, object], folder: Path, log_level: str
    ) -> None:
        self._name, self._log = executable, folder / f"{executable}.log"
        command = [sys.executable, "-m", f"uw_enhance_ros.ros.{executable}", "--ros-args"]
        command += ["-r", f"__ns:={namespace}", "-r", "/diagnostics:=diagnostics"]
        command += ["--log-level", log_level]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # ROS reads it as YAML
        environment = {**os.environ, "RCUTILS_CONSOLE_OUTPUT_FORMAT": "{message}", "ROS_LOG_DIR": str(folder)}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT, env=environment
            )

    @property
    def warnings(self) -> str:
        return self._log.read_text(errors="replace").strip()

    def has_ended(self) -> bool:
        """Raises what it said, if it failed."""
        status = self._process.poll()
        if status:
            _, marked, cause = f"\n{self.warnings}".rpartition("\nerror: ")
            raise EnhanceError(cause if marked else f"{self._name} ended with status {status}{cause}")
        return status is not None

    def close(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
