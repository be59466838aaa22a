"""A transcript to read: each request with its reply, and the exact bytes a click away."""

import os
from collections.abc import Iterable

from shelf.books.fields import brief
from shelf.server.jsonrpc import to_json
from shelf.views.html import Card, Html, box, details, join, pre, tag
from shelf.views.show import pretty
from shelf.wire.client import text_of
from shelf.wire.tap_log import read_log
from shelf.wire.transcript import Line, Transcript

TONES = {"result": "good", "tool error": "warn", "error": "bad", "other": "bad"}
PAGE = 100
MAX_SHOWN = 100_000
Headline = tuple[str, str, str]


def show_transcript(lines: Iterable[Line] | str | os.PathLike[str]) -> Card:
    """Show a client's transcript, or the log file of `shelf tap`."""
    if isinstance(lines, str | os.PathLike):
        lines = read_log(lines)
    exchanges = [[line for line in pair if line] for pair in Transcript(lines).exchanges()]
    if not exchanges:
        return Card("Nothing has been sent yet.", box("Nothing has been sent yet."))
    headlines = [[headline(line) for line in exchange] for exchange in exchanges]
    texts = ["\n".join(" ".join(parts).rstrip() for parts in each) for each in headlines]
    if len(exchanges) <= PAGE:
        boxes = list(map(exchange_box, exchanges, headlines))
    else:
        boxes = [page(start, exchanges, texts) for start in range(0, len(exchanges), PAGE)]
    return Card("\n".join(texts), join(*boxes))


def exchange_box(exchange: list[Line], headlines: list[Headline]) -> Html:
    rows = (row(line, *parts) for line, parts in zip(exchange, headlines, strict=True))
    return box(*rows, tone=TONES.get(exchange[-1].kind, "plain"))


def page(start: int, exchanges: list[list[Line]], texts: list[str]) -> Html:
    """Part of a long transcript, as plain text. A fold for each line would take the browser over a second to build."""
    here = exchanges[start : start + PAGE]
    failures = sum(TONES.get(exchange[-1].kind) in ("warn", "bad") for exchange in here)
    title = f"Exchanges {start + 1} to {start + len(here)}" + (f", of which {failures} failed" if failures else "")
    data = "\n".join(repr(line.data[:MAX_SHOWN]) for exchange in here for line in exchange)
    exact = details(f"The exact bytes, up to {MAX_SHOWN:,} a line", pre(data))
    return details(title, box(pre("\n".join(texts[start : start + PAGE])), exact))


def row(line: Line, direction: str, label: str, gist: str) -> Html:
    said = tag("code", gist, style="background-color:transparent;padding:0;font-size:90%") if gist else ""
    summary = join(direction, " ", tag("strong", label), " ", said)
    layout = pre(pretty(line.message)) if line.message and len(line.data) <= MAX_SHOWN else ""
    cut = f", of which the first {MAX_SHOWN}" if len(line.data) > MAX_SHOWN else ""
    exact = tag("small", f"The exact {len(line.data)} bytes{cut}:")
    return details(summary, layout, exact, pre(repr(line.data[:MAX_SHOWN])))


def headline(line: Line) -> Headline:
    """Who sent the line, what kind it is, and the gist of it."""
    label: str = "not JSON-RPC" if line.kind == "other" else line.kind
    if line.id is not None:
        label += f" {brief(line.id)}"
    text = " ".join(gist(line)[:400].split())
    direction = "client → server" if line.sender == "client" else "client ← server"
    return direction, label + ":", text if len(text) <= 110 else text[:107] + "..."


def gist(line: Line) -> str:
    match line.message:
        case {"method": "tools/call", "params": {"name": name, **rest}}:
            return f"tools/call {name} {to_json(rest.get('arguments', {}))}"
        case {"method": method, "params": dict(params)} if params.keys() - {"_meta"}:
            return f"{method} {to_json({key: value for key, value in params.items() if key != '_meta'})}"
        case {"method": method}:
            return str(method)
        case {"error": {"code": code, "message": message}}:
            return f"{code} {message}"
        case {"result": {"tools": list(tools)}}:
            return "tools: " + ", ".join(str(tool.get("name")) for tool in tools if isinstance(tool, dict))
        case {"result": {"content": _} as result}:
            return text_of(result)
        case {"result": result}:
            return to_json(result)
    return line.data[:400].decode("utf-8", "backslashreplace")
