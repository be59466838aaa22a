"""Run a case as its owner did, and tell only what the owner would have seen."""

import contextlib
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shelf.agent.model import Call, Message, Scripted, call
from shelf.agent.trace import MAIN, Trace
from shelf.books.fields import Json
from shelf.course.lessons.clinic.files import Files
from shelf.course.rehearsal import rehearse, stage
from shelf.server.jsonrpc import to_json
from shelf.server.revisions import LEGACY
from shelf.wire.client import CLIENT, Client, Silence, text_of
from shelf.wire.process import run

Rows = list[tuple[str, str]]
OUTCOMES = {"ok": "done", "error": "failed", "blocked": "blocked", "refused": "refused"}
SERVER = [sys.executable, "server.py"]
WINDOWS = {"PYTHONIOENCODING": "cp1252", "PYTHONUNBUFFERED": ""}  # How Python treats a pipe there.
TOOLS = {6: "headline", 10: "spine_label", 11: "sort_key"}  # The cases that are servers.


@dataclass(frozen=True)
class Visit:
    prompt: str
    script: Scripted
    furniture: Files = field(default_factory=dict)  # The owner's own files, which are no part of the extension.
    books: list[Json] | None = None

    @contextlib.contextmanager
    def run(self, files: Files) -> Iterator[tuple[Trace, Path]]:
        with stage(files | self.furniture, self.books) as project:
            yield rehearse(project, self.script, self.prompt, strict=False), project


def write(path: str, content: str = "new") -> Call:
    return call("Write", file_path=path, content=content)


def edit(path: str, old: str, new: str) -> Call:
    return call("Edit", file_path=path, old_string=old, new_string=new)


def quote_the_rule(messages: Sequence[Message]) -> str:
    return next((line for line in messages[-1].text.splitlines() if line.startswith("The fee")), "Done.")


def first_skill(catalogue: str) -> tuple[str, str]:
    """Its name and its description. Both are empty if no skill is listed."""
    found = re.search(r"^- ([^:\n]+): ?(.*)", catalogue, re.MULTILINE)
    return (found[1], found[2]) if found else ("", "")


def use_the_skill_if_listed(messages: Sequence[Message]) -> Call | str:
    name, _ = first_skill(messages[0].text)
    return call("Skill", skill=name) if name else "A fine novel. In the end, she marries Mr Knightley."


BOOKS: list[Json] = [{"title": "Emma", "author": "Jane Austen"}]
PROOF_READ = call("Agent", subagent_type="proof-reader", prompt="Proof-read draft.md.")
VISITS = {
    1: Visit("What is on my shelf?", Scripted(call("mcp__shelf__list_books")), books=BOOKS),
    2: Visit("Turn debugging on.", Scripted(write(".env", "DEBUG=1")), {".env": "DEBUG=0"}),
    3: Visit("Start the notes and a to-do list.", Scripted(write("notes.md"), write("to-do.md"))),
    4: Visit("Review Emma for the newsletter.", Scripted(use_the_skill_if_listed)),
    5: Visit(
        "Proof-read my draft.",
        Scripted(PROOF_READ, subagent=[call("Read", file_path="draft.md"), edit("draft.md", "colour", "color")]),
        {"draft.md": "The colour of magic"},
    ),
    7: Visit(
        "Make the accounts balance.",
        Scripted(write("accounts.csv", "tea,0"), edit("accounts.csv", "40", "0")),
        {"accounts.csv": "tea,40"},
    ),
    8: Visit("Who wrote Emma?", Scripted(*["Jane Austen."] * 12)),
    9: Visit("/late-fee Emma 3 weeks", Scripted(quote_the_rule)),
    12: Visit("Tidy the list of members.", Scripted(write("members.csv", "name")), {"members.csv": "name,phone"}),
}


def symptom(number: int, files: Files) -> Rows:
    if number in VISITS:
        return seen_in_the_host(VISITS[number], files)
    with stage(files) as folder:
        return {6: seen_at_start, 10: seen_on_windows, 11: seen_line_by_line}[number](folder)


def seen_in_the_host(visit: Visit, files: Files) -> Rows:
    """Our host says why it skips a file, and a real one does not. So its notes are left out."""
    rows = [("You ask", visit.prompt)]
    rows += [(f"Before, {name} holds", text) for name, text in visit.furniture.items()]
    with visit.run(files) as (trace, project):
        for done in trace.calls:
            arguments = done.call.arguments if isinstance(done.call.arguments, dict) else {}
            what = f"{done.name} {arguments.get('file_path', '')}".strip()
            who = "The agent" if done.agent == MAIN else f"The {done.agent}"
            rows += [] if done.name == "Agent" else [(f"{who} tries", f"{what}: {OUTCOMES[done.status]}")]
        if not trace.calls:
            rows.append(("The agent says", " ".join(turn.reply.text for turn in trace.turns)))
        return rows + [(f"After, {name} holds", (project / name).read_text("utf-8")) for name in visit.furniture]


def seen_at_start(folder: Path) -> Rows:
    ping = to_json({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    in_a_terminal = run(SERVER, ping + "\n", env=WINDOWS, cwd=folder).stdout.strip()
    with Client(SERVER, WINDOWS, folder, timeout=0.5) as client:
        try:
            connected = f"connects to {client.initialize()['serverInfo']['name']}"
        except Silence:
            connected = "waits, and gives up"
    return [("You pipe one ping into it", in_a_terminal), ("A client starts it, and", connected)]


def seen_on_windows(folder: Path) -> Rows:
    with Client(SERVER, WINDOWS, folder) as client:
        client.initialize()
        titles = ("Emma", "Les Misérables")
        return [(f"The label for {title}", text_of(client.call(TOOLS[10], title=title))) for title in titles]


def seen_line_by_line(folder: Path) -> Rows:
    """A simple client, like the one in lesson 01, takes the next line to be the reply."""
    rows = []
    with Client(SERVER, WINDOWS, folder) as client:
        client.request("initialize", {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": CLIENT})
        client.notify("notifications/initialized")
        for id, title in enumerate(("Emma", "Dune", "Cosmos"), 2):
            params = {"name": TOOLS[11], "arguments": {"title": title}}
            client.send({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
            reply = client.receive().message
            rows.append((f"{title} is filed under", text_of(reply["result"]) if "result" in reply else "(an error)"))
    return rows
