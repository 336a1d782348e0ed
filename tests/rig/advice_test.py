"""Runs each command that `report` advises, as it is printed, on the rig. `tests/rig/check` runs it."""

import json
import sys
import unittest
from pathlib import Path

from rig import Problem, Rig, Run

RIG = Rig(*map(Path, sys.argv[1:4]))
LAYER = Problem(1, 128, 128, 640, 3)
LOGGING = "MIOPEN_ENABLE_LOGGING_CMD=1 MIOPEN_LOG_LEVEL=5"


class Advice(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = RIG.new_home()

    def shell(self, command: str, times: str = "naive=900") -> Run:
        """Each command meets a MIOpen with no records."""
        program = f"MIOpenDriver {LAYER.command()} -V 0 -i 1"
        script = f"cd {self.folder} && PATH={RIG.firstpick.parent}:$PATH && {command.replace('PROGRAM', program)}"
        run = RIG.run(["sh", "-ec", script], "gfx1100", None, variables={"RIG_MS": times})
        self.assertEqual(run.status, 0, f"{command}\n{run.output}{run.errors[-2000:]}")
        return run

    def follow(self, *wanted: str, flags: str = "") -> list[Run]:
        """Runs every command of the report on run.log, and gives the runs of those that have the wanted words."""
        report = json.loads(self.shell(f"firstpick report run.log --json --without ck --without mlir {flags}").output)
        runs = {step["command"]: self.shell(step["command"]) for step in report["next_steps"] if "command" in step}
        for words in wanted:
            self.assertIn(words, "\n".join(runs))
        return [next(run for command, run in runs.items() if words in command) for words in wanted]

    def test_each_remedy_for_a_search_spares_the_naive_kernel(self) -> None:
        def times_naive(run: Run) -> bool:
            return any("naive" in kernel for kernel in run.traced("launch"))

        self.assertTrue(times_naive(self.shell("PROGRAM")))
        self.shell(f"{LOGGING} PROGRAM 2> run.log")
        *runs, _ = self.follow("firstpick exec", "FIND_MODE=FAST", "NAIVE_CONV_FWD=0", "firstpick export")
        for run in [*runs, self.shell("MIOPEN_USER_DB_PATH=$PWD/miopen-db PROGRAM")]:
            self.assertTrue(run.traced("launch"))
            self.assertFalse(times_naive(run))
        self.follow("export --undo", flags="--db miopen-db")

    def test_the_solver_of_a_crash_is_turned_off(self) -> None:
        self.shell(f"{LOGGING} PROGRAM 2> run.log", "naive=900,Fury=0.01")
        log = self.folder / "run.log"
        self.assertIn("Chosen Algorithm: ConvWinoFury", log.read_text())
        log.write_text(log.read_text() + "RuntimeError: HIP error: unspecified launch failure\n")
        without, alone = self.follow("FURY", "MIOpenDriver conv")
        self.assertNotIn("Fury", " ".join(without.traced("launch")))
        self.assertIn("Fury", " ".join(alone.traced("launch")))

    def test_tiles_let_winograd_in(self) -> None:
        (self.folder / "run.log").write_text("conv -n 1 -c 12 -H 1505 -W 2255 -k 12 -y 3 -x 3 -p 1 -q 1 -F 4\n")
        report = json.loads(self.shell("firstpick report run.log --json --device gfx1100").output)
        command = next(step["command"] for step in report["next_steps"] if "tiles" in step["text"])
        whole, tile = (" ".join(self.shell(part).traced("launch")) for part in command.split(";"))
        self.assertNotIn("miopenSp3AsmConv", whole)
        self.assertIn("miopenSp3AsmConv", tile)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
