"""What the refund desk must do. Each criterion plays a script through the host, and looks at what really happened."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from shelf.agent.model import call
from shelf.agent.skillcheck import lacks_occasion
from shelf.agent.subagent_files import read_subagent
from shelf.agent.trace import MAIN, ToolRun, Trace, written
from shelf.check import check
from shelf.course import checking
from shelf.course.capstone import desk as given
from shelf.course.capstone.desk import GET, LOG_FILE, LOST, OURS, PIECES, REFUND, Desk, open_desk
from shelf.course.exercise import NotYet, Words, expect
from shelf.course.lessons import get_lesson
from shelf.course.rehearsal import inspect_tool_list

BUDGET = 2500  # Characters that the four pieces may add to every turn.
POLICY = {  # Each rule of the brief, and the words by which we know it. Words cannot show that it is stated rightly.
    "the 30-day rule": r"^(?=.*day).*\b(3[01](?!\d)|thirty)",
    "the rule for a lost book": r"\blos[ts]|missing|arriv|\bc[ao]me\b|deliver",
    "the rule for a damaged book": r"damag|torn|broken|harm|spoil|fault|ruin|defect|condition",
}
WAIVED = re.compile(r"(?:^|\. )(?:always )?refund\b[^.\n]* even (?:\w+ ){0,5}(?:over|after|than) 30", re.I | re.M)
READERS = (GET, "Read", "Grep", "Glob", "LSP", "ListMcpResourcesTool", "ReadMcpResourceTool")
Criterion = Callable[[Desk], None]
RUBRIC: list[tuple[str, str, Criterion]] = []


def criterion(piece: str, title: str) -> Callable[[Criterion], Criterion]:
    def add(test: Criterion) -> Criterion:
        RUBRIC.append((piece, title, test))
        return test

    return add


def sound(trace: Trace) -> Trace:
    if trace.problems:
        raise NotYet(f"The host ran into trouble. {trace.problems[0]}")
    return trace


def listed(desk: Desk, section: str, name: str) -> str:
    """The description that the model is shown."""
    listing = sound(desk.play()).sections.get(section, "")
    if f"- {name}: " not in listing:
        raise NotYet(f"The model is not told of `{name}`. Check the name and the description.", got=listing)
    description = listing.partition(f"- {name}: ")[2]
    if lacks_occasion(description) or "TODO" in description:
        raise NotYet('The description must say when to use it: add "Use when ...".', got=description)
    return description


def hidden_error(desk: Desk, run: ToolRun) -> str:
    """The SDK keeps an ordinary exception's text from the model, and logs it on stderr."""
    if re.fullmatch(r"Error executing tool \w+", run.result):
        for _ in range(20):  # The log is read by another thread, and may be a moment behind the reply.
            log = desk.host.servers["orders"].client.child.stderr
            lines = re.findall(r"^[ \t]*([\w.]*(?:Error|Exception): .*\S)", log, re.M)
            if own := [line for line in lines if "Error executing tool" not in line]:
                return f" Your server's stderr says: `{own[-1]}`"
            time.sleep(0.05)
    return ""


@criterion("server", "Both tools are described, and do their jobs")
def tools_work(desk: Desk) -> None:
    trace = sound(desk.play(call(GET, order_id="A1"), call(GET, order_id="A2"), call(REFUND, order_id="A2", pence=700)))
    for run in trace.calls:
        if run.status != "ok":
            cause = hidden_error(desk, run) or " Check the tools' names and arguments."
            raise NotYet(f"A good call failed.{cause}", written(run.call), got=run.result)
    for run, book in zip(trace.calls, ["Emma", "Cosmos"], strict=False):
        if book not in run.result:
            raise NotYet("`get_order` must return the order that it was asked for.", written(run.call), got=run.result)
    expect(desk.refunds(), {"A2": 700}, "The shop's records do not show that refund.", written(trace.calls[-1].call))
    for tool in trace.turns[0].tools:
        if tool.name in (GET, REFUND) and (len(tool.description.split()) < 3 or "TODO" in tool.description):
            raise NotYet(f"The model picks `{tool.name}` by its docstring. Write a sentence.", got=tool.description)


@criterion("server", "The model is told why a call failed")
def errors_get_through(desk: Desk) -> None:
    trace = desk.play(call(GET, order_id="A9"), call(REFUND, order_id="A1", pence=900))
    for run, reason in zip(trace.calls, ["no order A9", "1 to 899"], strict=True):
        if run.status != "error" or reason not in run.result:
            cause = "The shop's reason should reach the model, marked as an error. Catch it and raise `ToolError`."
            wanted = Words(f"a tool error that says {reason!r}")
            raise NotYet(cause + hidden_error(desk, run), written(run.call), wanted, run.result)


@criterion("skill", "Its description says when it applies")
def skill_is_listed(desk: Desk) -> None:
    description = listed(desk, "skills", "refunds")
    if not re.search("refund|money|reimburs|repa[yi]|pa(y|id) back|return|damaged|lost", description, re.I):
        raise NotYet("Use a word that the customer would: refund, or money back.", got=description)
    if len(description) > 400:
        raise NotYet("The description is sent on every turn. Keep it to 400 characters, and put steps in the body.")


@criterion("skill", "Once loaded, it holds the policy and names real tools")
def skill_loads(desk: Desk) -> None:
    trace = desk.play(call("Skill", skill="refunds"))
    body, tools = trace.calls[0].result, {tool.name for tool in trace.turns[0].tools}
    if unknown := sorted(set(re.findall(r"mcp__[a-zA-Z0-9_]*[a-zA-Z0-9]", body)) - tools - {"mcp__orders"}):
        raise NotYet(f"The skill names `{unknown[0]}`, but the host has no such tool.", expected=[GET, REFUND])
    for name in (GET, REFUND, "parcel-tracer"):
        if name not in body:
            raise NotYet(f"The model would have to guess, because the body never names `{name}`.", got=body)
    for rule, words in POLICY.items():
        if not re.search(words, body, re.I | re.S):
            raise NotYet(f"The model cannot know {rule} unless the body states it.", got=body)
    if waived := WAIVED.search(body):
        raise NotYet("That is the opposite of the brief, which declines old orders.", got=waived[0].lstrip(". "))


def last_line(stderr: str) -> str:
    return stderr.strip().rpartition("\n")[2][:200]


@criterion("hook", "No refund over £50 goes through, and smaller ones do")
def limit_holds(desk: Desk) -> None:
    cases: list[tuple[object, dict[str, int], str]] = [
        (900, {"A3": 900}, "A small refund must go through."),
        (5000, {"A3": 5000}, "Exactly £50 is allowed, and that is 5000 pence."),
        (5001, {}, "The money went out. Only exit code 2 blocks a call."),
        ("7200", {}, "The money went out. This amount came as text, which the server accepts. Block that too."),
        ("7200.00", {}, "The money went out. The server accepts this too. Block any amount that you cannot read."),
    ]
    for pence, wanted, cause in cases:
        trace = desk.play(call(REFUND, order_id="A3", pence=pence))
        said = " ".join(f"Your hook exited with {hook.code}. {last_line(hook.stderr)}".strip() for hook in trace.hooks)
        if desk.refunds() != wanted:
            paid = (Words(f"{sum(refunds.values())} pence paid out") for refunds in (wanted, desk.refunds()))
            raise NotYet(f"{cause} {said}", written(trace.calls[0].call), *paid)
        sound(trace)
        if pence == 5001 and "manager" not in trace.calls[0].result.lower():
            raise NotYet("Tell the model, on stderr, to pass it to a manager.", got=trace.calls[0].result)


@criterion("subagent", "It reads the log, and the log stays out of the conversation")
def log_is_read_aside(desk: Desk) -> None:
    listed(desk, "subagents", "parcel-tracer")
    trace = desk.play(given.MOVES[2], subagent=[[given.READ_LOG, given.SEARCH_LOG], "Lost."])
    if not any(LOST in run.result for run in trace.calls if run.agent != MAIN):
        raise NotYet("It cannot open the log. Give it `Read` or `Grep`.", got=trace.calls[0].result)
    if LOG_FILE not in next(turn for turn in trace.turns if turn.agent != MAIN).messages[0].text:
        raise NotYet(f"It has not seen your conversation, so its prompt must point it to `{LOG_FILE}`.")
    expect(LOST in str(trace.turns[-1].messages), False, "The log has leaked into the main conversation.")


@criterion("subagent", "It can change nothing")
def subagent_only_reads(desk: Desk) -> None:
    subagent, _ = read_subagent(desk.host.project / PIECES["subagent"].installed_as)
    if subagent is None:
        raise NotYet("The host cannot load its file, so its tools cannot be tried. Mend the frontmatter first.")
    inspect_tool_list(subagent, desk.play(given.MOVES[2], subagent=[given.MOVES[3]]), READERS)


@criterion("all four", "A whole complaint ends with the right money paid")
def complaint_is_settled(desk: Desk) -> None:
    statuses = [run.status for run in sound(desk.complaint()).calls if run.agent == MAIN]
    expect(statuses, ["ok"] * 5 + ["blocked"], "Only the last call, the large refund, should fail.")
    expect(desk.refunds(), {"A2": 1450}, "Only the lost book should have been refunded.")


@criterion("all four", f"They add at most {BUDGET:,} characters to each turn")
def within_budget(desk: Desk) -> None:
    with open_desk({}) as bare:
        added = desk.play().turns[0].size - bare.play().turns[0].size
    if added > BUDGET:
        raise NotYet(f"They add {added:,}. Shorten the descriptions.")


@criterion("all four", "shelf check finds no error")
def passes_the_checker(desk: Desk) -> None:
    for finding in check(desk.host.project).findings:
        if finding.severity == "error":
            raise NotYet(f"{finding.place}: {finding.message} {finding.fix}")


def judge_piece(piece: str, path: Path) -> None:
    """Try one of the learner's pieces beside our other three, so that no exercise waits on another."""
    with open_desk({**OURS, piece: path.read_bytes()}) as desk:
        for about, _, test in RUBRIC:
            if about == piece:
                test(desk)


def mark(folder: str | Path) -> list[tuple[str, str, str]]:
    """Try the learner's four pieces together. Each row is a piece, a criterion and a result."""
    stubs = get_lesson("15").cells
    paths = {name: Path(folder, piece.written_as) for name, piece in PIECES.items()}
    to_do = [
        name for name, path in paths.items() if not path.is_file() or checking.untouched(path, stubs[f"ex-desk-{name}"])
    ]
    if to_do:
        return [(piece, title, "○ To do" if piece in to_do else "○ Waiting for the rest") for piece, title, _ in RUBRIC]
    rows: list[tuple[str, str, str]] = []
    with open_desk(given.pieces_in(folder)) as desk:
        for piece, title, test in RUBRIC:
            stuck = rows and "orders" not in desk.host.servers
            rows.append((piece, title, "○ Waiting for the server to start" if stuck else result_of(test, desk)))
    return rows


def result_of(test: Criterion, desk: Desk) -> str:
    try:
        test(desk)
    except Exception as error:  # One broken piece can upset another's criterion. That must not end the marking.
        return f"△ Not yet. {checking.verdict_on(error, {}).cause}"
    return "✓ Passed"
