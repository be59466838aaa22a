"""`shelf check` as a command: what it takes, what it prints, and input that could hang or crash it."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

from shelf.agent.hook_config import read_hooks
from shelf.agent.json_file import read_json
from shelf.agent.project import write_project
from shelf.agent.server_config import read_servers
from shelf.check import check
from shelf.cli import main
from shelf.views.check import show_check
from shelf.wire.process import run
from tests.check.projects import AGENT, FAULTS, SERVERS, SETTINGS, SKILL, agent, found, hook, script, server, skill

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")


def test_exit_codes_and_json(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == 2
    assert "nothing to check" in capsys.readouterr().err
    assert main(["check", str(tmp_path / "absent")]) == 2
    write_project(tmp_path, skill("[a](b.md)"))
    assert main(["check", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith("Checked 1 skill: 0 errors, 1 warning.\n")
    write_project(tmp_path, agent("allowed-tools: Read"))
    assert main(["check", str(tmp_path), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["checked"]) == (False, {"skill": 1, "subagent": 1})
    assert report["findings"][0].keys() == {"file", "line", "severity", "code", "message", "fix"}


@pytest.mark.parametrize(
    ("path", "findings"),
    [
        (".claude/skills/tidy", ["warning server-not-configured SKILL.md:6"]),
        (".claude/skills/tidy/SKILL.md", ["warning server-not-configured SKILL.md:6"]),
        (".claude/agents", ["error agent-ignored-field a.md:4"]),
        (SETTINGS, ["error hook-script-missing settings.json:9"]),
        (SERVERS, ["warning mcp-ignored-field .mcp.json:5"]),
    ],
)
def test_a_part_is_checked_alone_but_within_its_project(path, findings, tmp_path):
    files = skill("mcp__s__a mcp__t__a") | agent("allowedTools: Read") | hook(command="python g.py")
    assert found(tmp_path, files | server(command="python", cwd="a"), path) == findings


def test_a_lone_file_is_known_by_its_text(tmp_path):
    files = {"a.json": hook()[SETTINGS], "b.json": server(command="python")[SERVERS], "c.md": agent("")[AGENT]}
    write_project(tmp_path, files)
    assert [check(tmp_path / name).checked for name in files] == [{"hook file": 1}, {"server file": 1}, {"subagent": 1}]


def test_nothing_is_run_or_written(tmp_path):
    trap = "open('ran', 'w')"
    files = hook(command="python g.py") | server(command="python", args=["g.py"]) | skill("!`python g.py`")
    write_project(tmp_path, files | {"g.py": trap.replace("'ran'", repr(str(tmp_path / "ran")))})
    before = sorted(tmp_path.rglob("*"))
    assert check(tmp_path).ok
    assert sorted(tmp_path.rglob("*")) == before


def test_text_from_a_file_stays_text(tmp_path, capsys):
    write_project(tmp_path, {SERVERS: {"mcpServers": {"<img src=x>\x1b[2J": {}}}})
    assert "&lt;img" in (html := show_check(tmp_path).html) and "<img" not in html
    main(["check", str(tmp_path)])
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_early_gets_no_complaint(unbuffered, tmp_path):
    write_project(tmp_path, skill("Tidy up."))
    reading, writing = os.pipe()
    os.close(reading)
    command, env = [sys.executable, "-m", "shelf", "check", tmp_path], os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with open(writing, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, env=env, timeout=30)
    assert (done.returncode, done.stderr) == (2, b"")


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a/SKILL.md": f"---\n{BOMB}---\n"}, "too-complex"),
        (agent(BOMB), "too-complex"),
        ({"a/SKILL.md": SKILL + "x" * 2_000_000}, "too-large"),
        ({SERVERS: " " * 2_000_000}, "json-too-large"),
        ({SERVERS: "[" * 500_000}, "json-too-deep"),
        ({SERVERS: '"\\' * 200_000}, "json-syntax"),
        ({SERVERS: "token=" * 100_000}, "json-syntax"),
        (server(command="python", env={"A": "${" + "a:-" * 100_000}, cwd="a"), "mcp-ignored-field"),
        (hook(command="python g.py", timeout=5000) | {"g.py": "exit " * 100_000}, "hook-timeout-unit"),
        (script('why = "No."\n' + "exit(why)\n" * 20_000), "hook-exit-1"),
        (skill("api_key=" + "mcp__a_" * 100_000), "body-too-long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_outsize_input_is_dealt_with_quickly(files, code, tmp_path):
    write_project(tmp_path, files)
    start = time.process_time()
    assert code in [finding.code for finding in check(tmp_path).findings]
    assert time.process_time() - start < 3


@posix_only
def test_links_and_pipes(tmp_path):
    write_project(tmp_path, {"store/tidy/SKILL.md": SKILL} | agent(""))
    skills = tmp_path / ".claude/skills"
    skills.mkdir()
    (skills / "tidy").symlink_to(tmp_path / "store/tidy")
    (skills / "loop").symlink_to("loop")
    for folder in (skills, tmp_path / ".claude/agents", tmp_path / "store/tidy", tmp_path):
        (folder / "up").symlink_to(folder)
    os.mkfifo(tmp_path / SERVERS)
    assert found(tmp_path, {}) == ["error broken-symlink .claude/skills/loop:1", "error unreadable .mcp.json:1"]
    assert check(tmp_path / ".claude").checked["skill"] == 1


def test_utf16_is_read_only_where_claude_code_reads_it(tmp_path):
    for name, content in (hook() | server(command="python")).items():
        write_project(tmp_path, {name: ""}).joinpath(name).write_bytes(json.dumps(content).encode("utf-16"))
    assert found(tmp_path, {}) == ["error json-encoding .mcp.json:1"]
    assert len(read_hooks(tmp_path / SETTINGS)[0]) == 1


def test_variables_are_filled_in(tmp_path):
    write_project(tmp_path, server(command="${A}", args=["${B}", "${B:-b}", "${A:-x}/${E:-e}", "a$A"]))
    config = read_servers(tmp_path / SERVERS, {"A": "a", "E": ""})[0]["s"]
    assert (config.command, config.args) == ("a", ("${B}", "b", "a/", "a$A"))


def any_json(rng, depth=0):
    kind = rng.randrange(2, 4) if depth == 0 else rng.randrange(2 if depth > 3 else 4)
    if kind < 2:
        return rng.choice([None, True, 0, -1.5, "", "a b", '"{,', "\0", "\ud800", "${", "./", "command", "python"])
    items = [any_json(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 2 else {f"k{n}": item for n, item in enumerate(items)}


def places(value, keys=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*keys, key), value
        yield from places(item, (*keys, key))


def test_every_key_and_item_gets_its_own_line(tmp_path):
    rng = random.Random(1)
    for _ in range(100):
        value = {"top": any_json(rng)}
        text = json.dumps(value, indent=1)
        opening = [n for n, line in enumerate(text.split("\n"), 1) if line.strip()[0] not in "]}"][1:]
        file = read_json(write_project(tmp_path, {"a.json": text}) / "a.json")
        assert file.lines == dict(zip((keys for keys, _ in places(value)), opening, strict=True))


def test_any_value_in_any_place_gives_findings_and_no_crash(tmp_path):
    rng = random.Random(2)
    samples = [
        (name, value) for _, files in FAULTS for name, value in files.items() if isinstance(value, dict) and value
    ]
    for number in range(400):
        name, value = rng.choice(samples)
        value = json.loads(json.dumps(value))
        keys, holder = rng.choice(list(places(value)))
        holder[keys[-1]] = any_json(rng, rng.randrange(5))
        for finding in check(write_project(tmp_path / str(number), {name: value, "CLAUDE.md": ""})).findings:
            assert finding.file and finding.line >= 1 and finding.message and finding.fix


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```json\n{}\n```", "fence"),
        ("{“a”: 1}", "straight"),
        ('{"a": [1,]}', "comma after"),
        ("{/* a */}", "comments"),
    ],
)
def test_broken_json_is_explained(text, cause, tmp_path):
    assert cause in check(write_project(tmp_path, {SERVERS: text})).findings[0].message


def test_many_skills_shared_between_processes_give_the_same_report(tmp_path):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    files = {f".claude/skills/s{n}/SKILL.md": f"{SKILL}mcp__s{n}__a [a]({token}.md)" for n in range(201)}
    write_project(tmp_path, files | agent("allowed-tools: Read"))
    done = run([sys.executable, "-m", "shelf", "check", tmp_path, "--json"])
    assert (done.code, done.stderr) == (1, "")
    assert json.loads(done.stdout) == check(tmp_path).as_json()
    assert token not in done.stdout and done.stdout.count('"secret"') == 201
