"""Child processes that cannot hang a notebook or be left behind.

Each pipe gets a thread, because Windows cannot wait on pipes with `select`.
"""

import contextlib
import os
import queue
import shutil
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Self

from shelf.errors import ShelfError
from shelf.wire import reaper

Command = Sequence[str | os.PathLike[str]]
Folder = str | os.PathLike[str] | None

MAX_UNREAD = 32 * 1024 * 1024
STDERR_KEPT = 64 * 1024


class WireError(ShelfError):
    """A child would not start, ended, stayed silent or wrote something unusable."""


class Child:
    """A running program. `env` is added to our own environment, unless `inherit` is false."""

    def __init__(
        self, command: Command, env: Mapping[str, str] | None = None, cwd: Folder = None, inherit: bool = True
    ) -> None:
        if isinstance(command, str) or not command:
            raise WireError('A command is a list of words, such as [sys.executable, "server.py"].')
        environment = {**(os.environ if inherit else {}), **(env or {})}
        program, *arguments = [os.fspath(word) for word in command]
        if not os.path.dirname(program):  # On Windows, only `which` finds npx.cmd from "npx".
            program = shutil.which(program, path=environment.get("PATH")) or program
        pipe = subprocess.PIPE
        try:
            self.process = subprocess.Popen(
                [program, *arguments],
                env=environment,
                cwd=cwd,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                **reaper.OWN_GROUP,
            )
        except (OSError, ValueError) as error:
            raise WireError(
                f"Could not start {program!r}: {error}. "
                "The first word must be a program that exists, and each argument a word of its own."
            ) from None
        reaper.watch(self.process.pid)
        self.closed = self.flooded = False
        self.unread = bytearray()
        self._stderr = bytearray()
        self._stdout_ended = False
        self._arrived = threading.Condition()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._exited = threading.Event()  # Popen's own timeouts poll slowly.
        self._threads = [
            threading.Thread(target=self._await_exit, daemon=True),
            threading.Thread(target=self._feed, args=[self.process.stdin], daemon=True),
            threading.Thread(target=self._read_stdout, args=[self.process.stdout], daemon=True),
            threading.Thread(target=self._read_stderr, args=[self.process.stderr], daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def write(self, data: bytes) -> None:
        self._outbox.put(data)

    def close_stdin(self) -> None:
        self._outbox.put(None)

    def read_line(self, timeout: float) -> bytes | None:
        """The next line of stdout: b"" once it has ended, or None if no whole line came in time."""
        deadline, searched = time.monotonic() + timeout, 0
        with self._arrived:
            while not (end := self.unread.find(b"\n", searched) + 1) and not self._stdout_ended:
                searched = len(self.unread)
                if not self._arrived.wait(deadline - time.monotonic()):
                    return None
            if self.flooded:
                raise WireError(f"It wrote more than {MAX_UNREAD // 2**20} MiB at once, so it was stopped.")
            line = bytes(self.unread[: end or None])
            del self.unread[: len(line)]
            return line

    @property
    def stderr(self) -> str:
        return self._stderr.decode("utf-8", "replace").replace("\r\n", "\n")

    def wait(self, timeout: float) -> int | None:
        """The exit code, or None if it is still running after `timeout` seconds."""
        self._exited.wait(timeout)
        return self.process.returncode

    def close(self, patience: float = 1.0) -> int:
        """Shut down as MCP describes: close stdin, wait, terminate, wait, kill. Returns the exit code."""
        if not self.closed:
            self.closed = True
            self.close_stdin()
            try:
                if self.wait(patience) is None:
                    reaper.end_group(self.process.pid, gently=True)
                    self.wait(0.5)
            finally:
                reaper.end_group(self.process.pid)
                reaper.forget(self.process.pid)
            for thread in self._threads:
                thread.join(1)
        return self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_exit(self) -> None:
        self.process.wait()
        self._exited.set()

    def _feed(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:  # If the child has gone, reading will say so.
            for data in iter(self._outbox.get, None):
                stdin.write(data)
                stdin.flush()

    def _read_stdout(self, stdout: IO[bytes]) -> None:
        with stdout:
            while not self.flooded and (data := os.read(stdout.fileno(), 65536)):
                with self._arrived:
                    self.unread += data
                    self.flooded = len(self.unread) > MAX_UNREAD
                    self._arrived.notify_all()
        if self.flooded:
            reaper.end_group(self.process.pid)
        with self._arrived:
            self._stdout_ended = True
            self._arrived.notify_all()

    def _read_stderr(self, stderr: IO[bytes]) -> None:
        with stderr:
            while data := os.read(stderr.fileno(), 65536):
                self._stderr = (self._stderr + data)[-STDERR_KEPT:]


@dataclass(frozen=True)
class Finished:
    code: int | None  # None when it ran out of time.
    stdout: str
    stderr: str


def run(
    command: Command,
    stdin: str = "",
    timeout: float = 20,
    env: Mapping[str, str] | None = None,
    cwd: Folder = None,
    inherit: bool = True,
) -> Finished:
    """Run a program to its end, or until the time is up."""
    child = Child(command, env, cwd, inherit)
    try:
        child.write(stdin.encode("utf-8"))
        child.close_stdin()
        code = child.wait(timeout)
    finally:
        child.close(patience=0)
    return Finished(code, child.unread.decode("utf-8", "replace").replace("\r\n", "\n"), child.stderr)
