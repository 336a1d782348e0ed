"""Tests `firstpick exec` on the rig. `tests/rig/check` runs it."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import figures
from rig import UNITS, Problem, Rig, Run, random_problems

RIG = Rig(*map(Path, sys.argv[1:4]))
LIBRARIES = RIG.firstpick.parent.parent / "lib/firstpick"

LAYER = Problem(2, 64, 64, 56, 3)
LAYERS = [
    replace(problem, direction=direction)
    for direction in range(3)
    for problem in [
        LAYER,
        Problem(8, 256, 128, 28, 1, type="FP32"),
        Problem(4, 3, 64, 224, 7, 2, type="FP32"),
        Problem(4, 128, 128, 28, 3, groups=4),
        Problem(4, 64, 128, 28, 3, channels_last=True),
        Problem(1, 16, 32, 12, 3, dims=3, type="BF16"),
    ]
]
WAYS = ["find", "benchmark exhaustive=1", "immediate", "find2", "saved"]


def kernels_of(solvers: list[int], problems: list[Problem], device: str) -> list[list[str]]:
    """What stock MIOpen launches for each problem when it is told the solver."""
    kernels: dict[Problem, list[str]] = {}
    for solver in set(solvers):
        chosen = [problem for problem, each in zip(problems, solvers, strict=True) if each == solver]
        answers = RIG.call(f"immediate solver={solver}", chosen, device, None).answers()
        kernels.update(zip(chosen, (answer.ran for answer in answers), strict=True))
    return [kernels[problem] for problem in problems]


def first_picks(problems: list[Problem], device: str, *flags: str) -> list[int]:
    """The first of `rank`, unless it is naive, or needs compiling and another that does not is nearly as fast."""
    picks = []
    for ranked in RIG.rank(problems, device, *flags):
        solutions = [s for s in ranked if "Naive" not in s["solver"]] or ranked
        first = solutions[0]
        ready = next((s for s in solutions if not s["needs_compile"]), first)
        is_near = ready["time_ms"] <= max(1.25 * first["time_ms"], first["time_ms"] + 0.01)
        picks.append((ready if is_near else first)["id"])
    return picks


class Case(unittest.TestCase):
    def ran(self, run: Run) -> list[list[str]]:
        """The kernels of each run call, all of which must have worked."""
        self.assertEqual((run.status, {answer.status for answer in run.answers()}), (0, {0}), run.errors[-2000:])
        return [answer.ran for answer in run.answers()]

    def assert_says(self, run: Run, *patterns: str) -> None:
        messages = [message for message in run.messages() if "in the background" not in message]
        self.assertEqual(len(messages), len(patterns), messages)
        for message, pattern in zip(messages, patterns, strict=True):
            self.assertRegex(message, pattern)


class Picks(Case):
    def test_every_way_launches_the_first_pick_and_nothing_else(self) -> None:
        for device in UNITS:
            expected = kernels_of(first_picks(LAYERS, device), LAYERS, device)
            for way in (f"{way} {option}" for way in WAYS for option in ("", "transposed=1", "dlsym=1")):
                with self.subTest(device=device, way=way):
                    run = RIG.call(way, LAYERS, device, "predict")
                    self.assertEqual(self.ran(run), expected)
                    self.assertFalse(any(answer.searched for answer in run.answers()))
                    self.assert_says(run, rf"^{len(LAYERS)} problems seen, \d+ searches avoided, 0 solvers timed$")
                    self.assertNotIn("MIOpen", run.errors)

    def test_miopen_driver_launches_the_first_pick(self) -> None:
        for device in UNITS:
            [expected] = kernels_of(first_picks([LAYER], device), [LAYER], device)
            run = RIG.run(["MIOpenDriver", *LAYER.command().split(), "-V", "0", "-i", "1"], device, "predict")
            self.assertEqual((run.status, run.traced("launch")), (0, expected))
            self.assert_says(run, "^1 problem seen, 1 search avoided, 0 solvers timed$")

    def test_migraphx_launches_the_first_pick(self) -> None:
        problem, model = replace(LAYER, type="FP32"), RIG.new_home() / "conv.onnx"
        model.write_bytes(problem.onnx())
        for device in UNITS:
            [expected] = kernels_of(first_picks([problem], device), [problem], device)
            run = RIG.run(["migraphx-driver", "run", "--gpu", str(model)], device, "predict")
            self.assertEqual((run.status, run.traced("launch")), (0, expected), run.errors[-2000:])
            self.assert_says(run, "^1 problem seen, 1 search avoided, 0 solvers timed$")

    def test_a_solver_that_the_library_refuses_is_never_run(self) -> None:
        # Without an assembler MIOpen offers no Winograd solver. No rule knows that, nor does the workspace query check.
        self.assertIn("Sp3Asm", str(self.ran(RIG.call("find", [LAYER], "gfx1100", "predict"))))
        command = ["env", "MIOPEN_EXPERIMENTAL_GCN_ASM_PATH=/bin/false", "call", "find"]
        run = RIG.run(command, "gfx1100", "verify", text=LAYER.line())
        self.assertTrue(self.ran(run)[0])
        self.assertNotIn("Sp3Asm", run.errors)

    def test_the_version_is_the_librarys(self) -> None:
        run = RIG.call("find", [LAYER], "gfx1100", "verify", RIG_VERSION="9.1.0")
        self.assertEqual(run.answers(), RIG.call("find", [LAYER], "gfx1100", None).answers())
        self.assert_says(run, "MIOpen 9.1 is not a known version")
        # The rules of 3.6 admit solvers that this library has never heard of.
        run = RIG.call("benchmark", LAYERS, "gfx942", "verify", RIG_VERSION="3.6.0")
        self.ran(run)
        self.assert_says(run, "problems seen")

    def test_the_callers_limits_hold(self) -> None:
        for option, flags in [("workspace=0", ["--max-workspace", "0"]), ("deterministic=1", ["--deterministic"])]:
            expected = kernels_of(first_picks(LAYERS, "gfx942", *RIG.library(), *flags), LAYERS, "gfx942")
            for way in ("find", "find2"):
                with self.subTest(way=way, option=option):
                    self.assertEqual(self.ran(RIG.call(f"{way} {option}", LAYERS, "gfx942", "predict")), expected)

    def test_miopens_variables_hold(self) -> None:
        run = RIG.call("find", LAYERS, "gfx1100", "verify", MIOPEN_DEBUG_CONV_WINOGRAD="0")
        self.ran(run)
        self.assertNotIn("Sp3Asm", run.errors)
        self.assert_says(RIG.call("find", LAYERS, "gfx1100", "verify", MIOPEN_FIND_MODE="FAST"), " 0 solvers timed")
        run = RIG.call("find", [LAYER], "gfx1100", "verify", MIOPEN_FIND_ENFORCE="DB_UPDATE")
        self.assert_says(run, "MIOPEN_FIND_ENFORCE asks for MIOpen's own search")
        self.assertIn("naive", " ".join(run.answers()[0].searched))

    def test_the_users_record_holds_and_stays_as_it_is(self) -> None:
        home = RIG.new_home()
        stock = self.ran(RIG.call("find", [LAYER], "gfx1100", None, home, RIG_MS="Sp3Asm=9,naive=9,rocblas=0.02"))
        [database] = home.glob(".config/miopen/*.ufdb.txt")
        record = database.read_bytes()
        run = RIG.call("benchmark", [LAYER, replace(LAYER, type="FP32")], "gfx1100", "verify", home)
        self.assertEqual((self.ran(run)[:1], run.answers()[0].searched), (stock, []))
        self.assertEqual(database.read_bytes(), record)

    def test_what_is_unexpected_is_passed_on_and_said_once(self) -> None:
        problems = [Problem(2, 16, 32, size, 3, dims=3) for size in (8, 12)]
        for option, cause in [("gaps=1", "layout"), ("alpha=2", "alpha")]:
            run = RIG.call(f"find {option}", problems, "gfx942", "predict")
            stock = RIG.call(f"find {option}", problems, "gfx942", None)
            for ours, theirs in zip(run.answers(), stock.answers(), strict=True):
                self.assertIn(ours.status, (0, theirs.status))
            self.assertEqual(sum(cause in message for message in run.messages()), 1)


class LiveLibrary(Case):
    def test_a_settled_program_is_never_much_slower_than_on_stock_miopen(self) -> None:
        """An older version's number hides solvers from the rules, and every kernel takes a random time."""
        ratios = []
        for seed in range(int(os.environ.get("FIRSTPICK_TEST_CASES", "10"))):
            choose = random.Random(seed).choice
            device = choose(["gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1150", "gfx1201"])
            claimed = choose(["2.20.0", "3.0.0", "3.1.0", "3.3.0", "3.4.0", "3.5.1", "3.6.0"])
            problems = random_problems(12, seed)
            variables = {"RIG_SEED": str(seed), "RIG_VERSION": claimed, "RIG_MS": "naive=20"}
            stock = RIG.call("find calls=1", problems, device, None, **variables).answers()
            way = "find calls=3 graph=1" if seed % 3 == 2 else "find calls=20000"
            ours = RIG.call(way, problems, device, "verify", **variables).answers()
            for problem, mine, theirs in zip(problems, ours, stock, strict=True):
                if theirs.status == 0:
                    self.assertEqual(mine.status, 0, (seed, problem))
                    ratios.append((mine.settled_ms / theirs.settled_ms, seed, device, claimed, problem.line()))
        slower = sorted(case for case in ratios if case[0] > 1.05)
        print(
            f"{len(slower)} of {len(ratios)} are over 5% slower, at worst {max(ratios)[0]:.2f} times", file=sys.stderr
        )
        self.assertLessEqual(len(slower), len(ratios) / 100, slower)
        self.assertLessEqual(max(ratios)[0], 1.5, slower)

    def test_a_solver_that_the_rules_do_not_expect_goes_before_the_naive_one(self) -> None:
        problem = [Problem(1, 256, 128, 2048, 3)]
        device = "gfx1150" if RIG.version() == "3.4.0" else "gfx1201"
        for policy in ("predict", "verify"):
            [kernels] = self.ran(RIG.call("find", problem, device, policy, RIG_VERSION="3.1.0"))
            self.assertIn("Sp3Asm", str(kernels))

    def test_a_veto_holds_against_the_library_and_hips_version_tells_its_release(self) -> None:
        problem = [Problem(8, 32, 128, 48, 3, 3)]
        fast = {"RIG_MS": "v4r1=0.001", "RIG_VERSION": "3.5.1"}
        self.assertIn("v4r1", str(self.ran(RIG.call("benchmark", problem, "gfx1030", None, **fast))))
        for hip, runs in [("70100000", True), ("71300000", False)]:
            run = RIG.call("benchmark", problem, "gfx1030", "wait", RIG_HIP=hip, **fast)
            self.assertEqual("v4r1" in str(self.ran(run)), runs)

    def test_a_veto_that_leaves_only_the_naive_solver_is_explained_once(self) -> None:
        problems = [Problem(n, 64, 64, 128, 3, type="BF16", dilation=2) for n in (2050, 2051)]
        run = RIG.call("find", problems, "gfx1100", "verify", RIG_VERSION="3.1.0")
        self.assertEqual(["naive" in kernel for [kernel] in self.ran(run)], [True, True])
        self.assert_says(run, "^GemmFwdRest is vetoed .* offset overflows.* It would run where", "^2 problems seen")

    def test_each_question_to_the_second_process_has_a_new_time_stamp(self) -> None:
        """A MIOpen later than the rig's reads a database again only then."""
        stamps = []
        for problems in ([LAYER], [LAYER, replace(LAYER, n=3)]):
            home, text = RIG.new_home(), "".join(f"{problem.line()}\n" for problem in problems)
            # The second process ends with the program, so that is stopped after its last answer.
            program = f"TMPDIR={home} sh -c 'echo $$; exec call find signal={signal.SIGSTOP:d}'"
            look = f"read id; head -n {len(problems)} >&2; cat {home}/firstpick-*/*.ufdb.txt.time; kill -9 $id"
            stamps.append(int(RIG.run(["sh", "-c", f"{program} | ({look})"], "gfx1100", "wait", text=text).output))
        self.assertNotEqual(*stamps)
        self.assertGreater(min(stamps), time.time_ns())

    def test_miopens_own_tuning_is_left_to_it(self) -> None:
        # In this mode MIOpen 3.5.1 times every solver in some runs, and only its first guess in others.
        run = RIG.call("find", [LAYER], "gfx1201", "verify", MIOPEN_FIND_MODE="7")
        self.assertIn("MIOpen's own tuning", run.messages()[0])
        self.assertTrue(run.answers()[0].searched)
        if RIG.version() == "3.5.1":
            run = RIG.call("find tuning=2", [LAYER], "gfx1201", "verify")
            self.assertIn("MIOpen's own tuning", run.messages()[0])
            self.assertIn("naive", " ".join(run.answers()[0].searched))


class Verify(Case):
    def test_it_finds_the_faster_solver_and_the_next_run_times_nothing(self) -> None:
        for device in ("gfx1100", "gfx942"):
            [predicted] = self.ran(RIG.call("find", [LAYER], device, "predict"))
            times = ",".join(["naive=90", *(f"{kernel[:60]}=50" for kernel in predicted if "transpose" not in kernel)])
            for way in ("find", "benchmark", "immediate", "find2", "find2 lend=1"):
                with self.subTest(device=device, way=way):
                    home, way = RIG.new_home(), f"{way} calls=5000"
                    first, second = (RIG.call(way, [LAYER], device, "verify", home, RIG_MS=times) for _ in range(2))
                    settled = first.answers()[0].settled
                    self.assertNotEqual(settled, predicted)
                    self.assertEqual((self.ran(second), second.answers()[0].settled), ([settled], settled))
                    self.assert_says(second, " 0 solvers timed")

    def test_wait_settles_at_the_first_call(self) -> None:
        for way in ("find", "immediate", "find2"):
            run = RIG.call(f"{way} calls=1", [LAYER], "gfx1100", "wait", RIG_MS="Sp3Asm=50,naive=90")
            self.assertIn("rocblas", run.answers()[0].settled)

    def test_it_times_nothing_that_does_not_recur(self) -> None:
        for run in [
            RIG.call("benchmark calls=4", LAYERS, "gfx1100", "verify"),
            RIG.call("immediate calls=4", LAYERS, "gfx1100", "verify"),
        ]:
            self.ran(run)
            self.assert_says(run, " 0 solvers timed")

    def test_a_graph_gets_the_faster_solver(self) -> None:
        """The rig aborts a program that waits for the device or allocates during a capture."""
        times = "Sp3Asm=50,naive=90"
        for way in (
            "find calls=3 graph=1",
            "immediate calls=1 graph=2",
            "find2 calls=1 graph=2",
            "find calls=5000 graph=3",
        ):
            with self.subTest(way=way):
                home = RIG.new_home()
                first, second = (RIG.call(way, [LAYER], "gfx1100", "verify", home, RIG_MS=times) for _ in range(2))
                self.ran(first)
                self.assertEqual(
                    {tuple(first.answers()[0].settled[-1:]), tuple(self.ran(second)[0][-1:])}, {("rocblas",)}
                )
                self.assert_says(second, " 0 solvers timed")

    def test_a_graph_on_a_full_device_gets_it_in_the_next_run(self) -> None:
        home, variables = RIG.new_home(), {"RIG_MS": "Sp3Asm=50,naive=90", "RIG_FULL": "1"}
        runs = [RIG.call("find calls=3 graph=1", [LAYER], "gfx1100", "verify", home, **variables) for _ in range(2)]
        self.assert_says(runs[0], "the next run times it", " 0 solvers timed")
        self.assertEqual(["rocblas" in run.answers()[0].settled for run in runs], [False, True])

    def test_processes_that_measure_at_once_lose_nothing(self) -> None:
        home = RIG.new_home()
        shares = [[replace(problem, n=n) for problem in LAYERS] for n in (1, 2, 3, 4)]
        with ThreadPoolExecutor(len(shares)) as pool:
            runs = list(pool.map(lambda share: RIG.call("find", share, "gfx1100", "wait", home), shares))
        self.assertGreater(sum(int(n) for run in runs for n in re.findall(r"(\d+) solvers timed", run.errors)), 20)
        self.assert_says(RIG.call("find", sum(shares, []), "gfx1100", "wait", home), " 0 solvers timed")

    def test_an_earlier_releases_folder_counts_stays_as_it_is_and_heals(self) -> None:
        home = RIG.new_home()
        stem = home / f".cache/firstpick/measured/gfx1100_48.HIP.{RIG.version().replace('.', '_')}_firstpick"
        stem.parent.mkdir(parents=True)
        key, algorithm = "64-56-56-3x3-64-56-56-{}-1x1-1x1-1x1-0-NCHW-FP16-F", "miopenConvolutionFwdAlgo"
        record = f"=GemmFwdRest:0.1,3612672,{algorithm}GEMM;ConvWinoFuryRxS<2-3>:9,2048,{algorithm}Winograd\n"
        times = Path(f"{stem}.ufdb.txt")
        times.write_text(text := "".join(key.format(n) + record for n in range(1, 86_001)))
        Path(f"{stem}.failed").write_text(f"{int(time.time())} GemmFwdRest {key.format(3)}\n")
        flags = ["--no-calibrate"]
        run = RIG.call("find calls=5000", [LAYER, replace(LAYER, n=3)], "gfx1100", "verify", home, flags)
        self.assertEqual(["rocblas" in kernels for kernels in self.ran(run)], [True, False])
        self.assertNotIn("rocblas", run.answers()[0].settled)

        RIG.call("find", [replace(LAYER, c=c) for c in range(100, 300)], "gfx1100", "wait", home, flags)
        written = sum(path.stat().st_size for path in home.glob(".cache/firstpick/miopen/*/*"))
        print(f"202 problems wrote {written} bytes", file=sys.stderr)
        self.assertLess(written, 1e6)
        self.assertEqual(times.read_text(), text)

    def test_a_database_that_it_has_not_learned_is_learned_in_the_background(self) -> None:
        problems = [replace(LAYER, c=channels) for channels in range(32, 72)]
        for flags in ((), ("--no-calibrate",)):
            home = RIG.new_home()
            RIG.call("find", problems, "gfx1100", None, home, RIG_MS="Fury=5")
            self.ran(RIG.call("find", [LAYER], "gfx1100", "predict", home, flags))
            for _ in range(10 if flags else 600):
                if learned := list(home.glob(".cache/firstpick/calibration/*.sources")):
                    break
                time.sleep(0.1)
            self.assertEqual(bool(learned), not flags)


class Failures(Case):
    def test_a_pick_that_does_not_compile_gives_way_and_is_remembered(self) -> None:
        problems = [replace(LAYER, size=size) for size in (56, 64, 72)]
        for way in WAYS:
            with self.subTest(way=way):
                home = RIG.new_home()
                runs = [RIG.call(way, problems, "gfx1100", "predict", home, RIG_FAIL_COMPILE="Wino") for _ in range(3)]
                self.assertNotIn("Sp3Asm", str(self.ran(runs[0])))
                self.assertRegex(runs[0].messages()[0], "Wino.* failed to compile")
                self.assertEqual(len(runs[0].traced("compile")), len(runs[0].messages()) - 1)
                self.assertNotIn("naive", str(self.ran(runs[1])))
                # At first, immediate mode has only the workspace of its pick, and cannot try every other solver.
                settled = runs[2] if way == "immediate" else runs[1]
                self.assertFalse(set(runs[0].traced("compile")) & set(settled.traced("compile")))

    def test_a_saved_solution_that_fails_has_a_substitute_that_runs(self) -> None:
        for way in ("find2", "saved"):
            [kernels] = self.ran(RIG.call(way, [LAYER], "gfx1100", "predict", RIG_FAIL_LAUNCH="Fury"))
            self.assertTrue(kernels)
            run = RIG.call(way, [LAYER], "gfx1100", "predict", RIG_FAIL_LAUNCH="Sp3Asm,rocblas,naive")
            self.assertNotEqual(run.answers()[0].status, 0)

    def assert_no_new_failures(self, jobs: list[tuple[str, str, int, str, dict[str, str]]]) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = pool.map(lambda job: figures.new_failures(RIG, *job[:4], **job[4]), jobs)
            for job, failures in zip(jobs, results, strict=True):
                self.assertEqual(failures.broken, [], job)
                self.assertGreater(failures.working, job[2] / 4, job)

    def test_no_random_problem_fails_that_works_without_us(self) -> None:
        shares = [("find", 600, "verify"), ("benchmark transposed=1", 200, "wait"), ("immediate", 500, "predict")]
        shares += [("saved", 300, "predict"), ("find2 lend=1", 200, "verify")]
        self.assert_no_new_failures([(device, *share, {}) for device in UNITS for share in shares])

    def test_no_injected_failure_breaks_a_call_that_works_without_us(self) -> None:
        faults = [
            {"RIG_FAIL_LOAD": "Sp3Asm,igemm"},
            {"RIG_FAIL_LAUNCH": "Sp3Asm,igemm,naive"},
            {"RIG_FAIL_LAUNCH": "rocblas"},
            {"FIRSTPICK_CACHE": "/dev/null/cache"},
        ]
        ways = [("find", "predict"), ("find", "wait"), ("immediate", "predict"), ("find2", "predict")]
        self.assert_no_new_failures([(d, way, 40, policy, f) for d in UNITS for way, policy in ways for f in faults])

    def test_a_damaged_installation_leaves_the_program_working(self) -> None:
        for part, message in [("libfirstpick_miopen_picker.so", "left alone"), ("firstpick-ask-miopen", "not answer")]:
            prefix = RIG.new_home() / "with space"
            shutil.copytree(RIG.firstpick.parent.parent, prefix, ignore=shutil.ignore_patterns(part))
            run = replace(RIG, firstpick=prefix / "bin/firstpick").call("find", LAYERS[:6], "gfx1100", "wait")
            self.ran(run)
            self.assertIn(message, run.messages()[0])


class Process(Case):
    def test_threads_devices_and_a_fork_each_get_their_picks(self) -> None:
        run = RIG.call("find threads=4 devices=2 fork=1", LAYERS, "gfx1100,gfx942", "predict")
        self.assertEqual(len(self.ran(run)), 6 * len(LAYERS))
        self.assert_says(run, f"^{len(LAYERS)} problems seen", f"^{2 * len(LAYERS)} problems seen")
        radeon, instinct = (RIG.call("find", LAYERS, d, "predict").traced("launch") for d in ("gfx1100", "gfx942"))
        self.assertCountEqual(run.traced("launch"), 4 * radeon + 2 * instinct)
        self.ran(RIG.call("benchmark threads=4 devices=2 fork=1", LAYERS, "gfx1100,gfx942", "wait", RIG_TRACE=""))

    def test_only_miopens_symbols_are_exported(self) -> None:
        def exported(path: Path) -> set[str]:
            listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
            return {line.split()[-1].partition("@")[0] for line in listing.splitlines()}

        miopen = exported(RIG.root / "usr/lib/x86_64-linux-gnu/libMIOpen.so.1")
        self.assertEqual(exported(LIBRARIES / "libfirstpick_miopen.so") - miopen, set())
        self.assertEqual(exported(LIBRARIES / "libfirstpick_miopen_dlsym.so"), {"dlsym"})
        self.assertEqual(exported(LIBRARIES / "libfirstpick_miopen_picker.so"), {"FirstpickStartPicker"})

    def test_the_report_has_the_calls_of_every_process(self) -> None:
        page = RIG.new_home() / "run.html"
        lines = [f"echo {problem.line()} | call find repeat=1200" for problem in (LAYER, replace(LAYER, k=136))]
        run = RIG.run(["sh", "-c", ";".join(lines)], "gfx942", "predict", flags=["--report", str(page)])
        self.assert_says(run, "^1 problem seen", "^1 problem seen")
        text = re.sub("<[^>]*>", " ", page.read_text())
        self.assertIn("136", text)
        self.assertIn("2,402", text)

    def test_a_signal_loses_neither_the_summary_nor_the_report(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            # A background job starts with SIGINT ignored, and would pass that on.
            self.addCleanup(signal.signal, number, signal.signal(number, signal.SIG_DFL))
            page = RIG.new_home() / "run.html"
            run = RIG.call(
                f"find signal={number:d}", [replace(LAYER, k=136)], "gfx942", "verify", None, ["--report", str(page)]
            )
            self.assertEqual(run.status, -number)
            self.assert_says(run, "^1 problem seen, 1 search avoided")
            self.assertIn("136", page.read_text())


class Cost(Case):
    """Compilations and launches are what the time goes to. The benchmark has the times themselves."""

    def test_new_shapes_compile_less_than_stock_and_no_more_than_fast(self) -> None:
        runs = {setup: figures.cold_start(RIG, "gfx1100", setup) for setup in figures.SETUPS}
        compiled = {setup: len(run.traced("compile")) for setup, run in runs.items()}
        for policy in ("predict", "verify"):
            self.assertEqual(len(self.ran(runs[policy])), 20)
            self.assertLess(compiled[policy], compiled["stock"], compiled)
            self.assertNotIn("naive", str(runs[policy].traced("compile")))
            self.assertEqual([line for line in runs[policy].traced("launch") if "naive" in line], [])
        self.assertLessEqual(max(compiled["predict"], compiled["verify"]), compiled["FAST"], compiled)

    def test_the_picks_are_better_than_those_of_fast(self) -> None:
        database = Path(os.environ.get("FIRSTPICK_DATA", "")) / "system/gfx942130.HIP.fdb.txt.bz2"
        if not database.exists():
            self.skipTest("there are no measurements in FIRSTPICK_DATA")
        picks = figures.quality_of_picks(RIG, "gfx942", database, 500)
        self.assertLess(picks["predict"].regret, picks["FAST"].regret)
        self.assertLessEqual(picks["predict"].unlisted, picks["FAST"].unlisted)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]], verbosity=2)
