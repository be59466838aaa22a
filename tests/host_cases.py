"""Projects on which our host and Claude Code must do the same thing.

Words such as MARK_x are planted in the files, so that a test can tell which texts reached a model.
tests/test_host_cases.py runs ours, and tests/peers/test_real_host.py compares it with the real one.
"""

import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Call, Scripted
from shelf.agent.project import write_project


@dataclass
class Case:
    files: dict
    calls: list
    expect: dict  # The part of the observation that this case is about.
    prompt: str = "hello"
    subagent: list = field(default_factory=list)
    allowed: list | None = None  # By default, every tool that is called is approved.


def observation(project, ok, turns, main_texts, subagent_texts):
    def marks(texts):
        return sorted(set(re.findall(r"MARK_([\w-]+)", "\n".join(texts))))

    wrote = {path.name: path.read_text("utf-8") for path in project.glob("*.out")}
    return {"ok": ok, "turns": turns, "saw": marks(main_texts), "subagent saw": marks(subagent_texts), "wrote": wrote}


def in_our_host(case, folder):
    project = write_project(folder, case.files)
    main, subagent = ([Call(*each) for each in calls] for calls in (case.calls, case.subagent))
    model = Scripted(*main, "done", subagent=[*subagent, "summary"])
    allowed = "*" if case.allowed is None else case.allowed
    consent = Consent(start="*", enable="*", approve=allowed, hooks=True, ask=lambda question: question.name == "Bash")
    with Host(project, model, consent) as host:
        trace = host.run(case.prompt)
    texts = {True: [], False: []}
    for turn in trace.turns:
        texts[turn.agent == "main"] += [text for part in turn.texts.values() for text in part]
    ok = [run.status == "ok" for run in trace.calls if run.agent == "main"]
    return observation(project, ok, len(trace.context()), texts[True], texts[False])


WRITE = ("Write", {"file_path": "w.out", "content": "x"})
READ = ("Read", {"file_path": "notes.txt"})
STATS = ("mcp__shelf__shelf_stats", {})
LIST = ("mcp__shelf__list_books", {})
NOTES = {"notes.txt": "MARK_notes\n"}
SHELF = {"command": sys.executable, "args": ["-m", "shelf", "serve"], "env": {"SHELF_DATA": ":memory:"}}
SERVER = {".mcp.json": {"mcpServers": {"shelf": SHELF}}}
RAN, STOPPED = {"ok": [True], "wrote": {"w.out": "x"}}, {"ok": [False], "wrote": {}}
SETTINGS = ".claude/settings.json"


def says(out="", code=0, err=""):
    out = out if isinstance(out, str) else json.dumps(out)
    return f"print({out!r}); print({err!r}, file=sys.stderr); sys.exit({code})"


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def hooks(event, *scripts, matcher="", file=SETTINGS, **handler):
    """Files for some hooks. Each script finds the hook's input in `given`."""
    start = "import json, os, sys, time\ngiven = json.load(sys.stdin)\n"
    files = {f"hook{n}.py": start + script for n, script in enumerate(scripts)}
    handlers = [{"type": "command", "command": sys.executable, "args": [name], **handler} for name in files]
    return files | {file: {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}}


def before(*scripts, **options):
    return hooks("PreToolUse", *scripts, **options)


def logs(expression):
    return f"open('log.out', 'a').write(str({expression}))"


def settings(*groups):
    return {SETTINGS: {"hooks": {"PreToolUse": list(groups)}}}


def shell(command):
    return {"hooks": [{"type": "command", "command": command}]}


BLOCK = says(code=2, err="MARK_why")
DENY = specific(permissionDecision="deny", permissionDecisionReason="MARK_reason")
ALLOW = specific(permissionDecision="allow")
HALT = {"continue": False, "stopReason": "MARK_stop"}
ONCE = f"if not given['stop_hook_active']: {BLOCK}"
OTHER_FILE = {"file_path": "v.out", "content": "y"}

HOOKS = {
    "exit 2 blocks": Case(before(BLOCK), [WRITE], STOPPED | {"saw": ["why"]}),
    "exit 1 does not": Case(before(says(code=1, err="MARK_why")), [WRITE], RAN | {"saw": []}),
    "nor does a crash": Case(before("given['tool_imput'];" + BLOCK), [WRITE], RAN | {"saw": []}),
    "a reason on stdout is lost": Case(before(says("MARK_why", 2)), [WRITE], STOPPED | {"saw": []}),
    "a JSON deny blocks": Case(before(says(DENY)), [WRITE], STOPPED | {"saw": ["reason"]}),
    "a deny counts on exit 1": Case(before(says(DENY, 1)), [WRITE], STOPPED),
    "the JSON reason beats stderr": Case(before(says(DENY, 2, "MARK_why")), [WRITE], {"saw": ["reason"]}),
    "allow cannot overrule exit 2": Case(before(says(ALLOW, 2)), [WRITE], STOPPED),
    "a deny needs hookEventName": Case(
        before(says({"hookSpecificOutput": {"permissionDecision": "deny"}})), [WRITE], RAN
    ),
    "a deny after other text is lost": Case(before("print('checking');" + says(DENY)), [WRITE], RAN),
    "one wrong field voids the JSON": Case(before(says(DENY | {"decision": "deny"})), [WRITE], RAN),
    "the older decision still blocks": Case(before(says({"decision": "block", "reason": "No."})), [WRITE], STOPPED),
    "deny beats allow": Case(before(says(ALLOW), says(DENY)), [WRITE], STOPPED),
    "allow stands in for approval": Case(before(says(ALLOW)), [WRITE], RAN, allowed=[]),
    "exit 0 does not": Case(before(says()), [WRITE], STOPPED, allowed=[]),
    "ask overrules approval": Case(before(says(specific(permissionDecision="ask"))), [WRITE], STOPPED),
    "updatedInput": Case(before(says(specific(updatedInput=OTHER_FILE))), [WRITE], {"wrote": {"v.out": "y"}}),
    "updatedInput replaces it all": Case(before(says(specific(updatedInput={"content": "y"}))), [WRITE], STOPPED),
    "context before a call": Case(before(says(specific(additionalContext="MARK_more"))), [WRITE], {"saw": ["more"]}),
    "continue false lets that call run": Case(before(says(HALT)), [WRITE], RAN | {"turns": 1}),
    "a timeout does not block": Case(before("time.sleep(30);" + BLOCK, timeout=0.3), [WRITE], RAN),
    "a missing program does not block": Case(settings(shell("no-such-program-here")), [WRITE], RAN),
    "a missing script does": Case(settings(shell(f"{Path(sys.executable).as_posix()} no.py")), [WRITE], STOPPED),
    "a shell runs the command": Case(settings(shell("echo checking; exit 2")), [WRITE], STOPPED),
    "a command can name the project": Case(
        before(BLOCK) | settings(shell(f'"{Path(sys.executable).as_posix()}" "$CLAUDE_PROJECT_DIR/hook0.py"')),
        [WRITE],
        STOPPED | {"saw": ["why"]},
    ),
    "a group needs its inner list": Case(settings(shell("exit 2")["hooks"][0]), [WRITE], RAN),
    "local settings count": Case(before(BLOCK, file=".claude/settings.local.json"), [WRITE], STOPPED),
    "disableAllHooks": Case(before(BLOCK) | {".claude/settings.local.json": {"disableAllHooks": True}}, [WRITE], RAN),
    "matcher: a list": Case(before(BLOCK, matcher="Edit|Write") | NOTES, [WRITE, READ], {"ok": [False, True]}),
    "matcher: a list with commas": Case(
        before(BLOCK, matcher="Edit, Write") | NOTES, [WRITE, READ], {"ok": [False, True]}
    ),
    "matcher: a star": Case(before(BLOCK, matcher="*"), [WRITE], STOPPED),
    "matcher: case counts": Case(before(BLOCK, matcher="write"), [WRITE], RAN),
    "matcher: a regex is unanchored": Case(before(BLOCK, matcher="rit."), [WRITE], STOPPED),
    "matcher: a broken regex": Case(before(BLOCK, matcher="Write("), [WRITE], RAN),
    "matcher: a server's name": Case(before(BLOCK, matcher="mcp__shelf") | SERVER, [STATS], {"ok": [True]}),
    "matcher: a server's tools": Case(before(BLOCK, matcher="mcp__shelf__.*") | SERVER, [STATS], {"ok": [False]}),
    "matcher: a regex picks longer names": Case(
        before(BLOCK, matcher="mcp__.*_book") | SERVER, [LIST], {"ok": [False]}
    ),
    "matcher: unless it is anchored": Case(before(BLOCK, matcher="mcp__.*_book$") | SERVER, [LIST], {"ok": [True]}),
    "if: a file": Case(before(BLOCK, **{"if": "Write(v.*)"}), [WRITE, ("Write", OTHER_FILE)], {"ok": [True, False]}),
    "if: a folder": Case(
        before(BLOCK, **{"if": "Write(./a/**)"}),
        [WRITE, ("Write", {"file_path": "a/b/c.txt", "content": ""})],
        {"ok": [True, False]},
    ),
    "if: a command": Case(
        before(BLOCK, **{"if": "Bash(git *)"}),
        [("Bash", {"command": "echo git"}), ("Bash", {"command": "echo a; git --version"})],
        {"ok": [True, False]},
    ),
    "a hook is given an absolute path": Case(
        before(logs("given['tool_input']['file_path'] == os.path.join(os.environ['CLAUDE_PROJECT_DIR'], 'notes.txt')")),
        [READ],
        {"wrote": {"log.out": "True"}},
    ),
    "for Edit too": Case(
        before(logs("os.path.isabs(given['tool_input']['file_path'])"), matcher="Edit") | NOTES,
        [READ, ("Edit", {"file_path": "notes.txt", "old_string": "notes", "new_string": "notes too"})],
        {"wrote": {"log.out": "True"}},
    ),
    "and a server tool's arguments": Case(
        before(logs("given['tool_name'] + ' ' + given['tool_input']['id']") + ";" + BLOCK) | SERVER,
        [("mcp__shelf__remove_book", {"id": "b1"})],
        {"wrote": {"log.out": "mcp__shelf__remove_book b1"}},
    ),
    "a hook can rewrite the file afterwards": Case(
        hooks("PostToolUse", "open(given['tool_input']['file_path'], 'w').write('tidy')"),
        [WRITE],
        {"ok": [True], "wrote": {"w.out": "tidy"}},
    ),
    "exit 2 afterwards undoes nothing": Case(hooks("PostToolUse", BLOCK), [WRITE], RAN | {"saw": ["why"]}),
    "plain stdout afterwards is unseen": Case(hooks("PostToolUse", says("MARK_out")), [WRITE], RAN | {"saw": []}),
    "a failed call skips PostToolUse": Case(hooks("PostToolUse", logs(1)), [READ], STOPPED),
    "and fires PostToolUseFailure": Case(hooks("PostToolUseFailure", BLOCK), [READ], {"saw": ["why"]}),
    "a server's response is JSON text": Case(
        hooks("PostToolUse", logs("json.loads(given['tool_response'])['total']")) | SERVER,
        [STATS],
        {"wrote": {"log.out": "0"}},
    ),
    "SessionStart adds stdout": Case(hooks("SessionStart", says("MARK_out")), [], {"saw": ["out"]}),
    "SessionStart cannot block": Case(hooks("SessionStart", BLOCK), [], {"turns": 1, "saw": []}),
    "SessionStart matches its source": Case(hooks("SessionStart", says("MARK_out"), matcher="resume"), [], {"saw": []}),
    "UserPromptSubmit adds stdout": Case(hooks("UserPromptSubmit", says("MARK_out")), [], {"saw": ["out"]}),
    "it is given the prompt and the folder": Case(
        hooks("UserPromptSubmit", "print(open(os.path.join(given['cwd'], given['prompt'])).read())") | NOTES,
        [],
        {"saw": ["notes"]},
        "notes.txt",
    ),
    "but not on exit 1": Case(hooks("UserPromptSubmit", says("MARK_out", 1)), [], {"turns": 1, "saw": []}),
    "UserPromptSubmit blocks": Case(hooks("UserPromptSubmit", BLOCK), [], {"turns": 0}),
    "Stop sends the agent back": Case(hooks("Stop", ONCE), [], {"turns": 2, "saw": ["why"]}),
    "Stop is overruled in the end": Case(hooks("Stop", BLOCK), [], {"turns": 9}),
    "continue false beats a Stop block": Case(hooks("Stop", says(HALT | {"decision": "block"})), [], {"turns": 1}),
}


def skill(fields="", folder="tidy"):
    text = f"---\nname: tidy\ndescription: MARK_listed\n{fields}---\nMARK_body MARK_with-$ARGUMENTS"
    return {f".claude/skills/{folder}/SKILL.md": text, f".claude/skills/{folder}/more.md": "MARK_more"}


USE = ("Skill", {"skill": "tidy", "args": "desk"})
MORE = ("Read", {"file_path": ".claude/skills/tidy/more.md"})
LOADED = {"saw": ["body", "listed", "with-desk"]}
BY_HAND, BY_MODEL = skill("disable-model-invocation: true\n"), skill("user-invocable: false\n")

SKILLS = {
    "only the description at first": Case(skill(), [], {"saw": ["listed"]}),
    "the body on a call": Case(skill(), [USE], LOADED),
    "other files on demand": Case(skill(), [USE, MORE], {"saw": ["body", "listed", "more", "with-desk"]}),
    "a slash command": Case(skill(), [], LOADED, "/tidy desk"),
    "a slash command fires no PreToolUse": Case(skill() | before(BLOCK), [], LOADED, "/tidy desk"),
    "a one-file command": Case({".claude/commands/go.md": "Go.\nMARK_to-$0"}, [], {"saw": ["to-bed"]}, "/go bed now"),
    "an unknown skill": Case(skill(), [("Skill", {"skill": "untidy"})], {"ok": [False]}),
    "the folder names it": Case(skill(folder="neat"), [("Skill", {"skill": "neat"})], {"ok": [True]}),
    "a category folder hides it": Case(skill(folder="home/tidy"), [USE], {"ok": [False], "saw": []}),
    "for the user only, called": Case(BY_HAND, [USE], {"ok": [False], "saw": []}),
    "for the user only, typed": Case(BY_HAND, [], {"saw": ["body", "with-desk"]}, "/tidy desk"),
    "for the model only, typed": Case(BY_MODEL, [], {"turns": 0}, "/tidy desk"),
    "allowed-tools is no limit": Case(skill("allowed-tools: Read\n"), [USE, WRITE], {"wrote": {"w.out": "x"}}),
    "a hook can block a skill": Case(skill() | before(BLOCK, matcher="Skill"), [USE], {"saw": ["listed", "why"]}),
}


def agent(fields):
    return NOTES | {".claude/agents/any-name.md": f"---\nname: scout\n{fields}---\nMARK_role"}


def limited(fields):
    return agent(f"description: Scouts.\n{fields}\n")


SCOUT = [("Agent", {"subagent_type": "scout", "prompt": "Look about.", "description": "d", "run_in_background": False})]
GREP = ("Grep", {"pattern": "notes$", "path": "notes.txt", "output_mode": "content"})
TOOLS_RUN = hooks("PostToolUse", logs("given['tool_name']"), matcher="mcp__shelf__.*")

SUBAGENTS = {
    "its reading stays its own": Case(
        agent("description: MARK_listed\ntools: Read\n"), SCOUT, {"saw": ["listed"]}, subagent=[READ]
    ),
    "it sees no chat history": Case(
        limited("tools: Read"), SCOUT, {"subagent saw": ["notes", "role"]}, "MARK_x", [READ]
    ),
    "tools is a limit": Case(limited("tools: Read"), SCOUT, {"ok": [True], "wrote": {}}, subagent=[WRITE]),
    "tools: a list of built-in tools": Case(
        limited("tools: Read, Grep"), SCOUT, {"subagent saw": ["notes", "role"]}, subagent=[GREP]
    ),
    "tools: spaces will do": Case(limited("tools: Read Write"), SCOUT, RAN, subagent=[WRITE]),
    "tools: one tool of a server": Case(
        limited("tools: mcp__shelf__list_books") | SERVER | TOOLS_RUN,
        SCOUT,
        {"wrote": {"log.out": LIST[0]}},
        subagent=[LIST, STATS],
    ),
    "tools: a whole server": Case(
        limited("tools: mcp__shelf") | SERVER | TOOLS_RUN,
        SCOUT,
        {"wrote": {"log.out": LIST[0] + STATS[0]}},
        subagent=[LIST, STATS, WRITE],
    ),
    "without it, all are inherited": Case(limited(""), SCOUT, RAN, subagent=[WRITE]),
    "allowed-tools is ignored": Case(limited("allowed-tools: Read"), SCOUT, RAN, subagent=[WRITE]),
    "disallowedTools": Case(limited("disallowedTools: Write"), SCOUT, {"wrote": {}}, subagent=[WRITE]),
    "only unknown tools": Case(limited("tools: read"), SCOUT, {"ok": [False]}),
    "no description": Case(agent(""), SCOUT, {"ok": [False], "subagent saw": []}),
    "it needs approval too": Case(limited(""), SCOUT, {"ok": [True], "wrote": {}}, subagent=[WRITE], allowed=["Agent"]),
    "maxTurns": Case(limited("maxTurns: 1"), SCOUT, {"wrote": {}}, subagent=[READ, WRITE]),
    "the last turn's call still runs": Case(
        limited("maxTurns: 2"), SCOUT, RAN, subagent=[READ, WRITE, ("Write", OTHER_FILE)]
    ),
    "it gets CLAUDE.md": Case(
        limited("tools: Read") | {"CLAUDE.md": "MARK_memo"}, SCOUT, {"subagent saw": ["memo", "role"]}
    ),
    "preloaded skills": Case(
        limited("tools: Read\nskills: tidy") | skill(), SCOUT, {"subagent saw": ["body", "role", "with-"]}
    ),
    "hooks reach inside": Case(
        limited("") | before(logs("given['agent_type']") + ";" + BLOCK, matcher="Write"),
        SCOUT,
        {"wrote": {"log.out": "scout"}},
        subagent=[WRITE],
    ),
    "SubagentStop sends it back": Case(
        limited("tools: Read") | hooks("SubagentStop", ONCE, matcher="scout"),
        SCOUT,
        {"saw": [], "subagent saw": ["role", "why"]},
    ),
    "SubagentStop is given the summary": Case(
        limited("tools: Read") | hooks("SubagentStop", logs("given['last_assistant_message']")),
        SCOUT,
        {"wrote": {"log.out": "summary"}},
    ),
    "Stop is for the main agent": Case(limited("") | hooks("Stop", logs(1)), SCOUT, {"wrote": {"log.out": "1"}}),
}


def server(**changes):
    return {".mcp.json": {"mcpServers": {"shelf": SHELF | changes}}}


ECHO = """
import json, os, sys
results = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "instructions": "MARK_advice",
                   "serverInfo": {"name": "echo", "version": "1"}},
    "tools/list": {"tools": [{"name": "say.it", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "MARK_" + os.environ["WORD"]}], **json.loads(sys.argv[1])},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        known = results.get(message["method"])
        reply = {"result": known} if known else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


def echo(word, **result):
    entry = {"command": sys.executable, "args": ["echo.py", json.dumps(result)], "env": {"WORD": word}}
    return {"echo.py": ECHO, ".mcp.json": {"mcpServers": {"echo": entry}}}


SAY = [("mcp__echo__say_it", {})]
WORKS, MISSING = {"ok": [True]}, {"ok": [False]}

CONFIGURATION = {
    "a server's tool": Case(SERVER, [STATS], WORKS),
    "a tool error": Case(SERVER, [("mcp__shelf__remove_book", {"id": "b9"})], MISSING),
    "a call needs approval": Case(SERVER, [STATS], MISSING, allowed=[]),
    "a legacy server, with instructions": Case(echo("hi"), SAY, WORKS | {"saw": ["advice", "hi"]}),
    "structured content wins": Case(echo("hi", structuredContent={"a": "MARK_data"}), SAY, {"saw": ["advice", "data"]}),
    "a fallback for a variable": Case(echo("${NOT_SET_ANYWHERE:-spare}"), SAY, {"saw": ["advice", "spare"]}),
    "a variable that is set": Case(echo("a ${PATH:-MARK_spare}"), SAY, {"saw": ["a", "advice"]}),
    "a BOM": Case({".mcp.json": "\ufeff" + json.dumps(SERVER[".mcp.json"])}, [STATS], WORKS),
    "a trailing comma": Case({".mcp.json": json.dumps(SERVER[".mcp.json"])[:-1] + ",}"}, [STATS], MISSING),
    "servers for mcpServers": Case({".mcp.json": {"servers": {"shelf": SHELF}}}, [STATS], MISSING),
    "a number in env": Case(server(env={"PORT": 1}), [STATS], MISSING),
    "arguments in the command": Case(server(command=f"{sys.executable} -m shelf serve", args=[]), [STATS], MISSING),
    "CLAUDE.md and its imports": Case(
        {"CLAUDE.md": "MARK_memo @docs/a.md `@notes.txt`", "docs/a.md": "@b.md", "docs/b.md": "MARK_b @a.md"} | NOTES,
        [],
        {"saw": ["b", "memo"]},
    ),
    "the other memory files": Case(
        {".claude/CLAUDE.md": "MARK_inner", "CLAUDE.local.md": "MARK_local"}, [], {"saw": ["inner", "local"]}
    ),
    "an unknown tool, and a missing argument": Case({}, [("Dance", {}), ("Read", {})], {"ok": [False, False]}),
}

GROUPS = {"hooks": HOOKS, "skills": SKILLS, "subagents": SUBAGENTS, "configuration": CONFIGURATION}
CASES = {f"{group}: {name}": case for group, cases in GROUPS.items() for name, case in cases.items()}
