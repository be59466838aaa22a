"""One conversation with a server. Where `Client` passes over what it did not ask for, this takes note of it."""

import contextlib
import time
from typing import Any

from shelf.books.fields import Json
from shelf.findings import Finding
from shelf.server.jsonrpc import encode
from shelf.server.revisions import CAPABILITIES_KEY, MODERN, VERSION_KEY
from shelf.wire.client import MAX_STRAY_LINES, Client, Refused, Silence
from shelf.wire.probe.faults import Fault, finding, quote
from shelf.wire.probe.pipe import check_bytes, is_message
from shelf.wire.probe.shapes import check_envelope
from shelf.wire.transcript import Line

META = {VERSION_KEY: MODERN, CAPABILITIES_KEY: {}}
ACCENTS = "é é"
GRACE = 1.0  # Seconds to wait for a reply that a later one has overtaken.


class Visit:
    def __init__(self, client: Client, findings: list[Finding]) -> None:
        self.client, self.findings = client, findings
        self.step = "start-up"  # What we are doing, in words for a finding.
        self.replies: dict[Any, Json | None] = {}  # By id. None until the reply comes.
        self.strays: list[Line] = []  # Replies that no request was waiting for.
        self.notified = self.sent_garbage = False
        self.tools: list[Json] = []

    def note(self, code: str, message: str) -> None:
        self.findings.append(finding(code, message))

    def notify(self, method: str, params: Json | None = None) -> None:
        self.step, self.notified = f"the notification `{method}`", True
        self.client.notify(method, params)

    def post(self, method: str, params: Json | None = None, id: str | int | None = None) -> str | int:
        id = next(self.client.ids) if id is None else id
        if self.client.revision == MODERN:
            params = {**(params or {}), "_meta": META}
        line = encode({"jsonrpc": "2.0", "id": id, "method": method} | ({"params": params} if params else {}))
        if id == ACCENTS:  # One é goes as an escape. Otherwise the same mistake on both pipes would cancel out.
            line = line.replace("é".encode(), rb"\u00e9", 1)
        self.replies[id] = None
        self.client.send(line + b"\n")
        return id

    def wait_for(self, id: str | int, timeout: float | None = None) -> Json:
        deadline, strays = time.monotonic() + (timeout or self.client.timeout), len(self.strays)
        for _ in range(MAX_STRAY_LINES):
            if (reply := self.replies[id]) is not None:
                return reply
            try:
                line = self.client.receive(deadline - time.monotonic())
            except Silence:
                if len(self.strays) > strays and not timeout:  # So that was our reply, and no notification's.
                    raise self.wrong_id(self.strays.pop()) from None
                raise
            if line.kind == "request" and line.message == self.client.transcript[0].message:
                raise Fault("stdout-noise", "It copies what it reads to stdout, so the client gets its own request.")
            if line.kind == "request" and is_message(line):
                self.client.answer(line)
            elif id == ACCENTS and line.is_reply and isinstance(line.id, str) and line.id != id:
                raise Fault("wrong-encoding", f"The text `{ACCENTS}` came back garbled, as {quote(line.id)}.")
            self.hear(line)
        raise Fault("stdout-noise", f"It wrote {MAX_STRAY_LINES} lines without answering {self.step}.")

    def hear(self, line: Line) -> None:
        if not is_message(line):
            self.findings.append(check_bytes(line))
            return
        self.findings += check_envelope(line.message)
        if not line.is_reply or (self.sent_garbage and line.kind == "error" and line.id not in self.replies):
            return
        if line.id in self.replies and self.replies[line.id] is None:
            self.replies[line.id] = line.message
        elif line.message == self.replies.get(line.id):
            raise Fault("wrong-id", f"It sent the same reply twice: {quote(line.data)}")
        elif self.notified:
            self.strays.append(line)
        else:
            raise self.wrong_id(line)

    def wrong_id(self, line: Line) -> Fault:
        return Fault("wrong-id", f"Its reply to {self.step} does not carry the request's `id`: {quote(line.data)}")

    def ask(self, method: str, params: Json | None = None, timeout: float | None = None) -> Json:
        self.step = f"`{method}`"
        reply = self.wait_for(self.post(method, params), timeout)
        if "result" not in reply or reply.get("error"):
            raise Refused(method, reply["error"])
        if not isinstance(reply["result"], dict):
            raise Fault("bad-shape", f"The result of {self.step} must be an object: {quote(encode(reply['result']))}")
        return reply["result"]

    @property
    def harmless(self) -> str:
        """A method that changes nothing, and that it is sure to answer."""
        fallback = "server/discover" if self.client.revision == MODERN else "ping"
        return "tools/list" if self.tools else fallback

    def round_trip(self, id: str | None = None) -> None:
        self.wait_for(self.post(self.harmless, id=id))

    def ask_in_passing(self, method: str, id: int | None = None) -> Json | None:
        """Ask something that it may ignore. A round trip follows, so that silence does not cost a whole timeout."""
        sent = self.post(method, id=id)
        self.round_trip()
        with contextlib.suppress(Silence):
            return self.wait_for(sent, GRACE)
        return None
