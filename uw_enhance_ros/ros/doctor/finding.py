"""One line of `uw-enhance doctor`'s report."""

from typing import NamedTuple


class Finding(NamedTuple):
    subject: str
    text: str
    fix: str = ""  # given only for a fault
