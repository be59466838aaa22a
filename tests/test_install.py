"""`shelf install` merges, loses nothing, and changes nothing that it does not have to."""

import json
import os
import random

import pytest

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.json_insert import insert
from shelf.agent.model import Scripted, call
from shelf.agent.project import write_project
from shelf.cli import main

SETTINGS = ".claude/settings.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo café"}]}


def install(folder, *options):
    return main(["install", str(folder), *options])


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def only_inserted(before, after):
    same = next((n for n, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), len(before))
    return len(after) >= len(before) and after.endswith(before[same:])


def test_the_installed_project_works_and_never_removes_a_book(tmp_path):
    project = write_project(tmp_path / "my café's project", {"shelf.py": "raise SystemExit('the wrong shelf')"})
    assert install(project) == 0
    model = Scripted(
        call("Skill", skill="shelf-librarian"),
        call("mcp__shelf__add_book", title="Emma", author="Jane Austen"),
        call("mcp__shelf__remove_book", id="b1"),
        call("Agent", subagent_type="shelf-researcher", prompt="What is there?"),
        subagent=[call("mcp__shelf__list_books")],
    )
    with Host(project, model, Consent(start="shelf", enable="shelf", approve="*", hooks=True)) as host:
        trace = host.run("Go")
    assert [run.status for run in trace.calls] == ["ok", "ok", "blocked", "ok", "ok"]
    assert "never lets an agent remove" in trace.calls[2].result and "Emma" in trace.calls[3].result
    assert trace.problems == [] and (project / "shelf.db").is_file()
    assert sorted(os.listdir(project / ".claude/skills")) == ["backup-check", "reading-report", "shelf-librarian"]


def test_a_second_run_touches_nothing(tmp_path, capsys):
    install(tmp_path)
    before = snapshot(tmp_path)
    capsys.readouterr()
    assert install(tmp_path) == 0
    assert snapshot(tmp_path) == before and capsys.readouterr().out == "Nothing to change.\n"


def test_a_dry_run_names_every_file_and_writes_none(tmp_path, capsys):
    project = tmp_path / "new"
    assert install(project, "--dry-run") == 0 and not project.exists()
    promised = {line.removeprefix("Would create ") for line in capsys.readouterr().out.splitlines()}
    install(project)
    assert promised == {path.relative_to(project).as_posix() for path in snapshot(project)}


@pytest.mark.parametrize(("bom", "newline", "indent"), [("", "\n", 2), ("\ufeff", "\r\n", "\t"), ("", "\n", None)])
def test_every_byte_of_the_users_files_is_kept(tmp_path, bom, newline, indent):
    theirs = {
        ".mcp.json": {"mcpServers": {"other": {"command": "x", "env": {"KEY": "${KEY}"}}}, "n": 10**30},
        SETTINGS: {"hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}, "permissions": {"deny": ["Bash"]}},
    }
    texts = {
        k: bom + json.dumps(v, indent=indent, ensure_ascii=False).replace("\n", newline) for k, v in theirs.items()
    }
    write_project(tmp_path, texts)
    (tmp_path / ".mcp.json").chmod(0o600)
    mode = (tmp_path / ".mcp.json").stat().st_mode
    assert install(tmp_path) == 0
    for name, text in texts.items():
        assert only_inserted(text.encode(), (tmp_path / name).read_bytes())
    assert list(json.loads((tmp_path / ".mcp.json").read_bytes())["mcpServers"]) == ["other", "shelf"]
    assert len(json.loads((tmp_path / SETTINGS).read_bytes())["hooks"]["PreToolUse"]) == 2
    assert (tmp_path / ".mcp.json").stat().st_mode == mode


@pytest.mark.parametrize("text", ["", "\n", "\ufeff", "{}", "{ }\n"])
def test_an_empty_file_is_filled_in(tmp_path, text):
    assert install(write_project(tmp_path, {".mcp.json": text})) == 0
    assert "shelf" in json.loads((tmp_path / ".mcp.json").read_bytes())["mcpServers"]


def test_the_users_own_versions_stay(tmp_path, capsys):
    theirs = {
        ".mcp.json": '{"mcpServers": {"shelf": {"command": "mine"}}}',
        ".claude/skills/reading-report/SKILL.md": "Mine.",
        ".claude/agents/shelf-researcher.md": "Mine too.",
    }
    assert install(write_project(tmp_path, theirs)) == 0
    assert {name: (tmp_path / name).read_text("utf-8") for name in theirs} == theirs
    assert os.listdir(tmp_path / ".claude/skills/reading-report") == ["SKILL.md"]
    assert capsys.readouterr().out.count("Kept your own version") == 3


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (".mcp.json", b'{"mcpServers": {},}', "no comma"),
        (".mcp.json", b"[]", "not a JSON object"),
        (".mcp.json", b'{"mcpServers": []}', "must be an object"),
        (".mcp.json", b'{"a": 1, "a": 2}', "set again"),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".mcp.json", b'{"caf\xe9": 1}', "not UTF-8"),
        (".mcp.json", b"[" * 5000, "nests over"),
        (".mcp.json/a", b"", "in the way"),
        (".claude", b"", "in the way"),
        (SETTINGS, b"// mine\n{}", "no comments"),
        (SETTINGS, b'{"hooks": {"PreToolUse": {}}}', "must be a list"),
        (SETTINGS, b'{"hooks": {"PreToolUse": [{"command": "x"}]}}', "would stop the new hook"),
        (".claude/settings.local.json", b'{"disableAllHooks": true}', "disableAllHooks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_before_any_change(tmp_path, capsys, name, data, cause):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(data)
    before = snapshot(tmp_path)
    assert install(tmp_path) == 2
    assert cause in capsys.readouterr().err and snapshot(tmp_path) == before


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege on Windows.")
def test_nothing_is_written_through_a_link_that_leaves_the_project(tmp_path):
    project, elsewhere = write_project(tmp_path / "project", {}), write_project(tmp_path / "elsewhere", {})
    (project / ".claude").symlink_to(elsewhere)
    assert install(project) == 2 and snapshot(tmp_path) == {}


def test_the_home_folder_is_refused(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert install(tmp_path) == 2 and snapshot(tmp_path) == {}


def test_inserting_agrees_with_editing_the_parsed_value():
    rng = random.Random(7)

    def anything(depth):
        if depth and rng.random() < 0.6:
            items = {rng.choice(["x", "}", '"', "é", "a "]): anything(depth - 1) for _ in range(rng.randrange(4))}
            return rng.choice([items, list(items.values())])
        return rng.choice([1.5, None, "]}", '\\"', ", ", "\n", 12])

    for _ in range(300):
        inner = {"y": anything(2)} | rng.choice([{}, {"b": []}, {"b": [anything(2)]}]) | {"z": anything(1)}
        value = {"w": anything(3)} | rng.choice([{}, {"a": {}}, {"a": inner}])
        text = json.dumps(value, indent=rng.choice([None, 0, 4, "\t"]), ensure_ascii=rng.random() < 0.5)
        merged = insert(text, ["a", "b"], [{"new": 1}])
        value.setdefault("a", {}).setdefault("b", []).append({"new": 1})
        assert json.loads(merged) == value and only_inserted(text, merged)
