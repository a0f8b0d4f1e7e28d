"""The error that users are meant to read."""


class EnhanceError(ValueError):
    """Bad input. The message names the cause, so commands and nodes show it without a traceback."""


def one_line(error: BaseException) -> str:
    """The first line of a message, after the error's type unless it is one of ours."""
    first_line = str(error).strip().partition("\n")[0]
    return first_line if isinstance(error, EnhanceError) else f"{type(error).__name__}: {first_line}"
