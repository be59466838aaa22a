"""Exercises for lesson 15: Capstone."""

import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shelf.agent.model import Message
from shelf.agent.trace import MAIN, Trace, Turn
from shelf.choose.tree import choose
from shelf.course.capstone.desk import FILES, GET, PIECES, REFUND
from shelf.course.capstone.rubric import judge_piece
from shelf.course.choices import judge_choices
from shelf.course.exercise import Lesson, NotYet, Words, expect

lesson = Lesson("15-capstone", "Capstone", minutes=35)

PLAN = "I can turn a brief into a plan, with one extension for each part."
BUILD = "I can build a server, a skill, a hook and a subagent that work together in a host."
COST = "I can measure what a set of extensions costs in context."

NEEDS = {
    "orders": choose(access=True, command_line="no-secret"),
    "policy": choose(),
    "limit": choose(every_time=True),
    "courier": choose(messy=True),
}
CHOSEN = {name: walk.at for name, walk in NEEDS.items()}


@lesson.exercise(
    "desk-plan",
    title="Choose for each part",
    goal=PLAN,
    answer="choices",
    hints=[
        "Walk the tree once for each part, and look at that part's sentences alone.",
        "The deciding words are: never see the key; a policy; however nicely; hundreds of lines.",
    ],
    solution=f"choices = {CHOSEN}",
    also_right=[f"choices = {CHOSEN | {'orders': 'MCP server plus skill'}}"],
    wrong={
        "`limit`": f"choices = {CHOSEN | {'limit': 'skill'}}",
        "`policy`": f"choices = {CHOSEN | {'policy': 'memory'}}",
        "one outcome for each": "choices = ['server', 'skill', 'hook', 'subagent']",
    },
)
def judge_desk_plan(choices: Any) -> None:
    judge_choices(choices, NEEDS, also_fair={"orders": "server-skill", "policy": "server-skill"})


def piece_exercise(piece: str, title: str, hints: list[str], right: list[str], wrong: dict[str, str]) -> None:
    """An exercise whose answer is one piece of the desk. `right` and `wrong` hold that file's text."""
    path = Path("work/15", PIECES[piece].written_as)

    def cell(text: str) -> str:
        return f"%%save {path.as_posix()}\n{textwrap.dedent(text).strip()}"

    lesson.exercise(
        f"desk-{piece}",
        title=title,
        goal=BUILD,
        answer=path,
        hints=hints,
        solution=cell(right[0]),
        also_right=[cell(text) for text in right[1:]],
        wrong={diagnosis: cell(text) for diagnosis, text in wrong.items()},
        seconds=45,
    )(lambda answer: judge_piece(piece, answer))


SERVER, PLAIN, SKILL, HOOK, SUBAGENT = (
    (FILES / name).read_text("utf-8")
    for name in ("server.py.txt", "plain_server.py.txt", "refunds.md", "limit.py.txt", "parcel-tracer.md")
)

piece_exercise(
    "server",
    "Build the orders server",
    hints=[
        "Each tool is a thin wrapper: call the function in `shop`, and return what it returns.",
        "The SDK hides an ordinary exception's text from the model. Catch `shop.ShopError`, and raise `ToolError`.",
        "Put the call in `try:`, and follow it with `except shop.ShopError as error: raise ToolError(str(error))`.",
    ],
    right=[SERVER, PLAIN],
    wrong={
        "raise `ToolError`": SERVER.replace("raise ToolError(", "raise ValueError("),
        "has no attribute 'refund_order'": SERVER.replace("shop.refund(", "shop.refund_order("),
        "do not show that refund": PLAIN.replace('shop.refund(arguments["order_id"], pence)', "{}"),
        "names and arguments": PLAIN.replace("refund_order", "refund"),
        "did not start": "import shop",
    },
)

piece_exercise(
    "skill",
    "Write the refund policy as a skill",
    hints=[
        "The description gets the skill picked, so use a customer's words. The body is the policy, as numbered steps.",
        "A host calls a server's tool `mcp__<server>__<tool>`. Name both tools like that, and `parcel-tracer` too.",
    ],
    right=[
        SKILL,
        """
        ---
        name: refunds
        description: Use this whenever somebody asks for a refund.
        ---
        Never call mcp__orders__refund_order before mcp__orders__get_order. We accept claims for thirty days.
        Send parcel-tracer after a missing parcel. Repay lost and damaged books in full.
        """,
        SKILL.replace("more than 30 days old", "31 days old or more"),
        re.sub("description: .*", "description: Use when a customer asks to be reimbursed.", SKILL),
    ],
    wrong={
        "when to use it": SKILL.replace(" Use when a customer wants money back, or a book is late or damaged.", ""),
        "no such tool": SKILL.replace("mcp__orders__refund_order", "mcp__shop__refund_order"),
        "never names `parcel-tracer`": SKILL.replace("`parcel-tracer` ", ""),
        "30-day rule": SKILL.replace("more than 30 days old", "more than £30"),
        "the opposite": re.sub(r"2\. .*", "2. Always refund, even if it is over 30 days old.", SKILL),
        "a damaged book": SKILL.replace("lost or damaged book", "lost book"),
        "a lost book": SKILL.partition("1.")[0] + f"{GET} {REFUND} parcel-tracer 30 days",
    },
)

piece_exercise(
    "hook",
    "Enforce the limit with a hook",
    hints=[
        'The amount is `event["tool_input"]["pence"]`. To block, print the reason to stderr and exit with 2.',
        'Comparing `"7200" > 5000` crashes with exit code 1, and the call goes ahead. Block all but an `int`.',
    ],
    right=[
        HOOK,
        """
        import json

        if float(json.loads(input())["tool_input"]["pence"]) > 5000:
            decision = {"permissionDecision": "deny", "permissionDecisionReason": "Ask a Manager."}
            print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}))
        """,
    ],
    wrong={
        "Only exit code 2": HOOK.replace("exit(2)", "exit(1)"),
        "Exactly £50": HOOK.replace("pence > 5000", "pence >= 5000"),
        "came as text": HOOK.replace("not isinstance(pence, int) or ", ""),
        "cannot read": HOOK.replace("not isinstance(pence, int) or pence", "int(pence)"),
        "on stderr": HOOK.replace(", file=sys.stderr", ""),
    },
)

piece_exercise(
    "subagent",
    "Hand the log to a subagent",
    hints=[
        "It needs a description that says when, a limit on its tools, and a prompt that says where the log is.",
        "The field is `tools`, as in `tools: Read, Grep`. Without it, a subagent gets every tool that you have.",
    ],
    right=[
        SUBAGENT,
        SUBAGENT.replace("tools: Read, Grep", "tools:\n  - Grep\n  - mcp__orders__get_order"),
        SUBAGENT.replace("Read, Grep", f"Read, Glob, mcp__orders\ndisallowedTools: {REFUND}"),
    ],
    wrong={
        "inherits every tool": SUBAGENT.replace("tools: Read, Grep\n", ""),
        "never complete": SUBAGENT.replace("tools: Read, Grep", f"disallowedTools: Write, Edit, Bash, {REFUND}"),
        f"such as `{REFUND}`": SUBAGENT.replace("Read, Grep", "Read, mcp__orders"),
        "Take `NotebookEdit` out": SUBAGENT.replace("Read, Grep", "Read, NotebookEdit"),
        "cannot open the log": SUBAGENT.replace("Read, Grep", "mcp__orders__get_order"),
        "has not seen your conversation": SUBAGENT.replace("`logs/courier.log`", "the log"),
        "not told of": SUBAGENT.replace("name: parcel-tracer", "name: tracer"),
    },
)

BILL = """
    def day_bill(idle, other_turns, complaints, trace):
        one_complaint = sum(turn.size for turn in trace.turns)
        return {"waiting": idle * other_turns, "working": complaints * one_complaint}
"""


@lesson.exercise(
    "desk-bill",
    title="Work out a day's bill",
    goal=COST,
    answer="day_bill",
    hints=[
        "Each figure is one cost, multiplied by how often it is paid.",
        "One complaint costs `sum(turn.size for turn in trace.turns)`. Those sizes already include the idle cost.",
    ],
    solution=BILL,
    also_right=["day_bill = lambda i, o, c, t: dict(working=sum(c * turn.size for turn in t.turns), waiting=o * i)"],
    wrong={
        "whether or not": BILL.replace("idle * other_turns", "idle"),
        "the subagent's too": BILL.replace("in trace.turns", 'in trace.turns if turn.agent == "main"'),
        "a dictionary": "def day_bill(*_): return 1, 2",
    },
)
def judge_desk_bill(day_bill: Callable[[int, int, int, Trace], dict[str, int]]) -> None:
    turns = [(MAIN, 90), ("parcel-tracer", 40), ("parcel-tracer", 9000), (MAIN, 120)]
    steps = [Turn(agent, (Message("user", "x" * size),), (), Message("assistant")) for agent, size in turns]
    for idle, other_turns, complaints in [(30, 200, 1), (70, 5, 3), (10, 40, 0)]:
        got = day_bill(idle, other_turns, complaints, Trace("", "", "scripted stand-in", [*steps]))
        sent = Words(f"{idle=}, {other_turns=}, {complaints=}, and a trace with the turns {turns}")
        if not isinstance(got, dict) or not {"waiting", "working"} <= got.keys():
            raise NotYet('Return a dictionary with the keys "waiting" and "working".', sent)
        waiting, working = idle * other_turns, complaints * sum(size for _, size in turns)
        expect(got["waiting"], waiting, "The idle cost is paid on each other turn, whether or not it helps.", sent)
        expect(got["working"], working, "For each complaint, add up every turn's size, the subagent's too.", sent)
