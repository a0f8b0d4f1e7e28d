"""Broken set-ups, made by putting a bad module in front of a good one."""

import re
import shutil
import subprocess
import sys

import pytest

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.libraries import REQUIREMENTS
from uw_enhance_ros.ros.doctor import isolated
from uw_enhance_ros.ros.doctor.finding import Finding
from uw_enhance_ros.ros.doctor.samples import SAMPLES, check_enhanced

BROKEN = {
    "torch": ("import os, signal; os.kill(os.getpid(), signal.SIGILL)", "crashed: Illegal instruction"),
    "onnxruntime": ("import os; os.write(2, b'no cpuinfo'); os.abort()", "Aborted, after saying: no cpuinfo"),
    "numba": ("raise AttributeError('no Tracer')", "AttributeError: no Tracer"),
    "av": ("raise SystemExit(0)", "exited with status 0"),
    "cv2": ("print('noise', end=''); import absent", "No module named 'absent'"),
    "numpy": ("raise ValueError('dtype size changed')", "ValueError: dtype size changed"),
    "rclpy": ("raise OSError('no librcl.so')", "no librcl.so"),
}


def test_every_requirement_is_tried(pytestconfig):
    stated = re.findall(r"^[\w-]+", (pytestconfig.rootpath / "requirements.txt").read_text(), re.MULTILINE)
    assert {*stated, "opencv-python-headless"} == set(REQUIREMENTS)


@pytest.mark.slow
def test_any_failure_of_an_import_is_a_fault_with_its_fix(tmp_path):
    for module, (source, _) in BROKEN.items():
        (tmp_path / f"{module}.py").write_text(source)
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import uw_enhance_ros.__main__ as m; m.main()"
    doctor = subprocess.run(
        [sys.executable, "-c", code, "doctor"], capture_output=True, text=True, check=False
    )
    assert (doctor.returncode, doctor.stderr) == (1, "")
    for module, (_, cause) in BROKEN.items():
        subject, fix = ("ROS", "setup.bash") if module == "rclpy" else (module, "pip install")
        assert re.search(rf"FAULT {subject} .*{cause}.*\n +fix .*{fix}", doctor.stdout), doctor.stdout
    assert re.search(r"ok +jinja2 +\d", doctor.stdout)


def test_an_import_that_hangs_is_a_fault(tmp_path, monkeypatch):
    (tmp_path / "stuck.py").write_text("import time; time.sleep(60)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(isolated, "PATIENCE_SECONDS", 0.2)
    findings = isolated.isolated("checks.library", "stuck", "stuck", failure=Finding("stuck", "bad", "mend"))
    assert findings == [("stuck", "bad (no answer in 0.2 s)", "mend")]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["picture", "video"])
def test_an_output_that_was_not_enhanced_does_not_pass(tmp_path, kind):
    name, write = SAMPLES[kind]
    write(tmp_path / name)
    copy = shutil.copyfile(tmp_path / name, tmp_path / f"copy-{name}")
    with pytest.raises(EnhanceError, match="wrong by"):
        check_enhanced(tmp_path / name, copy, Enhancer(device="cpu"))
