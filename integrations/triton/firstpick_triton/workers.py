"""The program's end of the workers, which compile rivals into Triton's cache. foreman.py is the other end."""

from __future__ import annotations

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time

from firstpick_triton import say
from firstpick_triton.call import Job
from firstpick_triton.foreman import IDLE_SECONDS
from firstpick_triton.shipping import ship

_LONGEST_WAIT_FOR_THE_END = 0.2


class Workers:
    """Jobs go by their digests. One that is neither pending nor failed is the program's to load: it is in Triton's
    cache, or else a worker could not tell, and the program compiles it as it would have without us."""

    def __init__(self) -> None:
        self._pending: set[str] = set()
        self._failures: dict[str, str | None] = {}
        self._foreman: subprocess.Popen[bytes] | None = None
        self._pipes = (-1, -1)
        self._folder = ""
        self._unread = b""
        self._is_broken = False
        self._submitted_at = 0.0

    def is_pending(self, digest: str) -> bool:
        return digest in self._pending

    def failure_of(self, digest: str) -> str | None:
        return self._failures.get(digest)

    def _start(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="firstpick-")
        (their_jobs, jobs), (results, their_results) = os.pipe(), os.pipe()
        self._pipes = jobs, results
        folders = [os.path.dirname(os.path.dirname(__file__)), *sys.path]
        path = os.pathsep.join(os.path.abspath(folder) for folder in folders)
        try:
            self._foreman = subprocess.Popen(
                [sys.executable, "-m", "firstpick_triton.foreman", self._folder],
                stdin=their_jobs,
                stdout=their_results,
                stderr=subprocess.DEVNULL,
                cwd=self._folder,
                env={**os.environ, "PYTHONPATH": path},
            )
        finally:
            os.close(their_jobs)
            os.close(their_results)

    def submit(self, jobs: dict[str, Job]) -> None:
        """The most promising first."""
        new = {each: job for each, job in jobs.items() if each not in self._pending and each not in self._failures}
        if not new or self._is_broken:
            return
        try:
            self.collect()  # or each end could wait for the other to read
            if not self._pending and time.monotonic() - self._submitted_at > IDLE_SECONDS / 2:
                self.stop()  # it may be about to end by itself
            if self._foreman is None:
                self._start()
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                ship((os.getcwd(), dict(os.environ), {each: vars(job) for each, job in new.items()}), file)
            os.write(self._pipes[0], json.dumps([file.name, list(new)]).encode() + b"\n")
            self._pending.update(new)
            self._submitted_at = time.monotonic()
        except Exception as error:
            self._failures.update(dict.fromkeys(new))
            if isinstance(error, OSError):
                self._break(repr(error))

    def _break(self, cause: str) -> None:
        self.stop()
        self._is_broken = True
        say(f"the workers have stopped, so the program compiles Triton's configurations itself: {cause}")

    def collect(self, block: bool = False) -> None:
        if self._foreman is None or not self._pending:
            return
        results = select.poll()
        results.register(self._pipes[1], select.POLLIN)
        if not results.poll(None if block else 0):
            return
        text = os.read(self._pipes[1], 1 << 20)
        if not text:
            self._break("their process has ended")
            return
        *lines, self._unread = (self._unread + text).split(b"\n")
        for digest, failure in map(json.loads, lines):
            self._pending.discard(digest)
            self._failures[digest] = failure

    def stop(self) -> None:
        """At once: what was being compiled is left for the next run."""
        if self._foreman is not None:
            with contextlib.suppress(OSError):
                os.killpg(self._foreman.pid, signal.SIGKILL)
            self._foreman.kill()  # it may not have its own group yet
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._foreman.wait(_LONGEST_WAIT_FOR_THE_END)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self.disown()

    def disown(self) -> None:
        if self._foreman is not None:
            self._foreman.returncode = 0  # or Python warns of a child that is still running
        for pipe in self._pipes:
            if pipe >= 0:
                os.close(pipe)
        self._foreman, self._pipes, self._folder, self._unread = None, (-1, -1), "", b""
        self._pending.clear()
