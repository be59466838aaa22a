"""The configuration readers load what the real Claude Code CLI loads, from files with many faults in them."""

import json

import pytest

from shelf.agent.hook_config import read_hooks, settings_files
from shelf.agent.project import write_project
from shelf.agent.server_config import read_servers
from shelf.agent.subagent_files import read_subagents
from tests.check.projects import AGENT, FAULTS, SERVERS, SETTINGS, agent
from tests.peers import real_host

pytestmark = pytest.mark.peer


def test_the_same_servers_load(tmp_path):
    files = [files[SERVERS] for _, files in FAULTS if isinstance(files.get(SERVERS), dict)]
    entries = [file["mcpServers"]["s"] for file in files if "s" in file.get("mcpServers", {})]
    servers = {f"s{n}": entry for n, entry in enumerate(entries)} | {"workspace": {"command": "true"}}
    project = write_project(tmp_path, {SERVERS: {"mcpServers": servers}})
    ours = read_servers(project / SERVERS, {})[0]
    assert 0 < len(ours) < len(servers)
    assert {server["name"] for server in real_host.run(project)["init"]["mcp_servers"]} == set(ours)


def test_variables_are_filled_in_alike(tmp_path):
    words = ["$PATH", "${PATH}", "${NO}", "${NO:-a}", "${NO:-}", "${env:PATH}", "${CLAUDE_PROJECT_DIR}", "${EMPTY:-a}"]
    entry = {"command": "sh", "args": ["-c", 'printf "%s\\n" "$@" > seen', "sh", *words]}
    project = write_project(tmp_path, {SERVERS: {"mcpServers": {"s": entry}}})
    real_host.run(project, home={SETTINGS: json.dumps({"env": {"EMPTY": ""}})})
    ours = read_servers(project / SERVERS, {"PATH": "/usr/bin:/bin", "EMPTY": ""})[0]["s"]
    assert (project / "seen").read_text().splitlines() == list(ours.args[3:])


def test_the_same_subagents_load(tmp_path):
    texts = [files[AGENT] for _, files in FAULTS if AGENT in files]
    files = {f".claude/agents/{n}.md": text.replace("name: a", f"name: ours{n}") for n, text in enumerate(texts)}
    project = write_project(tmp_path, files)
    ours = read_subagents(project / ".claude/agents")[0]
    assert 0 < len(ours) < len(texts)
    assert {name for name in real_host.run(project)["init"]["agents"] if name.startswith("ours")} == set(ours)


def touch(name, **more):
    return {"type": "command", "command": f"touch {name}.ran", **more}


GROUPS = {
    "no type": {"hooks": [{"command": "touch bad.ran"}, touch("sibling")]},
    "no inner list": touch("bad"),
    "a quoted timeout": {"hooks": [touch("bad", timeout="5")]},
    "a list as matcher": {"matcher": ["Read"], "hooks": [touch("bad")]},
}
OTHERS = {
    "a wrong type": {"model": 3},
    "a rule that is no list": {"permissions": {"allow": "Read"}},
    "a stray guard": {"PreToolUse": [{"hooks": [touch("bad")]}]},
    "a stray stop hook": {"Stop": [{"hooks": [touch("bad")]}]},
    "a list as env": {"env": ["A"]},
    "a string as permissions": {"permissions": "all"},
    "a quoted switch": {"disableAllHooks": "false"},
    "all disabled": {"disableAllHooks": True},
}
CASES = {
    f"{name} under {event}": (event, [group], {}) for name, group in GROUPS.items() for event in ("PreToolUse", "Stop")
}
CASES |= {name: ("Stop", [], other) for name, other in OTHERS.items()}


@pytest.mark.parametrize(("event", "groups", "other"), CASES.values(), ids=CASES)
def test_a_fault_costs_the_same_hooks(event, groups, other, tmp_path):
    hooks = {name: [{"hooks": [touch(name)]}] for name in ("PreToolUse", "Stop")}
    hooks[event] += groups
    project = write_project(tmp_path, {SETTINGS: {"hooks": hooks, **other}, "a.txt": "a"})
    real_host.run(project, [("Read", {"file_path": "a.txt"})])
    ours, findings = read_hooks(*settings_files(project))
    assert findings
    assert {f"touch {path.name}" for path in project.glob("*.ran")} == {hook.command for hook in ours}


def test_no_shell_expands_args_and_a_misspelt_field_is_ignored(tmp_path):
    def echo(name):
        return {"command": "sh", "args": ["-c", f'echo "$A" "$@" > {name}', "sh", "~/a", "$CLAUDE_PROJECT_DIR/a"]}

    misspelt = {"command": "touch", "arguments": ["misspelt"]}
    handlers = [{"type": "command", **handler} for handler in (echo("hook"), misspelt)]
    servers = {"s": echo("server") | {"environment": {"A": "set"}}, "t": misspelt}
    files = {SETTINGS: {"hooks": {"Stop": [{"hooks": handlers}]}}, SERVERS: {"mcpServers": servers}}
    real_host.run(write_project(tmp_path, files))
    assert {(tmp_path / name).read_text() for name in ("hook", "server")} == {" ~/a $CLAUDE_PROJECT_DIR/a\n"}
    assert not (tmp_path / "misspelt").exists()


@pytest.mark.parametrize("more", ["", "memory: project", "memory: user\ndisallowedTools: Write, Edit"])
def test_memory_gives_a_subagent_write_when_we_say_so(more, tmp_path):
    project = write_project(tmp_path, agent(f"tools: Read\n{more}"))
    job = {"subagent_type": "a", "prompt": "Look.", "description": "d", "run_in_background": False}
    tools = {tool["name"] for tool in real_host.run(project, [("Agent", job)])["subagent"][0]["tools"]}
    warned = [finding.code for finding in read_subagents(project / ".claude/agents")[1]] == ["agent-memory-writes"]
    assert warned == ({"Write", "Edit"} <= tools) == (more == "memory: project")
