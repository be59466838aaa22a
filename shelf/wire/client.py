"""A raw MCP client for stdio servers. It hides nothing: every line goes into its transcript."""

import itertools
import sys
import time
from collections.abc import Mapping
from typing import Any, Literal, Self

from shelf import __version__
from shelf.books.fields import Json
from shelf.server.jsonrpc import METHOD_NOT_FOUND, RpcError, encode
from shelf.server.revisions import (
    CAPABILITIES_KEY,
    CLIENT_KEY,
    LEGACY,
    MODERN,
    UNSUPPORTED_VERSION,
    VERSION_KEY,
)
from shelf.wire.process import Child, Command, Folder, WireError
from shelf.wire.transcript import Line, Transcript

SHELF = [sys.executable, "-m", "shelf", "serve"]
CLIENT = {"name": "shelf-workbook", "version": __version__}
MAX_PAGES = 1000
MAX_STRAY_LINES = 10_000


class Silence(WireError):
    """The server is running, but sent no reply in time."""


class Refused(WireError):
    """The server answered with a JSON-RPC error."""

    def __init__(self, method: str, error: Any) -> None:
        self.error: Json = error if isinstance(error, dict) else {"message": error}
        self.code = self.error.get("code")
        super().__init__(f"The server refused {method} with error {self.code}: {self.error.get('message')}")


class Client:
    def __init__(
        self, command: Command, env: Mapping[str, str] | None = None, cwd: Folder = None, timeout: float = 20
    ) -> None:
        self.child = Child(command, env, cwd)
        self.timeout = timeout
        self.transcript = Transcript()
        self.ids = itertools.count(1)
        self.capabilities: Json = {}  # What we tell the server that we can do.
        self.revision: str | None = None
        self.server: Json = {}  # The result of initialize or server/discover.

    def send(self, message: Any) -> None:
        """Send bytes exactly as they are, text as one line, and anything else as one line of JSON."""
        if self.child.closed:
            raise WireError("This client is closed. Run the cell that makes it again.")
        if not isinstance(message, bytes):
            message = (message.encode("utf-8") if isinstance(message, str) else encode(message)) + b"\n"
        self.transcript.append(Line("client", message))
        self.child.write(message)

    def receive(self, timeout: float | None = None) -> Line:
        """The next line from the server, whatever it holds."""
        data = self.child.read_line(self.timeout if timeout is None else timeout)
        if data is None:
            raise Silence(self.explain("The server is running, but it sent no reply in time."))
        if not data:
            raise WireError(self.explain(f"The server has ended, with exit code {self.close()}."))
        self.transcript.append(Line("server", data))
        return self.transcript[-1]

    def notify(self, method: str, params: Json | None = None) -> None:
        self.send({"jsonrpc": "2.0", "method": method} | ({"params": params} if params else {}))

    def request(self, method: str, params: Json | None = None, timeout: float | None = None) -> Json:
        """Send a request and return the whole reply to it, be that a result or an error."""
        id = next(self.ids)
        if self.revision == MODERN:
            meta = {VERSION_KEY: MODERN, CAPABILITIES_KEY: self.capabilities, CLIENT_KEY: CLIENT}
            params = {**(params or {}), "_meta": meta | (params or {}).get("_meta", {})}
        self.send({"jsonrpc": "2.0", "id": id, "method": method} | ({"params": params} if params else {}))
        try:
            return self.reply_to(id, timeout)
        except Silence:
            if method not in ("initialize", "server/discover"):
                self.notify("notifications/cancelled", {"requestId": id})
            raise

    def reply_to(self, id: str | int | None, timeout: float | None = None) -> Json:
        """Read on until the reply with this id. Other lines stay in the transcript."""
        deadline = time.monotonic() + (self.timeout if timeout is None else timeout)
        for _ in range(MAX_STRAY_LINES):
            line = self.receive(deadline - time.monotonic())
            if line.is_reply and line.id == id:
                return dict(line.message)
            if line.kind == "request":  # A server may ask things too.
                self.answer(line)
        raise WireError(self.explain(f"The server wrote {MAX_STRAY_LINES} lines, and none was the reply."))

    def answer(self, request: Line) -> None:
        if request.message["method"] == "ping":
            self.send({"jsonrpc": "2.0", "id": request.id, "result": {}})
        else:
            self.send(RpcError(METHOD_NOT_FOUND, "This client only answers ping.").reply(request.id))

    def result(self, method: str, params: Json | None = None, timeout: float | None = None) -> Json:
        """Send a request and return its result. An error reply raises Refused."""
        reply = self.request(method, params, timeout)
        if "error" in reply:
            raise Refused(method, reply["error"])
        if not isinstance(reply["result"], dict):
            raise WireError(f"The result of {method} must be a JSON object, not {reply['result']!r:.60}.")
        return reply["result"]

    def initialize(self, revision: str = LEGACY[0]) -> Json:
        """Open the legacy way, with a handshake."""
        self.revision = None
        hello = {"protocolVersion": revision, "capabilities": self.capabilities, "clientInfo": CLIENT}
        self.server = self.result("initialize", hello)
        if (offered := self.server.get("protocolVersion")) not in LEGACY:
            raise WireError(f"The server offers protocolVersion {offered!r}. A handshake needs one of {LEGACY}.")
        self.revision = offered
        self.notify("notifications/initialized")
        return self.server

    def discover(self, timeout: float | None = None) -> Json:
        """Open the modern way. From here on, every request carries `_meta`."""
        self.revision = MODERN
        self.server = self.result("server/discover", timeout=timeout)
        versions = self.server.get("supportedVersions")
        if not isinstance(versions, list) or MODERN not in versions:
            raise Refused("server/discover", f"its supportedVersions do not include {MODERN}")
        return self.server

    def connect(self, era: Literal["auto", "legacy", "modern"] = "auto") -> Self:
        """Open in the given era. "auto" tries the modern one, and falls back to the handshake."""
        if era != "legacy":
            try:
                self.discover(None if era == "modern" else min(3, self.timeout))
                return self
            except (Refused, Silence) as error:
                if era == "modern" or is_modern_refusal(error):
                    raise
        try:
            self.initialize()
        except Refused as error:
            if era == "legacy" or not is_modern_refusal(error):
                raise
            self.discover()  # A slow starter: it got our first message after all, and chose modern.
        return self

    def tools(self) -> list[Json]:
        tools: list[Json] = []
        params = None
        for _ in range(MAX_PAGES):
            page = self.result("tools/list", params)
            if not isinstance(page.get("tools"), list):
                raise WireError('The result of tools/list needs "tools", holding a list.')
            tools += page["tools"]
            if page.get("nextCursor") is None:
                return tools
            params = {"cursor": page["nextCursor"]}
        raise WireError(f"tools/list had not ended after {MAX_PAGES} pages. The last must have no nextCursor.")

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """Call a tool and return its result. A tool error is a result too, with `isError` true."""
        return self.result("tools/call", {"name": tool, "arguments": arguments})

    def __repr__(self) -> str:
        return "<Client>"

    def explain(self, what: str) -> str:
        stderr = "\n".join(self.child.stderr.splitlines()[-15:])
        return f"{what} Its stderr ends with:\n{stderr}" if stderr else f"{what} Its stderr is empty."

    def close(self) -> int:
        return self.child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_modern_refusal(error: WireError) -> bool:
    return isinstance(error, Refused) and error.code in (-32020, -32021, UNSUPPORTED_VERSION)


def start_shelf(data: Folder = ":memory:") -> Client:
    """A client of a new Shelf process. Unless you name a file, the shelf starts empty and keeps nothing."""
    return Client(SHELF, env={"SHELF_DATA": str(data)})


def text_of(result: Json) -> str:
    """The text blocks of a tool result, which is what a model gets to read."""
    content = result.get("content")
    blocks = content if isinstance(content, list) else []
    return "\n".join(str(block["text"]) for block in blocks if isinstance(block, dict) and "text" in block)
