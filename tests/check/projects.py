"""Small projects to check. Each fault is named by the one finding that it must get: severity, code and place."""

import json

from shelf.agent.project import write_project
from shelf.check import check

SETTINGS, SERVERS, AGENT = ".claude/settings.json", ".mcp.json", ".claude/agents/a.md"
SKILL = "---\nname: tidy\ndescription: Tidies notes. Use when asked to tidy.\n---\nTidy them.\n"
PLUGIN = {".claude-plugin/plugin.json": {"name": "kit"}}
READ = "import json, sys\nevent = json.load(sys.stdin)\n"
DENY = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
OK = {"type": "command", "command": "echo"}


def found(folder, files, path=".", **options):
    report = check(write_project(folder, files) / path, **options)
    return [f"{finding.severity} {finding.code} {finding.place}" for finding in report.findings]


def hook(event="PreToolUse", matcher="Write", file=SETTINGS, **handler):
    """Line 3 is the event, 5 the matcher, 7 the handler, 8 its type, 9 its command and 10 any further key."""
    return {file: {"hooks": {event: [{"matcher": matcher, "hooks": [OK | handler]}]}}}


def script(text, event="PreToolUse", **handler):
    return hook(event, command="python g.py", **handler) | {"g.py": text}


def server(**entry):
    """Line 3 is the server's name, and line 4 its first key."""
    return {SERVERS: {"mcpServers": {"s": entry}}}


def agent(fields):
    return {AGENT: f"---\nname: a\ndescription: Helps.\n{fields}\n---\nHelp.\n"}


def skill(body):
    return {".claude/skills/tidy/SKILL.md": SKILL + body}


def deny(rule):
    """Line 4 is the rule."""
    return {SETTINGS: {"permissions": {"deny": [rule]}}}


FAULTS = [
    *(("error rule-malformed .claude/settings.json:4", deny(rule)) for rule in ("Read(.env", "Read (.env)", ".env")),
    *(("error rule-no-tool .claude/settings.json:4", deny(rule)) for rule in ("read(a)", "set_flag", "Edit|Write")),
    ("error rule-no-tool .claude/settings.json:4", deny("mcp__s__.*") | server(command="python")),
    *(("error rule-path .claude/settings.json:4", deny(rule)) for rule in ('Read(".env")', "Read(.env, .env.local)")),
    ("warning server-not-configured .claude/settings.json:4", deny("mcp__flag__set") | server(command="python")),
    ("error rule-misplaced .claude/settings.json:2", {SETTINGS: {"permission": {"deny": ["Bash"]}}}),
    ("error rule-misplaced .claude/settings.json:3", {SETTINGS: {"permissions": {"denied": ["Bash"]}}}),
    (f"warning agent-memory-writes {AGENT}:5", agent("tools: Read\nmemory: project")),
    ("error hook-exit-1 g.py:4", script(READ + 'why = "No."\nsys.exit(why)\n')),
    ("warning script-syntax g.py:3", script(READ + "if event\n    sys.exit(2)\n")),
    ("warning script-syntax s.py:1", server(command="python", args=["s.py"]) | {"s.py": "def f(:\n"}),
    ("error hook-field-misspelt .claude/settings.json:10", hook(command="python", arguments=["g.py"])),
    ("error mcp-field-misspelt .mcp.json:5", server(command="python", environment={"A": "b"})),
    ("error path-not-expanded .claude/settings.json:9", hook(command="python", args=["$CLAUDE_PROJECT_DIR/g.py"])),
    ("error path-not-expanded .mcp.json:3", server(command="python", args=["~/s.py"])),
    ("error rule-never-consulted .claude/settings.json:5", {SETTINGS: {"permissions": {"deny": ["Bash", "Write(a)"]}}}),
    ("error rule-never-consulted .claude/settings.json:4", {SETTINGS: {"permissions": {"ask": ["Grep(.env)"]}}}),
    ("error json-syntax .mcp.json:2", {SERVERS: '{\n// ours\n"mcpServers": {}}'}),
    ("error json-syntax .mcp.json:2", {SERVERS: '{\n"mcpServers": {},\n\n}'}),
    ("error json-syntax .mcp.json:1", {SERVERS: r'{"a": "C:\Users"}'}),
    ("error json-syntax .mcp.json:2", {SERVERS: '{\n"a": NaN}'}),
    ("error json-not-object .mcp.json:1", {SERVERS: "[]"}),
    ("error json-duplicate-key .claude/settings.json:2", {SETTINGS: '{"hooks": {\n"Stop": [],\n"Stop": []}}'}),
    ("error mcp-no-servers-key .mcp.json:2", {SERVERS: {"servers": {"s": {"command": "python"}}}}),
    ("error mcp-no-servers-key .mcp.json:2", {SERVERS: {"s": {"command": "python"}}}),
    ("error mcp-url-without-type .mcp.json:4", server(url="http://127.0.0.1:9/mcp")),
    ("error mcp-unknown-type .mcp.json:4", server(type="local", command="python")),
    ("error mcp-missing-field .mcp.json:3", server(type="http")),
    ("error mcp-wrong-type .mcp.json:5", server(command="python", env={"PORT": 80})),
    ("error mcp-wrong-type .mcp.json:5", server(command="python", args="-m shelf")),
    ("error mcp-reserved-name .mcp.json:3", {SERVERS: {"mcpServers": {"workspace": {"command": "python"}}}}),
    ("error mcp-command-has-args .mcp.json:3", server(command="python -m shelf serve")),
    ("error mcp-command-has-args .mcp.json:3", server(command="/usr/bin/python3 s.py")),
    ("error mcp-script-missing .mcp.json:3", server(command="python", args=["-u", "${CLAUDE_PROJECT_DIR:-.}/s.py"])),
    ("warning mcp-script-missing .mcp.json:3", server(command="python", args=["build/s.py"])),
    ("error mcp-bad-variable .mcp.json:6", server(command="python", env={"A": "$A_KEY"})),
    ("error mcp-bad-variable .mcp.json:6", server(command="python", env={"A": "${env:A}"})),
    ("error mcp-bad-variable .mcp.json:6", server(command="python", env={"A": "${CLAUDE_PROJECT_DIR}/a"})),
    ("warning mcp-unset-variable .mcp.json:6", server(command="python", env={"A": "${NOT_SET_ANYWHERE}"})),
    ("warning mcp-timeout-unit .mcp.json:5", server(command="python", timeout=30)),
    ("warning mcp-ignored-field .mcp.json:5", server(command="python", cwd="src")),
    ("warning program-missing .mcp.json:3", server(command="no-such-program")),
    ("error mcp-misplaced .claude/settings.json:2", {SETTINGS: {"mcpServers": {}}}),
    *(
        (f"warning server-{code} s.py:2", server(command="python", args=["s.py"]) | {"s.py": f"import os\n{line}\n"})
        for code, line in {
            "old-sdk": "from mcp.server.fastmcp import FastMCP",
            "stdout-noise": 'print("Starting")',
            "content-length": 'out.write(f"Content-Length: {n}")',
        }.items()
    ),
    ("error hook-no-hooks-key .claude/settings.json:2", {SETTINGS: {"PreToolUse": [{"hooks": [OK]}]}}),
    ("error hook-no-inner-list .claude/settings.json:4", {SETTINGS: {"hooks": {"Stop": [OK]}}}),
    ("error hook-wrong-shape .claude/settings.json:3", {SETTINGS: {"hooks": {"Stop": {"hooks": [OK]}}}}),
    ("error hook-wrong-shape .claude/settings.json:10", hook(timeout="5")),
    ("error hook-no-type .claude/settings.json:6", {SETTINGS: {"hooks": {"Stop": [{"hooks": [{"command": "a"}]}]}}}),
    ("error settings-wrong-type .claude/settings.json:3", {SETTINGS: {"permissions": {"allow": "Read"}}}),
    ("error hook-event-misspelt .claude/settings.json:3", hook("preToolUse")),
    ("warning hook-event-unknown .claude/settings.json:3", hook("SomethingNew")),
    ("error hook-matcher-rule .claude/settings.json:5", hook(matcher="Bash(git *)")),
    ("error hook-matcher-rule .claude/settings.json:5", hook(matcher="Edit|Write(*.py)")),
    ("error hook-matcher-regex .claude/settings.json:5", hook(matcher="[Write")),
    ("error hook-matcher-regex .claude/settings.json:5", hook(matcher="(?i)write")),
    ("error hook-matcher-case .claude/settings.json:5", hook(matcher="Edit|write")),
    ("error hook-matcher-spaces .claude/settings.json:5", hook(matcher="Edit Write")),
    ("error hook-matcher-server .claude/settings.json:5", hook(matcher="mcp__shelf")),
    ("error hook-matcher-prefix .claude/settings.json:5", hook(matcher="remove_book")),
    ("warning hook-matcher-unknown .claude/settings.json:9", hook(matcher="Shell")),
    (
        "error hook-matcher-misplaced .claude/settings.json:8",
        {SETTINGS: {"hooks": {"Stop": [{"hooks": [{"type": "command", "matcher": "a", "command": "echo"}]}]}}},
    ),
    ("error hook-if-without-tool .claude/settings.json:10", hook("Stop", **{"if": "Bash"})),
    ("warning hook-timeout-unit .claude/settings.json:10", hook(timeout=5000)),
    ("warning hook-all-disabled .claude/settings.json:2", {SETTINGS: {"disableAllHooks": True} | hook()[SETTINGS]}),
    ("error hook-script-missing .claude/settings.json:9", hook(command='python "$CLAUDE_PROJECT_DIR"/g.py')),
    ("error hook-script-missing .claude/settings.json:9", hook(command="python", args=["g.py"])),
    ("error hook-script-missing .claude/settings.json:9", hook(command="./g.sh --strict")),
    ("warning program-missing .claude/settings.json:9", hook(command="A=1 no-such-program")),
    ("error hook-exit-1 g.py:4", script(READ + "if event:\n    sys.exit(1)  # not exit(2)\n")),
    ("error hook-exit-1 g.py:3", script(READ + 'raise SystemExit("No.")\n')),
    ("error hook-exit-1 g.py:4", script(READ + "def main():\n    return 1\nsys.exit(main())\n")),
    ("error hook-exit-1 g.py:3", script(READ + "sys.exit(1 if event else 0)\n")),
    ("error hook-exit-1 .claude/settings.json:9", hook(command="echo no >&2; exit 1")),
    ("error hook-env-input g.py:2", script('import os\nos.getenv("TOOL_INPUT")\n')),
    ("error hook-env-input .claude/settings.json:9", hook("PostToolUse", command="echo $CLAUDE_FILE_PATHS")),
    ("warning hook-stop-loop g.py:3", script(READ + "sys.exit(2)\n", "Stop")),
    ("warning hook-too-late g.py:4", script(READ + 'print("Refused", file=sys.stderr)\nsys.exit(2)\n', "PostToolUse")),
    ("error hook-too-late g.py:3", script(READ + f"print(json.dumps({DENY}))\n", "PostToolUse")),
    ("error hook-deny-shape g.py:3", script(READ + 'print(json.dumps({"permissionDecision": "deny"}))\n')),
    ("error hook-deny-shape g.py:3", script(READ + 'print(json.dumps({"decision": "deny"}))\n')),
    ("error hook-stdout-noise g.py:3", script(READ + f'print("Checking")\nprint(json.dumps({DENY}))\n')),
    ("error hook-async-guard g.py:3", script(READ + "sys.exit(2)\n", **{"async": True})),
    ("error hook-no-type .claude/agents/a.md:4", agent("hooks:\n  Stop:\n    - hooks:\n        - command: a")),
    ("error agent-ignored-field .claude/agents/a.md:4", agent("allowed-tools: Read")),
    ("error agent-ignored-field .claude/agents/a.md:4", agent("max_turns: 3")),
    ("error agent-bad-value .claude/agents/a.md:4", agent("permissionMode: readonly")),
    ("error agent-unknown-tool .claude/agents/a.md:4", agent("tools: read, grep")),
    ("warning agent-unknown-tool .claude/agents/a.md:4", agent("tools: Read, MultiEdit")),
    ("error agent-no-description .claude/agents/a.md:1", {AGENT: "---\nname: a\n---\n"}),
    ("error agent-no-name .claude/agents/a.md:1", {AGENT: "Just a prompt.\n"}),
    ("error agent-bad-name .claude/agents/a.md:2", {AGENT: "---\nname: a:b\ndescription: Helps.\n---\n"}),
    ("error agent-name-clash .claude/agents/b.md:2", agent("") | {".claude/agents/b.md": agent("")[AGENT]}),
    ("error agent-file-name .claude/agents/a.txt:1", {".claude/agents/a.txt": agent("")[AGENT]}),
    ("warning skill-not-found .claude/agents/a.md:4", agent("skills: tidy")),
    ("error skill-flat-file .claude/skills/tidy.md:1", {".claude/skills/tidy.md": SKILL}),
    ("error skill-file-missing .claude/skills/tidy/skill.md:1", {".claude/skills/tidy/skill.md": SKILL}),
    ("error skill-file-missing tidy/skill.md:1", {"tidy/skill.md": SKILL}),
    ("error skill-too-deep .claude/skills/a/tidy/SKILL.md:1", {".claude/skills/a/tidy/SKILL.md": SKILL}),
    ("warning skill-too-deep skills/a/tidy/SKILL.md:1", {"skills/a/tidy/SKILL.md": SKILL}),
    ("error skill-agents-folder .agents/skills/tidy/SKILL.md:1", {".agents/skills/tidy/SKILL.md": SKILL, SETTINGS: {}}),
    ("warning skill-agents-folder .agents/skills/tidy/SKILL.md:1", {".agents/skills/tidy/SKILL.md": SKILL}),
    ("warning link-broken .claude/skills/tidy/SKILL.md:6", skill("See [this](references/a.md).")),
    ("warning body-too-long .claude/skills/tidy/SKILL.md:5", skill("More.\n" * 600)),
    ("warning server-not-configured .claude/skills/tidy/SKILL.md:7", skill("\nCall `mcp__notes__list`.")),
    ("warning server-not-configured .claude/settings.json:9", hook(matcher="mcp__notes__.*")),
    ("error misplaced-file .claude/mcp.json:1", {".claude/mcp.json": {}}),
    ("error misplaced-file .claude/hooks/hooks.json:1", {".claude/hooks/hooks.json": {}}),
    ("error misplaced-file .claude/skill:1", {".claude/skill/tidy/SKILL.md": SKILL}),
    ("warning misplaced-file mcp.json:1", {"mcp.json": {}, SETTINGS: {}}),
    ("error misplaced-file .claude-plugin/skills:1", PLUGIN | {".claude-plugin/skills/tidy/SKILL.md": SKILL}),
    ("error plugin-name .claude-plugin/plugin.json:1", {".claude-plugin/plugin.json": {}}),
    ("error plugin-path .claude-plugin/plugin.json:3", {".claude-plugin/plugin.json": {"name": "a", "skills": "../b"}}),
    (
        "error plugin-relative-path hooks/hooks.json:9",
        hook(file="hooks/hooks.json", command="python g.py") | {"g.py": ""},
    ),
    (
        "error hook-script-missing hooks/hooks.json:9",
        hook(file="hooks/hooks.json", command="python ${CLAUDE_PLUGIN_ROOT}/g.py"),
    ),
    (
        "warning plugin-tool-name skills/tidy/SKILL.md:6",
        PLUGIN | server(command="python") | {"skills/tidy/SKILL.md": SKILL + "mcp__s__a"},
    ),
]

SOUND = {
    "a writer with memory": agent("tools: Write, Edit\nmemory: project"),
    "rules of every kind": server(command="python")
    | {
        SETTINGS: {
            "permissions": {"ask": ["mcp__s", "mcp__*", "Bash(a, ./b)", "Read(//etc/a)", "Read(a, b.txt)", "New"]}
        }
    },
    "an exit code in a variable": script(READ + "code = 2 if event else 0\nsys.exit(code)\n"),
    "a needless rule beside one that works": {SETTINGS: {"permissions": {"deny": ["Write(a)", "Edit(a)", "Grep"]}}},
    "a byte order mark": {SERVERS: "\ufeff" + json.dumps(server(command="python")[SERVERS])},
    "a remote server": server(type="http", url="http://127.0.0.1:9/mcp", headers={"Authorization": "Bearer ${PATH}"}),
    "a variable for a shell": server(command="python", args=["-c", "echo ${X:?} ${CLAUDE_PROJECT_DIR}"]),
    "a server's logs": server(command="python", args=["s.py"]) | {"s.py": 'print("Up", file=sys.stderr)\n'},
    "a configured server": server(command="python") | skill("Call mcp__s__list, named as in mcp__server__tool."),
    "a subagent's own server": agent("tools: mcp__notes__list\nmcpServers:\n  - notes:\n      command: a"),
    "a subagent's skill": agent("skills: [tidy]\ntools: Read, Bash(git *)") | skill(""),
    "notes beside subagents": agent("") | {".claude/agents/README.md": "# Ours\n"},
    "a skill within a skill": skill("") | {".claude/skills/tidy/parts/a/SKILL.md": SKILL},
    "shared files beside skills": skill("")
    | {".claude/skills/shared/notes.md": "Notes.", ".claude/skills/README.md": ""},
    "a skill for every host": skill("") | {".agents/skills/tidy/SKILL.md": SKILL},
    "another host's agents": {"skills/tidy/SKILL.md": SKILL, "agents/a.agent.md": "---\ntools: [codebase]\n---\n"},
    "a plugin's bare servers": PLUGIN
    | {SERVERS: {"s": {"command": "python", "args": ["${CLAUDE_PLUGIN_ROOT}/s.py"]}}, "s.py": ""},
    "a plugin's nameless subagent": PLUGIN | {"agents/a.md": "---\ndescription: Helps.\n---\n"},
    "a comma list": hook(matcher="Bash, Edit"),
    "a group in a pattern": hook(matcher="Task(Create|Stop)|(?<name>Edit)"),
    "a source as matcher": hook("SessionStart", "startup"),
    "a script that may be absent": hook(command="[ -f g.py ] && python g.py"),
    "a script in another folder": hook(command="cd tools && python g.py"),
    "a script in the home folder": hook(command="python ~/g.py"),
    "code in place of a script": hook(command="python -Ic 'import g.py'"),
    "exit 1 beside exit 2": script(READ + "if not event:\n    sys.exit(1)\nsys.exit(2 if event else 0)\n"),
    "exit 1 for trouble": script("try:\n    log()\nexcept OSError:\n    sys.exit(1)\n"),
    "exit 1 after a refusal in JSON": script(READ + f"print(json.dumps({DENY}))\nsys.exit(1)\n"),
    "a variable of its own": script('import os\n# os.getenv("TOOL_INPUT")\nos.getenv("CLAUDE_PROJECT_DIR")\n'),
    "feedback after a call": script(READ + 'print("Lint failed", file=sys.stderr)\nsys.exit(2)\n', "PostToolUse"),
    "a stop hook that yields": script(READ + 'sys.exit(0 if event["stop_hook_active"] else 2)\n', "Stop"),
}
