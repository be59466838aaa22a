"""What can go wrong with a pipe: bytes that are no message, silence, and a server that dies."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import PureWindowsPath

from shelf.findings import Finding
from shelf.wire.client import Client, Silence
from shelf.wire.probe.faults import Fault, finding, quote
from shelf.wire.process import Command, Folder, WireError, run
from shelf.wire.transcript import Line

FRAMED = "It expects a `Content-Length` header before each message, so it and the client wait for each other."
LAST_LOOK = 3  # Seconds to wait for a silent server's exit, or for a second opinion.
MAX_LEFTOVERS = 1000
RUNNERS = {".py": "python", ".js": "node", ".mjs": "node"}
FIND_MODULE = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
LIBRARY = re.compile(r"^<frozen |[/\\](lib(64)?[/\\]python3[^/\\]*|Lib|site-packages|dist-packages)[/\\]")


def is_message(line: Line) -> bool:
    """A log may be JSON too, and may even have a key named `error`."""
    return line.kind not in ("other", "batch") and bool(line.message.keys() & {"jsonrpc", "id"})


def check_bytes(line: Line) -> Finding:
    """Look at a line that is not JSON-RPC. Raises Fault if it was meant to be a reply, since no other will come."""
    data = line.data.strip()
    if not data:
        return finding("stdout-noise", "It wrote a blank line to stdout, and a client parses every line as JSON.")
    if data.lower().startswith((b"content-length:", b"content-type:")):
        raise Fault("content-length", f"It wrote the header {quote(data)}. A client waits for a line of JSON.")
    if re.match(rb'"(jsonrpc": ?"2.0|result": ?{)', data):
        raise Fault("multi-line", "It spread a message over several lines. A client parses each line alone.")
    if re.match(rb'(\xff\xfe)?{\x00|{\s*"(jsonrpc|id|result|error)"', data) and not is_utf8(data):
        raise Fault("wrong-encoding", f"It wrote a message that is not UTF-8: {quote(data)}")
    if isinstance(line.message, dict) and "jsonrpc" in line.message:
        raise Fault("bad-shape", f"A reply needs `result` or `error`, and this has neither: {quote(data)}")
    if (start := data.find(b"{")) > 0 and Line("server", data[start:]).is_reply and not data.startswith(b"\xef\xbb"):
        raise Fault("stdout-noise", f"It wrote {quote(data[:start])} to stdout, on the same line as a reply.")
    if re.match(rb"""(\xef\xbb\xbf|b'|")?{.*jsonrpc""", data) and re.search(rb"result|error", data):
        raise Fault("not-json", f"It wrote a reply that is not one JSON object: {quote(data)}")
    return finding("stdout-noise", f"It wrote {quote(data)} to stdout, and a client parses every line as JSON.")


def is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode("utf-8") == data and b"\0" not in data


class Pipe(Client):
    """A client that can also say why a server failed it."""

    def __init__(self, command: Command, env: Mapping[str, str], cwd: Folder, timeout: float) -> None:
        try:
            super().__init__(command, env, cwd, timeout)
        except WireError as error:
            runner = RUNNERS.get(os.path.splitext(command[0])[1]) if command else None
            tip = f" That is a script, so put `{runner}` in front of it." if runner else ""
            raise Fault("cannot-start", f"{error}{tip}") from None
        self.command, self.env, self.cwd = command, env, cwd

    def hang_up(self, patience: float) -> bool:
        """Close stdin, and say whether the server then exits. What it wrote on the way joins the transcript."""
        self.child.close_stdin()
        exited = self.child.wait(patience) is not None
        self.child.close(patience=0)
        with contextlib.suppress(WireError):
            for _ in range(MAX_LEFTOVERS):
                Client.receive(self, 0)
        return exited

    def diagnose(self, error: WireError, step: str) -> Finding:
        if self.child.flooded:
            return finding("stdout-noise", "It flooded stdout, and was stopped.")
        if isinstance(error, Silence):  # It may have died, and left a child of its own holding the pipe open.
            return self.why_silent(step) if self.child.process.poll() is None else self.why_ended(step)
        return self.why_ended(step) if self.child.closed else finding("bad-shape", quote(str(error), 300)[1:-1])

    def why_silent(self, step: str) -> Finding:
        if Line("server", waiting := bytes(self.child.unread)).is_reply:
            return finding("no-newline", f"Its reply to {step} has no newline after it: {quote(waiting)}")
        request = next(line for line in reversed(self.transcript) if line.sender == "client" and line.kind == "request")
        heard, answered = len(self.transcript), any(line.is_reply for line in self.transcript)
        self.hang_up(min(self.timeout, LAST_LOOK))
        late = b"".join(line.data for line in self.transcript[heard:])
        if b"content-length:" in late.lower() or (not answered and not late and self.wants_headers()):
            return finding("content-length", FRAMED)
        # A slow starter also answers late. Unlike one that holds its replies back, it is no quicker if stdin ends.
        if b'"id"' in late and (answered or '"id"' in self.try_again(request.data)):
            return finding("not-flushed", f"Its reply to {step} came only after its stdin was closed.")
        return finding(
            "silent", f"It kept running, but did not answer {step} in {self.timeout:g} s.{self.last_words()}"
        )

    def why_ended(self, step: str) -> Finding:
        stderr = self.child.stderr
        if re.search(r"No module named 'mcp\.\w|cannot import name '\w+' from 'mcp\b", stderr):
            if re.search(r"fastmcp|FastMCP|McpError", stderr):
                return finding("old-sdk", "It was written for version 1 of the `mcp` SDK, and version 2 is installed.")
            said = f"It was written for another version of `mcp`.{self.last_words()}"
            return finding("missing-module", f"{said} The command starts {quote(self.program, 500)}.")
        if missing := re.search(r"(?:No module named|Cannot find (?:module|package)) '?([^'\n]+)", stderr):
            said = f"It needs {quote(missing[1])}, which was not found. The command starts {quote(self.program, 500)}."
            if missing[0].startswith("No module") and self.our_python_has(missing[1]):
                said += f" The Python that runs this probe has that module: {quote(sys.executable, 500)}."
            return finding("missing-module", said)
        if re.search(r"Unicode(En|De)codeError", stderr):
            return finding("wrong-encoding", f"It crashed on text that is not plain English.{self.last_words()}")
        broken_code = re.search(r"\b(Name|Syntax|Indentation|Import|Reference)Error", stderr)
        answered = any(line.is_reply for line in self.transcript)
        if not broken_code and not answered and self.wants_headers():
            return finding("content-length", FRAMED)
        if not answered and self.close() == 0 and not self.child.stderr.strip():
            return finding(
                "exits-at-once", f"It ended with exit code 0 before it answered {step}. Its stderr is empty."
            )
        tip = " Check the script's path." if "can't open file" in stderr else ""
        return finding("crashed", f"It ended with exit code {self.close()} at {step}.{self.last_words()}{tip}")

    @property
    def program(self) -> str:
        """Where the command's first word leads. A bare `python` is whichever comes first on PATH."""
        word = os.fspath(self.command[0])
        return word if os.path.dirname(word) else shutil.which(word, path=self.env.get("PATH")) or word

    def our_python_has(self, module: str) -> bool:
        """Look for a top-level module without importing it. `-P` keeps the current folder out of the search."""
        if not module.isidentifier() or self.program == sys.executable:
            return False
        return run([sys.executable, "-P", "-c", FIND_MODULE, module], "", LAST_LOOK, self.env, self.cwd).code == 0

    def wants_headers(self) -> bool:
        """Start it again, and frame the first message in the way that a language server expects."""
        body = self.transcript[0].data.strip()
        answer = self.try_again(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return '"result"' in answer and '"result"' not in self.try_again(body + b"\n")

    def try_again(self, stdin: bytes) -> str:
        return run(self.command, stdin.decode("utf-8"), min(self.timeout, LAST_LOOK), self.env, self.cwd).stdout

    def last_words(self) -> str:
        """The most telling line of stderr, with the last place in a Python traceback that is the server's own."""
        lines = [line for line in self.child.stderr.splitlines() if line.strip()]
        if not lines:
            return " Its stderr is empty."
        telling = [line for line in lines if re.match(r"[\s|]*[\w.]*(Error|Exception)\b", line)] or lines
        places = re.findall(r'File "([^"]+)", (line \d+)', self.child.stderr)
        places = [place for place in places if not LIBRARY.search(place[0])] or places
        place = f" ({quote(PureWindowsPath(places[-1][0]).name)}, {places[-1][1]})" if places else ""
        return f" Its stderr says {quote(telling[-1].lstrip(' |'), 300)}{place}."
