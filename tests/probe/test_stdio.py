"""Each kind of fault gets its own finding and no other, and a sound server gets none."""

import json
import os
import random
import shutil
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from shelf.bundled import ROOT
from shelf.errors import ShelfError
from shelf.views.probe import show_probe
from shelf.wire.client import SHELF
from shelf.wire.probe import probe, shapes
from shelf.wire.probe.descriptions import check_descriptions
from shelf.wire.probe.faults import ERRORS, WARNINGS
from shelf.wire.probe.report import Report
from tests.probe.servers import SDK, codes, write

PRINT = 'print(json.dumps({"jsonrpc": "2.0", **reply}), flush=True)'
IF_ID = 'if "id" in message:'
UNKNOWN = 'return {"error": {"code": -32601, "message": "No."}}'
IN, OUT = 'stdin.reconfigure(encoding="utf-8")', 'stdout.reconfigure(encoding="utf-8")'
DONE = '{"result": {"content": [{"type": "text", "text": "Done."}]}}'
FRAMED_OUT = 'body = json.dumps(reply); print(f"Content-Length: {len(body)}\\r\\n\\r\\n{body}", end="", flush=True)'
FRAMED_IN = """
def frames():
    size = 0
    for header in iter(sys.stdin.buffer.readline, b""):
        if header.startswith(b"Content-Length"): size = int(header.split(b":")[1])
        if not header.strip(): yield sys.stdin.buffer.read(size)
for line in frames():"""

AT_ONCE = [
    ("stdout-noise", "# start", 'print("Ready")'),
    ("stdout-noise", "# start", 'print("Loading... ", end="")'),
    ("stdout-noise", "# start", 'print(json.dumps({"level": "info", "id": 7, "msg": "up"}))'),
    ("stdout-noise", "# start", 'print(json.dumps({"level": "info", "error": None}))'),
    ("stdout-noise", "# start", 'print(json.dumps({"config": 1}, indent=2))'),
    ("stdout-noise", "# start", "print()"),
    ("stdout-noise", IF_ID, f"print(line.strip())\n    {IF_ID}"),
    ("stdout-noise", "# start", 'while True: print("spam")'),
    ("stdout-noise", "# start", 'while True: sys.stdout.write("x" * 2**20)'),
    ("stdout-noise", "# end", 'print("Goodbye")'),
    ("stdout-noise", IF_ID, f'print("got", line.strip())\n    {IF_ID}'),
    ("stdout-noise", PRINT, f'print("sending", json.dumps(reply)); {PRINT}'),
    ("answers-notification", IF_ID, 'if message.setdefault("id", None) or True:'),
    ("answers-notification", IF_ID, 'if message.setdefault("id", 0) or True:'),
    ("answers-notification", IF_ID, f'if "id" not in message: send({{"result": {{}}}})\n    {IF_ID}'),
    ("answers-notification", IF_ID, 'if "initialized" not in line and [message.setdefault("id", None)]:'),
    ("content-length", PRINT, FRAMED_OUT),
    (
        "content-length",
        "for line in sys.stdin:",
        FRAMED_IN.replace('header.startswith(b"Content-Length")', "header.strip()"),
    ),
    ("wrong-encoding", IN, IN.replace("utf-8", "latin-1")),
    ("wrong-encoding", IN, IN.replace("utf-8", "ascii")),
    ("wrong-encoding", '"utf-8"', '"cp1252"', "**reply})", "**reply}, ensure_ascii=False)"),
    ("wrong-encoding", IN, IN.replace('"utf-8"', '"ascii", errors="surrogateescape"')),
    ("locale-encoding", f"sys.{IN}", ""),
    ("locale-encoding", f"sys.{OUT}", "", "**reply})", "**reply}, ensure_ascii=False)"),
    ("missing-module", "# start", "import no_such_module"),
    ("crashed", "# start", 'sys.exit("config.toml is missing")'),
    ("crashed", "# start", "sys.exit(3)"),
    ("crashed", "# start", 'print("config.toml is missing", file=sys.stderr); sys.exit()'),
    ("crashed", UNKNOWN, "sys.exit()"),
    ("exits-at-once", "# start", "sys.exit()"),
    ("crashed", IF_ID, 'if message["id"]:'),
    ("crashed", UNKNOWN, "raise KeyError(method)"),
    ("multi-line", "**reply})", "**reply}, indent=2)"),
    ("not-json", "json.dumps(", "str("),
    ("not-json", OUT, OUT.replace("utf-8", "utf-8-sig")),
    ("wrong-id", '"id": message["id"], ', '"id": str(message["id"]), '),
    ("wrong-id", '"id": message["id"], ', ""),
    ("wrong-id", PRINT, f"{PRINT}; {PRINT}"),
    ("bad-shape", '"jsonrpc": "2.0", ', ""),
    ("bad-shape", '"jsonrpc": "2.0", ', '"jsonrpc": "2.0", "error": None, '),
    ("bad-shape", '{"result": INFO}', "INFO"),
    ("bad-shape", '{"result": INFO}', '{"result": "ok"}'),
    ("bad-shape", '"2025-11-25"', '"1.0"'),
    ("bad-shape", ', "version": "1"', ""),
    ("bad-shape", '{"tools": [TOOL]}', "[TOOL]"),
    ("bad-shape", '{"tools": [TOOL]}', '{"tools": [TOOL], "nextCursor": ""}'),
    ("bad-shape", '{"code": -32601, "message": "No."}', '"No."'),
    ("bad-tool", "inputSchema", "parameters"),
    ("bad-tool", '{"type": "object"}', "{}"),
    ("bad-tool", '{"type": "object"}', '{"type": "object", "properties": {"n": {"type": "int"}}}'),
    ("bad-tool", "[TOOL]", "[TOOL, TOOL]"),
    ("bad-tool", "[TOOL]", "[TOOL, None]"),
    ("tools-undeclared", '{"tools": {}}', "{}"),
    ("no-tools", "[TOOL]", "[]"),
    ("no-tools", "[TOOL]", "[]", '{"tools": {}}', '{"tools": {}, "prompts": {}}'),
    ("bad-tool", "[TOOL]", "[None]"),
    ("accepts-anything", UNKNOWN, 'return {"result": {}}'),
    ("no-opening", '"initialize"', '"initialise"'),
    ("no-ping", '"ping"', '"pong"'),
    ("fragile", "continue", "raise"),
    ("odd-tool-name", '"wipe"', '"wipe notes"'),
    ("vague-description", "Delete every note.", "Runs the operation."),
    ("long-description", '"Delete every note."', '"Delete every note. " * 200'),
]
AFTER_A_WAIT = [
    ("not-flushed", ", flush=True", ""),
    ("not-flushed", "flush=True", 'flush="tools" not in reply.get("result", {})'),
    ("not-flushed", "in sys.stdin:", "in sys.stdin.readlines():"),
    ("no-newline", "flush=True", 'flush=True, end=""'),
    ("content-length", "for line in sys.stdin:", FRAMED_IN),
    ("wrong-id", '"id": message["id"], ', '"id": 1, '),
    ("crashed", "# start", 'import subprocess; subprocess.Popen([sys.executable, "-c", "while 1: input()"]); 1 / 0'),
    ("silent", "# start", "time.sleep(600)"),
    ("silent", "# start", "time.sleep(5.5)"),
    ("ignores-unknown", IF_ID, 'if "id" in message and "result" in answer(message["method"]):'),
    ("ignores-id-zero", IF_ID, 'if message.get("id"):'),
    ("does-not-exit", "# end", "time.sleep(600)"),
]


@pytest.mark.parametrize("case", AT_ONCE, ids=lambda case: case[0])
def test_a_fault_gets_its_own_finding(case, tmp_path):
    report = probe(write(tmp_path, *case[1:]), cwd=tmp_path, timeout=30)
    assert codes(report) == [case[0]], report.findings
    assert report.exit_code == (case[0] in ERRORS)


def test_faults_that_take_a_wait_to_see(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    commands = [write(tmp_path_factory.mktemp("server"), *case[1:]) for case in AFTER_A_WAIT]
    with ThreadPoolExecutor(len(commands)) as pool:
        reports = list(pool.map(lambda command: probe(command, timeout=4), commands))
    assert [codes(report) for report in reports] == [[case[0]] for case in AFTER_A_WAIT]
    running = [child.info["cmdline"] for child in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if command in running]


@pytest.mark.parametrize(
    "changes",
    [
        (),
        ("flush=True", 'flush=True, end="\\r\\n"'),
        ("# start", 'print("Ready " * 50_000, file=sys.stderr)'),
        ("# start", 'send({"id": 1, "method": "ping"})', IF_ID, 'if "id" in message and "method" in message:'),
        (IF_ID, f'send({{"method": "notifications/message"}})\n    {IF_ID}'),
        ("continue", 'send({"id": None, "error": {"code": -32700, "message": "No."}}); continue'),
        ('{"tools": {}}', "{}", '"tools/list"', '"none"'),
        ('"2025-11-25"', '"2024-11-05"'),
    ],
)
def test_a_sound_server_has_no_findings_and_no_tool_is_called(changes, tmp_path):
    report = probe(write(tmp_path, *changes), cwd=tmp_path, timeout=30)
    assert report.findings == [] and report.finished
    assert not (tmp_path / "wiped").exists()
    assert not any(b"tools/call" in line.data for line in report.transcript)


def test_utf8_chosen_in_the_environment_is_respected(tmp_path):
    assert codes(probe(write(tmp_path, f"sys.{IN}", ""), env={"PYTHONUTF8": "1"}, timeout=30)) == []


@pytest.mark.parametrize(
    ("era", "revisions"),
    [("both", ["2025-11-25", "2026-07-28"]), ("legacy", ["2025-11-25"]), ("modern", ["2026-07-28"])],
)
def test_shelf_is_sound_in_each_era(era, revisions):
    calls = [("add_book", {"title": "Émile", "author": "R"}), ("add_book", {})]
    report = probe(SHELF, env={"SHELF_DATA": ":memory:"}, calls=calls, era=era, timeout=30)
    assert (report.findings, report.revisions, report.not_tested) == ([], revisions, [])


@pytest.mark.parametrize(("hints", "found"), [('"ttlMs": 0, "cacheScope": "private"', set()), ("", {"bad-shape"})])
def test_a_server_of_the_modern_era_alone(hints, found, tmp_path):
    changes = [
        '"initialize"',
        '"server/discover"',
        '"protocolVersion": "2025-11-25"',
        '"supportedVersions": ["2026-07-28"]',
    ]
    changes += [
        "def send(reply):",
        f'def send(reply):\n    reply.get("result", {{}}).update({{"resultType": "complete", {hints}}})',
    ]
    report = probe(write(tmp_path, *changes), timeout=30)
    assert (set(codes(report)), report.revisions) == (found, ["2026-07-28"])


def test_an_sdk_server_is_sound_until_it_raises_a_plain_exception(tmp_path):
    calls = [("add", {"a": 1}), ("halve", {"n": 3})]
    report = probe(write(tmp_path, source=SDK), calls=calls, timeout=60)
    assert (report.findings, report.revisions) == ([], ["2025-11-25", "2026-07-28"])
    report = probe(write(tmp_path, "raise ToolError", "raise ValueError", source=SDK), calls=calls, timeout=60)
    assert codes(report) == ["hidden-error", "plain-exception"]


@pytest.mark.parametrize(
    ("decorator", "argument", "era", "found"),
    [
        ("", "", "both", ["no-tools"]),
        ("", "", "modern", ["no-tools"]),
        ('@server.resource("notes://all")', "", "both", []),
        ('@server.resource("notes://{day}")', "day: str", "modern", []),
        ("@server.prompt()", "", "legacy", []),
    ],
)
def test_an_sdk_server_with_no_tools_is_sound_if_it_offers_something_else(decorator, argument, era, found, tmp_path):
    source = f"{SDK.partition('@server')[0]}{decorator}\ndef notes({argument}) -> str: return 'Tea'\nserver.run()"
    report = probe(write(tmp_path, source=source), era=era, timeout=60)
    assert "tools" in report.server["capabilities"]
    assert codes(report) == found and report.finished and report.exit_code == 0


def test_an_sdk_server_that_is_never_run(tmp_path):
    [finding] = probe(write(tmp_path, "server.run()", "server.run", source=SDK), timeout=60).findings
    assert finding.code == "exits-at-once" and "`server.run()`" in finding.fix


@pytest.mark.parametrize(("module", "ours_has_it"), [("mcp", True), ("no_such_module", False), ("nearby", False)])
def test_a_missing_module_names_the_python_that_path_led_to(module, ours_has_it, tmp_path):
    venv.create(bare := tmp_path / "bare", symlinks=os.name != "nt")
    path = sysconfig.get_path("scripts", "venv", {"base": str(bare)})
    (bare / "nearby.py").touch()  # In the current folder, where no Python would look for a script's imports.
    _, script = write(tmp_path, "# start", f"import {module}")
    [finding] = probe(["python", script], env={"PATH": path}, cwd=bare, timeout=30).findings
    assert finding.code == "missing-module" and f"starts `{shutil.which('python', path=path)}`" in finding.message
    assert (f"`{sys.executable}`" in finding.message) == ours_has_it


def test_a_server_for_sdk_version_1(tmp_path):
    report = probe(write(tmp_path, "# start", "from mcp.server.fastmcp import FastMCP"), timeout=60)
    assert codes(report) == ["old-sdk"]


def test_a_named_tool_is_called_once_and_an_unknown_name_stops_every_call(tmp_path):
    command = write(tmp_path)
    with pytest.raises(ShelfError, match="nothing was called"):
        probe(command, cwd=tmp_path, calls=[("wipe", {}), ("whip", {})], timeout=30)
    assert not (tmp_path / "wiped").exists()
    assert "No tool is called" in probe(command, cwd=tmp_path, timeout=30).not_tested[0]
    assert probe(command, cwd=tmp_path, calls=[("wipe", {})], timeout=30).ok
    assert (tmp_path / "wiped").read_text() == "x\n"


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("hidden-error", (DONE, '{"result": {"content": [], "isError": True}}')),
        ("hidden-error", (DONE, '{"error": {"code": -32603, "message": "Internal error"}}')),
        ("bad-shape", (DONE, '{"result": {"content": "Done."}}')),
        ("bad-shape", ('"Done."', "7")),
        ("bad-shape", ("# start", 'TOOL["outputSchema"] = {"type": "object"}')),
        (
            "bad-shape",
            (
                "# start",
                'TOOL["outputSchema"] = {"required": ["n"]}',
                '{"content"',
                '{"structuredContent": {}, "content"',
            ),
        ),
        ("stdout-noise", ('file=open("wiped", "a")', "")),
        ("crashed", (f"return {DONE}", "1 / 0")),
    ],
)
def test_faults_that_only_a_call_shows(code, changes, tmp_path):
    assert codes(probe(write(tmp_path, *changes), cwd=tmp_path, calls=[("wipe", {})], timeout=30)) == [code]


def test_a_program_that_does_not_exist():
    report = probe([f"{sys.executable} server.py"])
    assert (codes(report), report.exit_code) == (["cannot-start"], 2)


def test_a_script_given_without_its_interpreter(tmp_path):
    write(tmp_path)
    [finding] = probe([str(tmp_path / "server.py")]).findings
    assert finding.code == "cannot-start" and "put `python` in front" in finding.message


def test_a_crash_inside_a_library_is_placed_in_the_servers_own_file(tmp_path):
    [finding] = probe(write(tmp_path, "# start", "json.dumps({1})"), timeout=30).findings
    assert "not JSON serializable" in finding.message and "`server.py`, line" in finding.message


def test_a_slow_exit_is_no_fault(tmp_path):
    assert probe(write(tmp_path, "# end", "time.sleep(3.2)"), timeout=30, era="legacy").findings == []


def test_what_a_server_says_stays_text(tmp_path):
    card = show_probe(probe(write(tmp_path, "# start", r'print("<script>\x1b[2J`")'), timeout=30))
    assert "&lt;script&gt;" in card.html and "<script>" not in card.html and "\x1b" not in card.text


@pytest.mark.parametrize(
    ("descriptions", "flagged"),
    [
        (["", None, "Runs a query.", "Gets an item by id", "Helper for various things", "TODO", "..."], 7),
        (["Add two numbers", "List books", "Echoes back the input", "本を検索します"], 0),
        (["Search the notes.", "search the notes."], 1),
    ],
)
def test_vague_descriptions(descriptions, flagged):
    tools = [{"name": f"t{n}", "description": text} for n, text in enumerate(descriptions)]
    assert len(list(check_descriptions(tools))) == flagged


def test_no_json_value_can_crash_a_check_or_the_view():
    rng = random.Random(2)
    keys = [
        "name",
        "description",
        "inputSchema",
        "outputSchema",
        "type",
        "properties",
        "items",
        "required",
        "content",
        "text",
        "isError",
    ]
    keys += ["structuredContent", "serverInfo", "_meta", "code", "instructions"]

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([None, True, 0, 1.5, "", "text", "object", "\ud800", [], {}])
        if rng.random() < 0.25:
            return [value(depth - 1) for _ in range(2)]
        return {key: value(depth - 1) for key in rng.sample(keys, 5)}

    for _ in range(300):
        tool = {"name": "t", "description": value(1), "inputSchema": value(3), "outputSchema": value(1)}
        reply = {rng.choice(["result", "result", "error"]): value(3)}
        found = [*shapes.check_tools([tool, value(2)]), *shapes.check_call(tool, reply, modern=True)]
        report = Report(found, ["2026-07-28"], {key: value(1) for key in keys}, [tool], [(("t", {}), reply)])
        assert json.loads(json.dumps(report.as_json()))["tools"] == ["t"]
        assert "Calling" in show_probe(report).text


def test_the_manual_lists_every_code():
    page = (ROOT / "docs" / "probe.md").read_text("utf-8")
    assert [code for code in ERRORS | WARNINGS if f"`{code}`" not in page] == []
