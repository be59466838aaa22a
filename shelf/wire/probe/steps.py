"""What the probe tries, one function a step. Only `call_tools` calls a tool, and only those that it is given."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from shelf.books.fields import Json
from shelf.errors import ShelfError
from shelf.server.jsonrpc import encode
from shelf.server.revisions import LEGACY, MODERN
from shelf.wire.client import CLIENT, MAX_PAGES, Refused
from shelf.wire.probe import shapes
from shelf.wire.probe.faults import Fault, quote
from shelf.wire.probe.pipe import Pipe
from shelf.wire.probe.visit import ACCENTS, Visit
from shelf.wire.process import WireError

Call = tuple[str, Json]
OTHER_LISTS = [  # A capability, a method that it brings, and the field of the result that holds the list.
    ("resources", "resources/list", "resources"),
    ("resources", "resources/templates/list", "resourceTemplates"),
    ("prompts", "prompts/list", "prompts"),
]


def shake_hands(visit: Visit) -> None:
    visit.client.revision = None
    result = visit.ask("initialize", {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": CLIENT})
    visit.findings += shapes.needs("The result of `initialize`", result, shapes.HANDSHAKE)
    if (offered := result.get("protocolVersion")) not in LEGACY:
        wanted = f"The result of `initialize` needs a `protocolVersion` from {', '.join(LEGACY)}"
        raise Fault("bad-shape", f"{wanted}, not {quote(encode(offered))}.")
    visit.client.server, visit.client.revision = result, offered
    visit.notify("notifications/initialized")


def discover(visit: Visit, timeout: float | None = None) -> None:
    visit.client.revision = MODERN
    result = visit.ask("server/discover", timeout=timeout)
    if not isinstance(versions := result.get("supportedVersions"), list) or MODERN not in versions:
        raise Refused("server/discover", f"its supportedVersions do not include {MODERN}")
    visit.findings += shapes.needs("The result of `server/discover`", result, shapes.DISCOVERY)
    visit.client.server = result


def declares(visit: Visit, capability: str) -> bool:
    return shapes.dig(visit.client.server, f"capabilities.{capability}") is not None


def list_tools(visit: Visit) -> None:
    declared = declares(visit, "tools")
    try:
        listed = list(every_page(visit))
    except Refused as refusal:
        if declared:
            raise Fault("bad-shape", f"It declares tools, and yet: {quote(str(refusal))}") from None
        return
    visit.findings += shapes.check_tools(listed)
    visit.tools = [tool for tool in listed if isinstance(shapes.dig(tool, "name"), str)]
    if visit.tools and not declared:
        visit.note("tools-undeclared", "It has tools but does not declare them, so a host need not ask for them.")


def every_page(visit: Visit) -> Iterator[Any]:
    fields = {"tools": list} | (shapes.CACHEABLE if visit.client.revision == MODERN else {})
    cursors: list[Any] = []
    deadline = time.monotonic() + visit.client.timeout
    while len(cursors) < MAX_PAGES and time.monotonic() < deadline:
        page = visit.ask("tools/list", {"cursor": cursors[-1]} if cursors else None)
        visit.findings += shapes.needs("The result of `tools/list`", page, fields)
        yield from page["tools"] if isinstance(page.get("tools"), list) else []
        if (cursor := page.get("nextCursor")) is None:
            return
        if cursor in cursors:
            break
        cursors.append(cursor)
    raise Fault("bad-shape", "The pages of `tools/list` do not end. The last must have no `nextCursor`.")


def look_for_an_offer(visit: Visit) -> None:
    """The SDK declares tools even for a server of resources or prompts, so an empty list alone proves nothing."""
    unreadable = any(one.code in ("bad-shape", "bad-tool") for one in visit.findings)
    if visit.tools or unreadable or not declares(visit, "tools"):
        return
    for capability, method, field in OTHER_LISTS:
        visit.step = f"`{method}`"
        if declares(visit, capability) and shapes.dig(visit.ask_in_passing(method), f"result.{field}"):
            return
    visit.note("no-tools", "It declares tools but lists none, and it lists no resources or prompts either.")


def try_accents(visit: Visit) -> None:
    """An id is the one piece of text that a server must hand back, so it shows the encoding with no tool called."""
    visit.step = "a request whose `id` is a string"
    visit.round_trip("probe")
    visit.step = "a request with accents in it"
    try:
        visit.round_trip(ACCENTS)
    except Fault as fault:
        if fault.finding.code != "wrong-encoding":
            raise
        visit.findings.append(fault.finding)


def try_manners(visit: Visit) -> None:
    if isinstance(visit.client, Pipe):
        visit.notify("notifications/cancelled", {"requestId": 999_999})
        visit.round_trip()
        visit.step = "a request whose `id` is 0"
        if visit.ask_in_passing(visit.harmless, id=0) is None:
            visit.note("ignores-id-zero", "It ignores a request whose `id` is 0, as Claude Code's `initialize` has.")
    visit.step = "a method that it does not know"
    if (reply := visit.ask_in_passing("probe/no-such-method")) is None:
        visit.note("ignores-unknown", "It ignores a method that it does not know, so a client that tries one waits.")
    elif not reply.get("error"):
        visit.note("accepts-anything", "It gives a `result` for an invented method, which misleads a client.")
    if visit.client.revision != MODERN:
        visit.step = "`ping`"
        if "result" not in (visit.ask_in_passing("ping") or {}):
            visit.note("no-ping", "It gives no result for `ping`, so a client may take it for dead.")


def call_tools(visit: Visit, calls: Sequence[Call]) -> Iterator[tuple[Call, Json]]:
    tools = {tool["name"]: tool for tool in visit.tools}
    if unknown := [name for name, _ in calls if name not in tools]:
        offered = quote(", ".join(tools), 500) if tools else "none"
        raise ShelfError(f"No tool is named {quote(unknown[0])}, so nothing was called. The server has {offered}.")
    for name, arguments in calls:
        visit.step = f"the call of {quote(name)}"
        reply = visit.wait_for(visit.post("tools/call", {"name": name, "arguments": arguments}))
        visit.findings += shapes.check_call(tools[name], reply, visit.client.revision == MODERN)
        yield (name, arguments), reply


def try_leaving(visit: Visit, pipe: Pipe) -> None:
    """Send one bad line, then close stdin. Whatever the server had kept in a buffer comes out now."""
    visit.step, visit.sent_garbage = "a line that is not JSON", True
    try:
        pipe.send("this line is not JSON")
        visit.round_trip()
    except Fault as fault:
        visit.findings.append(fault.finding)
    except WireError:
        visit.note("fragile", "One line that is not JSON stops it for good.")
    heard = len(pipe.transcript)
    if not pipe.hang_up(pipe.timeout):  # On a busy machine, a sound server can take seconds to exit.
        visit.note("does-not-exit", "It kept running after its stdin was closed.")
    for line in pipe.transcript[heard:]:
        visit.hear(line)
