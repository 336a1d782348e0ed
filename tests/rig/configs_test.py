"""Tests predicted configurations on the rig, whose MIOpen checks each one that it loads. `tests/rig/check` runs it."""

import json
import os
import random
import re
import subprocess
import sys
import unittest
from dataclasses import replace
from pathlib import Path

from rig import Problem, Rig, Run

RIG = Rig(*map(Path, sys.argv[1:4]))
COUNT = int(os.environ.get("FIRSTPICK_TEST_CASES", "300"))
SOLVERS = [107, 108, 110]  # the assembly solver of each direction
LAYERS = [Problem(8, 96, 160, 28, 3, direction=direction, channels_last=True) for direction in range(3)]
LIBRARY = ["--miopen-version", "3.4.0", "--without", "ck", "--without", "mlir", "--no-db"]
USER_DB = "gfx942130.HIP.3_4_0_.udb.txt"
BASE_NAMES = {"gfx942": "gfx942130", "gfx90a": "gfx90a68"}
ONLY_ASSEMBLY = {f"MIOPEN_DEBUG_CONV_{algorithm}": "0" for algorithm in ("GEMM", "DIRECT", "WINOGRAD")}


def varied_problems(count: int) -> list[Problem]:
    choose = random.Random(count).choice
    channels = [1, 2, 3, 4, 6, 8, 17, 24, 32, 48, 64, 96, 100, 128, 192, 256, 510, 512, 1024, 2048]
    problems: set[Problem] = set()
    while len(problems) < count:
        size, taps = choose([1, 2, 7, 14, 28, 56, 75]), choose([1, 1, 1, 2, 3, 3, 5, 7])
        p = Problem(choose([1, 2, 3, 16, 64]), choose(channels), choose(channels), size, taps, choose([1, 1, 2, 3]))
        p = replace(p, direction=choose([0, 1, 2]), type=choose(["FP16", "FP32", "BF16"]), pad=choose([-1, -1, 0]))
        if size + 2 * p.padding() >= taps:
            # MIOpen keys tensors that fit both layouts as channels first.
            problems.add(replace(p, channels_last=choose([False, p.c > 1 and size > 1])))
    return sorted(problems, key=Problem.line)


def predicted(problems: list[Problem], device: str = "gfx942") -> list[str]:
    lists = RIG.rank(problems, device, *LIBRARY, "--configs")
    return [next(s.get("config", "") for s in solutions if s["id"] in SOLVERS) for solutions in lists]


def describes(config: str, kernels: list[str]) -> bool:
    """Whether one of the kernels has the configuration's tile, wave tile, gathering and splitting."""
    f = config.split(",")
    shape = f"_ex{f[4]}_bt{'x'.join(f[5:8])}_wt{'x'.join(f[8:11])}_"
    return any(shape in name and ("_gkgs" in name) == (f[17] != "0") for name in kernels)


def write_perf_db(problems: list[Problem], home: Path, device: str = "gfx942") -> Path:
    """Stores the predicted configurations as if MIOpen had tuned them."""
    lines = {}
    for p, config in zip(problems, predicted(problems, device), strict=True):
        image = p.size if p.direction == 0 else (p.size + 2 * p.padding() - p.filter) // p.stride + 1
        read, written = (p.c, p.k) if p.direction == 0 else (p.k, p.c)
        sizes = [2, read, image, image, 1, p.filter, p.filter, 1, written, p.n, p.padding(), p.padding(), 0]
        sizes += [p.stride, p.stride, 0, 1, 1, 0, 0, 1]
        key = "x".join([*map(str, sizes), "NHWC" if p.channels_last else "NCHW", p.type, "FBW"[p.direction]])
        if config:
            lines[key] = f"{key}=ConvAsmImplicitGemmGTCDynamic{('Fwd', 'Bwd', 'Wrw')[p.direction]}XdlopsNHWC:{config}\n"
    database = home / ".config/miopen" / USER_DB.replace("gfx942130", BASE_NAMES[device])
    database.parent.mkdir(parents=True, exist_ok=True)
    database.write_text("".join(lines.values()))
    return database


def run_assembly(problems: list[Problem], home: Path, device: str = "gfx942") -> list[tuple[list[Problem], Run]]:
    passes = [[problem for problem in problems if problem.direction == direction] for direction in range(3)]
    return [
        (some, RIG.call(f"immediate solver={solver}", some, device, None, home, MIOPEN_LOG_LEVEL="4"))
        for some, solver in zip(passes, SOLVERS, strict=True)
    ]


class PerfDb(unittest.TestCase):
    def test_the_library_accepts_and_runs_every_prediction(self) -> None:
        for device in ("gfx942", "gfx90a"):
            problems, home = varied_problems(COUNT), RIG.new_home()
            write_perf_db(problems, home, device)
            for some, run in run_assembly(problems, home, device):
                self.assertEqual(re.findall("Invalid config.*", run.errors), [])
                for problem, config, answer in zip(some, predicted(some, device), run.answers(), strict=True):
                    self.assertEqual(answer.status, 0, problem)
                    self.assertTrue(not config or describes(config, answer.ran), (problem, config, answer))
            self.assertLessEqual(predicted(problems, device).count(""), COUNT // 100)

    def test_the_library_refuses_what_the_audit_flags(self) -> None:
        # A perf-db's key does not tell these from the same layer on one pixel, which the audit takes it for.
        problems = [p for p in varied_problems(COUNT) if not (p.direction == 1 and p.size == 2 and p.stride > 1)]
        home = RIG.new_home()
        database = write_perf_db(problems, home)
        # Each problem gets the configuration of another in its direction.
        records = sorted((line.split("=") for line in database.read_text().splitlines()), key=lambda r: r[0][-6:])
        pairs = zip(records, records[1:] + records[:1], strict=True)
        database.write_text("".join(f"{a[0]}={(b if a[0][-1] == b[0][-1] else a)[1]}\n" for a, b in pairs))
        audit = subprocess.run([RIG.firstpick, "db", "audit", database, "--json"], capture_output=True, check=False)
        refused = sum(run.errors.count("Invalid config") for _, run in run_assembly(problems, home))
        self.assertGreater(refused, COUNT // 10)
        self.assertEqual(
            [found["kind"] for found in json.loads(audit.stdout)["findings"]], ["invalid-config"] * refused
        )


def with_predictions_at(milliseconds: float) -> str:
    """For RIG_MS, in which other kernels take 0.1 ms."""
    fields = [config.split(",") for config in predicted(LAYERS)]
    return ",".join(f"_bt{'x'.join(f[5:8])}_wt{'x'.join(f[8:11])}_={milliseconds}" for f in fields)


class Exec(unittest.TestCase):
    def kernels(self, way: str, home: Path | None = None, *flags: str, **variables: str) -> list[list[str]]:
        variables = {"RIG_MS": with_predictions_at(0.01)} | ONLY_ASSEMBLY | variables
        run = RIG.call(f"{way} calls=2", LAYERS, "gfx942", "wait", home, flags, **variables)
        self.assertEqual([answer.status for answer in run.answers()], [0, 0, 0], run.errors[-2000:])
        return [answer.settled for answer in run.answers()]

    def test_every_way_runs_a_prediction_that_has_won_and_writes_no_perf_db(self) -> None:
        configs, home = predicted(LAYERS), RIG.new_home()
        defaults = self.kernels("find", None, "--no-configs")
        self.assertFalse(all(map(describes, configs, defaults)))
        self.assertEqual(self.kernels("find", RIG_MS=with_predictions_at(0.5)), defaults)
        for way in ("find", "find", "immediate", "find2", "saved"):
            for config, kernels in zip(configs, self.kernels(way, home), strict=True):
                self.assertTrue(describes(config, kernels), (way, config, kernels))
        self.assertEqual(list(home.rglob("*.udb.txt")), [])

    def test_a_tuned_entry_wins(self) -> None:
        home = RIG.new_home()
        database = write_perf_db([LAYERS[0]], home)
        tuned = "fwd,nhwc,fp16,0,1,32,64,32,16,64,4,1,1,1,1,0,0,0,0,0,1,8,1,1,1,4,1,32,1,8,2,1,1,4,1,32,0"
        database.write_text(f"{database.read_text().split(':')[0]}:{tuned}\n")
        self.assertFalse(describes(predicted(LAYERS)[0], ["_ex1_bt32x64x32_wt16x64x4_"]))
        self.assertTrue(describes(tuned, self.kernels("find", home)[0]))

    def test_the_default_serves_where_the_predicted_kernel_does_not_load(self) -> None:
        defaults, ours = self.kernels("find", None, "--no-configs"), self.kernels("find")
        broken = ",".join({name for names in ours for name in names} - {name for names in defaults for name in names})
        for way in ("find", "immediate", "find2"):
            self.assertEqual(self.kernels(way, RIG_FAIL_LOAD=broken), defaults, way)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
