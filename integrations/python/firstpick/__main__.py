"""The `firstpick` command, which becomes the program that the package carries."""

import os
import signal
import sys

from firstpick._library import PROGRAM


def main() -> None:
    # Python ignores these, and the program and whatever `exec` runs would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["firstpick", *sys.argv[1:]])


if __name__ == "__main__":
    main()
