"""The raw client over Streamable HTTP: each message is one POST, and the replies are read as lines."""

import contextlib
import itertools
import queue
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import httpx2

from shelf.books.fields import Json
from shelf.errors import ShelfError
from shelf.server.jsonrpc import encode
from shelf.server.revisions import MODERN
from shelf.wire.client import Client, Silence
from shelf.wire.headers import routing_headers
from shelf.wire.probe.faults import Fault, quote
from shelf.wire.process import MAX_UNREAD
from shelf.wire.transcript import Line, Transcript

SHORTEST_SECRET = 8  # Hiding anything shorter would damage ordinary words.


class Web(Client):
    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        try:
            self.url = httpx2.URL(url)
            if not self.url.host or not 0 <= (self.url.port or 0) <= 65535:
                raise httpx2.InvalidURL("It needs a host, and a port that can exist.")
        except httpx2.InvalidURL:
            raise ShelfError("That is not a valid URL. It should look like http://127.0.0.1:8000/mcp") from None
        for name, value in headers.items():
            if not (name + value).isascii() or not (name + value).isprintable():
                raise ShelfError(f"The header {quote(name)} may hold only printable ASCII. Look for a stray newline.")
        sent = {name: value.strip() for name, value in headers.items()}
        sent |= {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        local = self.url.host in ("localhost", "127.0.0.1", "::1")  # A proxy cannot reach these.
        # No redirect is followed, so a token goes only to the address that was given.
        self.http = httpx2.Client(headers=sent, timeout=httpx2.Timeout(timeout, read=timeout + 1), trust_env=not local)
        self.secrets = [
            word for value in headers.values() for word in value.split()[-1:] if len(word) >= SHORTEST_SECRET
        ]
        self.inbox: queue.SimpleQueue[Line | Fault] = queue.SimpleQueue()
        self.timeout, self.transcript, self.ids = timeout, Transcript(), itertools.count(1)
        self.capabilities, self.server, self.revision = {}, {}, None

    def send(self, message: Any) -> None:
        line = Line("client", message if isinstance(message, bytes) else encode(message))
        self.transcript.append(line)
        thread = threading.Thread(target=self.post, args=[line, self.headers_for(line.message)], daemon=True)
        thread.start()
        if line.kind != "request":  # No reply will come, so wait here to keep the messages in order.
            thread.join(self.timeout)

    def receive(self, timeout: float | None = None) -> Line:
        try:
            if (wait := self.timeout if timeout is None else timeout) < 0:
                raise queue.Empty
            line = self.inbox.get(timeout=wait)
        except queue.Empty:
            raise Silence("The server sent no reply in time.") from None
        if isinstance(line, Fault):
            raise line
        self.transcript.append(line)
        return line

    def headers_for(self, message: Json) -> dict[str, str]:
        if self.revision == MODERN and "method" in message:
            return routing_headers(message)
        return {"MCP-Protocol-Version": self.revision} if self.revision else {}

    def post(self, line: Line, headers: dict[str, str]) -> None:
        try:
            with self.http.stream("POST", self.url, content=line.data, headers=headers) as response:
                if session := response.headers.get("Mcp-Session-Id") if response.is_success else None:
                    self.http.headers["Mcp-Session-Id"] = session
                for reply in self.replies(line, response):
                    self.inbox.put(reply)
        except Fault as fault:
            self.inbox.put(fault)
        except httpx2.ReadTimeout:
            pass  # Whoever is waiting reports the silence.
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.UnsupportedProtocol, httpx2.ProxyError) as error:
            self.inbox.put(Fault("unreachable", f"Could not connect: {quote(self.hide(str(error)))}"))
        except (httpx2.HTTPError, httpx2.StreamError, RuntimeError, ValueError) as error:
            self.inbox.put(Fault("bad-http", f"The exchange broke off: {quote(self.hide(str(error)))}"))

    def replies(self, request: Line, response: httpx2.Response) -> Iterator[Line]:
        method, status = request.message.get("method"), response.status_code
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if status in (401, 403) and method != "tools/call":
            raise Fault(
                "unauthorised", f"It answered `{method}` with HTTP {status}, so it wants a token that it accepts."
            )
        if response.is_redirect:
            raise Fault(
                "unreachable", f"It answered with a redirect (HTTP {status}). Try adding or dropping a last `/`."
            )
        if response.is_success and kind == "text/event-stream":
            for event in httpx2.EventSource(response, max_event_size=MAX_UNREAD):
                if event.data.strip():
                    yield (line := self.as_message(event.data.encode("utf-8")))
                    if line.is_reply:
                        return
            return
        body = Line("server", self.hide_bytes(read(response)))
        if request.kind != "request":
            if response.is_success and body.is_reply:
                yield body
        elif response.is_success:
            if kind != "application/json":
                raise Fault(
                    "bad-http", f"It answered `{method}` with HTTP {status} and the type {quote(self.hide(kind))}."
                )
            yield self.as_message(body.data)
        elif body.kind == "error" and "jsonrpc" in body.message:  # It answers our request, whatever its id says.
            yield body if body.id == request.id else Line("server", encode(body.message | {"id": request.id}))
        elif status in (404, 405) and method == "initialize":
            raise Fault("unreachable", f"It answered with HTTP {status}, so this is no Streamable HTTP endpoint.")
        elif status >= 500 and method != "server/discover":
            raise Fault("bad-http", f"It answered `{method}` with HTTP {status}.")
        else:
            error = {"code": status, "message": f"HTTP {status}"}
            yield Line("server", encode({"jsonrpc": "2.0", "id": request.id, "error": error}))

    def as_message(self, data: bytes) -> Line:
        line = Line("server", self.hide_bytes(data))
        if line.kind in ("other", "batch"):
            raise Fault("bad-http", f"Its answer is not a JSON-RPC message in UTF-8: {quote(line.data)}")
        return line

    def hide_bytes(self, data: bytes) -> bytes:
        """A server may repeat our token. Taking it out on arrival keeps it out of every report."""
        for secret in self.secrets:
            data = data.replace(secret.encode("ascii"), b"[hidden]")
        return data

    def hide(self, text: str) -> str:
        return self.hide_bytes(text.encode("utf-8", "replace")).decode("utf-8")

    def close(self) -> int:
        if "Mcp-Session-Id" in self.http.headers:
            with (
                contextlib.suppress(httpx2.HTTPError),
                self.http.stream("DELETE", self.url, headers=self.headers_for({})),
            ):
                pass
        self.http.close()
        return 0


def read(response: httpx2.Response) -> bytes:
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_UNREAD:
            raise Fault("bad-http", f"Its answer is longer than {MAX_UNREAD // 2**20} MiB.")
    return bytes(body)
