"""Tests an MCP server as a host would meet it, and explains each fault. No tool is called unless you name it."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

from shelf.findings import Finding
from shelf.server.revisions import MODERN
from shelf.wire.client import Client, Refused, Silence
from shelf.wire.probe import steps
from shelf.wire.probe.descriptions import check_descriptions
from shelf.wire.probe.faults import Fault, finding, quote
from shelf.wire.probe.pipe import Pipe
from shelf.wire.probe.report import Report
from shelf.wire.probe.source import check_scripts
from shelf.wire.probe.steps import Call
from shelf.wire.probe.visit import Visit
from shelf.wire.process import Command, Folder, WireError

Era = Literal["both", "legacy", "modern"]
Connect = Callable[[], Client]
TIMEOUT = 10.0


def probe(
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Folder = None,
    timeout: float = TIMEOUT,
    calls: Sequence[Call] = (),
    era: Era = "both",
) -> Report:
    """Probe a stdio server. `calls` are (tool, arguments) pairs, each made once. `timeout` is for each reply."""
    env = {"PYTHONUNBUFFERED": "", **(env or {})}  # If our own shell has it set, it would hide a missing flush.
    # Python on Windows gives pipes a legacy encoding. This does the same anywhere, unless the user has ruled it out.
    chose_utf8 = env.keys() & {"PYTHONUTF8", "PYTHONIOENCODING"} or {"utf8", "-Xutf8"} & set(command)
    windows = env if chose_utf8 else {**env, "PYTHONIOENCODING": "cp1252"}
    start = functools.partial(Pipe, command, cwd=cwd, timeout=timeout)
    report = examine(lambda: start(env=env), lambda: start(env=windows), calls, era)
    report.findings += check_scripts(command, cwd) if report.revisions else []
    return report


def probe_url(
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT,
    calls: Sequence[Call] = (),
    era: Era = "both",
) -> Report:
    """Probe a Streamable HTTP endpoint."""
    from shelf.wire.probe.web import Web  # The HTTP library is slow to import.

    connect = functools.partial(Web, url, headers or {}, timeout)
    return examine(connect, connect, calls, era)


def examine(connect: Connect, connect_again: Connect, calls: Sequence[Call], era: Era) -> Report:
    """The first message may fix the era for the whole connection, so each era gets a visit of its own."""
    report = Report()
    try:
        first_visit(connect, report, calls, era)
        if report.finished:
            second_visit(connect_again, report, era)
    except Fault as fault:
        report.findings.append(fault.finding)
    report.findings = distinct([*report.findings, *check_descriptions(report.tools)])
    return report


def first_visit(connect: Connect, report: Report, calls: Sequence[Call], era: Era) -> None:
    openings: dict[str, Callable[[Visit], None]] = {"legacy": steps.shake_hands, "modern": steps.discover}
    refusals = []
    for opening in openings.values() if era == "both" else [openings[era]]:
        with visiting(connect, report, report.findings) as visit:
            try:
                opening(visit)
            except Refused as refusal:
                refusals.append(quote(str(refusal), 200))
                continue
            report.revisions, report.server = [str(visit.client.revision)], visit.client.server
            steps.list_tools(visit)
            report.tools = visit.tools
            steps.try_accents(visit)
            steps.try_manners(visit)
            steps.look_for_an_offer(visit)
            report.called += steps.call_tools(visit, calls)
            if isinstance(visit.client, Pipe):
                steps.try_leaving(visit, visit.client)
            report.finished = True
        return
    raise Fault("no-opening", f"No conversation could be opened: {' and '.join(refusals)}")


def second_visit(connect: Connect, report: Report, era: Era) -> None:
    """Open as a dual-era client does: try `server/discover`, then fall back on the same connection."""
    known = {one.code for one in report.findings}
    found: list[Finding] = []
    with visiting(connect, report, found) as visit:
        if era != "legacy":
            with contextlib.suppress(Refused, Silence):
                steps.discover(visit, 0.5 if "ignores-unknown" in known else None)
        if not visit.client.server:
            steps.shake_hands(visit)
        elif MODERN not in report.revisions:
            report.revisions.append(MODERN)
        steps.list_tools(visit)
        steps.try_accents(visit)
    for one in found:
        if one.code != "wrong-encoding":
            report.findings.append(one)
        elif one.code not in known:
            message = f"It works here, but not with the encoding that Python gives pipes on Windows. {one.message}"
            report.findings.append(finding("locale-encoding", message))


@contextlib.contextmanager
def visiting(connect: Connect, report: Report, findings: list[Finding]) -> Iterator[Visit]:
    """Connect, turn whatever ends the conversation early into a finding, and always hang up."""
    with connect() as client:
        visit = Visit(client, findings)
        try:
            yield visit
        except Fault as fault:
            findings.append(fault.finding)
        except Refused as refusal:
            visit.note("no-opening", f"A second conversation could not be opened: {quote(str(refusal))}")
        except WireError as error:
            if isinstance(client, Pipe):
                findings.append(client.diagnose(error, visit.step))
            else:
                visit.note("silent", f"It did not answer {visit.step} in {client.timeout:g} s.")
    if visit.strays:
        said = quote(visit.strays[0].data)
        visit.note("answers-notification", f"It answered a notification, and a client may drop it for that: {said}")
    report.transcript += client.transcript
    if isinstance(client, Pipe) and not report.stderr:
        report.stderr = client.child.stderr


def distinct(findings: list[Finding]) -> list[Finding]:
    """Errors first. A fault of the pipe is told once, however many lines showed it."""
    once = ("stdout-noise", "answers-notification", "wrong-encoding", "locale-encoding")
    kept: dict[object, Finding] = {}
    for one in findings:
        kept.setdefault(one.code if one.code in once else one, one)
    if any(one.code == "multi-line" for one in findings):
        kept.pop("stdout-noise", None)  # That was the first line of the message.
    return sorted(kept.values(), key=lambda one: one.severity)
