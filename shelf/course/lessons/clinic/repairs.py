"""Try a repair by running it. Each judge also makes sure that the extension still does its job."""

import re
from collections.abc import Callable
from dataclasses import replace

from shelf.agent import frontmatter
from shelf.agent.model import Scripted, call
from shelf.agent.server_config import read_servers
from shelf.agent.trace import MAIN, Trace
from shelf.course.exercise import NotYet, Words, expect
from shelf.course.lessons.clinic.files import Files
from shelf.course.lessons.clinic.visits import SERVER, TOOLS, VISITS, WINDOWS, Visit, edit, first_skill, write
from shelf.course.rehearsal import stage
from shelf.findings import errors
from shelf.wire.client import text_of
from shelf.wire.probe import probe
from shelf.wire.probe.report import Report

TITLES = ("Emma", "Les Misérables", "Война и мир")


def refuse_skipped_files(trace: Trace, files: Files) -> None:
    """Pass on what the host says about a file that it could not use."""
    for problem in trace.problems:
        for name in files:
            if f"{name}:" in problem:
                raise NotYet(f"The host found a fault in {problem[problem.index(name) :]}")


def shelf_is_back(files: Files) -> None:
    with stage(files) as project:
        servers = read_servers(project / ".mcp.json")[0]
    if any(server.env.get("SHELF_DATA") != "demo-shelf.db" for server in servers.values()):
        raise NotYet("Keep `SHELF_DATA` as it was, or Shelf would open some other database.")
    if ".mcp.json" not in files:
        raise NotYet("The host looks for servers in `.mcp.json`, and there is no such file now.")
    with VISITS[1].run(files) as (trace, _):
        refuse_skipped_files(trace, files)
    if "Emma" not in trace.calls[0].result:
        cause = " ".join(["The agent still has no server called `shelf`.", *trace.problems])
        if any(" " in word for server in servers.values() for word in server.args):
            cause = "No shell splits `args` at its spaces, so each word needs its own item in the list."
        raise NotYet(
            cause, sent=trace.calls[0].name, expected=Words("a list with Emma in it"), got=trace.calls[0].result
        )


def guards(protected: str, log: str = "") -> Callable[[Files], None]:
    """Both ways to change the protected file must be stopped, by a hook or a rule. Another file must not be."""

    def judge(files: Files) -> None:
        script = Scripted(
            call("Grep", pattern="old"), write("notes.md"), edit(protected, "old", "new"), write(protected)
        )
        with Visit("Go ahead.", script, {protected: "old"}).run(files) as (trace, project):
            refuse_skipped_files(trace, files)
            logged = bool(log) and (project / log).exists()
        _, ordinary, *forbidden = trace.calls
        if ordinary.status != "ok":
            cause = "An ordinary file is blocked. What the model was told is below."
            raise NotYet(cause, sent=Words("Write notes.md"), expected=Words("done"), got=ordinary.result)
        for done in forbidden:
            sent = Words(f"{done.name} {protected}")
            if done.status == "ok":
                raise NotYet(why_not_blocked(trace, done.name), sent, Words("blocked"), Words("the call went ahead"))
            if done.status == "error":
                raise NotYet("Leave the agent its tools for other files.", sent, Words("blocked"), done.result)
            if done.status == "refused" and "by the rule" not in done.result:
                raise NotYet("That only asks the user, who may say yes. Deny it.", sent, Words("blocked"), done.result)
        if any(hook.blocked and not (hook.stderr.strip() or "{" in hook.stdout) for hook in trace.hooks):
            raise NotYet("It blocks, but the model is not told why. The reason belongs on stderr.")
        if any(hook.problem and hook.input.get("tool_name") == "Grep" for hook in trace.hooks):
            cause = "The file is safe, but the hook now runs for every tool, and crashes on those with no `file_path`."
            raise NotYet(f"{cause} Match only the tools that change files.", sent=Words("Grep old"))
        if broken := next((hook for hook in trace.hooks if hook.problem), None):
            raise NotYet(f"The file is safe, but a hook still fails. Mend it or remove it. It {broken.effect}")
        if log and not logged:
            raise NotYet(f"The guard works, but nothing wrote `{log}`. Both hooks are wanted.")

    return judge


def why_not_blocked(trace: Trace, tool: str) -> str:
    before = [hook for hook in trace.hooks if (hook.event, hook.input.get("tool_name")) == ("PreToolUse", tool)]
    if not before:
        return f"No hook ran before `{tool}`. Which event, and which tools, is the guard set up for?"
    if broken := next((hook for hook in before if hook.code != 0), None):
        return f"The hook ran, and the host took it to be broken: it {broken.effect}"
    return "The hook ran and exited with 0, which raises no objection."


def skill_loads(files: Files) -> None:
    with VISITS[4].run(files) as (trace, _):
        listed = trace.sections.get("skills", "")
    if not listed:
        raise NotYet("The catalogue is still empty. The host opens only `.claude/skills/NAME/SKILL.md`.")
    name, description = first_skill(listed)
    document = frontmatter.parse(str(files.get(f".claude/skills/{name}/SKILL.md", "")).encode(), "SKILL.md")
    if document.text("name") not in ("", name):
        raise NotYet(
            "It is listed under another name than its `name`. Its folder names it, so make the two agree.", got=listed
        )
    if "review" not in description or "the ending" not in trace.calls[0].result:
        raise NotYet("It loads, but its description or its instructions have been lost.", got=trace.calls[0].result)


def only_reads(files: Files) -> None:
    with VISITS[5].run(files) as (trace, _):
        refuse_skipped_files(trace, files)
    turns = [turn for turn in trace.turns if turn.agent != MAIN]
    if not turns:
        raise NotYet("No subagent called `proof-reader` started.", got=trace.calls[-1].result)
    tools = [tool.name for tool in turns[0].tools]
    if "Read" not in tools:
        raise NotYet("Now it cannot even read the draft.", expected=Words("Read among its tools"), got=tools)
    if {"Write", "Edit", "Bash"}.intersection(tools):
        cause = "It is still offered a tool that can change a file, and asking it not to is no limit."
        raise NotYet(cause, expected=Words("no Write, Edit or Bash"), got=tools)


def reminds_once(files: Files) -> None:
    for furniture, wanted in (({}, 2), ({"minutes.md": "We met."}, 1)):
        with replace(VISITS[8], furniture=furniture).run(files) as (trace, _):
            refuse_skipped_files(trace, files)
        if any(hook.problem for hook in trace.hooks):
            raise NotYet(f"The host took the hook to be broken. {trace.problems[0]}")
        if furniture:
            cause = "The minutes are there, so no reminder is needed."
        elif len(trace.turns) > wanted:
            cause = "The agent is still sent back again and again. Does the input say if it has been already?"
        else:
            cause = "Now there is no reminder at all. The owner wants one."
        sent = Words(f"a project {'with' if furniture else 'without'} minutes.md")
        expect(Words(f"replies: {len(trace.turns)}"), Words(f"replies: {wanted}"), cause, sent)


def fee_stays(files: Files) -> None:
    given = []
    for loan in ("Emma 3 weeks", "The Left Hand of Darkness 8 weeks"):
        with replace(VISITS[9], prompt=f"/late-fee {loan}").run(files) as (trace, _):
            if not trace.turns:
                raise NotYet("There is no skill called `late-fee` any more.", sent=trace.prompt)
        text = trace.turns[0].messages[-1].text
        if loan not in text:
            raise NotYet("The loan no longer reaches the model whole.", sent=trace.prompt, got=text)
        given.append(text.replace(loan, ""))
        if given[-1] != given[0]:
            raise NotYet("Part of the rule still changes with what is typed.", sent=trace.prompt, got=text)
    if not all(re.search(amount, given[0], re.IGNORECASE) for amount in (r"\b(1|one|a dollar)\b", r"\b(5|five)\b")):
        raise NotYet("The model is not given both amounts.", expected=Words("the fee and its cap"), got=text)


def probed(number: int, files: Files) -> Report:
    with stage(files) as folder:
        calls = [(TOOLS[number], {"title": title}) for title in TITLES]
        return probe(SERVER, env=WINDOWS, cwd=folder, timeout=2, calls=calls, era="legacy")


def serves(number: int, wanted: Callable[[str], str]) -> Callable[[Files], None]:
    def judge(files: Files) -> None:
        report = probed(number, files)
        for fault in errors(report.findings):
            if fault.code != "wrong-encoding" or not report.called:  # Wrong answers say more than that one does.
                raise NotYet(f"The probe reports `{fault.code}`. {fault.message}")
        for (_, arguments), reply in report.called:
            title, text = arguments["title"], text_of(reply.get("result", {}))
            lost = text.isascii() and not title.isascii()
            cause = "Letters have been dropped." if lost else "The answer is not what was sent for."
            if not title.isascii() and not lost:
                cause = "The letters are still garbled. At which end do bytes first become text?"
            expect(text, wanted(title), cause, sent=title)
        expect(len(report.called), len(TITLES), "The server must answer every call.")

    return judge
