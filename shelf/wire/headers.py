"""The HTTP headers that repeat a 2026-07-28 request's body, so that a proxy can route it unread."""

import base64

from shelf.books.fields import Json
from shelf.server.revisions import MODERN, NAMED_BY


def routing_headers(message: Json) -> dict[str, str]:
    headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": message["method"]}
    if isinstance(name := message.get("params", {}).get(NAMED_BY.get(message["method"])), str):
        plain = name.isascii() and name.isprintable() and name == name.strip() and not name.startswith("=?")
        headers["Mcp-Name"] = name if plain else f"=?base64?{base64.b64encode(name.encode()).decode()}?="
    return headers
