"""Runs a check in a process of its own, so that a library that crashes or hangs is only a finding."""

import importlib
import json
import signal
import subprocess
import sys

from uw_enhance_ros.errors import one_line
from uw_enhance_ros.ros.doctor.finding import Finding

#: Longer than the longest listening, and than compiling every model on a small board.
PATIENCE_SECONDS = 900
#: Tells our lines from whatever a library prints.
_MARK = "uw-enhance-doctor:"
_CHILD = (
    "import json, sys; sys.path[:], *call = json.loads(sys.argv[1]); "
    f"import {__name__} as isolated; isolated.report(*call)"
)


def isolated(check: str, *arguments: str | float, failure: Finding) -> list[Finding]:
    """The findings of `check`, a `module.function` of this folder.

    If it does not end well, they close with `failure`, whose text gains the cause.
    """
    command = [sys.executable, "-c", _CHILD, json.dumps([sys.path, check, *arguments])]
    try:
        child = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return [failure._replace(text=f"{failure.text} (no answer in {PATIENCE_SECONDS} s)")]
    lines = child.stdout.decode(errors="replace").splitlines()
    reports = [json.loads(line.removeprefix(_MARK)) for line in lines if line.startswith(_MARK)]
    findings = [Finding(*report) for report in reports if isinstance(report, list)]
    cause = reports[-1] if reports and isinstance(reports[-1], str) else _cause_of_death(child)
    return [*findings, failure._replace(text=f"{failure.text} ({cause})")] if cause else findings


def report(check: str, *arguments: str | float) -> None:
    """The child's side. It sends each finding, and last what went wrong: an empty text if nothing did."""
    module, _, function = check.partition(".")
    try:
        for finding in getattr(importlib.import_module(f"{__package__}.{module}"), function)(*arguments):
            _send(finding)
    except Exception as error:
        _send(one_line(error))
    else:
        _send("")


def _send(message: Finding | str) -> None:
    print(f"\n{_MARK}{json.dumps(message)}", flush=True)


def _cause_of_death(child: subprocess.CompletedProcess[bytes]) -> str:
    code = child.returncode
    ending = f"it crashed: {signal.strsignal(-code)}" if code < 0 else f"it exited with status {code}"
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{ending}, after saying: {last_words}" if last_words else ending
