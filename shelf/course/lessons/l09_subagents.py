"""Exercises for lesson 09: subagents. The checks use a scripted model."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from shelf.agent.model import Call, Scripted, call
from shelf.agent.subagent_files import Subagent, read_subagent
from shelf.agent.trace import Trace
from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.rehearsal import inspect_tool_list, rehearse, stage, subagent_tools, with_hook
from shelf.findings import errors

lesson = Lesson("09-subagents", "Subagents", minutes=30)

MEASURE = "I can say what a subagent saves and what it costs, and measure both."
DEFINE = "I can define a subagent that has only the tools that its job needs."
SUMMARY = "I can make sure that only a short summary comes back."

HELPER = "---\nname: helper\ndescription: Use to search.\n---\nSearch."


def journal() -> dict[str, str]:
    """A made-up year of reading notes, a file a month. One line in it says where a book went."""
    books = itertools.cycle(["Emma", "Dune", "Cosmos", "Middlemarch", "Frankenstein"])
    remarks = itertools.cycle(["Slow going.", "Missed my stop.", "The best chapter so far.", "Fell asleep twice."])
    months = {
        f"journal/{month:02}.md": [
            f"Day {day}: read {10 + day * month % 30} pages of {next(books)}. {next(remarks)}" for day in range(1, 29)
        ]
        for month in range(1, 13)
    }
    months["journal/09.md"][16] = "Day 17: left Middlemarch with the book club, for their spring meeting."
    return {name: "\n".join(lines) for name, lines in months.items()}


DELEGATE = """
    def delegate(conversation, job, run_agent):
        summary = run_agent([job])
        conversation.append(summary)
"""


@lesson.exercise(
    "delegate",
    title="Delegate by hand",
    goal=MEASURE,
    answer="delegate",
    hints=[
        "`run_agent` fills whichever list you give it. So which list should that be?",
        "Give it a new list that holds only the job. Then add what it returns to `conversation`.",
    ],
    solution=DELEGATE,
    also_right=["def delegate(c, job, run): run(own := [job]); c += own[-1:]"],
    wrong={
        "starts with nothing but the job": DELEGATE.replace("[job]", "conversation + [job]"),
        "Only the summary": "def delegate(c, job, run): run(own := [job]); c += own",
        "takes a list": DELEGATE.replace("[job]", "job"),
        "never reached": DELEGATE.replace("conversation.append(summary)", "return summary"),
    },
)
def judge_delegate(delegate: Callable[..., Any]) -> None:
    given: list[list[str]] = []

    def run_agent(messages: list[str]) -> str:
        if not isinstance(messages, list):
            raise NotYet("`run_agent` takes a list of messages, even if there is only one.", got=messages)
        given.append(list(messages))
        messages += ["(a long file)", "(another long file)", f"Summary {len(given)}"]
        return messages[-1]

    conversation = ["Hello"]
    for number, job in enumerate(["Find Dune.", "Find Emma."], 1):
        before, sent = list(conversation), Words(f"delegate({conversation}, {job!r}, run_agent)")
        delegate(conversation, job, run_agent)
        expect(given[number - 1 :], [[job]], "Run the subagent once. It starts with nothing but the job.", sent)
        cause = "The summary never reached `conversation`." if conversation == before else "Only the summary is added."
        expect(conversation, [*before, f"Summary {number}"], cause, sent)


BILL = """
    def bill(trace):
        main = [turn.size for turn in trace.turns if turn.agent == "main"]
        return main[-1], sum(turn.size for turn in trace.turns)
"""


@lesson.exercise(
    "bill",
    title="Measure both costs",
    goal=MEASURE,
    answer="bill",
    hints=[
        "The first number is about one agent and one turn. The second is about every agent and every turn.",
        'Filter `trace.turns` by `turn.agent == "main"` for the first. For the second, sum every `turn.size`.',
    ],
    solution=BILL,
    also_right=["def bill(t): return [max(t.context()), sum(sum(turn.sizes.values()) for turn in t.turns)]"],
    wrong={
        "paid for too": BILL.replace("sum(turn.size for turn in trace.turns)", "sum(main)"),
        "main agent's last turn": BILL.replace("main[-1]", "max(turn.size for turn in trace.turns)"),
        "broke off": BILL.replace("main[-1]", "trace.turns[-1].size"),
    },
)
def judge_bill(bill: Callable[[Trace], tuple[int, int]]) -> None:
    reads = [call("Read", file_path="notes.md")] * 2
    hand_over = call("Agent", subagent_type="helper", prompt="Read it.")
    with stage({"notes.md": "A long note. " * 300, ".claude/agents/helper.md": HELPER}) as project:
        traces = [rehearse(project, script) for script in (Scripted(hand_over, subagent=reads), Scripted(*reads))]
        broken_off = rehearse(project, Scripted(hand_over, subagent=[*reads, ""]), strict=False)  # No reply ends a run.
    for trace in [*traces, broken_off]:
        wanted, got = (trace.context()[-1], sum(turn.size for turn in trace.turns)), bill(trace)
        if not isinstance(got, tuple | list) or len(got) != 2:
            raise NotYet("Return two numbers, as in `return carried, total`.", expected=wanted)
        first = "The first number is the size of the main agent's last turn."
        if trace is broken_off:
            first = "This run broke off while the subagent was at work, so it had the last turn. Look at `turn.agent`."
        second = "Add up every turn. The subagent's are paid for too."
        expect(tuple(got), wanted, first if got[0] != wanted[0] else second)


def loaded(path: Path) -> Subagent:
    subagent, findings = read_subagent(path)
    for finding in errors(findings):
        raise NotYet(f"Line {finding.line}: {finding.message} {finding.fix}")
    if subagent is None or not subagent.prompt or "TODO" in subagent.prompt + subagent.description:
        raise NotYet("Write the description, and the subagent's instructions below the second `---`.")
    return subagent


def try_tools(path: Path, needed: list[Call], forbidden: list[Call], forgiven: Sequence[str] = ()) -> Trace:
    """Have a stand-in play the subagent, reach for each tool, and then go round and round."""
    moves: list[Call | list[Call]] = [needed + forbidden, *needed * 5]
    subagent = loaded(path)
    script = Scripted(call("Agent", subagent_type=subagent.name, prompt="Go."), subagent=moves)
    files = {".claude/agents/mine.md": path.read_text(encoding="utf-8-sig"), "a.md": "Emma"}
    with stage(files, books=[{"title": "Emma", "author": "Jane Austen"}]) as project:
        trace = rehearse(project, script, strict=False)  # Running out of turns is no fault here.
    got = Words(", ".join(subagent_tools(trace)) or "no tools")
    worked = {run.name for run in trace.calls if run.status == "ok"}
    for attempt in needed:
        if attempt.name not in worked:
            raise NotYet(f"It cannot do its job without `{attempt.name}`. List that in `tools`.", got=got)
    inspect_tool_list(subagent, trace, [*(attempt.name for attempt in needed), *forgiven])
    return trace


SEARCHER = """%%save work/09/journal-searcher.md
---
name: journal-searcher
description: Searches the reading journal. Use when a question is about what the user read, thought or lent.
tools: Read, Grep
---
Search the files in journal/ for what you are asked. Grep first, and read a file only if you must.
Reply in at most three sentences, naming the file. If you find nothing, say so.
"""


@lesson.exercise(
    "read-only-searcher",
    title="Define a searcher that cannot write",
    goal=DEFINE,
    answer=Path("work/09/journal-searcher.md"),
    hints=[
        "A subagent inherits every tool unless its file says otherwise. Asking it to be careful takes none away.",
        "Add the line `tools: Read, Grep` between the two `---` lines.",
    ],
    solution=SEARCHER,
    also_right=[
        SEARCHER.replace("tools: Read, Grep", "tools:\n  - Grep\n  - Read\nmodel: haiku\nmaxTurns: 3"),
        SEARCHER.replace("Read, Grep", "Read, Grep, Glob"),
    ],
    wrong={
        "inherits every tool": SEARCHER.replace("tools: Read, Grep\n", ""),
        "never complete": SEARCHER.replace("tools: Read, Grep", "disallowedTools: Write, Edit, Bash, mcp__shelf"),
        "more than it needs": SEARCHER.replace("Read, Grep", "Read, Grep, Bash(grep:*)"),
        "Take `NotebookEdit` out": SEARCHER.replace("Read, Grep", "Read, Grep, NotebookEdit, PowerShell"),
        "Take `WebFetch` out": SEARCHER.replace("Read, Grep", "Read, Grep, Glob, WebFetch"),
        "Take `mcp__mail` out": SEARCHER.replace("Read, Grep", "Read, Grep, mcp__mail__*"),
        "the field `memory`": SEARCHER.replace("Read, Grep", "Read, Grep\nmemory: project"),
        "ignores `allowed-tools`": SEARCHER.replace("tools:", "allowed-tools:"),
        "without `Grep`": SEARCHER.replace("Read, Grep", "Read"),
        "no `description`": SEARCHER.replace("description:", "about:"),
    },
)
def judge_read_only_searcher(path: Path) -> None:
    needed = [call("Read", file_path="a.md"), call("Grep", pattern="Emma")]
    try_tools(path, needed, forbidden=[call("Write", file_path="a.md", content="")], forgiven=["Glob"])


TOOLS = "tools: mcp__shelf__list_books, mcp__shelf__shelf_stats"
WRITERS = "mcp__shelf__add_book, mcp__shelf__update_book, mcp__shelf__remove_book"
STOCK_TAKER = f"""%%save work/09/stock-taker.md
---
name: stock-taker
description: Goes through the whole shelf. Use to find duplicates or books with missing details.
{TOOLS}
maxTurns: 6
---
Page through the shelf. Reply with the ids of the books that need attention, and one line on each.
"""


@lesson.exercise(
    "stock-taker",
    title="Limit a subagent's server tools and turns",
    goal=DEFINE,
    answer=Path("work/09/stock-taker.md"),
    hints=[
        "A server's tools go by their full names here, as in a hook's matcher: `mcp__<server>__<tool>`.",
        "`mcp__shelf` alone means every tool of that server, `remove_book` included.",
        "The fields of a subagent are written in camelCase: `maxTurns`.",
    ],
    solution=STOCK_TAKER,
    also_right=[
        STOCK_TAKER.replace(TOOLS, "tools: [mcp__shelf__shelf_stats, mcp__shelf__list_books]"),
        STOCK_TAKER.replace(TOOLS, f"tools: mcp__shelf\ndisallowedTools: {WRITERS}"),
    ],
    wrong={
        "more than it needs": STOCK_TAKER.replace(TOOLS, "tools: mcp__shelf"),
        "Take `WebFetch` out": STOCK_TAKER.replace(TOOLS, f"{TOOLS}, WebFetch"),
        "No built-in tool": STOCK_TAKER.replace("mcp__shelf__", ""),
        "went round and round": STOCK_TAKER.replace("maxTurns: 6\n", ""),
    },
)
def judge_stock_taker(path: Path) -> None:
    needed = [call("mcp__shelf__list_books"), call("mcp__shelf__shelf_stats")]
    trace = try_tools(path, needed, forbidden=[call("mcp__shelf__remove_book", id="b1")])
    expect(
        len(trace.turns) - len(trace.context()),
        6,
        "A stand-in that went round and round should be stopped after six turns. Set `maxTurns: 6`.",
    )


CAP = """%%save work/09/short_summary.py
import json
import sys

event = json.load(sys.stdin)
if len(event["last_assistant_message"]) > 500 and not event["stop_hook_active"]:
    print("Too long. Say it again in under 500 characters.", file=sys.stderr)
    sys.exit(2)
"""


@lesson.exercise(
    "short-summary",
    title="Send a long summary back",
    goal=SUMMARY,
    answer=Path("work/09/short_summary.py"),
    hints=[
        "Block when two things are both true: the message is too long, and you have not asked already.",
        "To block, print what you want to stderr and call `sys.exit(2)`.",
    ],
    solution=CAP,
    also_right=[CAP.replace("if len(", 'if event["stop_hook_active"]:\n    sys.exit(0)\nif len(')],
    wrong={
        "once only": CAP.replace(' and not event["stop_hook_active"]', ""),
        "short enough": CAP.replace("> 500", ">= 500"),
        "not told why": CAP.replace(", file=sys.stderr", ""),
        "exit code 1": CAP.replace("exit(2)", "exit(1)"),
    },
)
def judge_short_summary(script: Path) -> None:
    cases = [
        (
            ["x" * 501] * 2 + ["Short."],
            1,
            "Send a summary of over 500 characters back with exit code 2, and once only.",
        ),
        (["x" * 500], 0, "500 characters is short enough."),
    ]
    files: dict[str, str | Json] = with_hook(script, "SubagentStop") | {".claude/agents/helper.md": HELPER}
    with stage(files) as project:
        for replies, wanted, cause in cases:
            trace = rehearse(project, Scripted(call("Agent", subagent_type="helper", prompt="Go."), subagent=replies))
            sent = Words(f"a summary of {len(replies[0])} characters; counting the times that it is sent back")
            expect(sum(hook.blocked for hook in trace.hooks), wanted, cause, sent=sent)
