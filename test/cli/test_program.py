"""What holds for every command."""

import subprocess
import sys

import pytest

from uw_enhance_ros.cli.main import main

TITLE = "\x1b]0;title\x07"


@pytest.fixture
def fails(monkeypatch, capsys):
    """Runs a command line that fails, and gives all that the user then sees."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["uw-enhance", *words])
        with pytest.raises(SystemExit) as ending:
            main()
        assert ending.value.code
        return "".join([*capsys.readouterr(), str(ending.value.code)])

    return run


@pytest.mark.parametrize("output", [["--output=~/out.png"], ["-o~/out.png"], ["-o", "~/out.png"]])
def test_a_tilde_is_the_home_folder(fails, tmp_path, monkeypatch, output):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.png").touch()
    (tmp_path / "out.png").touch()
    assert f"{tmp_path}/out.png" in fails("run", "~/in.png", *output)  # exists, so it is refused
    assert not (tmp_path / "~").exists()


def test_a_name_that_only_starts_with_a_tilde_is_kept(fails):
    assert "~$dive.png does not exist" in fails("run", "~$dive.png", "-o", "out.png")


@pytest.mark.parametrize(
    "words",
    [
        [TITLE],
        [f"--{TITLE}"],
        ["run", "a.png", TITLE, "-o", "b.png"],
        ["run", f"--{TITLE}"],
        ["run", f"{TITLE}.png", "-o", "b.png"],
        ["run", "a.png", "-o", "b.png", "--strength", TITLE],
        ["models", TITLE],
    ],
)
def test_errors_send_no_control_characters(fails, words):
    shown = fails(*words)
    assert "rror" in shown and "\x1b]" not in shown


@pytest.mark.slow
@pytest.mark.parametrize("module", ["typer", "rich", "av"])
def test_a_missing_library_is_one_line_with_its_fix(module):
    code = f"import sys; sys.modules[{module!r}] = None; from uw_enhance_ros.__main__ import main; main()"
    command = [sys.executable, "-c", code, "run", "a.mp4", "-o", "b.mp4"]
    (line,) = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    assert (
        line.startswith(f"error: {sys.executable} cannot import {module}")
        and f"pip install {module}`" in line
    )
