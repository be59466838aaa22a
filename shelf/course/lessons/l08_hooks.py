"""Exercises for lesson 08: hooks. Each check runs the learner's hook in the host, with a scripted model."""

import json
from pathlib import Path

from shelf.agent.model import Scripted, call
from shelf.agent.project import SHELF_SERVER
from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.rehearsal import rehearse, stage, with_hook

lesson = Lesson("08-hooks", "Hooks", minutes=35)

BLOCK = "I can write and register a hook that stops a tool call."
TIDY = "I can have a hook tidy up after the agent, and add to what it knows."
STOP = "I can keep an agent working until a job is done, without trapping it."

GUARD = """%%save work/08/protect_env.py
import json
import sys
from pathlib import Path

event = json.load(sys.stdin)
if Path(event["tool_input"]["file_path"]).name == ".env":
    print("Leave .env alone. Ask the user to change it.", file=sys.stderr)
    sys.exit(2)
"""
IS_ENV = 'Path(event["tool_input"]["file_path"]).name == ".env"'


@lesson.exercise(
    "protect-env",
    title="Protect a file",
    goal=BLOCK,
    answer=Path("work/08/protect_env.py"),
    hints=[
        "Blocking takes two things: a reason for the model on stderr, and one particular exit code.",
        "The host gives you the whole path, from the root of the disk. `Path(path).name` is its last part.",
        "To block: `print(reason, file=sys.stderr)`, then `sys.exit(2)`. To allow: just let the script end.",
    ],
    solution=GUARD,
    also_right=[
        """
        %%save work/08/protect_env.py
        import json, os, sys
        if os.path.basename(json.load(sys.stdin)["tool_input"]["file_path"]).lower() == ".env":
            deny = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
            print(json.dumps({"hookSpecificOutput": deny}))
        """
    ],
    wrong={
        "takes for a crash": GUARD.replace("exit(2)", "exit(1)"),
        "whole path": GUARD.replace(IS_ENV, 'event["tool_input"]["file_path"] == ".env"'),
        "harmless": GUARD.replace(IS_ENV, '".env" in event["tool_input"]["file_path"]'),
        "merely ends": GUARD.replace('.name == ".env"', '.name.endswith(".env")'),
        "`Edit` changes": GUARD.replace(IS_ENV, IS_ENV + ' and event["tool_name"] == "Write"'),
        "not told why": GUARD.replace(", file=sys.stderr", ""),
        "KeyError": GUARD.replace("tool_input", "input"),
    },
)
def judge_protect_env(script: Path) -> None:
    attempts = [
        (
            call("Write", file_path=".env", content="A=2"),
            "blocked",
            "The call went ahead. `file_path` is a whole path, so compare its last part, `.name`; then exit with 2. "
            "(To Python, `.env` has no `.suffix`.)",
        ),
        (
            call("Edit", file_path="app/.env", old_string="1", new_string="2"),
            "blocked",
            "This call went ahead. `Edit` changes files too, and a `.env` may be in any folder.",
        ),
        (
            call("Write", file_path=".env.example", content="Copy this to .env"),
            "ok",
            "A harmless call was blocked. Stop only files named exactly `.env`.",
        ),
        (
            call("Write", file_path="sample.env", content="A="),
            "ok",
            "This name merely ends in `.env`. Compare all of the path's last part.",
        ),
    ]
    with stage(with_hook(script, "PreToolUse", "Write|Edit") | {"app/.env": "A=1"}) as project:
        trace = rehearse(project, Scripted([attempt for attempt, _, _ in attempts]))
    for (_, wanted, cause), run, hook in zip(attempts, trace.calls, trace.hooks, strict=True):
        expect(run.status, wanted, cause, sent=hook.input["tool_input"])


SETTINGS = """
    settings = {
        "hooks": {
            "PreToolUse": [
                {
                    "matcher": "mcp__shelf__add_book|mcp__shelf__update_book|mcp__shelf__remove_book",
                    "hooks": [{"type": "command", "command": "python refuse.py"}],
                }
            ]
        }
    }
"""
MATCHER = "mcp__shelf__add_book|mcp__shelf__update_book|mcp__shelf__remove_book"


@lesson.exercise(
    "register-hook",
    title="Make the shelf read-only",
    goal=BLOCK,
    answer="settings",
    hints=[
        "Start from the settings that guarded `remove_book`. Only the matcher and the command change.",
        "A matcher sees a tool's full name, such as `mcp__shelf__add_book`. Put `|` between several.",
    ],
    solution=SETTINGS,
    also_right=[SETTINGS.replace(MATCHER, "mcp__shelf__(add|update|remove)_book$")],
    wrong={
        "too late": SETTINGS.replace("PreToolUse", "PostToolUse"),
        "whole name": SETTINGS.replace("mcp__shelf__", ""),
        "did not fire": SETTINGS.replace("|mcp__shelf__update_book", ""),
        "For any text": SETTINGS.replace(MATCHER, "mcp__shelf__*_book"),
        "only reads": SETTINGS.replace(MATCHER, "mcp__shelf__.*"),
        "any part of a name": SETTINGS.replace(MATCHER, "mcp__shelf__.*_book"),
        "another server": SETTINGS.replace(MATCHER, ".*_book$"),
        "could not find": SETTINGS.replace("refuse.py", "guard.py"),
    },
)
def judge_register_hook(settings: Json) -> None:
    attempts = [
        (call("mcp__shelf__add_book", title="Dune", author="Frank Herbert"), "blocked"),
        (call("mcp__shelf__update_book", id="b1", rating=1), "blocked"),
        (call("mcp__shelf__remove_book", id="b1"), "blocked"),
        (call("mcp__shelf__shelf_stats"), "ok"),
        (call("mcp__shelf__list_books"), "ok"),
        (call("mcp__bookshelf__add_book", title="Dune", author="Frank Herbert"), "ok"),
    ]
    refuse = "import sys; print('The shelf is read-only.', file=sys.stderr); sys.exit(2)"
    servers = {"mcpServers": {"shelf": SHELF_SERVER, "bookshelf": SHELF_SERVER | {"env": {"SHELF_DATA": ":memory:"}}}}
    files: dict[str, str | Json] = {".claude/settings.json": settings, "refuse.py": refuse, ".mcp.json": servers}
    with stage(files, books=[{"title": "Emma", "author": "Jane Austen"}]) as project:
        trace = rehearse(project, Scripted([attempt for attempt, _ in attempts]))
    for hook in trace.hooks:
        if hook.event == "PostToolUse":
            raise NotYet("That event is too late: the tool has already run.", expected="PreToolUse", got=hook.event)
        if "read-only" not in hook.stderr:
            raise NotYet("The command could not find or run `refuse.py`.", got=hook.command)
    missed = "The hook did not fire for this tool. Does the matcher cover its full name?"
    if "_*" in str(settings):
        missed = "In a regular expression, `_*` means any number of underscores. For any text, write `.*`."
    for (_, wanted), run in zip(attempts, trace.calls, strict=True):
        cause = missed if wanted == "blocked" else "This tool only reads, so the matcher should leave it alone."
        if run.name.endswith("list_books"):
            cause = "Leave this tool out. A regular expression may match any part of a name: try `_book$`."
        if not run.name.startswith("mcp__shelf__"):
            cause = "This tool belongs to another server, so leave it alone. Start each name with `mcp__shelf__`."
        expect(run.status, wanted, cause, sent=run.name)


FORMATTER = """%%save work/08/format_json.py
import json
import sys
from pathlib import Path

path = Path(json.load(sys.stdin)["tool_input"]["file_path"])
if path.suffix == ".json":
    try:
        value = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        print(f"{path.name} is not valid JSON: {error}", file=sys.stderr)
        sys.exit(2)
    path.write_text(json.dumps(value, indent=2), encoding="utf-8")
"""


@lesson.exercise(
    "format-json",
    title="Format every JSON file",
    goal=TIDY,
    answer=Path("work/08/format_json.py"),
    hints=[
        "The file is already on disk when your hook runs. Read it, parse it, and write it back.",
        "`json.loads` raises `ValueError` on bad JSON. Catch that, print it to stderr, and exit with 2.",
        "`json.dumps(value, indent=2)` gives the layout, and `path.suffix` tells you the kind of file.",
    ],
    solution=FORMATTER,
    also_right=[FORMATTER.replace("indent=2)", 'indent=2, ensure_ascii=False) + "\\n"')],
    wrong={
        "does not end in": FORMATTER.replace('path.suffix == ".json"', '".json" in path.name'),
        "not told why": FORMATTER.replace(", file=sys.stderr", ""),
        "never hears": FORMATTER.replace("exit(2)", "exit(0)"),
        "is unchanged": FORMATTER.replace('".json"', '"json"'),
        "now empty": FORMATTER.replace("    try:", '    path.write_text("")\n    try:'),
        "two spaces": FORMATTER.replace("indent=2", "indent=4"),
    },
)
def judge_format_json(script: Path) -> None:
    written = {"a.json": '{"title":"Emma","tags":[1]}', "b.jsonl": "[1,2]", "c.json": "{oops"}
    with stage(with_hook(script, "PostToolUse", "Write|Edit")) as project:
        trace = rehearse(project, Scripted([call("Write", file_path=n, content=text) for n, text in written.items()]))
        now = {name: (project / name).read_text(encoding="utf-8").strip() for name in written}
    tidy = json.dumps(json.loads(written["a.json"]), indent=2)
    slips = {
        written["a.json"]: "The file is unchanged. Did you write it back? Note that `.suffix` includes the dot.",
        "": "The file is now empty. Opening a file to write empties it, so read it first.",
    }
    cause = slips.get(now["a.json"], "Write the file back, indented by two spaces, keys in the same order.")
    expect(now["a.json"], tidy, cause, sent=written["a.json"])
    expect(now["b.jsonl"], written["b.jsonl"], "This name does not end in `.json`, so leave it.", sent="b.jsonl")
    expect(now["c.json"], written["c.json"], "A file that does not parse must be left as it is.", sent="c.json")
    if not trace.hooks[2].blocked and "added context" not in trace.hooks[2].effect:
        cause = "The model never hears that its JSON is broken. Say so on stderr, and exit with 2."
        raise NotYet(cause, sent=written["c.json"], got=Words(trace.hooks[2].effect))
    expect([hook.blocked for hook in trace.hooks[:2]], [False, False], "Complain only about broken JSON.")


REMINDER = """%%save work/08/add_goal.py
import json
import sys
from pathlib import Path

event = json.load(sys.stdin)
if "goal" in event["prompt"].lower():
    print(Path(event["cwd"], "goal.txt").read_text(encoding="utf-8"))
"""


@lesson.exercise(
    "add-goal",
    title="Add context when it is relevant",
    goal=TIDY,
    answer=Path("work/08/add_goal.py"),
    hints=[
        "For this event, whatever you print on stdout is added to the context. Printing nothing adds nothing.",
        'The user\'s words are in `event["prompt"]`, and the agent\'s folder is `event["cwd"]`.',
    ],
    solution=REMINDER,
    also_right=[
        REMINDER.replace('Path(event["cwd"], "goal.txt").read_text(encoding="utf-8")', "*open('goal.txt')"),
        REMINDER.replace("import sys", "import os, sys").replace('event["cwd"]', 'os.environ["CLAUDE_PROJECT_DIR"]'),
    ],
    wrong={
        "stdout, not stderr": REMINDER.replace('"utf-8"))', '"utf-8"), file=sys.stderr)'),
        "has changed": REMINDER.replace(
            'Path(event["cwd"], "goal.txt").read_text(encoding="utf-8")', '"Read 24 books."'
        ),
        "capital letter": REMINDER.replace(".lower()", ""),
        "punctuation": REMINDER.replace(".lower()", ".lower().split()"),
        "Print nothing": REMINDER + 'else:\n    print("No goal.")',
        "threw": REMINDER + "    sys.exit(2)",
    },
)
def judge_add_goal(script: Path) -> None:
    cases = [
        (
            "Is my goal in reach?",
            "Read 24 books.",
            "The model did not get the file's text. Print it: stdout, not stderr.",
        ),
        ("Is my goal too high?", "Read 7 novels.", "The goal has changed. Read it from `goal.txt` each time."),
        ("Goal check, please.", "Read 9 plays.", "The word may start with a capital letter."),
        ("Am I near my goal?", "Read 5 poets.", "The word may have punctuation next to it."),
        (
            "Add Emma.",
            "Read 24 books.",
            "This prompt is about something else. Print nothing, since it all costs context.",
        ),
    ]
    for prompt, goal, cause in cases:
        with stage(with_hook(script, "UserPromptSubmit") | {"goal.txt": goal}) as project:
            trace = rehearse(project, Scripted(), prompt)
        seen, wanted = trace.turns[0].messages[-1].text, "goal" in prompt.lower()
        if not (goal in seen if wanted else seen == prompt):
            raise NotYet(cause, sent=prompt, expected=Words(f"{goal} {prompt}" if wanted else prompt), got=seen)


NAG = """%%save work/08/need_report.py
import json
import sys
from pathlib import Path

event = json.load(sys.stdin)
if not event["stop_hook_active"] and not Path(event["cwd"], "report.md").exists():
    print("Write report.md before you finish.", file=sys.stderr)
    sys.exit(2)
"""


@lesson.exercise(
    "need-report",
    title="Ask once for the report",
    goal=STOP,
    answer=Path("work/08/need_report.py"),
    hints=[
        "There are two reasons to let the agent stop: the file is there, or you have already asked.",
        '`event["stop_hook_active"]` is true when the agent is only still going because a Stop hook sent it back.',
    ],
    solution=NAG,
    also_right=[
        NAG.replace("Write report.md before you finish.", "Report missing: please write it."),
        """
        %%save work/08/need_report.py
        import json, os, sys
        if json.load(sys.stdin)["stop_hook_active"] or os.path.isfile("report.md"):
            sys.exit()
        print(json.dumps({"decision": "block", "reason": "report.md is missing."}))
        """,
    ],
    wrong={
        "overruled": NAG.replace('not event["stop_hook_active"] and ', ""),
        "not told why": NAG.replace(", file=sys.stderr", ""),
        "already there": NAG.replace(' and not Path(event["cwd"], "report.md").exists()', ""),
        "never sent back": NAG.replace("if not event", "if event"),
        "which file": NAG.replace("Write report.md before you finish.", "Not yet."),
    },
)
def judge_need_report(script: Path) -> None:
    with stage(with_hook(script, "Stop")) as project:
        forgetful = rehearse(project, Scripted("Finished.", "I cannot write it."))
        diligent = rehearse(project, Scripted(call("Write", file_path="report.md", content="."), "Finished."))
    sent = Words("an agent that never writes the report")
    if not forgetful.hooks[0].blocked:
        raise NotYet("It was never sent back. At the first stop `stop_hook_active` is false: exit with 2 then.", sent)
    if (times := sum(hook.blocked for hook in forgetful.hooks)) > 1:
        raise NotYet("Ask once only.", sent, got=Words(f"sent back {times} times"))
    if "report" not in (told := forgetful.turns[-1].messages[-1].text).lower():
        raise NotYet("Your reason is the model's next instruction, so say which file is missing.", got=told)
    if any(hook.blocked for hook in diligent.hooks):
        raise NotYet("The report was already there, yet the agent was sent back.", got=Words(diligent.hooks[0].effect))
