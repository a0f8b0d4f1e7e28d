"""`uw-enhance`. It explains itself even where its own command-line libraries are broken."""

import sys

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.libraries import require


def main() -> None:
    try:
        require("rich.console", "typer")
    except EnhanceError as error:
        sys.exit(f"error: {error}")
    from uw_enhance_ros.cli.main import main

    main()


if __name__ == "__main__":
    main()
