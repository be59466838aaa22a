"""Tells that a learner's server will not answer, without waiting to see.

The server is given a stdin that puts a mark on stdout before each read. A server with one thread, which has read all
that we sent and wants more, can write nothing until we do. So a reply that has not come before that mark never will.
A server that has other threads, or opens stdin for itself, makes no marks and gets the usual timeout.
An endless loop shows in the processor time that it uses, which a busy machine does not inflate as it does a wait.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from shelf.findings import Finding
from shelf.wire.client import Silence
from shelf.wire.probe.faults import finding, quote
from shelf.wire.probe.pipe import Pipe
from shelf.wire.transcript import Line

PATIENCE = 4  # Seconds for a reply.
NEVER_LEFT = 86  # The exit code of a server that went on reading after stdin had ended.
SPINNING = 87  # And of one that had used a second of processor time. A sound one needs a fiftieth of that.
MARK = re.compile(rb"\0read (\d+)\r?\n\Z")
RUN_PARTS = f"""
import _thread, io, os, sys, threading, time

def watch_processor(start):
    while time.process_time() - start < 1:
        time.sleep(0.05)
    os._exit({SPINNING})

_thread.start_new_thread(watch_processor, (time.process_time(),))  # `threading` does not count this one.

class Watched(io.RawIOBase):
    taken = ends = 0

    def readable(self):
        return True

    def fileno(self):
        return 0

    def readinto(self, buffer):
        if threading.active_count() == 1 and not self.ends:
            os.write(1, b"\\0read %d\\n" % self.taken)
        data = os.read(0, len(buffer))
        buffer[: len(data)] = data
        self.taken += len(data)
        self.ends += not data
        if self.ends > 100:
            os._exit({NEVER_LEFT})
        return len(data)

sys.stdin = watched = io.TextIOWrapper(io.BufferedReader(Watched()), sys.stdin.encoding, sys.stdin.errors)
names = dict(__name__="__main__")
for part in sys.argv[1:]:
    exec(compile(open(part, "rb").read(), part, "exec"), names)
"""


class WatchedPipe(Pipe):
    """A client of the server that these files make. They stay apart, so that line numbers hold."""

    def __init__(self, files: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        command = [sys.executable, "-S", "-c", RUN_PARTS, *files]
        super().__init__(command, {"PYTHONUNBUFFERED": "", **(env or {})}, None, PATIENCE)
        self.sent, self.taken = 0, -1  # In bytes. `taken` is what the latest mark says.
        self.idle, self.unfinished = False, b""

    def send(self, message: Any) -> None:
        super().send(message)
        self.sent += len(self.transcript[-1].data)

    def receive(self, timeout: float | None = None) -> Line:
        while self.taken != self.sent:
            line = super().receive(timeout)
            if not (mark := MARK.search(line.data)):
                return line
            self.transcript.pop()
            self.taken, self.unfinished = int(mark[1]), line.data[: mark.start()]
            self.child.unread[:0] = self.unfinished  # It may finish that line later.
        self.idle = True
        raise Silence("The server is waiting for another line.")

    def hang_up(self, patience: float) -> bool:
        exited = super().hang_up(patience)
        self.transcript[:] = [line for line in self.transcript if not MARK.search(line.data)]
        return exited and self.close() != NEVER_LEFT

    def why_ended(self, step: str) -> Finding:
        if self.close() == SPINNING:
            return finding("silent", f"It kept working, but did not answer {step}.")
        return super().why_ended(step)

    def why_silent(self, step: str) -> Finding:
        if not self.idle:
            return super().why_silent(step)
        if self.unfinished:
            return finding("no-newline", f"Its reply to {step} has no newline after it: {quote(self.unfinished)}")
        heard = len(self.transcript)
        self.hang_up(self.timeout)
        if self.transcript[heard:]:
            return finding("not-flushed", f"Its reply to {step} came only after its stdin was closed.")
        return finding("silent", f"It went back to reading stdin, and never answered {step}.")
