"""Puts firstpick's Selector behind `triton.autotune`. It compiles, runs and times; the engine decides.

hook waits for Triton's import, and autotuner replaces `Autotuner.run`. A call whose key is not settled goes to the
process's session, which has a search for each key. docs/triton.md says what users see.
"""

import sys


def say(message: str) -> None:
    sys.stderr.write("firstpick: " + message + "\n")
