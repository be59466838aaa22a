"""What the lessons say of Claude Code where our host does something else, or nothing, held to the real one."""

import json
import re
import subprocess
import sys

import pytest

from shelf.agent.project import write_project
from tests.host_cases import (
    NOTES,
    READ,
    SAY,
    SCOUT,
    SERVER,
    SETTINGS,
    STATS,
    USE,
    WRITE,
    echo,
    hooks,
    limited,
    server,
    shell,
    skill,
)
from tests.peers.real_host import run, text_of

pytestmark = pytest.mark.peer


def marks(sent):
    return set(re.findall(r"MARK_(\w+)", json.dumps(sent)))


def failed(seen):
    return [bool(result.get("is_error")) for result in seen["results"]]


def shelf_tools(request):
    """The Shelf tools whose definitions the model was sent."""
    return {tool["name"] for tool in request["tools"] if tool["name"].startswith("mcp__shelf__")}


@pytest.mark.parametrize(("files", "read"), [(["AGENTS"], {"AGENTS"}), (["AGENTS", "CLAUDE"], {"CLAUDE"})])
def test_l06_agents_md_is_read_only_where_there_is_no_claude_md(files, read, tmp_path):
    assert marks(run(write_project(tmp_path, {f"{name}.md": f"MARK_{name}" for name in files}))["main"]) == read


@pytest.mark.parametrize(("text", "noted"), [("MARK_tidy", True), ("x", False)])
def test_l08_the_model_is_told_that_a_formatter_changed_the_file_but_not_how(text, noted, tmp_path):
    files = hooks("PostToolUse", f"open(given['tool_input']['file_path'], 'w').write({text!r})")
    told = text_of(run(write_project(tmp_path, files), [WRITE])["main"][-1]["messages"])
    assert ("hook modified" in told) == noted and "MARK_tidy" not in told


@pytest.mark.parametrize(
    ("file", "start", "blocked"),
    [(SETTINGS, ".", True), (SETTINGS, "src", False), (".claude/settings.local.json", "src", True)],
)
def test_l08_shared_hooks_load_only_in_the_folder_where_it_starts(file, start, blocked, tmp_path):
    write_project(tmp_path, {file: {"hooks": {"PreToolUse": [shell("exit 2")]}}, "src/a.txt": ""})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert failed(run(tmp_path / start, [WRITE])) == [blocked]


def test_l08_cwd_follows_the_agent_and_the_project_variable_does_not(tmp_path):
    script = "import json, os, sys; print(json.load(sys.stdin)['cwd'], os.environ['CLAUDE_PROJECT_DIR'], sep='\\n')"
    stop = shell(f'"{sys.executable}" "$CLAUDE_PROJECT_DIR/hook.py" > seen.txt')
    write_project(tmp_path, {SETTINGS: {"hooks": {"Stop": [stop]}}, "hook.py": script, "src/a.txt": ""})
    run(tmp_path, [("Bash", {"command": "cd src"})])
    assert (tmp_path / "src/seen.txt").read_text("utf-8").splitlines() == [str(tmp_path / "src"), str(tmp_path)]


@pytest.mark.parametrize(
    ("settings", "leaked"),
    [
        ({"hooks": {"PreToolUse": [shell("exit 2") | {"matcher": "Read"}]}}, {"env"}),
        ({"permissions": {"deny": ["Read(.env)"]}}, set()),
    ],
)
def test_l08_cat_goes_round_a_hook_on_read_but_not_round_a_rule(settings, leaked, tmp_path):
    calls = [("Read", {"file_path": ".env"}), ("Bash", {"command": "cat .env"})]
    seen = run(write_project(tmp_path, {SETTINGS: settings, ".env": "MARK_env"}), calls, allowed=[])
    assert failed(seen)[0] and marks(seen["results"]) == leaked


def test_l09_the_projects_subagent_beats_the_users(tmp_path):
    home = {".claude/agents/scout.md": "---\nname: scout\ndescription: Mine.\n---\nMARK_mine"}
    assert marks(run(tmp_path, SCOUT, home=home)["subagent"]) == {"mine"}
    assert marks(run(write_project(tmp_path, limited("")), SCOUT, home=home)["subagent"]) == {"role"}


def test_l09_a_subagent_runs_in_the_background_by_default(tmp_path):
    job = {"subagent_type": "scout", "prompt": "Look about.", "description": "d"}
    wait = ("Bash", {"command": "timeout 20 sh -c 'until [ -e w.out ]; do sleep 0.05; done' && touch after.out"})
    seen = run(write_project(tmp_path, limited("")), [("Agent", job), WRITE], subagent=[wait])
    assert (tmp_path / "after.out").exists(), "It could finish only if the main agent went on without it."
    assert "<result>summary</result>" in text_of(seen["main"][-1]["messages"])


def test_l09_a_follow_up_finds_the_subagents_context_as_it_was(tmp_path):
    again = ("SendMessage", {"to": "AGENT_ID", "summary": "More", "message": "MARK_again"})
    seen = run(write_project(tmp_path, limited("tools: Read")), [*SCOUT, again], subagent=[READ])
    assert marks(seen["subagent"][-1]["messages"]) == {"notes", "again"} and "notes" not in marks(seen["main"])


def test_l09_a_fork_starts_with_the_conversation(tmp_path):
    fork = ("Agent", {"subagent_type": "fork", "prompt": "Look about.", "description": "d"})
    # Forks are on in an interactive session. Under -p they need this variable.
    seen = run(tmp_path, [fork], prompt="MARK_chat", env={"CLAUDE_CODE_FORK_SUBAGENT": "1"})
    (briefed,) = (sent for sent in seen["requests"] if "Look about." in text_of(sent["messages"]))
    assert marks(briefed["messages"]) == {"chat"}


def test_l10_tools_are_only_names_until_they_are_searched_for(tmp_path):
    seen = run(write_project(tmp_path, SERVER), [("ToolSearch", {"query": f"select:{STATS[0]}"})])
    assert [shelf_tools(sent) for sent in seen["main"]] == [set(), {STATS[0]}]
    assert "mcp__shelf__add_book" in text_of(seen["main"][0]["messages"])
    assert "Add a new book" not in json.dumps(seen["main"])


@pytest.mark.parametrize(("setting", "loaded"), [("false", 5), ("auto", 5), ("auto:0", 0), ("true", 0)])
def test_l10_a_variable_chooses_eager_loading(setting, loaded, tmp_path):
    seen = run(write_project(tmp_path, SERVER), env={"ENABLE_TOOL_SEARCH": setting})
    assert len(shelf_tools(seen["main"][0])) == loaded


def test_l10_always_load_is_for_one_server(tmp_path):
    files = echo("hi")
    files[".mcp.json"]["mcpServers"] |= server(alwaysLoad=True)[".mcp.json"]["mcpServers"]
    first = run(write_project(tmp_path, files))["main"][0]
    assert len(shelf_tools(first)) == 5 and SAY[0][0] not in json.dumps(first["tools"])
    assert SAY[0][0] in text_of(first["messages"]) and "advice" in marks(first)


def test_l10_the_context_command_prices_each_tool_and_skill(tmp_path):
    report = run(write_project(tmp_path, SERVER | skill()), prompt="/context")["events"][-1]["result"]
    assert re.search(r"\| mcp__shelf__add_book \| shelf \| \d+", report) and "| tidy | Project |" in report


def test_l10_among_very_many_skills_some_are_only_names(tmp_path):
    files = {f".claude/skills/s{n}/SKILL.md": f"---\ndescription: MARK_{n}{' word' * 40}\n---\nx" for n in range(300)}
    told = text_of(run(write_project(tmp_path, files))["main"][0]["messages"])
    assert len(re.findall(r"^- s\d+", told, re.MULTILINE)) == 300 and 0 < len(marks(told)) < 300


def test_l10_a_huge_result_goes_to_a_file(tmp_path):
    huge = echo("hi")
    huge["echo.py"] = huge["echo.py"].replace('"MARK_" +', '"word " * 60_000 +')
    result = text_of(run(write_project(tmp_path, huge), SAY)["results"])
    assert "saved to" in result and len(result) < 5000


def test_l13_unasked_it_reads_inside_the_project_and_with_approval_outside(tmp_path):
    project = write_project(tmp_path / "project", NOTES)
    outside = write_project(tmp_path / "other", {"far.txt": "MARK_far"})
    searches = [("Bash", {"command": f"grep -r MARK {folder}"}) for folder in (".", outside, "~")]
    read = ("Read", {"file_path": str(outside / "far.txt")})
    unasked = run(project, [*searches, read], allowed=[], home={"own.txt": "MARK_home"})
    assert failed(unasked) == [False, True, True, True] and marks(unasked["results"]) == {"notes"}
    assert marks(run(project, [read])["results"]) == {"far"}


@pytest.mark.parametrize(("fields", "ran"), [("allowed-tools: Bash\n", True), ("", False)])
def test_l13_allowed_tools_switches_off_the_asking(fields, ran, tmp_path):
    run(write_project(tmp_path, skill(fields)), [USE, ("Bash", {"command": "touch b.out"})], allowed=["Skill"])
    assert (tmp_path / "b.out").exists() == ran


@pytest.mark.parametrize(("variable", "status"), [("SHELF_TOKEN", "connected"), ("NOT_SET", "failed")])
def test_l13_a_header_takes_its_token_from_the_environment(variable, status, tmp_path):
    headers = {"Authorization": f"Bearer ${{{variable}}}"}
    entry = {"type": "http", "url": "http://127.0.0.1:8000/mcp", "headers": headers}
    seen = run(
        write_project(tmp_path, {".mcp.json": {"mcpServers": {"shelf": entry}}}),
        [STATS],
        env={"SHELF_TOKEN": "made-up", "SHELF_DATA": ":memory:"},
        beside=[sys.executable, "-m", "shelf", "serve", "--http", "8000"],
    )
    assert seen["init"]["mcp_servers"][0]["status"] == status and failed(seen) == [status == "failed"]


def test_l14_no_variable_holds_the_path_of_the_file(tmp_path):
    run(write_project(tmp_path, hooks("PostToolUse", "json.dump(dict(os.environ), open('env.json', 'w'))")), [WRITE])
    given = (tmp_path / "env.json").read_text("utf-8")
    assert "CLAUDE_PROJECT_DIR" in given and "CLAUDE_FILE_PATH" not in given and "w.out" not in given
