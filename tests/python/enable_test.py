"""`firstpick.enable()` on a real libMIOpen. `tests/python/check` runs it, with a rig and a virtual environment."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RIG, VENV = sys.argv[1:3]
# As `import torch` loads MIOpen, and then the library that calls it.
LOAD = "ctypes.CDLL('libMIOpen.so.1', ctypes.RTLD_GLOBAL); calls = ctypes.CDLL('libcalls.so')"
CONVOLVE = "calls.Main(2, (ctypes.c_char_p * 2)(b'call', b'find'))"
AVOIDED = "firstpick: 1 problem seen, 1 search avoided"


def errors_of(*steps: str, before: tuple[str, ...] = ()) -> str:
    with tempfile.TemporaryDirectory(dir=VENV) as home:
        return subprocess.run(
            [f"{RIG}/enter", *before, f"{VENV}/bin/python", "-c", "; ".join(["import ctypes, firstpick, os", *steps])],
            input="2 0 0 0  2 64 64 1  56 3 1 1 1  56 3 1 1 1\n",
            env=os.environ
            | {"RIG_ARCH": "gfx942", "RIG_UNITS": "304", "RIG_COMPILE": "0", "RIG_TRACE": "1", "RIG_HOME": home},
            capture_output=True,
            text=True,
        ).stderr


class EnableTest(unittest.TestCase):
    def test_it_launches_what_exec_does(self) -> None:
        enabled = errors_of("firstpick.enable('predict')", LOAD, CONVOLVE)
        self.assertIn(AVOIDED, enabled)
        exec_ = (f"{VENV}/bin/firstpick", "exec", "--policy=predict", "--")
        self.assertEqual(enabled, errors_of(LOAD, "firstpick.enable('predict')", CONVOLVE, before=exec_))
        self.assertLess(enabled.count("\nlaunch "), errors_of(LOAD, CONVOLVE).count("\nlaunch "))

    def test_children_and_the_report(self) -> None:
        self.assertIn(AVOIDED, errors_of("firstpick.enable()", "os.system('call find')"))
        page = Path(VENV, "run.html")
        errors_of(f"firstpick.enable(report='{page}')", LOAD, CONVOLVE)
        self.assertIn("64-56-56-3x3-64-56-56-2", page.read_text())

    def test_too_late(self) -> None:
        self.assertRegex(errors_of(LOAD, "firstpick.enable()"), "Unavailable: MIOpen is already loaded.*firstpick exec")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
