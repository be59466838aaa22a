"""Exercises for lesson 02: build a server. Each part is judged inside a server whose other parts are right."""

import contextlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from shelf.agent.server_config import read_servers
from shelf.course import checking, saving
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.lessons.notes_server import BOTTOM, CALL, HANDLE, HANDSHAKE, LOOP, PARTS, TOOLS, TOP, joined
from shelf.course.lessons.notes_watch import PATIENCE, WatchedPipe
from shelf.course.servers import edited, refuse, talking_to
from shelf.server.revisions import LEGACY
from shelf.wire.client import Silence, text_of
from shelf.wire.probe import Era, examine
from shelf.wire.probe.faults import ERRORS
from shelf.wire.probe.report import Report
from shelf.wire.probe.shapes import dig
from shelf.wire.probe.steps import Call
from shelf.wire.process import WireError

lesson = Lesson("02-build-a-server", "Build a server", minutes=35)

PIPE = "I can write a loop that reads and answers MCP messages without spoiling the pipe."
OPEN = "I can answer a handshake, and send the right reply, or none, to any message."
OFFER = "I can describe a tool to a model, run it, and report its failures."
PLUG = "I can tell a host how to start my server."

WORK = Path("work/02")
SLIPS = {  # What the probe says of a whole server, and what that means when only one part is the learner's.
    "Object of type ellipsis": "There is still a `...` for you to replace.",
    "Object of type BadParams": "An exception cannot go in a reply. `call_tool` raises it; `handle` sends its `str`.",
    "KeyError: 'id'": "A notification has no `id`. Return None for it, before you make a reply.",
    "Object of type": "A reply holds something that JSON cannot carry. For an exception, use `str(error)`.",
    "initialize() got an unexpected": "A method's function takes `params` whole, as one argument. Leave out the `**`.",
    "name 'handle' is not defined": "Only define `main` here. The bottom of the file calls it.",
    'one JSON object: `"{': "The reply became JSON twice. `handle` returns a dictionary, and the loop writes it.",
    "one JSON object: `{'": "That is how Python prints a dictionary. Turn it into JSON with `json.dumps`.",
    'It wrote `{"protocolVersion"': 'That is a bare result. Put it in the reply, under "result".',
    "exit code 0": "The loop stopped early. Print each reply, and do not `return` or `break`.",
    "lists none": "`TOOLS` is empty. List both tools in it.",
    "never answered": "A request got no reply. Every message that has an `id` must get one, on stdout.",
    "but did not answer": "It is stuck. Look for a loop or a wait that never ends.",
}


def assemble() -> list[tuple[str, int, str]]:
    """Join the parts into work/02/server.py. Ours stands in for any part of yours that does not pass yet."""
    parts, whose = dict(PARTS), dict.fromkeys(PARTS, "borrowed")
    for name, exercise in lesson.exercises.items():
        path = Path(exercise.answer)
        if path.name in PARTS and checking.check(lesson, name, {}).status == "passed":
            parts[path.name], whose[path.name] = path.read_text(encoding="utf-8-sig"), "yours"
    saving.save(str(WORK / "server.py"), source := joined(parts))
    rows = [("top", TOP, "given"), *((name, parts[name], whose[name]) for name in parts), ("bottom", BOTTOM, "given")]
    rows.append(("server.py", source, ""))
    return [(name, sum(bool(line.strip()) for line in text.splitlines()), who) for name, text, who in rows]


@contextlib.contextmanager
def server_with(part: Path) -> Iterator[list[str]]:
    """The files of a server that has this part swapped in."""
    try:
        compile(part.read_bytes(), part.name, "exec")
    except SyntaxError as error:  # The file starts at the cell's second line.
        cause = f"Python cannot read line {(error.lineno or 0) + 1} of the cell: {error.msg}."
        raise NotYet(cause, got=Words((error.text or "").strip())) from None
    with tempfile.TemporaryDirectory() as folder:
        files = {"top.py": TOP, **PARTS, "bottom.py": BOTTOM}
        for name, text in files.items():
            Path(folder, name).write_bytes(part.read_bytes() if name == part.name else text.encode())
        try:
            yield [str(Path(folder, name)) for name in files]
        except NotYet as verdict:
            said = re.sub(r" \(`\S+`, line \d+\)", "", str(verdict))  # The place may be in one of our parts.
            for advice in ERRORS.values():
                said = said.removesuffix(f" {advice}")
            for sign, cause in SLIPS.items():
                if sign in said:
                    raise NotYet(cause, got=Words(said)) from None
            raise


def probed(files: list[str], era: Era = "legacy", calls: Sequence[Call] = ()) -> Report:
    windows = {"PYTHONIOENCODING": "cp1252"}  # The probe's second visit shows whether the encoding was named.
    return examine(lambda: WatchedPipe(files), lambda: WatchedPipe(files, windows), calls, era)


@contextlib.contextmanager
def visiting(files: list[str]) -> Iterator[WatchedPipe]:
    """A client. If the server dies or stays silent, the probe's diagnosis becomes the verdict."""
    with WatchedPipe(files) as client:
        try:
            yield client
        except WireError as error:
            last = [line.message for line in client.transcript if line.kind == "request"][-1]
            refuse([client.diagnose(error, f"`{last['method']}`")], sent=last)


def cell(name: str, text: str, *changes: str) -> str:
    return f"%%save {WORK.as_posix()}/{name}\n{edited(text, *changes)}"


WRITE = "print(json.dumps(reply), flush=True)"


@lesson.exercise(
    "server-loop",
    title="Write the loop",
    goal=PIPE,
    answer=WORK / "loop.py",
    hints=[
        "Two things are missing: the encoding of stdin, and writing the reply. A reply of None is not written.",
        "The line for stdin is the same as the one for stdout. The parrot shows how to write a reply.",
        "End each turn with `if reply is not None:` and a `print` of `json.dumps(reply)` that has `flush=True`.",
    ],
    solution=cell("loop.py", LOOP),
    also_right=[
        cell(
            "loop.py",
            "def main():\n"
            "    while line := sys.stdin.buffer.readline():\n"
            "        try:\n"
            "            reply = handle(json.loads(line))\n"
            "        except json.JSONDecodeError as error:\n"
            '            reply = dict(jsonrpc="2.0", id=None, error=dict(code=-32700, message=str(error)))\n'
            "        if reply:\n"
            '            sys.stdout.buffer.write(json.dumps(reply).encode() + b"\\n")\n'
            "            sys.stdout.flush()\n",
        ),
        cell("loop.py", LOOP, "in sys.stdin:", 'in open(0, encoding="utf-8"):'),
        cell("loop.py", LOOP, WRITE, '__import__("os").write(1, json.dumps(reply).encode() + b"\\n")'),
        cell("loop.py", LOOP, WRITE, f"__import__('threading').Timer(0.01, lambda reply=reply: {WRITE}).start()"),
    ],
    wrong={
        "only after its stdin was closed": cell("loop.py", LOOP, ", flush=True", ""),
        "on Windows": cell("loop.py", LOOP, 'sys.stdin.reconfigure(encoding="utf-8")', ""),
        "`handle` returns None": cell("loop.py", LOOP, "reply is not None", "True"),
        "stops it for good": cell("loop.py", LOOP, "except ValueError", "except KeyError"),
        "how Python prints": cell("loop.py", LOOP, "json.dumps(reply)", "reply"),
        "line 6 of the cell": cell("loop.py", LOOP, "try:", "try"),
        "Only define `main`": cell("loop.py", LOOP + "main()"),
        "got no reply": cell("loop.py", LOOP, "flush=True", "file=sys.stderr"),
        "no newline after it": cell("loop.py", LOOP, "flush=True", 'end="", flush=True'),
        "It is stuck": cell("loop.py", LOOP, WRITE, "while reply: pass"),
        "stopped early": cell("loop.py", LOOP, WRITE, "return reply"),
        "kept running after": cell("loop.py", LOOP, "in sys.stdin:", "in iter(sys.stdin.readline, None):"),
        "Flush the error": cell("loop.py", LOOP, "flush=True", 'flush="id" in reply'),
        "deserves an answer": cell("loop.py", LOOP, "if reply is not None:\n", "    if reply:\n    "),
    },
    seconds=30,
)
def judge_loop(part: Path) -> None:
    with server_with(part) as files:
        report = probed(files, "both")
        if any(line.data.strip() == b"null" for line in report.transcript):
            raise NotYet("For a notification `handle` returns None. Write nothing at all then.", got=Words("null"))
        refuse(report.findings)
        bad_line = Words("this line is not JSON")
        if not any(dig(line.message, "error.code") == -32700 for line in report.transcript):
            cause = "A line that is not JSON deserves an answer: an error with the code -32700."
            cause += " Is your `print` indented so far that only `else` reaches it?"
            raise NotYet(cause, sent=bad_line, got=Words("no such reply"))
        with WatchedPipe(files) as client:
            client.send(bad_line)
            try:
                client.receive()
            except Silence:
                raise NotYet("Flush the error for a bad line too, like every other reply.", sent=bad_line) from None


@lesson.exercise(
    "server-handle",
    title="Answer one message",
    goal=OPEN,
    answer=WORK / "handle.py",
    hints=[
        'A notification has no "id" key. Ask with `in`, since 0 is a real id.',
        "The reply for an unknown method looks like the last line, with another code and words of your own.",
        "`METHODS[method]` is a function. Call it with `params` to get the result.",
    ],
    solution=cell("handle.py", HANDLE),
    also_right=[
        cell(
            "handle.py",
            "def handle(m):\n"
            '    if m.get("id") is not None:\n'
            "        try:\n"
            '            body = {"result": METHODS[m["method"]](m.get("params") or {})}\n'
            "        except (KeyError, BadParams) as error:\n"
            "            code = -32602 if isinstance(error, BadParams) else -32601\n"
            '            body = {"error": {"code": code, "message": repr(error)}}\n'
            '        return {"jsonrpc": "2.0", "id": m["id"], **body}\n',
        )
    ],
    wrong={
        "answered a notification": cell("handle.py", HANDLE, "return None", 'message["id"] = None'),
        "before you make a reply": cell("handle.py", HANDLE, '"id" not in message', "False"),
        "`id` is 0": cell("handle.py", HANDLE, '"id" not in message', 'not message.get("id")'),
        "KeyError: 'params'": cell("handle.py", HANDLE, 'message.get("params", {})', 'message["params"]'),
        "code for an unknown method": cell("handle.py", HANDLE, "-32601", "-32600"),
        "An exception cannot go": cell("handle.py", HANDLE, "str(error)", "error"),
        "as one argument": cell("handle.py", HANDLE, "](params)", "](**params)"),
        "still a `...`": cell("handle.py", HANDLE, "METHODS[method](params)", "..."),
        "JSON twice": cell("handle.py", HANDLE, 'reply | {"result"', 'json.dumps(reply | {"result"', "s)}", "s)})"),
        "bare result": cell(
            "handle.py", HANDLE, 'reply | {"result": METHODS[method](params)}', "METHODS[method](params)"
        ),
        "does not carry": cell("handle.py", HANDLE, 'message["id"]', "1"),
        "whatever its method": cell(
            "handle.py", HANDLE, '"id" not in message', '"notifications/" in message["method"]'
        ),
        "got no reply": cell(
            "handle.py", HANDLE, 'return reply | {"error": {"code": -32602', '{"error": {"code": -32602'
        ),
        "Catch `BadParams`": cell("handle.py", HANDLE, "except BadParams", "except OSError"),
    },
    seconds=30,
)
def judge_handle(part: Path) -> None:
    with server_with(part) as files:
        refuse(probed(files).findings)
        with visiting(files) as client:
            client.initialize()
            reply = client.request("notes/shred")
            expect(dig(reply, "error.code"), -32601, "That is not the code for an unknown method.", sent="notes/shred")
            cause = "Catch `BadParams`, and answer with the code -32602 and the exception's text."
            try:
                reply = client.request("tools/call", {"name": "shred"})
            except WireError as error:
                if not str(error).splitlines()[-1].startswith("BadParams"):
                    raise  # It was caught, and something else went wrong.
                raise NotYet(cause, sent=Words("a call of an unknown tool"), got=Words("no reply")) from None
            if dig(reply, "error.code") != -32602 or "shred" not in str(dig(reply, "error.message")):
                raise NotYet(cause, sent=Words("a call of an unknown tool"), got=reply)
            client.notify("ping")
            with contextlib.suppress(WireError):
                client.receive()
            if not client.idle:
                cause = "A message with no `id` is a notification, whatever its method. Return None for it."
                raise NotYet(cause, sent={"jsonrpc": "2.0", "method": "ping"})


@lesson.exercise(
    "server-handshake",
    title="Agree on a revision",
    goal=OPEN,
    answer=WORK / "handshake.py",
    hints=[
        "Grant the revision in `wanted` if it is in `REVISIONS`. If it is not, offer the first in that list.",
        '`A if TEST else B` makes that choice in one line. The capabilities are `{"tools": {}}`.',
    ],
    solution=cell("handshake.py", HANDSHAKE),
    also_right=[cell("handshake.py", HANDSHAKE, '"2025-06-18"]', '"2025-06-18", "2024-11-05"]', '"notes"', '"mine"')],
    wrong={
        "hand it back": cell("handshake.py", HANDSHAKE, "wanted if wanted in REVISIONS else ", ""),
        "never heard of": cell("handshake.py", HANDSHAKE, " if wanted in REVISIONS else REVISIONS[0]", ""),
        "does not declare them": cell("handshake.py", HANDSHAKE, '{"tools": {}}', "{}"),
        "an old one": cell("handshake.py", HANDSHAKE, "wanted in REVISIONS", "wanted <= REVISIONS[0]"),
        "empty dictionary": cell("handshake.py", HANDSHAKE, '{"tools": {}}', '{"tools": True}'),
        "serverInfo.version": cell("handshake.py", HANDSHAKE, '"1.0"', "1.0"),
    },
    seconds=30,
)
def judge_handshake(part: Path) -> None:
    with server_with(part) as files:
        refuse(probed(files).findings)
        with visiting(files) as client:
            for wanted, offer, cause in [
                (LEGACY[1], LEGACY[1], "When the client asks for a revision that you speak, hand it back."),
                ("2099-01-01", LEGACY[0], "Do not promise a revision that you have never heard of. Offer your newest."),
                ("2020-01-01", LEGACY[0], "Offer your newest for any revision that you do not speak, even an old one."),
            ]:
                hello = {"protocolVersion": wanted, "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
                result = client.result("initialize", hello)
                expect(result.get("protocolVersion"), offer, cause, sent=wanted)
    if not isinstance(tools := dig(result, "capabilities.tools"), dict):
        raise NotYet("A capability's value holds its options. For none, give an empty dictionary.", got=tools)


FIND = "Find saved notes that contain a word. Use it when the user asks what they noted."


@lesson.exercise(
    "server-tools",
    title="Describe a tool",
    goal=OFFER,
    answer=WORK / "tools.py",
    hints=[
        "Follow the entry for `add_note`, and change each piece to fit `def find_notes(word)`.",
        "The schema's property must have the same name as the function's parameter, and be listed as required.",
    ],
    solution=cell("tools.py", TOOLS),
    also_right=[
        cell("tools.py", TOOLS, FIND, "Recall what the user jotted down earlier, given one keyword."),
        cell("tools.py", TOOLS, FIND, "Cherche un mot dans les notes déjà enregistrées."),
        cell("tools.py", TOOLS, FIND, "Save time by searching the user's notes for a word."),
    ],
    wrong={
        "could describe any tool": cell("tools.py", TOOLS, FIND, "Runs a query."),
        "looks for notes": cell("tools.py", TOOLS, FIND, "Use this tool whenever the user needs it to be used."),
        "still says TODO": cell("tools.py", TOOLS, FIND, "TODO: what find_notes does, and when to use it"),
        "Tell the model more": cell("tools.py", TOOLS, FIND, "notes notes notes notes notes"),
        "describes `add_note`": cell(
            "tools.py", TOOLS, FIND, "Save a note. Use it when the user asks you to remember."
        ),
        "changes nothing": cell("tools.py", TOOLS, FIND, "Deletes every note for good. Use it for a clean slate."),
        "List both tools": cell("tools.py", "TOOLS = []"),
        "parameter's name": cell("tools.py", TOOLS, '"word"', '"text"'),
        "leave it out": cell("tools.py", TOOLS, ', "required": ["word"]', ""),
        "is none of": cell("tools.py", TOOLS, '"string"', '"str"'),
    },
    seconds=30,
)
def judge_tools(part: Path) -> None:
    with server_with(part) as files:
        report = probed(files)
        refuse(report.findings)
    tools = {tool["name"]: tool for tool in report.tools}
    expect(sorted(tools), ["add_note", "find_notes"], "List both tools, under the names that `FUNCTIONS` has.")
    for name, argument in [("add_note", "text"), ("find_notes", "word")]:
        schema, cause = tools[name]["inputSchema"], f"The schema of `{name}` must use the parameter's name."
        expect(list(schema.get("properties", {})), [argument], cause)
        expect(dig(schema, f"properties.{argument}.type"), "string", f"Say which type `{argument}` has.")
        expect(schema.get("required"), [argument], f"Unless `{argument}` is required, a model may leave it out.")
        if len(words := tools[name]["description"].lower().split()) < 5 or len(set(words)) < 4:
            cause = f"Tell the model more about `{name}`: what it does, and when to use it."
            raise NotYet(cause, got=tools[name]["description"])
    description = tools["find_notes"]["description"]
    if description.startswith("TODO"):
        raise NotYet("The description still says TODO, and the model would read that.", got=description)
    ours, other = (set(re.findall(r"\w+", tools[name]["description"].lower())) for name in ("find_notes", "add_note"))
    if description.lower().startswith("save a") and len(ours - other) < 3:
        raise NotYet("That describes `add_note`. Say how this tool differs, or a model must guess.", got=description)
    if re.match(r"(this tool )?(delete|remove|erase|wipe|edit|update|change|overwrite)s?\b", description.lower()):
        raise NotYet("`find_notes` changes nothing, and a model believes what it is told.", got=description)
    if not re.search(r"note|word|text|search|find|look|recall|remem|memo|retriev|saved|stored", description.lower()):
        raise NotYet("From those words, a model could not tell that this tool looks for notes.", got=description)


@lesson.exercise(
    "server-call",
    title="Run a tool",
    goal=OFFER,
    answer=WORK / "call.py",
    hints=[
        "There are three endings: an unknown name, a function that fails, and a function that works.",
        "In the `except` part, the text is `str(error)`, and the call has failed.",
        'Return `{"content": [{"type": "text", "text": text}], "isError": failed}`.',
    ],
    solution=cell("call.py", CALL),
    also_right=[
        cell(
            "call.py",
            "def call_tool(params):\n"
            '    if (function := FUNCTIONS.get(params.get("name"))) is None:\n'
            '        raise BadParams("Unknown tool")\n'
            "    try:\n"
            '        return {"content": [dict(type="text", text=function(**(params.get("arguments") or {})))]}\n'
            "    except (ValueError, TypeError, AttributeError) as error:\n"
            '        return {"content": [dict(type="text", text=f"Sorry: {error}")], "isError": True}\n',
        )
    ],
    wrong={
        "`content` (a list)": cell("call.py", CALL, '[{"type": "text", "text": text}]', "text"),
        "cannot correct its call": cell("call.py", CALL, "str(error)", '"Something went wrong."'),
        "as a success": cell("call.py", CALL, '"isError": failed', '"isError": False'),
        "by name": cell("call.py", CALL, "**arguments", "*arguments.values()"),
        "TypeError": cell("call.py", CALL, "except Exception", "except ValueError"),
        "protocol error. Raise": cell("call.py", CALL, "name not in FUNCTIONS", "False"),
        "JSON cannot carry": cell("call.py", CALL, "str(error)", "error"),
    },
    seconds=30,
)
def judge_call(part: Path) -> None:
    calls: list[Call] = [("add_note", {"text": "Buy crème"}), ("find_notes", {"word": "CRÈME"})]
    calls += [("add_note", {"text": " "}), ("find_notes", {}), ("add_note", {"text": 7})]
    with server_with(part) as files:
        report = probed(files, calls=calls)
        refuse(report.findings, **({"sent": calls[len(report.called)]} if 0 < len(report.called) < len(calls) else {}))
        for (call, reply), words in zip(report.called, ["Saved note 1", "Buy crème", "empty", "word", ""], strict=True):
            result, should_fail = reply.get("result", {}), call in calls[2:]
            if bool(result.get("isError")) != should_fail:
                cause = "A failure must not pass as a success: return `isError` true." if should_fail else None
                raise NotYet(cause or "That call should work. Pass the arguments with `**`.", sent=call, got=reply)
            if words not in text_of(result):
                raise NotYet("The text should be what the function returned, or raised.", sent=call, got=reply)
        with visiting(files) as client:
            client.initialize()
            if "error" not in (reply := client.request("tools/call", {"name": "shred"})):
                raise NotYet("An unknown tool is a protocol error. Raise `BadParams`.", sent="shred", got=reply)
            if not (result := client.call("add_note", word="milk")).get("isError"):
                cause = "`add_note` has no argument `word`, so that should fail. Pass arguments by name, with `**`."
                raise NotYet(cause, sent=("add_note", {"word": "milk"}), got=result)
            client.request("tools/call", {"name": "find_notes"})  # With no "arguments" at all.


PYTHON = "python" if sys.platform == "win32" else "python3"


def config(**entry: Any) -> str:
    return cell(".mcp.json", json.dumps({"mcpServers": {"notes": entry}}, indent=2))


@lesson.exercise(
    "server-entry",
    title="Register your server",
    goal=PLUG,
    answer=WORK / ".mcp.json",
    hints=[
        "Think of the command that you would type in `work/02` to start the server. It has two words.",
        f'The first word is "command": "{PYTHON}". The rest go in "args", which is a list even for one word.',
    ],
    solution=config(command=PYTHON, args=["server.py"]),
    also_right=[
        config(type="stdio", command=sys.executable, args=["${CLAUDE_PROJECT_DIR:-.}/server.py"]),
        config(command=PYTHON, args=["-u", "server.py"], env={"WHO": "?"})
        .replace("?", "Zoë")
        .replace("\n{", "\n\ufeff{\r"),
    ],
    wrong={
        '"mcpServers" object': cell(".mcp.json", json.dumps({"notes": {"command": PYTHON, "args": ["server.py"]}})),
        "a word of its own": config(command=f"{PYTHON} server.py"),
        "not a list": config(command=PYTHON, args="server.py"),
        "Name the script": config(command=PYTHON, args=["-u"]),
        "with this name": config(command=PYTHON, args=["server.py"]).replace("notes", "Notes"),
        "start from the project": config(command=PYTHON, args=["work/02/server.py"]),
    },
    seconds=30,
)
def judge_entry(path: Path) -> None:
    servers, findings = read_servers(path)
    refuse(findings)
    expect(list(servers), ["notes"], "The file should have one server, with this name.")
    entry = servers["notes"]
    if any(arg.replace("\\", "/").removeprefix("./").startswith("work/") for arg in entry.args):
        raise NotYet("The host is started in `work/02`, so paths start from the project.", got=list(entry.args))
    if " " not in entry.command and all(re.fullmatch("-.", arg) for arg in entry.args):
        raise NotYet('Name the script that the program should run, in "args".', got=entry.command)
    with tempfile.TemporaryDirectory() as spare:  # So that this can be checked before the server is assembled.
        Path(spare, "server.py").write_text(joined(PARTS), encoding="utf-8")
        project = path.parent if path.with_name("server.py").exists() else Path(spare)
        with talking_to([entry.command, *entry.args], 2 * PATIENCE, project, entry.env) as client:
            client.initialize()
            if "add_note" not in (names := [tool["name"] for tool in client.tools()]):
                raise NotYet("That starts a server, but not yours.", got=names)
