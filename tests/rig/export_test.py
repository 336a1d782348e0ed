"""Tests an exported database on the rig's stock MIOpen. `tests/rig/check` runs it."""

import subprocess
import sys
import unittest
from pathlib import Path

from rig import Problem, Rig

RIG = Rig(*map(Path, sys.argv[1:4]))
LAYERS = [Problem(2, 64, 64, 28, 3, direction=direction) for direction in range(3)]
LIBRARY = ["--device", "gfx1100", "--build", "3.4.0.", "--without", "ck", "--without", "mlir", "--no-db"]


def firstpick(*words: str | Path, text: str = "") -> str:
    return subprocess.run([RIG.firstpick, *words], input=text, text=True, check=True, capture_output=True).stdout


class Export(unittest.TestCase):
    def setUp(self) -> None:
        self.home = RIG.new_home()
        self.folder = self.home / ".config/miopen"
        commands = "".join(f"{problem.command()}\n" for problem in LAYERS)
        firstpick("export", "-", *LIBRARY, "--all", "--out", self.folder, text=commands)
        (self.database,) = self.folder.glob("*.ufdb.txt")

    def test_miopen_reads_marked_records_as_it_does_others(self) -> None:
        plain = RIG.new_home()
        (plain / ".config/miopen").mkdir(parents=True)
        self.assertIn(",predicted", self.database.read_text())
        (plain / ".config/miopen" / self.database.name).write_text(self.database.read_text().replace(",predicted", ""))
        self.assertTrue(all(answer.searched for answer in RIG.call("find", LAYERS, "gfx1100", None).answers()))
        for way in ("find", "find2", "immediate"):
            ours, theirs = (RIG.call(way, LAYERS, "gfx1100", None, home) for home in (self.home, plain))
            self.assertNotIn("MIOpen(HIP)", ours.errors)
            self.assertEqual([(a.status, a.searched) for a in ours.answers()], [(0, [])] * len(LAYERS), way)
            self.assertEqual([a.ran for a in ours.answers()], [a.ran for a in theirs.answers()], way)

    def test_what_miopen_measures_has_no_mark_and_survives_an_undo(self) -> None:
        RIG.call("find", [LAYERS[0], Problem(3, 32, 32, 14, 3)], "gfx1100", None, self.home, MIOPEN_FIND_MODE="NORMAL")
        self.assertIn("Removed 2 predicted records", firstpick("export", "--undo", "--out", self.folder))
        self.assertEqual(len(self.database.read_text().splitlines()), 2)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
