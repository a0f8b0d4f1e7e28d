"""The manual's Python examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import cv2
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: What an example may take for granted.
GIVEN = """
from uw_enhance_ros.ros.doctor.samples import murky_frames
raw = rgb = enhanced = left = murky_frames()[0][0]
reference = right = murky_frames()[1][0]
"""


def examples(page):
    """Launch files are left to the launch tests."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [block for block in blocks if not re.search(r"^from launch", block, re.MULTILINE)]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path):
    from uw_enhance_ros.ros.doctor import samples

    samples.write_picture(tmp_path / "dive.jpg")
    samples.write_video(tmp_path / "dive.mp4")
    samples.write_bag(tmp_path / "dive.mcap")
    (tmp_path / "dive_bag").mkdir()
    samples.write_bag(tmp_path / "dive_bag/dive_bag_0.mcap")
    cv2.imwrite(str(tmp_path / "mask.png"), np.pad(np.full((70, 140), 255, np.uint8), 10))
    (tmp_path / "example.py").write_text("\n".join([GIVEN, *examples(page)]))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])}
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert not broken


@pytest.mark.slow
def test_the_guides_model_needs_only_its_file_and_its_line(monkeypatch, murky):
    from uw_enhance_ros import Enhancer
    from uw_enhance_ros.pipeline.catalog import FORMULAS

    module = ModuleType("uw_enhance_ros.pipeline.stages.grey")
    exec(examples(ROOT / "docs/contributing.md")[0], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(FORMULAS, "grey", "Makes the mean colour grey")
    stream = Enhancer("grey", device="cpu").stream()
    for stamp in (0, 0.1):
        assert np.ptp(stream(murky(), stamp).mean(axis=(0, 1))) < 2
