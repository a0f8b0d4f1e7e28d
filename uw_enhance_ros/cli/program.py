"""What `uw-enhance` and `python -m training` do around any command."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from typer.core import TyperGroup

from uw_enhance_ros.cli.printing import printable
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.libraries import explain

#: A shell leaves the tilde alone in `--output=~/x`, `-o~/x` and quotes.
_HOME = re.compile(r"(--[\w-]+=|-\w)?(~.*)", re.DOTALL)


@contextmanager
def _printable_usage_errors() -> Iterator[None]:
    """They repeat arguments, which a shell's `*` takes from files' names."""
    try:
        yield
    except Exception as error:  # Their class is Click's or Typer's own, by version.
        if hasattr(error, "format_message") and hasattr(error, "message"):
            error.message = printable(error.message)
        raise


class _Commands(TyperGroup):
    parse_args = _printable_usage_errors()(TyperGroup.parse_args)
    invoke = _printable_usage_errors()(TyperGroup.invoke)


def new_program(summary: str) -> typer.Typer:
    return typer.Typer(
        cls=_Commands,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def run_program(program: typer.Typer, name: str) -> None:
    """Run the process's command line. Bad input and a missing library end it with one line."""
    try:
        program([_expand_home(word) for word in sys.argv[1:]], prog_name=name)
    except (EnhanceError, OSError) as error:
        sys.exit(f"error: {printable(error)}")
    except ImportError as error:
        if not error.name or error.name.startswith("uw_enhance_ros"):
            raise
        sys.exit(f"error: {printable(explain(error.name, error))}")


def _expand_home(word: str) -> str:
    found = _HOME.fullmatch(word)
    # os.path leaves an unknown ~name alone, as a shell does, where pathlib raises.
    return (found[1] or "") + os.path.expanduser(found[2]) if found else word  # noqa: PTH111
