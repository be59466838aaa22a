"""Exercises for lesson 10: Context cost."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shelf.agent import frontmatter
from shelf.agent.model import Tool
from shelf.agent.tokens import count
from shelf.agent.tool_search import ToolSearch, words
from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.handbook import SECTIONS
from shelf.server.tools import TOOLS
from shelf.wire.client import text_of

lesson = Lesson("10-context-cost", "Context cost", minutes=35)

COUNT = "I can count what an extension adds to the context, and what that comes to over a conversation."
DEFER = "I can work out what deferring tools saves, and when it saves nothing."
CUT = "I can cut the cost of knowledge by loading only the part that is needed."


@lesson.exercise(
    "definition-tokens",
    title="Count a tool's definition",
    goal=COUNT,
    answer="definition_tokens",
    hints=[
        "The model is told three things about a tool: what it is called, what it is for, and what it takes.",
        '`count` takes text, and the schema is a dictionary. Use `json.dumps(tool["inputSchema"])`.',
        'A server may leave the description out, so read it with `tool.get("description", "")`.',
    ],
    solution="""
        def definition_tokens(tool):
            texts = [tool["name"], tool.get("description", ""), json.dumps(tool["inputSchema"])]
            return sum(count(text) for text in texts)
    """,
    also_right=[
        """
        def definition_tokens(tool):
            return count(json.dumps({key: tool.get(key) for key in ("name", "description", "inputSchema")}))
        """
    ],
    wrong={
        "characters": "def definition_tokens(t): return len(json.dumps(t))",
        "schema is the larger part": "def definition_tokens(t): return count(t['name'] + t['description'])",
        "for the host": "def definition_tokens(t): return count(json.dumps(t))",
        "Count the description": "def definition_tokens(t): return count(t['name'] + json.dumps(t['inputSchema']))",
    },
)
def judge_definition_tokens(definition_tokens: Callable[[Json], int]) -> None:
    add = TOOLS["add_book"]
    tools: list[Json] = [
        {"name": "add_book", "description": add.description, "inputSchema": add.takes, "outputSchema": add.gives},
        {"name": "advise", "description": SECTIONS["Water"], "inputSchema": {"type": "object"}},
        {"name": "ping", "inputSchema": {"type": "object"}},
    ]
    for tool in tools:
        shown = {key: tool.get(key, "") for key in ("name", "description", "inputSchema")}
        prose = tool["name"] + shown["description"]
        # Any fair way of writing the three parts down falls between the tightest and the loosest.
        least = count(prose + json.dumps(tool["inputSchema"], separators=(",", ":"))) - 3
        most = count(json.dumps(shown)) + 5
        got, wanted = definition_tokens(tool), Words(f"a number from {least} to {most}")
        if not isinstance(got, int):
            raise NotYet("Return a whole number of tokens.", expected=wanted)
        if got >= len(prose + json.dumps(tool["inputSchema"])) and got > most:
            raise NotYet("That looks like a number of characters. Use `count`, not `len`.", expected=wanted)
        if got > most:
            cause = "Too many. Count the three parts once each: keys such as `outputSchema` are for the host."
            raise NotYet(cause, expected=wanted)
        if got < least:
            no_schema = abs(got - count(prose)) <= 5
            cause = "For most tools the input schema is the larger part." if no_schema else "Count the description too."
            raise NotYet(f"Too few. {cause}", expected=wanted)


@lesson.exercise(
    "tokens-sent",
    title="Add up a conversation",
    goal=COUNT,
    answer="tokens_sent",
    hints=[
        "Keep two running numbers: how large the context is now, and how much has been sent so far.",
        "For each turn, first grow the context by what was added, and then add the whole context to the total.",
    ],
    solution="""
        def tokens_sent(fixed, added):
            context, total = fixed, 0
            for tokens in added:
                context += tokens
                total += context
            return total
    """,
    also_right=["def tokens_sent(fixed, added): return sum(fixed + sum(added[:n + 1]) for n in range(len(added)))"],
    wrong={
        "size of the last turn": "def tokens_sent(fixed, added): return fixed + sum(added)",
        "stays in the context": "def tokens_sent(fixed, added): return fixed * len(added) + sum(added)",
        "its own turn": "def tokens_sent(fixed, added): return sum(fixed + sum(added[:n]) for n in range(len(added)))",
    },
)
def judge_tokens_sent(tokens_sent: Callable[[int, list[int]], int]) -> None:
    expect(tokens_sent(100, [10]), 110, "What is added is sent in its own turn, along with the fixed part.")
    for fixed, added, total in [(100, [10, 20, 5], 375), (0, [500, 1, 1, 1], 2006), (700, [], 0)]:
        got = tokens_sent(fixed, list(added))
        cause = "Each turn sends the fixed part and all that has been added so far. No turns, nothing sent."
        if added and got == fixed + sum(added):
            cause = "That is the size of the last turn. The earlier turns were sent as well."
        elif added and got == fixed * len(added) + sum(added):
            cause = "What one turn adds stays in the context, and is sent again in each later turn."
        expect(got, total, cause)


DEFERRED = """
    def deferred_tokens(tools, used, search):
        names = sum(tool["name_tokens"] for tool in tools.values())
        loaded = sum(tools[name]["definition_tokens"] for name in set(used))
        return search + names + loaded
"""


@lesson.exercise(
    "deferred-tokens",
    title="Price deferred loading",
    goal=DEFER,
    answer="deferred_tokens",
    hints=[
        "There are three parts: the search tool, the list of names, and the definitions that have been loaded.",
        "Every name stays in the list, used or not. A tool that is used twice is loaded once: `set(used)`.",
    ],
    solution=DEFERRED,
    also_right=[
        """
        def deferred_tokens(tools, used, search):
            for name, tool in tools.items():
                search += tool["name_tokens"] + (tool["definition_tokens"] if name in used else 0)
            return search
        """
    ],
    wrong={
        "search tool is a tool": DEFERRED.replace("search + names", "names"),
        "names are listed": DEFERRED.replace("names + loaded", "loaded"),
        "loaded only once": DEFERRED.replace("set(used)", "used"),
        "whole definition": DEFERRED.replace(" + loaded", ""),
    },
)
def judge_deferred_tokens(deferred_tokens: Callable[[Json, list[str], int], int]) -> None:
    sizes = {"add": (5, 200), "list": (7, 150), "stats": (9, 40)}
    tools = {name: {"name_tokens": a, "definition_tokens": b} for name, (a, b) in sizes.items()}
    expect(deferred_tokens(tools, [], 0), 21, "With nothing used, all of the names are listed, and no definitions.")
    expect(deferred_tokens(tools, [], 60), 81, "The search tool is a tool too, and is always loaded.")
    expect(deferred_tokens(tools, ["list"], 60), 231, "A used tool adds its whole definition. Its name stays too.")
    expect(deferred_tokens(tools, ["add", "stats", "add"], 70), 331, "A tool that is used twice is loaded only once.")


MEMORY = """
    %%save work/10/CLAUDE.md
    # Book club
    - Write in British English.
    - Never share a member's address.
    - Ask before you remove a book from the shelf.
"""
ALWAYS = {  # Each rule's subject, and the words of which one must be on its line for it still to be a rule.
    "spelling": (r"british|\buk\b|en.gb", "english|spell|writ|use|en.gb"),
    "members' addresses": ("address", r"never|\bno\b|\bnot\b|n.t\b|priva|secret|confiden|withh|protect"),
    "removing a book": ("remov|delet", "ask|confirm|check|permi|approv|consent|agree"),
}
SOMETIMES = {"tissue|starch|waxed": "Mending a page", "trestle|float|poster": "Running the yearly sale"}


@lesson.exercise(
    "trim-memory",
    title="Trim a CLAUDE.md",
    goal=CUT,
    answer=Path("work/10/CLAUDE.md"),
    hints=[
        "Ask of each line: could this matter in a conversation about something else entirely?",
        "Two procedures belong in skills. One rule is hiding inside a procedure, and applies to every conversation.",
    ],
    solution=MEMORY,
    also_right=[
        "%%save work/10/CLAUDE.md\nUse British spelling. Keep addresses private. Confirm before deleting a book.\n"
        "There are skills for repairs and for the sale.",
        "%%save work/10/CLAUDE.md\n- UK spelling.\n- Don't give out addresses.\n- Get permission to remove a book.",
    ],
    wrong={
        "members' addresses": MEMORY.replace("- Never share a member's address.", ""),
        "removing a book": MEMORY.replace("Ask before you remove", "Remove"),
        "spelling": "%%save work/10/CLAUDE.md\nBritish remove address",
        "Mending a page": MEMORY + "    Cover a tear with Japanese tissue.",
        "yearly sale": MEMORY + "    Book six trestle tables.",
        "budget": MEMORY + "    " + "Be kind and helpful. " * 20,
    },
)
def judge_trim_memory(path: Path) -> None:
    text = path.read_text(encoding="utf-8-sig")
    for pattern, job in SOMETIMES.items():
        if found := re.search(pattern, text, re.IGNORECASE):
            raise NotYet(f"{job} comes up now and then, so its steps belong in a skill.", got=found[0])
    for rule, patterns in ALWAYS.items():
        if not any(all(re.search(pattern, line) for pattern in patterns) for line in text.lower().splitlines()):
            cause = f"The rule about {rule} has gone, or has lost its point. It could matter in any conversation."
            raise NotYet(cause, got=text)
    if count(text) > 70:
        raise NotYet("The file is still over its budget.", expected=Words("70 tokens at most"), got=count(text))


HEAD = """%%save work/10/club-handbook/SKILL.md
---
name: club-handbook
description: The book club's handbook. Use when asked to care for, lend or accept books.
---
"""
ENTRY = f"""{HEAD}Read only the file that you need.

- references/water.md: drying a wet or damp book
- references/mould.md: mould, spots and musty smells
- references/repairs.md: mending torn or loose pages and cracked spines
- references/storage.md: shelving, sunlight, packing boxes for a move
- references/lending.md: borrowing, renewals, overdue and lost books
- references/donations.md: gifts of books, what to keep, sale prices
"""
FILES = {f"references/{heading.lower()}.md": text for heading, text in SECTIONS.items()}


@lesson.exercise(
    "entry-point",
    title="Write the entry point",
    goal=CUT,
    answer=Path("work/10/club-handbook/SKILL.md"),
    hints=[
        "The model knows that a file exists only if SKILL.md names it. Give each of the six a line of its own.",
        'Beside each path, say what would send a reader there. `print(SECTIONS["Mould"])` shows what one holds.',
    ],
    solution=ENTRY,
    also_right=[
        f"""{HEAD}| When | Read |
|---|---|
| It got soaked or wet | [Water](references/water.md) |
| Furry growth, or foxing | `references/mould.md` |
| Something needs glue | references/repairs.md |
| Where to put shelves | references/storage.md |
| A member wants a loan | references/lending.md |
| A donor brings a box | references/donations.md |
""",
        ENTRY.replace("gifts of books, what to keep, sale prices", "gifts"),
    ],
    wrong={
        "never learn": ENTRY.replace("- references/storage.md", "- storage"),
        "when to read": HEAD + "\n".join(FILES),
        "pick `references/water.md`": HEAD + "\n".join(f"- {file}: read this for {Path(file).stem}" for file in FILES),
        "the same note": re.sub(r"(?<!water)\.md: .*", ".md: read this when needed", ENTRY),
        "pick `references/mould.md`": re.sub(r"/(?!water)(\w+)\.md: .*", r"/\1.md: read this for \1", ENTRY),
        "budget": ENTRY + SECTIONS["Water"],
        "belong to": ENTRY.replace("water.md", "X").replace("lending.md", "water.md").replace("X", "lending.md"),
        "description": ENTRY.replace("description:", "about:"),
    },
)
def judge_entry_point(path: Path) -> None:
    document = frontmatter.read(path)
    if not document.text("description"):
        raise NotYet("Keep the frontmatter, with its `description`. It is how the skill gets picked.")
    if (size := count(document.body)) > 200:
        cause = "The body is over budget. It loads on every use, so leave the advice in the files."
        raise NotYet(cause, expected=Words("200 tokens at most"), got=size)
    search = ToolSearch(Tool(file, text, {}) for file, text in FILES.items())
    entries = re.split(r"\n(?![ \t]+[^\s*-])", document.body)  # An indented line continues the one before.
    lines = {file: " ".join(entry for entry in entries if file in entry) for file in FILES}
    cues = {file: re.sub(r"references/\w+\.md", "", line) for file, line in lines.items()}
    notes = {file: set(words(cue)) for file, cue in cues.items()}
    uses = Counter(word for note in notes.values() for word in note)
    filler = {word for word in uses if uses[word] >= len(FILES) - 1}  # The stub gives one line, which may differ.
    for number, (file, cue) in enumerate(cues.items()):
        if not lines[file]:
            raise NotYet(f"The body does not name `{file}`, so the model would never learn of it.")
        if not notes[file]:
            raise NotYet(f"On the line that names `{file}`, say in a few words when to read it.", got=lines[file])
        if twins := [other for other in FILES if other != file and notes[other] == notes[file]]:
            cause = f"`{file}` and `{twins[0]}` have the same note, so a model cannot choose. Say what each is for."
            raise NotYet(cause, got=lines[file])
        if notes[file] <= filler | set(words(Path(file).stem)):
            cause = f"Only its name helps a model to pick `{file}`. Add words that tell it from the other files."
            raise NotYet(cause, got=lines[file])
        scores = search.scores(cue)
        if scores[number] * 4 < max(scores) > 1:  # Only a plain mix-up: a fair cue may share no word with its file.
            other = list(FILES)[scores.index(max(scores))]
            raise NotYet(f"The words beside `{file}` seem to belong to `{other}`.", got=lines[file])


READ = """
    def read_section(sections, section):
        for heading, text in sections.items():
            if heading.lower() == section.lower():
                return {"content": [{"type": "text", "text": text}]}
        text = "No such section. Choose from: " + ", ".join(sections)
        return {"content": [{"type": "text", "text": text}], "isError": True}
"""


@lesson.exercise(
    "section-argument",
    title="Serve one section",
    goal=CUT,
    answer="read_section",
    hints=[
        "There are two ways out of the function: one for a heading that matches, and one for when none did.",
        'Both return `{"content": [{"type": "text", "text": ...}]}`. A miss also has `"isError": True`.',
        'Compare `heading.lower()` with `section.lower()`. `", ".join(sections)` lists the headings.',
    ],
    solution=READ,
    also_right=[
        """
        def read_section(sections, section):
            found = [f"## {name}\\n{text}" for name, text in sections.items() if name.upper() == section.upper()]
            return {"isError": not found, "content": [{"type": "text", "text": (found or [str(list(sections))])[0]}]}
        """,
        READ.replace('", ".join(sections)', '", ".join(sections).lower()'),
    ],
    wrong={
        "tool result": "def read_section(sections, section): return sections.get(section)",
        "capitals": READ.replace(".lower()", ""),
        "list every heading": READ.replace(' + ", ".join(sections)', ""),
        "most expensive": READ.replace('", ".join(sections)', "str(sections)"),
        "`isError`": READ.replace(', "isError": True', ""),
        "that section alone": READ.replace("heading.lower() == section.lower()", "section.lower() in heading.lower()"),
    },
)
def judge_section_argument(read_section: Callable[[dict[str, str], str], Any]) -> None:
    sections = {"Water damage": "Fan the pages.", "Water": "Drink it elsewhere.", "PVA glue": "Use a thin coat."}
    for asked, heading in [("PVA glue", "PVA glue"), ("Water", "Water"), ("pva GLUE", "PVA glue"), ("Fire", None)]:
        result = read_section(dict(sections), asked)
        if not isinstance(result, dict) or not (text := text_of(result)):
            raise NotYet("Return a tool result.", expected=Words('{"content": [{"type": "text", "text": ...}]}'))
        served = [name for name, body in sections.items() if body in text]
        if heading and (served != [heading] or result.get("isError")):
            cause = "Return the text of that section alone, and not as an error."
            if not served:
                cause = "That heading exists. A model guesses at capitals, so compare both sides in lower case."
            raise NotYet(cause, expected=Words(f"a result whose text is {sections[heading]!r}"))
        if not heading and served:
            raise NotYet("Sending the text on a miss makes a wrong guess the most expensive call of all.")
        if not heading and not all(name.lower() in text.lower() for name in sections):
            raise NotYet("A miss should list every heading, so that the next call can be right.")
        if not heading and result.get("isError") is not True:
            raise NotYet("Mark a miss with `isError`, so that the model does not take it for the answer.")
