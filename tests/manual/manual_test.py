#!/usr/bin/env python3
"""Runs the manual's commands, and checks its flags and links. tests/README.md says how its blocks are marked."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path.cwd()
PROGRAM = ROOT / "cli/firstpick"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]\b(?!_)")
SCRIPTS_FLAGS = {"--update-golden", "--without-level-zero", "--full", "--benchmark"}
OTHER_PROGRAMS_FLAGS = SCRIPTS_FLAGS | {"--cflags", "--libs", "--config", "--env-file"}


def blocks(page: Path, language: str) -> list[str]:
    return [text for marked, text in FENCE.findall(page.read_text()) if marked == language]


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def helps(*words: str) -> Iterator[tuple[str, str]]:
    """Each command, with its --help."""
    text = subprocess.run([PROGRAM, *words, "--help"], capture_output=True, text=True, check=True).stdout
    yield " ".join(words), text
    listed = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        yield from helps(*words, name)


def furnish(folder: Path) -> None:
    """The reader's own files, as the manual names them."""
    (folder / "tools").mkdir()
    for name in ("firstpick", "tools/run"):
        (folder / name).write_text(f'#!/bin/sh\n"{PROGRAM}" "$@" || [ $? = 1 ]  # findings are no failure\n')
    (folder / "python").write_text('#!/bin/sh\n[ -z "$MIOPEN_ENABLE_LOGGING_CMD" ] || cat examples/decoder.log >&2\n')
    for name in ("firstpick", "tools/run", "python"):
        (folder / name).chmod(0o755)
    (folder / "examples").symlink_to(ROOT / "examples")
    shutil.copy(ROOT / "examples/decoder.log", folder / "run.log")
    sizes = (8, 16, 24, 40)
    (folder / "layers.txt").write_text("".join(f"gemm-{m}x{n}x16-1-NN-FP32\n" for m in sizes for n in sizes))
    for place in (".", "old", "new", "node1", "node2"):
        (folder / place).mkdir(exist_ok=True)
        shutil.copyfile(ROOT / "testdata/find_dbs/gfx942130.HIP.fdb.txt", folder / place / "gfx942130.HIP.fdb.txt")


def run(script: str, folder: Path) -> subprocess.CompletedProcess[str]:
    variables = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder), "MIOPEN_SYSTEM_DB_PATH": "/nonexistent"}
    command = ["bash", "-ec", script]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)


class Manual(unittest.TestCase):
    def test_commands_work_and_print_what_is_shown(self) -> None:
        count = 0
        for page in PAGES:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                furnish(folder)
                for script in blocks(page, "sh"):
                    result = run(script, folder)
                    self.assertEqual(result.returncode, 0, script + result.stderr)
                    count += 1
                for transcript in blocks(page, "console"):
                    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
                        pattern = re.escape(shown).replace(re.escape("...\n"), r"(?:.*\n)*")
                        self.assertRegex(run(command, folder).stdout, rf"\A{pattern}\Z", command)
                        count += 1
        self.assertGreater(count, 15)

    def test_every_block_says_whether_it_is_run(self) -> None:
        for page in PAGES:
            self.assertEqual(blocks(page, ""), [], page.name)

    def test_every_flag_exists(self) -> None:
        known = {flag for _, text in helps() for flag in FLAG.findall(text)} | OTHER_PROGRAMS_FLAGS
        for page in PAGES:
            self.assertEqual(set(FLAG.findall(page.read_text())) - known, set(), page.name)

    def test_every_command_has_an_example_and_a_place_in_the_reference(self) -> None:
        reference = (ROOT / "docs/reference.md").read_text()
        for command, text in helps():
            self.assertRegex(text, rf"(?s)Example.*firstpick {command}")
            self.assertIn(f"`{command}", reference)

    def test_links_lead_somewhere(self) -> None:
        linked = set()
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
                target = Path(os.path.normpath(page.parent / path)) if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}")
                if page == PAGES[0]:
                    linked.add(target)
        self.assertEqual(set(PAGES[1:]) - linked, set(), "the README lists every page")


if __name__ == "__main__":
    unittest.main()
