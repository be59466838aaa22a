"""`shelf probe`, as it is typed."""

import json
import os
import shlex
import sys

import pytest

from shelf.bundled import ROOT
from shelf.cli import main
from shelf.wire.http_shelf import HttpShelf
from shelf.wire.process import run
from tests.probe.servers import write


@pytest.fixture
def shelf_probe(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["probe", "--timeout", "30", *words]), "".join(capsys.readouterr()))


def test_exit_codes_and_json(shelf_probe, tmp_path):
    code, printed = shelf_probe("--json", "--call", "wipe", "{}", "--", *write(tmp_path))
    report = json.loads(printed)
    assert (code, report["findings"], report["tools"], len(report["calls"])) == (0, [], ["wipe"], 1)
    assert report["cost"]["method"] == "estimate" and report["cost"]["tokens"] > report["cost"]["names_only"] > 0
    code, printed = shelf_probe("--json", "--", *write(tmp_path, "# start", "print('hello')"))
    assert (code, list(json.loads(printed)["findings"][0])) == (1, ["severity", "code", "message", "fix"])


def test_the_manuals_call_works_as_printed_and_leaves_what_it_says(shelf_probe, tmp_path, monkeypatch):
    monkeypatch.delenv("SHELF_DATA", raising=False)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    page = (ROOT / "docs" / "probe.md").read_text("utf-8")
    [line] = [line for line in page.splitlines() if line.startswith("shelf probe --call")]
    code, printed = shelf_probe(*shlex.split(line, comments=True)[2:])
    assert code == 0 and "gave a result" in printed
    assert os.listdir(tmp_path) == ["shelf.db"] and "`shelf.db`" in page


def test_a_lone_word_after_the_dashes_is_a_program(tmp_path):
    done = run([sys.executable, "-m", "shelf", "probe", "--", "no-such-program"], cwd=tmp_path, timeout=60)
    assert done.code == 2 and "cannot-start" in done.stdout


def test_a_crash_shows_the_traceback(shelf_probe, tmp_path):
    code, printed = shelf_probe("--", *write(tmp_path, "# start", "1 / 0"))
    assert code == 1 and "`server.py`, line 18" in printed and "Traceback" in printed


def test_servers_by_name_and_url(shelf_probe, tmp_path, monkeypatch):
    (project := tmp_path / "my project").mkdir()
    write(project, '"name": "n"', '"name": __import__("os").environ["WHO"]')
    with HttpShelf() as web:
        monkeypatch.setenv("MY_TOKEN", web.token)
        servers = {
            "local": {"command": sys.executable, "args": ["server.py"], "env": {"WHO": "${UNSET_HERE:-Zoë}"}},
            "remote": {"type": "http", "url": f"{web.url}/mcp", "headers": {"Authorization": "Bearer ${MY_TOKEN}"}},
            "typeless": {"url": f"{web.url}/mcp"},
        }
        (config := project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}), encoding="utf-8-sig")
        for words, wanted, said in [
            (["local", "--config", str(config)], 0, "`Zoë` speaks"),
            (["remote", "--config", str(config)], 0, "`shelf` speaks"),
            (["typeless", "--config", str(config)], 2, "mcp-url-without-type"),
            (["local"], 2, "No such file"),
            ([f"{web.url}/mcp", "--token-env", "MY_TOKEN"], 0, "(an estimate)"),
            ([f"{web.url}/mcp", "--token-env", web.token], 2, "not set"),
            ([f"{web.url}/mcp"], 2, "unauthorised"),
        ]:
            code, printed = shelf_probe(*words)
            assert code == wanted and said in printed and web.token not in printed, printed


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--call", "t", "[]"], "one JSON object"),
        (["--call", "t", "{"], "one JSON object"),
        (["--timeout", "nan"], "more than 0"),
    ],
)
def test_bad_options(shelf_probe, words, said):
    code, printed = shelf_probe(*words, "name")
    assert code == 2 and said in printed


ROTA = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("rota")
@server.tool(description="Name the engineer who is on call.")
def on_call() -> str:
    return {}["nobody"]
server.run()
"""


def test_a_hidden_error_shows_its_cause_from_stderr(shelf_probe, tmp_path):
    (tmp_path / "rota.py").write_text(ROTA, encoding="utf-8")
    command = [sys.executable, str(tmp_path / "rota.py")]
    code, printed = shelf_probe("--era", "legacy", "--timeout", "60", "--call", "on_call", "{}", "--", *command)
    assert code == 1 and "hidden-error" in printed and "KeyError: 'nobody'" in printed
