"""The program's errors as exceptions, and its notes as warnings."""


class Error(Exception):
    """A failure, with the message that the program would print."""


class BadInput(Error, ValueError):
    """A problem, option or file is wrong."""


class Unavailable(Error):
    """What was asked for cannot be done on this machine or in this process."""


class Note(UserWarning):
    """A guess that was made, a figure that is borrowed, or damage in the input."""


def error_for(status: int, message: str) -> Exception:
    """`status` is the program's or the C library's, which agree."""
    kinds: dict[int, type[Exception]] = {2: BadInput, 3: Unavailable, 4: MemoryError}
    return kinds.get(status, Error)(message)
