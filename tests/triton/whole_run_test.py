"""Whole runs under `firstpick exec`, which FIRSTPICK names."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

FIRSTPICK = os.environ["FIRSTPICK"]
PROGRAM = str(Path(__file__).with_name("program.py"))


def _is_alive(group: int) -> bool:
    states = subprocess.run(["ps", "-e", "-o", "pgid=,stat="], capture_output=True, text=True).stdout.splitlines()
    return any(int(line.split()[0]) == group and line.split()[1][0] != "Z" for line in states)


class ExecTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "FIRSTPICK_CACHE": str(self.folder / "cache"), "TMPDIR": str(self.folder)}

    def firstpick(self, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {**self.environment, **variables}
        done = subprocess.run([FIRSTPICK, *words], env=environment, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def program(self, mode: str, *flags: str, **variables: str) -> tuple[dict[str, Any], str]:
        done = self.firstpick("exec", *flags, "--", sys.executable, PROGRAM, mode, **variables)
        return json.loads(done.stdout), done.stderr

    def test_a_second_run_is_settled_and_so_is_one_on_a_copy_of_the_cache(self) -> None:
        first, said = self.program("settle", "--report", "run.html")
        self.assertEqual((len(first["first_call"]), first["block"]), (1, 128))
        self.assertIn("1 kernel with 1 key, 1 settled; 3 configurations timed", said)
        self.assertIn("BLOCK=128", (self.folder / "run.html").read_text())

        (key,) = json.loads(self.firstpick("explain", "--triton", "the_kernel", "--json").stdout)
        self.assertEqual([each["basis"] for each in key["configs"]], ["measured"] * 3)
        self.assertRegex(
            self.firstpick("explain", "--triton", "all").stdout, r"fastest of the 3(.*\n){3}BLOCK=128.* 100 us"
        )

        copy = Path(shutil.move(self.folder / "cache", self.folder / "copy"))
        files = {path: path.stat().st_size for path in copy.rglob("*")}
        second, said = self.program("once", FIRSTPICK_CACHE=str(copy))
        self.assertEqual(second, {"first_call": [128], "block": 128, "foreman": None})
        self.assertIn("1 settled; 0 configurations timed", said)
        self.assertEqual(files, {path: path.stat().st_size for path in copy.rglob("*")})

    def test_a_model_trained_on_one_cache_picks_in_another(self) -> None:
        self.assertNotEqual(self.program("settle")[0]["first_call"], [128])
        self.assertIn('"records":1,', self.firstpick("eval", "--triton", "cache", "--json").stdout)
        other = self.folder / "other"
        other.mkdir()
        self.firstpick("train", "--triton", "cache", "--base", "builtin", "--out", "other/triton.fpt")
        predicted, _ = self.program("once", "--policy", "predict", FIRSTPICK_CACHE=str(other))
        self.assertEqual(predicted["first_call"], [128])

    def test_predict_times_nothing_and_wait_settles_at_once(self) -> None:
        predicted, _ = self.program("settle", "--policy", "predict")
        self.assertEqual((len(predicted["first_call"]), predicted["foreman"]), (1, None))
        waited, _ = self.program("once", "--policy", "wait", FIRSTPICK_CACHE="/proc/nowhere")
        self.assertEqual((set(waited["first_call"]), waited["block"]), ({32, 64, 128}, 128))

    def test_ranks_compile_each_rival_once(self) -> None:
        def rank(_: int) -> int:
            variables = {"TRITON_CACHE_DIR": str(self.folder / "empty"), "LOCAL_WORLD_SIZE": "2"}
            return int(self.program("settle", **variables)[0]["block"])

        with ThreadPoolExecutor() as ranks:
            self.assertEqual(list(ranks.map(rank, range(2))), [128, 128])
        self.assertEqual((self.folder / "compilations").read_text().count("worker"), 2)

    def test_the_exit_leaves_no_process_and_no_file(self) -> None:
        group = self.program("leave")[0]["foreman"]
        self.assertIsNotNone(group)
        for _ in range(600):  # a killed process of low priority may have to wait for a core to end on
            if not _is_alive(group):
                break
            time.sleep(0.1)
        self.assertFalse(_is_alive(group))
        self.assertEqual(list(self.folder.glob("firstpick-*")), [])

    def test_the_programs_own_sitecustomize_runs_and_little_is_imported(self) -> None:
        (self.folder / "sitecustomize.py").write_text("OWN = True\n")
        script = "import sys, sitecustomize; print(sitecustomize.OWN, *sorted(sys.modules))"
        plain = subprocess.run(
            [sys.executable, "-c", script], env={"PYTHONPATH": self.folder}, capture_output=True, text=True
        )
        words = self.firstpick(
            "exec", "--", "env", f"PYTHONPATH={self.folder}", sys.executable, "-c", script
        ).stdout.split()
        self.assertEqual(words[0], "True")
        added = {word for word in set(words) - set(plain.stdout.split()) if not word.startswith(("importlib", "warn"))}
        self.assertEqual(added - {"__future__"}, {"firstpick_triton", "firstpick_triton.hook"})

    def test_an_unknown_version_is_left_to_itself_with_one_line(self) -> None:
        package = self.folder / "triton/runtime"
        package.mkdir(parents=True)
        (package.parent / "__init__.py").write_text("__version__ = '9.0.0'\nfrom .runtime.autotuner import Autotuner\n")
        (package / "autotuner.py").write_text("class Autotuner:\n    def run(self): print('stock')\n")
        script = "import triton; triton.Autotuner().run(); triton.Autotuner().run()"
        done = self.firstpick("exec", "--", sys.executable, "-c", script)
        self.assertEqual(done.stdout, "stock\nstock\n")
        self.assertRegex(done.stderr, r"\Afirstpick: .* version 9.0.0 is not one of .*\n\Z")


if __name__ == "__main__":
    unittest.main()
