"""Exercises for lesson 03: two eras, and the official SDK."""

import asyncio
import contextlib
import copy
import inspect
import logging
import os
import re
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.servers import edited, refuse, talking_to
from shelf.server.revisions import CAPABILITIES_KEY, MODERN, VERSION_KEY
from shelf.wire.client import SHELF, start_shelf, text_of
from shelf.wire.probe.descriptions import check_descriptions
from shelf.wire.probe.shapes import check_call, dig

lesson = Lesson("03-two-eras-and-the-sdk", "Two eras and the SDK", minutes=35)

STATELESS = "I can write a modern request, which needs no handshake."
ERAS = "I can work out which era the other end speaks, as a client and as a server."
CLIENT = "I can call tools with the official client."
SERVER = "I can write a server with the current SDK, and make its errors reach the model."

SDK_PATIENCE = 25  # Seconds. The SDK is slow to import on a busy machine.

MODERNISE = f"""
    def modernise(request):
        params = request.get("params", {{}})
        meta = {{**params.get("_meta", {{}}), VERSION_KEY: "{MODERN}", CAPABILITIES_KEY: {{}}}}
        return {{**request, "params": {{**params, "_meta": meta}}}}
"""


@lesson.exercise(
    "modernise",
    title="Make a request describe itself",
    goal=STATELESS,
    answer="modernise",
    hints=[
        "There are three levels: the request holds `params`, which holds `_meta`. Either of the two may be missing.",
        '`{**old, "key": value}` copies a dictionary and adds a key. Do that once for each level, from the inside out.',
    ],
    solution=MODERNISE,
    also_right=[
        f"""
        def modernise(request):
            meta = request.setdefault("params", {{}}).setdefault("_meta", {{}})
            meta.update({{VERSION_KEY: "{MODERN}", CAPABILITIES_KEY: {{}}}})
            meta["io.modelcontextprotocol/clientInfo"] = {{"name": "me", "version": "1"}}
            return request
        """
    ],
    wrong={
        "belongs inside": edited(MODERNISE, '"params": {**params, "_meta": meta}', '"_meta": meta'),
        "Shelf refused": edited(MODERNISE, ", CAPABILITIES_KEY: {}", ""),
        "without quotation marks": edited(MODERNISE, "VERSION_KEY", '"VERSION_KEY"'),
        "other parameters": edited(MODERNISE, "{**params, ", "{"),
        "already in `_meta`": edited(MODERNISE, '**params.get("_meta", {}), ', ""),
    },
)
def judge_modernise(modernise: Callable[[Json], Json]) -> None:
    stats = {"name": "shelf_stats", "arguments": {}}
    others = {"progressToken": 7, "com.example/mood": "calm"}
    requests: list[Json] = [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        {"jsonrpc": "2.0", "id": "b", "method": "tools/call", "params": stats},
        {"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {**stats, "_meta": others}},
    ]
    with start_shelf() as client:
        for request in requests:
            modern = modernise(copy.deepcopy(request))
            if not isinstance(modern, dict) or any(modern.get(key) != request[key] for key in ("id", "method")):
                raise NotYet("Return the whole request, as a dictionary, with the same `id` and `method`.")
            if not isinstance(meta := dig(modern, "params._meta"), dict):
                raise NotYet("`_meta` is a dictionary, and belongs inside `params`.")
            if meta.keys() & {"VERSION_KEY", "CAPABILITIES_KEY"}:
                raise NotYet("`VERSION_KEY` and `CAPABILITIES_KEY` are variables. Use them without quotation marks.")
            if "params" in request and any(modern["params"].get(key) != value for key, value in stats.items()):
                raise NotYet("Keep the other parameters. Without them the request has lost its meaning.")
            if any(meta.get(key) != value for key, value in (dig(request, "params._meta") or {}).items()):
                raise NotYet("Keep what is already in `_meta`. Other features use it too.")
            client.send(modern)
            if error := client.receive(5).message.get("error"):
                raise NotYet(f"Shelf refused it: {error['message']}")


SERVER_ERA = """
    def server_era(reply):
        if reply is None:
            return "legacy"
        if "result" in reply or reply["error"]["code"] in (-32020, -32021, -32022):
            return "modern"
        return "legacy"
"""


@lesson.exercise(
    "server-era",
    title="Decide whether to fall back",
    goal=ERAS,
    answer="server_era",
    hints=[
        "Look for proof that the server is modern. Anything short of proof means legacy.",
        'Deal with `None` first. Then the proof is a "result", or one of three codes in `reply["error"]["code"]`.',
    ],
    solution=SERVER_ERA,
    also_right=[
        """
        def server_era(reply):
            match reply:
                case {"result": {"supportedVersions": _}} | {"error": {"code": -32020 | -32021 | -32022}}:
                    return "modern"
            return "legacy"
        """
    ],
    wrong={
        "Only a modern server": 'def server_era(r): return "modern" if r and "result" in r else "legacy"',
        "one particular code": edited(SERVER_ERA, "in (-32020, -32021, -32022)", "!= -32601"),
        "Only three codes": edited(SERVER_ERA, "(-32020, -32021, -32022)", "range(-32099, -32000)"),
        "TypeError": edited(SERVER_ERA, "if reply is None", "if False"),
    },
)
def judge_server_era(server_era: Callable[[Json | None], str]) -> None:
    def error(code: int, message: str) -> Json:
        return {"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message}}

    found = {"jsonrpc": "2.0", "id": 1, "result": {"resultType": "complete", "supportedVersions": [MODERN]}}
    expect(server_era(found), "modern", "It answered `server/discover`, which is a modern method.")
    expect(server_era(error(-32601, "No such method.")), "legacy", "It has never heard of `server/discover`.")
    for code, message in [(-32022, "Unsupported version."), (-32021, "Missing capability."), (-32020, "Bad header.")]:
        expect(server_era(error(code, message)), "modern", "Only a modern server knows that code.")
    for code, message in [(-32602, "Invalid request."), (-32000, "Not initialized."), (-32603, "Internal error.")]:
        cause = "Legacy servers refuse in many ways, so the fallback must not hinge on one particular code."
        expect(server_era(error(code, message)), "legacy", cause)
    expect(server_era(error(-32002, "Not ready.")), "legacy", "Only three codes prove that a server is modern.")
    expect(server_era(None), "legacy", "Some legacy servers ignore what they do not know.")


CLIENT_ERA = """
    def client_era(request, shook_hands):
        if VERSION_KEY in request.get("params", {}).get("_meta", {}):
            return "modern"
        if request["method"] == "initialize" or shook_hands:
            return "legacy"
        return "refuse"
"""


@lesson.exercise(
    "client-era",
    title="Serve both eras",
    goal=ERAS,
    answer="client_era",
    hints=[
        "Ask the questions in the order given. The first is about one key, not about `_meta` as a whole.",
        '`request.get("params", {}).get("_meta", {})` is safe even when both are missing.',
    ],
    solution=CLIENT_ERA,
    also_right=[
        """
        def client_era(request, shook_hands):
            try:
                return request["params"]["_meta"][VERSION_KEY] and "modern"
            except KeyError:
                return "legacy" if shook_hands or request["method"] == "initialize" else "refuse"
        """
    ],
    wrong={
        "proves nothing": edited(CLIENT_ERA, "VERSION_KEY in ", ""),
        "a key of `_meta`": edited(CLIENT_ERA, 'request.get("params", {}).get("_meta", {})', "str(request)"),
        "even an unknown one": edited(
            CLIENT_ERA, "VERSION_KEY in ", f'(VERSION_KEY, "{MODERN}") in ', "{}):", "{}).items():"
        ),
        "is the handshake": edited(CLIENT_ERA, 'request["method"] == "initialize" or ', ""),
        "whatever came before": edited(CLIENT_ERA, "if VERSION_KEY", "if not shook_hands and VERSION_KEY"),
    },
)
def judge_client_era(client_era: Callable[[Json, bool], str]) -> None:
    modern = {"_meta": {VERSION_KEY: MODERN, CAPABILITIES_KEY: {}}}
    progress = {"name": "shelf_stats", "_meta": {"progressToken": 1}}
    cases: list[tuple[str, Json | None, bool, str, str]] = [
        ("tools/list", modern, False, "modern", "The version key in `_meta` marks a modern request."),
        ("initialize", {"protocolVersion": "2025-11-25"}, False, "legacy", "This request is the handshake."),
        ("tools/list", None, True, "legacy", "After a handshake, a bare request is a legacy one."),
        ("tools/list", None, False, "refuse", "With no handshake and no `_meta`, the revision is unknown."),
        ("tools/call", progress, True, "legacy", "`_meta` alone proves nothing: legacy clients use it too."),
        ("tools/call", progress, False, "refuse", "`_meta` alone proves nothing: look for the version key."),
        ("tools/list", modern, True, "modern", "A modern request describes itself, whatever came before."),
        (
            "tools/list",
            {"_meta": {VERSION_KEY: "2099-01-01"}},
            False,
            "modern",
            "Any revision counts, even an unknown one.",
        ),
        ("tools/list", {VERSION_KEY: MODERN}, False, "refuse", "The revision counts only as a key of `_meta`."),
    ]
    for method, params, shook_hands, era, cause in cases:
        request = {"jsonrpc": "2.0", "id": 1, "method": method} | ({"params": params} if params else {})
        expect(client_era(request, shook_hands), era, cause)


ADD_ALL = """
    async def add_all(client, books):
        ids = []
        for book in books:
            result = await client.call_tool("add_book", book)
            if not result.is_error:
                ids.append(result.structured_content["id"])
        return ids
"""


@lesson.exercise(
    "add-all",
    title="Use the official client",
    goal=CLIENT,
    answer="add_all",
    hints=[
        'Each book is already a dictionary of arguments: `await client.call_tool("add_book", book)`.',
        'A tool error does not raise. Test `result.is_error` before you read `result.structured_content["id"]`.',
    ],
    solution=ADD_ALL,
    also_right=[
        """
        async def add_all(client, books):
            results = [await client.call_tool(name="add_book", arguments=book) for book in books]
            return [result.structured_content["id"] for result in results if result.structured_content]
        """
    ],
    wrong={
        "Keep `async def`": "def add_all(client, books): return []",
        "needs `await`": edited(ADD_ALL, "await ", ""),
        "does not raise": edited(ADD_ALL, "not result.is_error", "True"),
        "not ours": edited(ADD_ALL, "call_tool", "call"),
        "one dictionary": edited(ADD_ALL, ", book)", ", **book)"),
        "snake case": edited(ADD_ALL, "is_error", "isError"),
        "Send the whole book": edited(ADD_ALL, ", book)", ', {key: book[key] for key in book if key != "pages"})'),
        "carry on": edited(
            ADD_ALL, "if not result.is_error:", "if result.is_error:\n                break\n            else:"
        ),
    },
    seconds=SDK_PATIENCE,
)
def judge_add_all(add_all: Callable[[Any, list[Json]], Any]) -> None:
    if not inspect.iscoroutinefunction(add_all):
        raise NotYet("Keep `async def`. Only such a function may use `await`.")
    emma, dune = {"title": "Emma", "author": "Jane Austen"}, {"title": "Dune", "author": "Frank Herbert", "pages": 412}
    cases: list[tuple[list[Json], list[str]]] = [
        ([emma, dune], ["b1", "b2"]),
        ([{"title": "Beowulf"}, dune | {"rating": 11}, emma | {"title": "Persuasion", "rating": 5}], ["b3"]),
    ]

    async def try_it() -> None:
        async with official_client_of_shelf() as client:
            for books, ids in cases:
                try:
                    got = await asyncio.wait_for(add_all(client, copy.deepcopy(books)), 8)
                except TimeoutError:
                    raise NotYet(
                        "Still waiting after 8 seconds. Look for a loop that never ends.", sent=books
                    ) from None
                except (AttributeError, TypeError) as error:
                    if inspect.iscoroutine(forgotten := getattr(error, "obj", None)):
                        forgotten.close()  # Or Python would complain of it in some later cell.
                    for sign, cause in SLIPS.items():
                        if sign in str(error):
                            raise NotYet(cause, sent=books, got=Words(error)) from None
                    raise
                expect(got, ids, "Return the id of each book that was added, and carry on past a refusal.", sent=books)
            shelved = (await client.call_tool("list_books", {})).structured_content["books"]
            expect(len(shelved), 3, "The shelf should hold each good book once.")
            expect(shelved[1], {"id": "b2", "status": "to-read", **dune}, "Send the whole book as the arguments.")

    asyncio.run(try_it())


SLIPS = {
    "'coroutine' object": "`call_tool` needs `await` in front of it. Without that, nothing is sent.",
    "no attribute 'call'": "This is the official client, not ours. Its method is `call_tool`.",
    "unexpected keyword argument": "`call_tool` takes the tool's name, then all its arguments as one dictionary.",
    "'CallToolResult' object": "The result has attributes, in snake case: `is_error` and `structured_content`.",
    "'NoneType' object": "A tool error does not raise, and has no structured content. Test `is_error` first.",
}


@contextlib.asynccontextmanager
async def official_client_of_shelf() -> AsyncIterator[Any]:
    import mcp

    start = mcp.StdioServerParameters(command=SHELF[0], args=SHELF[1:], env={"SHELF_DATA": ":memory:"})
    with open(os.devnull, "w", encoding="utf-8") as log:
        async with mcp.Client(mcp.stdio_client(start, errlog=log)) as client:
            yield trusting(client)


def trusting(client: Any) -> Any:
    """Stop the client checking results against their schemas. The library for that takes over a second to import."""

    async def accept(*_: object) -> None: ...

    client.session.validate_tool_result = accept
    return client


PACE = '''
    from mcp.server.mcpserver.exceptions import ToolError


    def pages_a_day(pages: int, days: int) -> int:
        """Work out how many pages to read each day to finish a book in time."""
        if days < 1:
            raise ToolError("days must be 1 or more.")
        return -(-pages // days)
'''


@lesson.exercise(
    "tool-error",
    title="Write a tool that fails helpfully",
    goal=SERVER,
    answer="pages_a_day",
    hints=[
        "The SDK reads three things: the type hints, the docstring, and the class of any exception.",
        "Raise `ToolError` before you divide, with a message that names `days` and says what it may be.",
        "`math.ceil(pages / days)` rounds up. Import `math` in the cell.",
    ],
    solution=edited(
        PACE, "    from mcp", "    import math\n\n    from mcp", "-(-pages // days)", "math.ceil(pages / days)"
    ),
    also_right=[
        edited(PACE, "days < 1", "days <= 0", '"days must be 1 or more."', 'f"Give at least one day, not {days}."'),
        edited(PACE, "-> int", "-> str", "-(-pages // days)", 'f"Read {-(-pages // days)} pages a day."'),
        edited(PACE, "def ", "async def "),
    ],
    wrong={
        "is told only": edited(PACE, "raise ToolError", "raise ValueError"),
        "type hints": edited(PACE, "pages: int, days: int", "pages, days"),
        "no description": edited(PACE, '"""Work', "# Work"),
        "Round up": edited(PACE, "-(-pages // days)", "pages // days"),
        "marked as an error": edited(PACE, "days < 1", "days == 0"),
        "'math' is not defined": edited(PACE, "-(-pages // days)", "math.ceil(pages / days)"),
        "'ToolError' is not defined": edited(PACE, "from mcp", "# from mcp"),
        "makes sense": edited(PACE, "days < 1", "days <= 1"),
        "what it may be": edited(PACE, "days must be 1 or more.", "days"),
        "which argument": edited(PACE, "days must be 1 or more.", "Bad input."),
    },
    seconds=SDK_PATIENCE,
)
def judge_tool_error(function: Callable[..., Any]) -> None:
    good, bad = [(300, 10, 30), (100, 3, 34), (5, 1, 5)], [(300, 0), (300, -2)]
    calls = [{"pages": pages, "days": days} for pages, days, *_ in [*good, *bad]]
    tool, results = asyncio.run(served_by_the_sdk(function, calls))
    types = {name: rule.get("type") for name, rule in tool["inputSchema"]["properties"].items()}
    expect(types, {"pages": "integer", "days": "integer"}, "The SDK makes the schema from your type hints.")
    refuse(list(check_descriptions([tool])), expected=Words("a docstring, which becomes the description"))
    for call in calls:
        reveal_name_error(function, call)
    for call, result, (_, _, pace) in zip(calls, results, good, strict=False):
        if result.get("isError"):
            cause = "That call makes sense, so answer it, with a value of the type that your hint promises."
            raise NotYet(cause, call, pace, Words(text_of(result)))
        if pace not in map(float, re.findall(r"\d+(?:\.\d+)?", text_of(result))):
            raise NotYet("Round up, so that the book is finished in time.", call, pace, Words(text_of(result)))
    for call, result in zip(calls[len(good) :], results[len(good) :], strict=True):
        facts = {"sent": call, "got": Words(text_of(result))}
        if not result.get("isError"):
            raise NotYet("That call makes no sense, so it should be marked as an error. Raise one.", **facts)
        refuse(list(check_call(tool, {"result": result}, modern=False)), **facts)
        if "day" not in text_of(result).replace("pages_a_day", "").lower():
            raise NotYet("Tell the model which argument to correct, and how.", **facts)
        if len(text_of(result).rpartition("pages_a_day:")[2].split()) < 2 and not re.search(r"\d", text_of(result)):
            raise NotYet("That names the argument. Now say what it may be.", **facts)


def reveal_name_error(function: Callable[..., Any], call: Json) -> None:
    """The SDK would hide a forgotten import from the learner, just as it does from a model."""
    try:
        if inspect.iscoroutine(result := function(**call)):
            asyncio.run(result)
    except Exception as error:
        if isinstance(error, NameError):
            raise


async def served_by_the_sdk(function: Callable[..., Any], calls: list[Json]) -> tuple[Json, list[Json]]:
    """The tool's entry and the results of the calls, as a client gets them. No process is needed."""
    import mcp
    from mcp.server.mcpserver import MCPServer

    quiet = logging.NullHandler()  # If it finds no handler, the SDK sets up logging for the whole kernel.
    logging.root.addHandler(quiet)
    logging.disable()  # A server made in a cell has done that already, and would log every refusal there.
    try:
        server = MCPServer("check")
        server.tool(name="pages_a_day")(function)
        async with mcp.Client(server) as client:
            trusting(client)
            found = [*(await client.list_tools()).tools, *[await client.call_tool("pages_a_day", one) for one in calls]]
    finally:
        logging.disable(logging.NOTSET)
        logging.root.removeHandler(quiet)
    tool, *results = [one.model_dump(by_alias=True, exclude_none=True) for one in found]
    return tool, results


PORTED = '''\
%%save work/03/reading_time.py
from mcp.server.mcpserver import MCPServer

server = MCPServer("reading-time")


@server.tool()
def reading_hours(pages: int, pages_an_hour: int = 40) -> float:
    """Estimate how many hours a book takes to read."""
    return pages / pages_an_hour


server.run()
'''


@lesson.exercise(
    "port-server",
    title="Bring an old server up to date",
    goal=SERVER,
    answer=Path("work/03/reading_time.py"),
    hints=[
        "Both the module and the class have new names. The decorator and `run` have not changed.",
        "Copy the import from the SDK server above, and use the class that it names when you make the server.",
    ],
    solution=PORTED,
    also_right=[edited(PORTED, "import MCPServer", "import MCPServer as FastMCP", "= MCPServer", "= FastMCP")],
    wrong={
        "version 1": edited(PORTED, "server.mcpserver", "server.fastmcp"),
        "Keep the docstring": edited(PORTED, '"""Estimate', "# Estimate"),
        "Keep stdout": edited(PORTED, "server.run()", 'print("Starting", flush=True)\nserver.run()'),
        "NameError": edited(PORTED, "= MCPServer", "= FastMCP"),
    },
    seconds=2 * SDK_PATIENCE,
)
def judge_port_server(script: Path) -> None:
    with talking_to([sys.executable, script], SDK_PATIENCE) as client:
        client.discover()
        tools = client.tools()
        expect([tool["name"] for tool in tools], ["reading_hours"], "Keep the tool, and its decorator.")
        if not tools[0].get("description"):
            raise NotYet("Keep the docstring. It is the description that the model reads.")
        if noise := [line.data for line in client.transcript if line.kind == "other"]:
            raise NotYet("Keep stdout for messages. Print anything else with `file=sys.stderr`.", got=noise[0])
        for arguments, hours in [({"pages": 100}, 2.5), ({"pages": 90, "pages_an_hour": 30}, 3)]:
            result = client.call("reading_hours", **arguments)
            expect(dig(result, "structuredContent.result"), hours, "The tool should work as it did.", sent=arguments)
        client.child.close(patience=0)  # It has nothing to save, and the SDK is slow to exit.
