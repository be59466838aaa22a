"""Shelf's HTTP server as a child process on a free loopback port, and a plain way to send it a request."""

import http.client
import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from shelf.books.fields import Json
from shelf.server.jsonrpc import encode
from shelf.server.revisions import CAPABILITIES_KEY, MODERN, VERSION_KEY
from shelf.wire.client import SHELF
from shelf.wire.headers import routing_headers
from shelf.wire.process import Child, Folder, WireError

TIMEOUT = 30


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]  # The names are in lower case.
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    def __repr__(self) -> str:
        return f"{self.status} {self.body.decode('utf-8')}".strip()


class HttpShelf:
    """A running `shelf serve --http 0`. Unless you name a file, the shelf starts empty and keeps nothing."""

    def __init__(self, data: Folder = ":memory:", auth: bool = True) -> None:
        self.token, self.read_token = (secrets.token_hex(16), secrets.token_hex(16)) if auth else ("", "")
        env = {"SHELF_DATA": str(data), "SHELF_TOKEN": self.token, "SHELF_READ_TOKEN": self.read_token}
        self.child = Child([*SHELF, "--http", "0", *([] if auth else ["--no-auth"])], env)
        found = re.search(rb"http://127\.0\.0\.1:(\d+)", self.child.read_line(TIMEOUT) or b"")
        if not found:
            self.close()
            raise WireError(f"Shelf's HTTP server did not start. Its stderr:\n{self.child.stderr}")
        self.url, self.port = found[0].decode("ascii"), int(found[1])

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Send bytes as they are and any other body as JSON. The full token goes too, unless you give another or ""."""
        if self.child.closed:
            raise WireError("This server has been stopped. Run the cell that starts it again.")
        token = self.token if token is None else token
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else encode(body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        try:
            connection.request(method, path, body, sent | dict(headers or {}))
            reply = connection.getresponse()
            return Reply(reply.status, {name.lower(): value for name, value in reply.getheaders()}, reply.read())
        finally:
            connection.close()

    def mcp(self, method: str, params: Json | None = None, token: str | None = None) -> Reply:
        """Send one 2026-07-28 request to /mcp, with the headers that repeat its body."""
        params = params or {}
        meta = {VERSION_KEY: MODERN, CAPABILITIES_KEY: {}} | params.get("_meta", {})
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
        headers = {"Accept": "application/json, text/event-stream"} | routing_headers(message)
        return self.request("POST", "/mcp", message, token, headers)

    def __repr__(self) -> str:
        return "<HttpShelf>"

    def close(self) -> None:
        self.child.close(patience=0)  # This server does not read stdin, so there is nothing to wait for.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
