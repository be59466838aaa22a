"""Every starter passes the checker, really runs, keeps its purpose as text, and overwrites nothing."""

import ast
import json
import random
import re
import sys

import pytest
import skills_ref

from shelf.agent import frontmatter
from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Scripted, call
from shelf.agent.project import write_project
from shelf.agent.skills import discover
from shelf.check import check
from shelf.choose.starters import FILES, fill, make_starter
from shelf.choose.tree import OUTCOMES, choose
from shelf.errors import ShelfError
from shelf.views.tree import DecisionTree
from shelf.wire.probe import probe
from shelf.wire.process import run

AWKWARD = 'Use when: "Zoë\'s" café costs $1 #2 --- \\n {{name}} """ 100% !`echo hi` 📚\n---\nname: other\n@notes.md'


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def purpose_in(source):
    return next(ast.literal_eval(node.value) for node in ast.parse(source).body if isinstance(node, ast.Assign))


def test_only_a_plain_prompt_has_no_starter(tmp_path):
    assert OUTCOMES.keys() - FILES.keys() == {"prompt"}
    with pytest.raises(ShelfError, match="no files"):
        make_starter(choose(once=True), "a", "b", tmp_path)


@pytest.mark.parametrize("outcome", FILES)
@pytest.mark.parametrize(("name", "purpose"), [("release-notes", "Write the release notes"), ("no", AWKWARD)])
def test_a_starter_passes_the_checker_and_is_never_written_twice(outcome, name, purpose, tmp_path):
    folder = tmp_path / "my prôject"
    starter = make_starter(outcome, name, purpose, folder)
    before = contents(folder)
    assert sorted(starter.created) == sorted(before)
    report = check(folder, spec=True)
    assert report.checked and report.findings == []
    for skill in folder.glob(".claude/skills/*"):
        assert skills_ref.validate(skill) == []
        assert skills_ref.read_properties(skill).description.startswith(purpose)
    with pytest.raises(ShelfError, match="already"):
        make_starter(outcome, name, "Something else", folder)
    assert contents(folder) == before


def test_any_purpose_stays_text_in_yaml_and_python():
    dice, pieces = random.Random(6), [*"\"'\\:#$1-{}[]!&*|>%@`é📚 \n\t\u2028\ufeff", "---", "{{name}}", "no"]
    for _ in range(300):
        purpose = "Use when " + "".join(dice.choices(pieces, k=12)) + "."
        document = frontmatter.parse(fill("skill.md", "a", purpose))
        assert (document.fields, document.findings) == ({"name": "a", "description": purpose}, [])
        assert (
            purpose_in(fill("server.py.txt", "a", purpose)) == purpose_in(fill("hook.py.txt", "a", purpose)) == purpose
        )


def test_the_server_of_both_starters_passes_the_probe(tmp_path):
    make_starter("server-skill", "parts", AWKWARD, tmp_path)
    alone = contents(make_starter("server", "parts", AWKWARD, tmp_path / "alone").folder)
    assert alone.items() < contents(tmp_path).items()
    entry = json.loads((tmp_path / ".mcp.json").read_bytes())["mcpServers"]["parts"]
    calls = [("find_records", {"word": "SECOND"}), ("read_record", {"id": "r9"})]
    report = probe([entry["command"], *entry["args"]], cwd=tmp_path, timeout=60, calls=calls)
    assert report.findings == [] and report.tools[0]["description"].endswith(AWKWARD)
    found, missed = (reply["result"] for _, reply in report.called)
    assert found["structuredContent"] == {"result": ["r2"]}
    assert missed["isError"] and "Use find_records" in missed["content"][0]["text"]


def test_the_script_runs(tmp_path):
    make_starter("skill-script", "count", AWKWARD, tmp_path)
    (tmp_path / "a.txt").write_bytes(b"one two\r\nthree\r\n")
    told = discover(tmp_path).activate("count").text
    script = [sys.executable, re.search(r'python3 "(.+)" FILE', told)[1]]  # As the model is told to run it.
    assert run([*script, "a.txt"], cwd=tmp_path).stdout == "File 1: 2 lines, 3 words\n"
    assert run([*script, "missing.txt"], cwd=tmp_path).code == 2


def test_the_hook_memory_and_subagent_work_in_a_host(tmp_path):
    write_project(tmp_path, {"notes.md": "not to be pulled in"})
    for outcome in ("hook", "memory", "subagent"):
        make_starter(outcome, "json", AWKWARD, tmp_path)
    writes = [call("Write", file_path=name, content="x") for name in ("a.locked", "a.txt")]
    model = Scripted(*writes, call("Agent", subagent_type="json", prompt="Look."), subagent=[writes[1]])
    with Host(tmp_path, model, Consent(approve="Write", hooks=True)) as host:
        trace = host.run("Go.")
    assert [each.status for each in trace.calls] == ["blocked", "ok", "error", "ok"]
    assert AWKWARD in trace.calls[0].result and not (tmp_path / "a.locked").exists()
    assert "café costs $1" in trace.sections["CLAUDE.md"] and "pulled in" not in trace.sections["CLAUDE.md"]
    assert run([sys.executable, "-I", tmp_path / ".claude/hooks/json.py"], "not JSON").code == 2


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_shared_files_are_added_to_and_keep_every_byte(mark, newline, tmp_path):
    mine = {
        ".mcp.json": '{\n\t"mcpServers": {\n\t\t"mine": {"command": "é"}\n\t}\n}\n',
        ".claude/settings.json": '{\n "model": "haiku"\n}',
        "CLAUDE.md": "# Mine\nNo last newline",
    }
    before = contents(
        write_project(tmp_path, {name: mark + text.replace("\n", newline) for name, text in mine.items()})
    )
    added = [
        make_starter(outcome, "new", "Use when new.", tmp_path).added_to for outcome in ("server", "hook", "memory")
    ]
    assert added == [[name] for name in mine]
    for name, old in before.items():
        new = iter((tmp_path / name).read_bytes())
        assert all(byte in new for byte in old)
    assert list(json.loads((tmp_path / ".mcp.json").read_bytes())["mcpServers"]) == ["mine", "new"]


@pytest.mark.parametrize(
    ("outcome", "file", "data"),
    [
        ("server-skill", ".mcp.json", b'{"mcpServers": {},}'),
        ("server-skill", ".mcp.json", b'{"mcpServers": {"new": {"command": "x"}}}'),
        ("server-skill", ".claude/skills/new/SKILL.md", b"mine"),
        ("skill", ".claude", b"a file"),
        ("hook", ".claude/settings.json", b'{"hooks": []}'),
        ("hook", ".claude/settings.local.json", b'{"disableAllHooks": true}'),
        ("hook", ".claude/settings.json", b'{"hooks": {"PreToolUse": [{"command": "x"}]}}'),
        ("memory", "CLAUDE.md", "é".encode("utf-16")),
    ],
)
def test_if_one_file_cannot_be_written_none_is(outcome, file, data, tmp_path):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_bytes(data)
    with pytest.raises(ShelfError):
        make_starter(outcome, "new", "Use when new.", tmp_path)
    assert contents(tmp_path) == {file: data}


@pytest.mark.parametrize(
    ("name", "purpose", "folder", "message"),
    [
        *((name, "x", "p", "A name is") for name in ("", "../up", "Two Words", "a--b", "é", "a" * 41)),
        *((name, "x", "p", "reserved") for name in ("workspace", "synced", "nul")),
        *(("a", purpose, "p", "Give a purpose") for purpose in (" ", "x" * 801)),
        *(("a", purpose, "p", "invisible") for purpose in ("a\x00", "a\ud800")),
        ("a", "x", " ", "Name the project"),
        ("a", "x", "p\x00", "Choose another folder"),
    ],
)
def test_bad_input_is_explained(name, purpose, folder, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ShelfError, match=message):
        make_starter("skill", name, purpose, folder)
    assert list(tmp_path.iterdir()) == []


def test_the_widget_offers_a_starter_only_where_there_are_files(tmp_path):
    tree = DecisionTree()
    tree.go(choose(once=True))
    assert tree.build_button.layout.display == "none"
    tree.need.value = "Read <logs>"
    tree.go(choose(messy=True))
    tree.build_button.click()
    tree.form.name.value, tree.form.folder.value = "logs", str(tmp_path)
    tree.form.button.click()
    assert frontmatter.read(tmp_path / ".claude/agents/logs.md").text("description").startswith("Read <logs>")
    tree.form.button.click()
    assert "already there" in tree.form.said.value


@pytest.mark.parametrize("outcome", FILES)
def test_the_minimal_example_of_a_result_has_no_error(outcome, tmp_path):
    shown = [OUTCOMES["server"], OUTCOMES[outcome]]
    assert check(write_project(tmp_path, {each.example_file: each.example for each in shown})).ok


def test_a_new_claude_md_keeps_agents_md_in_use(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Use tabs.", encoding="utf-8")
    make_starter("memory", "tests", "Run pytest.", tmp_path)
    assert (tmp_path / "CLAUDE.md").read_text("utf-8") == "@AGENTS.md\n\n## tests\n\nRun pytest.\n"
