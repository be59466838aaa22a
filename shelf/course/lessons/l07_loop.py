"""Exercises for lesson 07: the agent loop."""

import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from shelf.agent.consent import Consent, Question
from shelf.agent.host import Host
from shelf.agent.model import Call, Message, Scripted, Tool, call
from shelf.agent.project import shelf_project
from shelf.agent.skillcheck import check_skill
from shelf.agent.trace import ToolRun, Trace, Turn, written
from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.findings import errors
from shelf.wire.client import Client, Refused, start_shelf

lesson = Lesson("07-the-agent-loop", "The agent loop", minutes=35)

LOOP = "I can write the loop that turns a model and some tools into an agent."
CONSENT = "I can give an agent the consents that its job needs, and no others."
TRACE = "I can tell from a trace what an agent really did."
SKILL = "I can write a skill that teaches an agent how to use a server's tools."

BOOKS: list[Json] = [
    {"title": "Emma", "author": "Jane Austen", "pages": 474, "status": "done", "rating": 4},
    {"title": "Cosmos", "author": "Carl Sagan", "pages": 365, "status": "reading"},
    {"title": "Dune", "author": "Frank Herbert", "pages": 412},
]

CARRY_OUT = """
    def carry_out(client, asked):
        name = asked.name.removeprefix("mcp__shelf__")
        try:
            return text_of(client.call(name, **asked.arguments))
        except Refused as error:
            return str(error)
"""


@lesson.exercise(
    "carry-out-call",
    title="Carry out a model's call",
    goal=LOOP,
    answer="carry_out",
    hints=[
        "The model knows the tool by a longer name than the server does. And whatever happens, it needs text back.",
        'Use `asked.name.removeprefix("mcp__shelf__")`, then `text_of(client.call(name, **asked.arguments))`.',
        "A tool error is an ordinary result. An unknown tool raises `Refused`: catch it, and return `str(error)`.",
    ],
    solution=CARRY_OUT,
    also_right=[
        """
        def carry_out(client, asked):
            name = asked.name.split("__")[-1]
            if name not in [tool["name"] for tool in client.tools()]:
                return f"There is no tool called {asked.name}."
            return client.call(name, **asked.arguments)["content"][0]["text"]
        """
    ],
    wrong={
        "without the prefix": CARRY_OUT.replace('.removeprefix("mcp__shelf__")', ""),
        "damaged name": CARRY_OUT.replace("removeprefix", "lstrip"),
        "only text": CARRY_OUT.replace("text_of(", "("),
        "whole result": CARRY_OUT.replace("text_of(", "str("),
        "arguments on": CARRY_OUT.replace(", **asked.arguments", ""),
        "would end the whole run": "def carry_out(c, a): return text_of(c.call(a.name[12:], **a.arguments))",
        "which tool": CARRY_OUT.replace("str(error)", '"Error"'),
    },
)
def judge_carry_out(carry_out: Callable[[Client, Call], str]) -> None:
    cases = [
        (call("mcp__shelf__shelf_stats"), "pages_read", "Call the tool, and return the text of its result."),
        (call("mcp__shelf__add_book", title="Emma", author="Austen"), "b1", "Pass the model's arguments on."),
        (call("mcp__shelf__update_book", id="b9", rating=3), "b9", "Return a tool error's text too, for the model."),
        (call("mcp__shelf__dance"), "dance", "Tell the model which tool does not exist, so that it can try another."),
    ]
    with start_shelf().connect("legacy") as client:
        for asked, word, cause in cases:
            try:
                text: Any = carry_out(client, asked)
            except Refused as error:
                text = error
            if word != "dance" and any(b"mcp__" in line.data for line in client.transcript):
                raise NotYet("Shelf knows its tools without the prefix `mcp__shelf__`. Take it off.")
            if isinstance(text, Refused):
                raise NotYet("`Refused` got out, so one invented tool would end the whole run. Return it as text.")
            if not isinstance(text, str):
                raise NotYet("A model reads only text. `text_of` takes it out of a result.", expected=Words("a string"))
            if re.search(r"""['"]content['"]:""", text):
                raise NotYet("That is the whole result, wrapping and all. Send the model only what `text_of` finds.")
            if word != "dance" and "No tool is named" in text:
                raise NotYet("Shelf was sent a damaged name. Use `removeprefix`: `lstrip` and `strip` eat letters too.")
            if word not in text:
                raise NotYet(cause, expected=Words(f"text that holds {word!r}"))


AGENT_LOOP = """
    def agent_loop(model, tools, use, prompt, max_turns):
        messages = [Message("user", prompt)]
        for _ in range(max_turns):
            reply = model.reply(messages, tools)
            messages.append(reply)
            if not reply.calls:
                return reply.text
            for asked in reply.calls:
                messages.append(Message("tool", use(asked), call_id=asked.id))
        return None
"""
TOOLS = [Tool("look", "Look in a room.", {"type": "object"})]


class Watchful(Scripted):
    """Plays back some replies, and checks that it is shown the whole conversation each time."""

    def __init__(self, prompt: str, replies: Sequence[Message], limit: int) -> None:
        self.replies, self.limit, self.asked = replies, limit, 0
        self.history = [Message("user", prompt)]

    def __repr__(self) -> str:
        return "model"

    def reply(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Message:
        if self.asked == len(self.replies):
            raise NotYet("A reply with no calls is the answer. Return its text, and do not ask again.")
        if self.asked == self.limit:
            raise NotYet(f"The model was asked more than `max_turns` times, which was {self.limit}.")
        expect(list(tools), TOOLS, "Pass `tools` to the model on every turn.")
        if not all(isinstance(message, Message) for message in messages):
            raise NotYet('Each item of the list must be a `Message`, such as `Message("user", prompt)`.', got=messages)
        if any(isinstance(message.calls, str) for message in messages):
            raise NotYet('Pass the id by name: `Message("tool", result, call_id=asked.id)`.')
        got = [message for message in messages if message.role != "system"]
        for role, cause in [
            ("user", "A model remembers nothing, so the prompt must be in the list on every turn, once."),
            ("assistant", "Append the model's own reply too, or it sees results of calls that it never made."),
            ("tool", "Run every call in a reply, once, and append a tool message with each result."),
        ]:
            sent = Words(f"turn {self.asked + 1}. Below are the {role} messages that your loop sent to the model")
            expect(said_by(role, got), said_by(role, self.history), cause, sent)
        expect([m.role for m in got], [m.role for m in self.history], "A reply goes before the results of its calls.")
        expect([m.call_id for m in got], [m.call_id for m in self.history], "Give each result its call's `call_id`.")
        reply = self.replies[self.asked]
        self.asked += 1
        self.history += [reply, *(Message("tool", f"result of {each.id}", call_id=each.id) for each in reply.calls)]
        return reply


def said_by(role: str, messages: Sequence[Message]) -> list[str]:
    return [" ".join([each.text, *map(written, each.calls)]).strip() for each in messages if each.role == role]


def looks(*ids: str, text: str = "") -> Message:
    return Message("assistant", text, tuple(Call("look", {}, id) for id in ids))


@lesson.exercise(
    "write-the-loop",
    title="Write the loop",
    goal=LOOP,
    answer="agent_loop",
    hints=[
        "Follow the diagram. One list grows for the whole run: the prompt, each reply, and each result.",
        "Inside `for _ in range(max_turns)`: get a reply, append it, and return its text if `reply.calls` is empty.",
        'Otherwise, for each `asked` in `reply.calls`, append `Message("tool", use(asked), call_id=asked.id)`.',
    ],
    solution=AGENT_LOOP,
    also_right=[
        """
        def agent_loop(model, tools, use, prompt, max_turns):
            history = (Message("system", "Be helpful."), Message("user", prompt))
            while (reply := model.reply(history, tools)).calls:
                max_turns -= 1
                if max_turns == 0:
                    return
                history += (reply, *[Message("tool", use(c), call_id=c.id) for c in reply.calls])
            return reply.text
        """
    ],
    wrong={
        "own reply": AGENT_LOOP.replace("messages.append(reply)", "pass"),
        "Run every call": AGENT_LOOP.replace("in reply.calls:", "in reply.calls[:1]:"),
        "its call's": AGENT_LOOP.replace(", call_id=asked.id", ""),
        "by name": AGENT_LOOP.replace("call_id=", ""),
        "more than": AGENT_LOOP.replace("for _ in range(max_turns)", "while True"),
        "think aloud": AGENT_LOOP.replace("if not reply.calls", "if reply.text"),
        "remembers nothing": AGENT_LOOP.replace("reply(messages,", "reply(messages[-1:],"),
    },
)
def judge_agent_loop(agent_loop: Callable[..., str | None]) -> None:
    def use(asked: Call) -> str:
        return f"result of {asked.id}"

    found = Message("assistant", "In the attic.")
    cases = [
        ([found], 5, found.text, "A reply with no calls is the answer. Return its text."),
        ([looks("a"), looks("b"), found], 3, found.text, "Keep going round until a reply has no calls."),
        ([looks("a", "b"), found], 5, found.text, "One reply may hold several calls."),
        ([looks("a", text="Let me see."), found], 5, found.text, "A model may think aloud. Go by its calls."),
        ([looks(f"c{n}") for n in range(9)], 4, None, "When the turns run out there is no answer. Return None."),
    ]
    for replies, limit, answer, cause in cases:
        expect(
            agent_loop(Watchful("Where is Emma?", replies, limit), TOOLS, use, "Where is Emma?", limit), answer, cause
        )


LEAST = 'intake = Consent(start="shelf", enable="shelf", approve=["mcp__shelf__list_books", "mcp__shelf__add_book"])'
ONLY_SHELF = "The job needs Shelf alone. Another server in `.mcp.json` would be let in too."
QUESTIONS = [
    (Question("start", "shelf"), True, "Shelf would never be run. Name it in `start`."),
    (
        Question("enable", "shelf"),
        True,
        "Shelf would run, but the model would not see its tools until you `enable` it.",
    ),
    (Question("approve", "mcp__shelf__list_books"), True, "Searching is `list_books`. Approve it by its full name."),
    (Question("approve", "mcp__shelf__add_book"), True, "Adding needs approval, under the tool's full name."),
    (Question("approve", "mcp__shelf__remove_book"), False, "The agent could delete a book. List tools one by one."),
    (Question("approve", "mcp__shelf__update_book"), False, "The agent could change a book that is already there."),
    (Question("approve", "mcp__shelf__shelf_stats"), False, "`shelf_stats` only reads, but the job does not need it."),
    (Question("approve", "Write"), False, "The job needs no files written."),
    (Question("approve", "Edit"), False, "The job needs no files written."),
    (Question("approve", "Bash"), False, "The job needs no commands run."),
    (Question("start", "weather"), False, ONLY_SHELF),
    (Question("enable", "weather"), False, ONLY_SHELF),
    (Question("save", ".mcp.json"), False, "The agent has no need to save configuration. Leave `save` out."),
    (Question("hooks", "this project"), False, "This project has no hooks. Leave `hooks` out."),
]


@lesson.exercise(
    "least-consent",
    title="Grant just enough",
    goal=CONSENT,
    answer="intake",
    hints=[
        "Three of the four consents are needed. Two of them name the server, and the third names tools.",
        "`approve` takes a list. Use the names that the model sees, which begin `mcp__shelf__`.",
    ],
    solution=LEAST,
    also_right=['intake = Consent(start=["shelf"], enable=["shelf"], approve=("*__add_book", "mcp__shelf__list_*"))'],
    wrong={
        "until you `enable`": LEAST.replace('enable="shelf", ', ""),
        "Searching is": LEAST.replace("mcp__shelf__", ""),
        "could delete": 'intake = Consent(start="shelf", enable="shelf", approve="mcp__shelf__*")',
        "does not need it": LEAST.replace("approve=[", 'approve=["*_stats", '),
        "not one string": LEAST.replace('", "mcp', ", mcp"),
        "a list of names": 'intake = Consent(start=True, enable=True, approve="*_book")',
        "the server's name": LEAST.replace('enable="shelf"', 'enable=["mcp__shelf__add_book"]'),
        "Another server": LEAST.replace('start="shelf"', 'start="*"'),
    },
)
def judge_least_consent(consent: Consent) -> None:
    if not isinstance(consent, Consent):
        raise NotYet("`intake` should be a `Consent(...)`.", got=consent)
    if consent.ask:
        raise NotYet("Nobody will be there to answer questions. Leave `ask` out.")
    for given in (consent.save, consent.start, consent.enable, consent.approve):
        if not isinstance(given, Collection):
            raise NotYet("Each consent takes a name or a list of names, which says what it is for.", got=given)
        if re.search("[,|]", "".join(given)):
            raise NotYet('Several names go in a list, as in `["a", "b"]`, and not one string.', got=given)
    if "mcp__" in "".join([*consent.start, *consent.enable]):
        raise NotYet("`start` and `enable` take the server's name, as in `.mcp.json`. Tools go in `approve`.")
    for question, wanted, cause in QUESTIONS:
        expect(consent.grants(question), wanted, cause, sent=Words(question))


CHANGES = """
    def changes(trace):
        writers = ["mcp__shelf__add_book", "mcp__shelf__update_book", "mcp__shelf__remove_book"]
        return [run.name for run in trace.calls if run.name in writers and run.status == "ok"]
"""


@lesson.exercise(
    "what-changed",
    title="Say what really changed",
    goal=TRACE,
    answer="changes",
    hints=[
        "Ignore `trace.answer`. Ask two things of each item in `trace.calls`: can this tool write, and did it work?",
        'Three of Shelf\'s tools write. Keep `run.name` when it is one of them and `run.status == "ok"`.',
    ],
    solution=CHANGES,
    also_right=[
        """
        def changes(trace):
            worked = [each.call.name for each in trace.calls if each.status == "ok"]
            return [name for name in worked if name.startswith("mcp__shelf__") and name.endswith("_book")]
        """
    ],
    wrong={
        "only reads": CHANGES.replace("run.name in writers and ", ""),
        "never ran": CHANGES.replace('== "ok"', '!= "error"'),
        "turned down": CHANGES.replace(' and run.status == "ok"', ""),
        "another server": CHANGES.replace("run.name in writers", 'run.name.endswith("_book")'),
        "twice": CHANGES.replace("return [", "return list({").replace('"ok"]', '"ok"})'),
    },
)
def judge_changes(changes: Callable[[Trace], list[str]]) -> None:
    add, update, remove = (f"mcp__shelf__{verb}_book" for verb in ("add", "update", "remove"))
    reads = [("mcp__shelf__list_books", "ok"), ("mcp__shelf__shelf_stats", "ok")]
    cases: list[tuple[list[Any], list[str], str]] = [
        ([(add, "ok")], [add], "Return a list of the full names, as the model wrote them."),
        ([], [], "The model said that it had added a book, but it called nothing."),
        ([*reads, (update, "ok")], [update], "A tool that only reads changes nothing."),
        ([(add, "error")], [], "Shelf turned down that call, so it changed nothing."),
        ([(remove, "refused"), (remove, "blocked")], [], "A call that was refused or blocked never ran."),
        ([(add, "ok"), (remove, "ok"), (add, "ok")], [add, remove, add], "Keep the order. A tool may work twice."),
        ([("Skill", "ok"), ("Read", "ok")], [], "Only Shelf's three writing tools count."),
        ([("mcp__bookshelf__add_book", "ok")], [], "That tool belongs to another server. Compare the whole name."),
    ]
    for runs, expected, cause in cases:
        trace = Trace("Add Emma.", Scripted.label, Scripted.kind, answer="I have added the book.")
        for name, status in runs:
            trace.steps += [Turn("main", (), (), Message("assistant", calls=(call(name),)))]
            trace.steps += [ToolRun("main", call(name), status, "")]
        got = changes(trace)
        expect(list(got) if isinstance(got, tuple) else got, expected, cause, Words(f"a trace with the calls {runs}"))


FINISHED = """
    %%save work/07/finished-book/SKILL.md
    ---
    name: finished-book
    description: House rules for a book that has been read. Use when the user says that they have finished a book.
    ---

    1. Call mcp__shelf__list_books with the title as q, to get the book's id. Never guess an id.
    2. Call mcp__shelf__update_book with that id, and set status to done.
    3. Give a rating only if the user gave one.
"""
RULE = "Give a rating only if the user gave one."

# Prose can be judged only by its words. Where they leave a doubt, the learner gets the benefit of it.
FINISHING = re.compile(
    r"finish|\bdone\b|complet|\bend(s|ed)?\b|(?<!to )\bread\b|(last|final) (page|chapter)|through|wrap", re.I
)
RATING = re.compile(r"\brat(e|ing)|\bstars?\b|\bscore", re.I)
PROVISO = re.compile(
    r"\b(only|if|unless|when|never|no|without|otherwise|user|optional|provided|except|they|given|gave)|n['\u2019]t",
    re.I,
)
MADE_UP = re.compile(
    r"(^\W*|, |\b(always|then|otherwise) )"  # An order, and not a report of what the user did.
    r"((give|use|rate|set|default)( it| a| the| book| rating| to| of)* ([1-5]|one star|two|three|four|five)\b(?!-)"
    r"|(guess|invent|make up) (a|the|one)\b|make (one|it) up)",
    re.I,
)
EXCUSED = re.compile(
    r"\b(never|avoid|example|says?|said) |\b(do not|don['\u2019]t) (?!give|have|say|mention)|\b[1-5]\b.*\b[1-5]\b", re.I
)


@lesson.exercise(
    "house-rules-skill",
    title="Teach the agent a house rule",
    goal=SKILL,
    answer=Path("work/07/finished-book/SKILL.md"),
    hints=[
        "The description is read before the skill is chosen, so it says when. The body is read after, so it says how.",
        "Put the user's likely word, finished, in the description. Give each tool its full name in the body.",
        "Three numbered steps will do: `mcp__shelf__list_books`, then `mcp__shelf__update_book`, then the rating rule.",
    ],
    solution=FINISHED,
    also_right=[
        """
        %%save work/07/finished-book/SKILL.md
        ---
        name: finished-book
        description: Records that someone has read a book to the end.
        ---
        Before `mcp__shelf__update_book` (status: "done"), look the id up with `mcp__shelf__list_books`.
        Do not use `mcp__shelf__add_book`. Never make up stars.
        """,
        FINISHED.replace(RULE, "Only if they gave one:\n       - set the rating"),
        FINISHED.replace(RULE, "The rating is optional."),
        FINISHED.replace("set status to done", "mark it Done"),
        FINISHED.replace(
            RULE, "If the user says four stars, set the rating to 4. Do not guess, invent or make one up."
        ),
        re.sub("description: .*", "description: Use when someone has got through a novel.", FINISHED),
    ],
    wrong={
        "says nothing of finishing": re.sub("description: .*", "description: Use to choose what to read.", FINISHED),
        "a sentence": re.sub("description: .*", "description: finished", FINISHED),
        "needs steps": FINISHED.partition("1.")[0] + "mcp__shelf__list_books mcp__shelf__update_book done rating only",
        "never gave": FINISHED.replace(RULE, "If the user gave no rating, use 3."),
        "full name": FINISHED.replace("mcp__shelf__", ""),
        "no tool called": FINISHED.replace("list_books", "search_books"),
        "Shelf's word": FINISHED.replace("to done", "to finished"),
        "invent one": FINISHED.replace("3. Give a rating only if the user gave one.", ""),
        "when to leave it out": FINISHED.replace("only if the user gave one", "of 5"),
        "never offered": FINISHED.replace("    name:", "    disable-model-invocation: true\n    name:"),
    },
)
def judge_house_rules(file: Path) -> None:
    for fault in errors(check_skill(file.parent)):
        raise NotYet(f"{fault.message} {fault.fix}")
    with tempfile.TemporaryDirectory() as folder:
        project = shelf_project(Path(folder))
        shutil.copytree(file.parent, project / ".claude/skills/finished-book")
        model = Scripted(call("Skill", skill="finished-book"))
        with Host(project, model, Consent(start="shelf", enable="shelf"), builtins=[]) as host:
            trace = host.run("I have finished Cosmos.")
    if trace.calls[0].status != "ok":
        raise NotYet("The model is never offered this skill. Keep only `name` and `description` in the frontmatter.")
    description, body = trace.sections["skills"].partition("- finished-book: ")[2], trace.calls[0].result
    if "TODO" in description + body:
        raise NotYet("Replace each TODO with your own words.")
    if not FINISHING.search(description):
        raise NotYet("The model chooses by the description, and yours says nothing of finishing.", got=description)
    if len(description.split()) < 3:
        raise NotYet("Make the description a sentence: what the skill does, and when to use it.", got=description)
    tools = [tool.name for tool in trace.turns[0].tools]
    for name in re.findall(r"mcp__\w+__[a-z_]*[a-z]", body):
        if name not in tools:
            raise NotYet(f"There is no tool called `{name}`, and a skill cannot add one.", expected=tools)
    for name, job in [("mcp__shelf__list_books", "finds the id"), ("mcp__shelf__update_book", "changes the book")]:
        if name not in body:
            raise NotYet(f"The body must give the full name of the tool that {job}, as the model sees it.", got=body)
    if not re.search(r"\bdone\b", body, re.I):
        raise NotYet("Say which status to set. Shelf's word for it is `done`.", got=body)
    if not (rating := RATING.search(body)):
        raise NotYet("Say what to do about the rating. Left alone, a model may invent one.", got=body)
    start = min(max(rating.start() - 60, 0), body.rfind("\n", 0, rating.start()) + 1)  # A proviso may come first.
    if not PROVISO.search(body, start):
        raise NotYet("You mention the rating. Say also when to leave it out: if the user gave none.", got=body)
    if len(re.findall(r"[a-zA-Z]+", re.sub(r"mcp__\w+", "", body.partition("\n")[2]))) < 5:
        raise NotYet("Those are the right words, but a model needs steps. Say what to do with each tool.", got=body)
    for sentence in re.split(r"(?<=[.!?])\s+|\n", body):
        if RATING.search(sentence) and MADE_UP.search(sentence) and not EXCUSED.search(sentence):
            raise NotYet("This tells the model to store a rating that the user never gave.", got=sentence)
