"""Exercises for lesson 14: the debugging clinic. This file gives every cause away."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from shelf.course.exercise import Lesson, NotYet, ToDo, Words
from shelf.course.lessons.clinic import repairs
from shelf.course.lessons.clinic.files import Files, files_in, folder_of, split, text_of_case

lesson = Lesson("14-debugging-clinic", "Debugging clinic", minutes=35)

METHOD = "I can tell from the evidence which link of an extension has broken."
LOADING = "I can find out why a server, a skill or a subagent is not what its files say."
HOOKS = "I can repair a hook that refuses too little or too much."
SERVERS = "I can repair a server that a client cannot talk to."
FURTHER = "I can track down faults with fewer clues (further practice)."

LINKS = ("loaded", "chosen", "ran", "heard")
EVIDENCE = {
    "a": ("chosen", "The skill is in the catalogue, so the host has it. Did anything ask for it?"),
    "b": ("heard", "The hook ran, and reached the right verdict. What did the host make of its output?"),
    "c": ("loaded", "The model cannot pick what is not on its list. Why is it not on the list?"),
    "d": ("ran", "The request reached the server, and the host passed the failure on. Where did it arise?"),
    "e": ("chosen", "The hook fires for another tool, so the host has it. What decides when it fires?"),
}
RIGHT = {letter: link for letter, (link, _) in EVIDENCE.items()}


@lesson.exercise(
    "first-broken-link",
    title="Find the first broken link",
    goal=METHOD,
    answer="broken_link",
    hints=[
        "Take the four questions in order, and stop at the first that the evidence answers with no.",
        "Evidence for a later link clears the earlier ones: what ran must have been loaded and chosen.",
    ],
    solution=f"broken_link = {RIGHT}",
    also_right=[f"broken_link = { {letter: link.title() for letter, link in RIGHT.items()} }"],
    wrong={
        "in the catalogue": f"broken_link = {RIGHT | {'a': 'loaded'}}",
        "right verdict": f"broken_link = {RIGHT | {'b': 'ran'}}",
        "not on its list": f"broken_link = {RIGHT | {'c': 'chosen'}}",
        "one of the four": f"broken_link = {RIGHT | {'d': 'server'}}",
    },
)
def judge_first_broken_link(links: dict[str, str]) -> None:
    for letter, (link, nudge) in EVIDENCE.items():
        given = str(links.get(letter)).strip().lower()
        if given not in LINKS:
            raise NotYet(f"Give `{letter}` one of the four links.", expected=Words(", ".join(LINKS)), got=given)
        if given != link:
            raise NotYet(f"Look again at `{letter}`. {nudge}", got=given)


Edits = Mapping[str, str]  # Text in the case's files, and what replaces it.
CAUSES: dict[int, tuple[str, str]] = {}  # For each case, the link that was broken, and how.


def add_case(
    number: int,
    title: str,
    goal: str,
    judge: Callable[[Files], None],
    *,
    hints: Sequence[str],
    link: str,
    cause: str,
    right: Sequence[Edits],
    wrong: Mapping[str, Edits],
) -> None:
    """The first of `right` is the solution."""
    broken = text_of_case(number)
    CAUSES[number] = link, cause

    def cell(edits: Edits, note: str = "") -> str:
        text = broken
        for old, new in edits.items():
            if old not in text:
                raise ValueError(f"Case {number} has no {old!r}")
            text = text.replace(old, new)
        return f"%%case {number}\n{note}\n\n{text}"

    @lesson.exercise(
        f"case-{number}",
        title=f"Case {number}: {title}",
        goal=goal,
        answer=folder_of(number),
        hints=hints,
        solution=cell(right[0], f"Cause: {cause}"),
        also_right=[cell(edits) for edits in right[1:]],
        wrong={diagnosis: cell(edits) for diagnosis, edits in wrong.items()},
        seconds=15,
    )
    def judge_repair(folder: Path) -> None:
        if (files := files_in(folder)) == split(broken):
            raise ToDo("The files are as they were brought in. Change them above, run that cell, then run this one.")
        judge(files)


COMMAND = '"command": "python -m shelf serve",'
add_case(
    1,
    "the books have gone",
    LOADING,
    repairs.shelf_is_back,
    hints=[
        "Start at the first link. Does the server start at all? `clinic.investigate(1)` shows what the host tried.",
        "A terminal has a shell, which splits a line into a program and its arguments. The host uses no shell here.",
    ],
    link="loaded",
    cause='"command" is the name of one program. Each further word belongs in the list "args".',
    right=[
        {COMMAND: '"command": "python",\n      "args": ["-m", "shelf", "serve"],'},
        {COMMAND: '"command": "python", "args": ["-mshelf", "serve"],', '"type": "stdio",': ""},
    ],
    wrong={
        "not a list": {COMMAND: '"command": "python", "args": "-m shelf serve",'},
        "its own item": {COMMAND: '"command": "python", "args": ["-m shelf serve"],'},
        "no server called": {COMMAND: '"command": "python", "args": ["-m", "shelf", "serve"],', '"shelf": {': '"s": {'},
        "other database": {COMMAND: '"command": "python", "args": ["-m", "shelf", "serve"],', "SHELF_DATA": "DATA"},
    },
)


def with_rule(rule: str, kind: str = "deny") -> dict[str, str]:
    return {'{"hooks": {': f'{{"permissions": {{"{kind}": ["{rule}"]}}, "hooks": {{'}


DENY = """print(json.dumps({"hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}}))"""
add_case(
    2,
    "a protected file changed",
    HOOKS,
    repairs.guards(".env"),
    hints=[
        "`clinic.investigate(2)` shows that the hook is loaded, is chosen and runs. That leaves one link.",
        "A hook answers with its exit code. One code means no objection, one means refuse, and all others mean broken.",
    ],
    link="heard",
    cause="only exit code 2 blocks. Any other failure counts as a broken hook, and the call goes ahead.",
    right=[{"exit(1)": "exit(2)"}, {"sys.exit(1)": DENY}, with_rule("Edit(.env)") | {"sys.exit(1)": "pass"}],
    wrong={
        "to be broken": {"exit(1)": 'exit("Refused")'},
        "no objection": {"exit(1)": "exit(0)"},
        "ordinary file": {"    sys.exit(1)": "sys.exit(2)"},
        "not told why": {"exit(1)": "exit(2)", ", file=sys.stderr": ""},
        "still fails": with_rule("Edit(.env)"),
    },
)

add_case(
    3,
    "nothing can be saved",
    HOOKS,
    repairs.guards("archive/2020.md"),
    hints=[
        "A refusal comes with a reason. Read it in `clinic.investigate(3)`. Are those the script's own words?",
        "Python has an exit code of its own for a script that it cannot open. Compare the two paths, letter by letter.",
    ],
    link="ran",
    cause="the settings name a script that is not there. Python then exits with 2, which is a hook's way to refuse.",
    right=[{"python .claude/hook/": "python .claude/hooks/"}, {"==> .claude/hooks/": "==> .claude/hook/"}],
    wrong={
        "ordinary file": {"exit(2)": "exit(0)"},
        "No hook ran": {"PreToolUse": "PostToolUse", ".claude/hook/": ".claude/hooks/"},
    },
)

SKILL = "writing/book-review/SKILL.md"
add_case(
    4,
    "the house style is ignored",
    LOADING,
    repairs.skill_loads,
    hints=[
        "Before you reword a description, see whether the model is shown it. Look at what it saw in its first turn.",
        "The host does not search for skills. It looks in one place for each. Edit a `==>` line to move a file.",
    ],
    link="loaded",
    cause="a skill's folder must sit directly inside .claude/skills. A folder of categories hides it.",
    right=[
        {SKILL: "book-review/SKILL.md"},
        {SKILL: "book-review/SKILL.md", "Writes a book": "Drafts a book"},
        {SKILL: "writing/SKILL.md", "name: book-review": "name: writing"},
    ],
    wrong={"still empty": {SKILL: "book-review.md"}, "another name": {SKILL: "writing/SKILL.md"}},
)

ALLOWED = "allowed-tools: Read, Grep"
add_case(
    5,
    "the proof-reader made changes",
    LOADING,
    repairs.only_reads,
    hints=[
        "In `clinic.investigate(5)`, go to the subagent's first turn and count the tools that it was offered.",
        "A host ignores a field that it does not know. Skills and subagents do not use the same field names.",
    ],
    link="loaded",
    cause="a subagent's limit is called tools. With that field missing, it inherits every tool.",
    right=[{ALLOWED: "tools: Read, Grep"}, {ALLOWED: "disallowedTools: [Write, Edit, Bash]"}],
    wrong={
        "ignores `allowedTools`": {"allowed-tools": "allowedTools"},
        "still offered": {ALLOWED: "disallowedTools: Edit"},
        "cannot even read": {ALLOWED: "tools: Grep"},
    },
)

PRINT = "print(json.dumps(reply))"
add_case(
    6,
    "it works in a terminal",
    SERVERS,
    repairs.serves(6, str.upper),
    hints=[
        "The two runs differ in one way: after the single ping, stdin closes and the server exits. A client stays.",
        "Python holds back what is written to a pipe until it has plenty, or until the program ends.",
    ],
    link="heard",
    cause="the reply sits in Python's buffer. It has to be flushed after every message.",
    right=[
        {PRINT: "print(json.dumps(reply), flush=True)"},
        {"\nINFO": "\nsys.stdout.reconfigure(line_buffering=True)\nINFO"},
    ],
    wrong={
        "stdout-noise": {PRINT: f'{PRINT}\n        print("sent", flush=True)'},
        "crashed": {PRINT: "print(json.dumps(reply, flush=True))"},
    },
)

add_case(
    7,
    "the guard works, mostly",
    FURTHER,
    repairs.guards("accounts.csv"),
    hints=[
        "`shelf check` finds nothing, since each file is valid. Compare the call that was blocked with the other one.",
        "A matcher lists the tools that a hook is run for. How many tools can change a file?",
    ],
    link="chosen",
    cause="the matcher names Write alone, and Edit changes files too. (So can Bash, which needs a rule of its own.)",
    right=[{'"Write"': '"Write|Edit"'}, {'"Write"': '"^(Edit|Write)$"'}, with_rule("Edit(accounts.csv)")],
    wrong={
        "before `Write`": {'"Write"': '"Edit"'},
        "space does not separate": {'"Write"': '"Write Edit"'},
        "for every tool": {'"Write"': '"*"'},
        "only asks": with_rule("Edit(accounts.csv)", "ask"),
        "its tools": with_rule("Edit"),
    },
)

MISSING = 'if not Path(event["cwd"], "minutes.md").exists():'
add_case(
    8,
    "it will not stop talking",
    FURTHER,
    repairs.reminds_once,
    hints=[
        "Open the first two hook runs in `clinic.investigate(8)`. One value in their input differs.",
        "When `stop_hook_active` is true, the agent has been sent back once already. Let it go.",
    ],
    link="ran",
    cause="the hook refuses every stop. It must give way when stop_hook_active is true.",
    right=[
        {"if not Path": 'if not event["stop_hook_active"] and not Path'},
        {MISSING: f'if event.get("stop_hook_active"):\n    sys.exit(0)\n{MISSING}'},
    ],
    wrong={
        "no reminder at all": {"exit(2)": "exit(0)"},
        "no reminder is needed": {MISSING: 'if not event["stop_hook_active"]:'},
        "again and again": {"if not Path": 'if not event.get("active") and not Path'},
    },
)

add_case(
    9,
    "the fee keeps changing",
    FURTHER,
    repairs.fee_stays,
    hints=[
        "Put what the model was given beside the file, and beside what was typed. Where did the new word come from?",
        "In a skill, a dollar sign and a digit stand for one word of the arguments. A backslash protects them.",
    ],
    link="loaded",
    cause="$1 and $5 are places for the second and sixth words of the arguments. A backslash keeps them as they are.",
    right=[{"$1": r"\$1", "$5": r"\$5"}, {"$1": "one dollar", "$5": "5 dollars"}],
    wrong={"still changes": {"$1": r"\$1"}, "both amounts": {"$1": "small", "$5": "a little"}},
)

add_case(
    10,
    "some labels are wrong",
    FURTHER,
    repairs.serves(10, "[{}]".format),
    hints=[
        "One letter has turned into two. In UTF-8, how many bytes does that letter take?",
        "MCP is always UTF-8, but `sys.stdin` decodes in whatever way the machine prefers, unless it is told.",
    ],
    link="ran",
    cause="stdin is decoded in the machine's own encoding. MCP is UTF-8 everywhere, so the server has to say so.",
    right=[
        {"\nINFO": '\nsys.stdin.reconfigure(encoding="utf-8")\nINFO'},
        {"in sys.stdin:": "in sys.stdin.buffer:"},
    ],
    wrong={
        "still garbled": {"\nINFO": '\nsys.stdin.reconfigure(encoding="latin-1")\nINFO'},
        "dropped": {"\nINFO": '\nsys.stdin.reconfigure(encoding="ascii", errors="ignore")\nINFO'},
    },
)

add_case(
    11,
    "every answer is for the book before",
    FURTHER,
    repairs.serves(11, str.lower),
    hints=[
        "If every reply is one late, there is one line too many. What did the client send just before the first call?",
        "A message with no `id` is a notification. What may a server send back to one?",
    ],
    link="heard",
    cause="the server answers a notification, and that extra line pushes every later reply back by one.",
    right=[{'if "method" in message': 'if "id" in message'}, {'"method" in message': 'message.get("id") is not None'}],
    wrong={
        "answers-notification": {'message.get("id")': 'message.get("id", 0)'},
        "crashed": {'message.get("id")': 'message["id"]'},
        "ignores-id-zero": {'"method" in message': 'message.get("id")'},
    },
)

DIARY = '{"command": "python .claude/hooks/diary.py", "timeout": 5}'
add_case(
    12,
    "it worked last week",
    FURTHER,
    repairs.guards("members.csv", log="diary.log"),
    hints=[
        "Go back to the first link. Does any hook run? If none does, suspect what they share.",
        "Compare the two handlers key by key. A fault in one can cost more than that one.",
    ],
    link="loaded",
    cause='the new handler has no "type". One malformed entry under PreToolUse makes the host ignore the whole file.',
    right=[
        {'{"command"': '{"type": "command", "command"'},
        {DIARY: '{"type": "command", "command": "python", "args": [".claude/hooks/diary.py"]}'},
    ],
    wrong={"Both hooks": {DIARY: ""}, "no known": {'{"command"': '{"type": "python", "command"'}},
)
