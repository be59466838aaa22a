"""Exercises for lesson 04: Write a skill."""

import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from shelf.agent import frontmatter
from shelf.agent.arguments import fill
from shelf.agent.model import Tool
from shelf.agent.skill import bundled_files
from shelf.agent.skillcheck import check_skill, check_text
from shelf.agent.skills import discover
from shelf.agent.tool_search import ToolSearch
from shelf.bundled import SKILLS
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.findings import Finding
from shelf.wire.process import run

lesson = Lesson("04-write-a-skill", "Write a skill", minutes=35)

HEAD = "I can write frontmatter that meets the specification, with a description that says when to use the skill."
ARGUMENTS = "I can pass arguments to a skill without spoiling its other dollar signs."
BUNDLE = "I can split a job between a skill's body, a script, a reference and an asset."


def demand_none(findings: list[Finding], path: Path) -> None:
    """A byte order mark is let through: the specification allows it, and the learner cannot see it."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    for finding in findings:
        if finding.code != "byte-order-mark":
            at = lines[min(finding.line or 1, len(lines)) - 1]
            raise NotYet(f"{finding.message}\nFix: {finding.fix}", got=Words(at.strip() or "a blank line"))
    if any("TODO" in line for line in frontmatter.read(path).body.splitlines()):
        raise NotYet("The body still has a TODO in it, which the model would read as an instruction.")


def from_notepad(cell: str) -> str:
    """The same file as a Windows editor may save it: with a byte order mark, CRLF and an accent."""
    magic, _, text = cell.partition("\n")
    return f"{magic}\n\ufeff" + f"{text}\nSign it Zoë.".replace("\n", "\r\n")


def demand_text(answer: Any) -> None:
    if not isinstance(answer, str):
        raise NotYet("The answer should be one string, in quotes.", got=answer)


REQUESTS = {
    "How many pages a day to be done with Dune by Monday?": True,
    "Give me a schedule for Ulysses": True,
    "What pace do I need to meet my deadline?": True,
    "Write a summary of my reading": False,
    "Add Beloved to my bookshelf": False,
}
WHAT = "Works out how many pages a day it takes to finish a book."
WHEN = "Use when the user wants a schedule or a pace, or has a deadline."
DESCRIPTION = f"{WHAT} {WHEN}"


@lesson.exercise(
    "skill-description",
    title="Write a description",
    goal=HEAD,
    answer="description",
    hints=[
        "Write two sentences. The first says what the skill does. The second starts with the words Use when.",
        "People will not say `reading-plan`. Name the things that they do ask for: look at the nouns in the requests.",
        "Leave out summaries and bookshelves, even to rule them out. A keyword search cannot understand `not`.",
    ],
    solution=f"""
        description = (
            "{WHAT} "
            "{WHEN}"
        )
    """,
    also_right=[
        "description = 'Use this if someone needs a reading schedule: gives the daily pages to hit a deadline.'",
        "description = 'Makes a reading plan. Use when asked about reading pace, a reading schedule or pages per day.'",
    ],
    wrong={
        "when to use": "description = 'Works out pages a day, a schedule and a pace for a deadline.'",
        "would miss": "description = 'Use when the user mentions Middlemarch, Emma or the club.'",
        "list of keywords": "description = 'Use when pages day schedule pace deadline'",
        "still says TODO": f"description = 'TODO: {DESCRIPTION}'",
        "meant for another": f"description = '{DESCRIPTION} Can write a summary too, such as a short summary.'",
    },
)
def judge_description(description: str) -> None:
    demand_text(description)
    text = f"---\nname: reading-plan\ndescription: {json.dumps(description)}\n---\nSteps."
    for finding in check_text(text, spec=True):
        raise NotYet(f"{finding.message}\nFix: {finding.fix}", got=description)
    rivals = discover(bundled=SKILLS)
    tools = [Tool(name, rivals[name].description, {}) for name in ("reading-report", "shelf-librarian")]
    search = ToolSearch([*tools, Tool("reading-plan", description, {})])
    for request, is_ours in REQUESTS.items():
        picked = next((tool.name for tool in search.search(request)), "no skill")
        if is_ours:
            cause = (
                "A keyword search would miss your skill for this request. Name the job in the words that the user does."
            )
            expect(picked, "reading-plan", cause, sent=request)
        elif picked == "reading-plan":
            cause = "Your skill takes a request that is meant for another. Claim only the job that it does."
            raise NotYet(cause, sent=request, expected=Words("any other skill"), got=picked)
    if description.lstrip().startswith("TODO"):
        raise NotYet("The description still says TODO, and the model would read that.", got=description)
    opening = re.match(r"(?i)\s*use when", description)
    if opening and not re.search(r"(?i)\b(an?|the|to|for|of|or|and|about|how|user|someone|ask\w*)\b", description):
        raise NotYet("That is a list of keywords. A model needs a sentence that says what it does.", got=description)


CLUB_WORDS = "Drafts the club's email. Use when: someone asks in #books what is next."
CLUB = (
    "%%save work/04/club-email/SKILL.md\n---\nname: {}\ndescription: {}\n---\n\nGive the book, the date and the place."
)


@lesson.exercise(
    "mend-frontmatter",
    title="Mend the frontmatter",
    goal=HEAD,
    answer=Path("work/04/club-email/SKILL.md"),
    hints=[
        "There are three faults: one above the first `---`, one in the name, and one in the description.",
        "The name must be the folder's name, which is in the path on the `%%save` line.",
        "The description holds `: ` and ` #`, so it needs quotes. It holds an apostrophe too, so use double ones.",
    ],
    solution=CLUB.format("club-email", f'"{CLUB_WORDS}"'),
    also_right=[
        CLUB.format("'club-email'", f">-\n  {CLUB_WORDS}"),
        from_notepad(CLUB.format("club-email", f'"{CLUB_WORDS}"')),
    ],
    wrong={
        "does not open": CLUB.format("club-email", f'"{CLUB_WORDS}"').replace("---", "# Club email\n---", 1),
        "differs from the folder": CLUB.format("email", f'"{CLUB_WORDS}"'),
        "Claude Code repairs it": CLUB.format("club-email", CLUB_WORDS),
        "starts a YAML comment": CLUB.format("club-email", CLUB_WORDS.replace("when:", "when")),
        "apostrophe": CLUB.format("club-email", f"'{CLUB_WORDS}'"),
        "still has a TODO": CLUB.format("club-email", f'"{CLUB_WORDS}"') + "\n# TODO: mend this file",
        "Keep the words": CLUB.format("club-email", "Drafts an email. Use when a meeting is due."),
    },
)
def judge_mend(path: Path) -> None:
    findings = check_skill(path.parent, spec=True)
    if any(finding.code == "yaml-invalid" for finding in findings) and b"'Drafts" in path.read_bytes():
        raise NotYet("The apostrophe in `club's` ends those single quotes early. Use double quotes.")
    demand_none(findings, path)
    got = " ".join(frontmatter.read(path).text("description").split())
    expect(got, CLUB_WORDS, "Keep the words and punctuation of the description. Change only how YAML reads them.")


@lesson.exercise(
    "skill-arguments",
    title="Take arguments",
    goal=ARGUMENTS,
    answer="reminder",
    hints=[
        "The first word after the skill's name is `$0`, and the second is `$1`.",
        "The fine is also written `$1`, and must survive. Put one backslash in front of it.",
    ],
    solution=r'reminder = r"Remind $0 to return $1. The fine is \$1 a day."',
    also_right=[r'reminder = "Remind $ARGUMENTS[0] to return $ARGUMENTS[1]. The fine is \\$1 a day.\n"'],
    wrong={
        "count from 0": r'reminder = r"Remind $1 to return $2. The fine is \$1 a day."',
        "The fine was": r'reminder = r"Remind $0 to return $1. The fine is $1 a day."',
        "all the words": r'reminder = r"Remind $ARGUMENTS to return $1. The fine is \$1 a day."',
        "No placeholder": r'reminder = r"Remind Sam to return Emma. The fine is \$1 a day."',
    },
)
def judge_arguments(body: str) -> None:
    demand_text(body)
    for who, title, typed in (("Sam", "Jane Eyre", 'Sam "Jane Eyre"'), ("Mary Ann", "Emma", '"Mary Ann" Emma')):
        got = fill(body, typed).strip()
        if "ARGUMENTS: " in got:
            cause = "No placeholder took the arguments, so the host added them at the end."
        elif got.startswith(f"Remind {title}"):
            cause = "Arguments count from 0, so `$1` is the second word."
        elif typed in got:
            cause = "`$ARGUMENTS` is all the words at once. Pick them one at a time."
        elif f"{title} a day" in got:
            cause = "The fine was taken for a placeholder. Protect it with exactly one backslash."
        else:
            cause = "The model would be given different words from the ones in the task."
        expect(got, f"Remind {who} to return {title}. The fine is $1 a day.", cause, sent=Words(f"/remind {typed}"))


PLACES = {
    "the phrases that people use to ask for a plan": ("description", "Before it picks, a model sees only one part."),
    "the sum that turns pages and days into a pace": ("scripts", "A program gets a sum right every time."),
    "the rule to ask for a deadline if none is given": ("body", "A rule for doing the job belongs with the steps."),
    "a blank week, to be filled in and printed": ("assets", "This is material for the result, not advice."),
    "six pages of advice on verse, rarely needed": ("references", "Long, rare reading should wait until needed."),
}
PLACED = {piece: place for piece, (place, _) in PLACES.items()}


@lesson.exercise(
    "skill-parts",
    title="Put each piece in its place",
    goal=BUNDLE,
    answer="places",
    hints=[
        "Ask when the model needs the piece: before it picks the skill, on every use, or only sometimes.",
        "Of the pieces that it needs only sometimes, one is run, one is read, and one is copied into the result.",
    ],
    solution="places = " + json.dumps(PLACED, indent=4),
    also_right=[f"places = { {piece: place.title() + '/' for piece, place in PLACED.items()} }"],
    wrong={
        "Before it picks": f"places = {dict.fromkeys(PLACED, 'body')}",
        "rare reading": f"places = {PLACED | {'six pages of advice on verse, rarely needed': 'body'}}",
    },
)
def judge_parts(places: dict[str, str]) -> None:
    if not isinstance(places, dict):
        raise NotYet("Keep the dictionary and its keys, and change only the values.", got=places)
    for piece, (place, why) in PLACES.items():
        given = str(places.get(piece)).strip(" /").lower()
        if given.removesuffix("s") != place.removesuffix("s"):
            raise NotYet(f"Think again about this one. {why}", sent=piece, got=places.get(piece))


SCRIPT = """\
%%save work/04/reading-plan/scripts/pace.py
import math
import sys

try:
    pages, days = map(int, sys.argv[1:])
except ValueError:
    pages = days = 0
if pages < 1 or days < 1:
    print("Give PAGES and DAYS, both whole numbers above 0.", file=sys.stderr)
    sys.exit(2)
print(math.ceil(pages / days), "pages a day")
"""
PACES = {"474 10": 48, "300 10": 30, "250 1": 250, "1 7": 1}
BAD_INPUT = {
    "474 0": "Days must be above 0.",
    "474 -3": "Days must be above 0.",
    "0 10": "0 is not above 0.",
    "-5 10": "Pages must be above 0.",
    "many 10": "That is a word.",
    "474 2.5": "2.5 is not a whole number.",
    "474": "A number is missing.",
    "1 474 10": "It takes exactly two numbers.",
}


@lesson.exercise(
    "skill-script",
    title="Write the script",
    goal=BUNDLE,
    answer=Path("work/04/reading-plan/scripts/pace.py"),
    hints=[
        "Bad input has already become 0, so one `if` catches it all. Put that before you divide.",
        "`math.ceil(pages / days)` rounds up.",
        'To fail well: `print("what to correct", file=sys.stderr)`, then `sys.exit(2)`.',
    ],
    solution=SCRIPT,
    also_right=[
        """
        %%save work/04/reading-plan/scripts/pace.py
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("pages", type=int)
        parser.add_argument("days", type=int)
        given = parser.parse_args()
        if min(given.pages, given.days) <= 0:
            parser.error("both must be above 0")
        print(f"Read {-(-given.pages // given.days)} pages a day.")
        """
    ],
    wrong={
        "Round up": SCRIPT.replace("math.ceil(pages / days)", "round(pages / days)"),
        "divides exactly": SCRIPT.replace("math.ceil(pages / days)", "pages // days + 1"),
        "traceback": SCRIPT.replace(" or days < 1", ""),
        "Days must be": SCRIPT.replace("sys.exit(2)", "sys.exit()"),
        "on stderr": SCRIPT.replace(", file=sys.stderr", ""),
        "0 is not above 0": SCRIPT.replace("pages < 1", "pages < 0"),
        "not a whole number": SCRIPT.replace("map(int", "map(float"),
        "exactly two": SCRIPT.replace("[1:]", "[1:3]"),
        "This input is fine": SCRIPT.replace("days < 1", "days <= 1"),
        "does not say what": SCRIPT.replace("Give PAGES and DAYS, both whole numbers above 0.", "Error"),
        "standard library": SCRIPT.replace("import math", "import math, yaml"),
    },
    seconds=30,
)
def judge_script(script: Path) -> None:
    cases = [*PACES, *BAD_INPUT]
    with ThreadPoolExecutor(len(cases)) as pool:
        runs = pool.map(lambda words: run([sys.executable, "-S", script, *words.split()], timeout=10), cases)
    for words, done in zip(cases, runs, strict=True):
        pace, sent = PACES.get(words), Words(f"python pace.py {words}")
        if done.code is None:
            raise NotYet("It did not finish. Nobody can type into a skill's script, so it must not wait.", sent=sent)
        if "Traceback" in done.stderr or "SyntaxError" in done.stderr:
            cause = "It crashed. A traceback does not tell the model what to correct."
            if "ModuleNotFoundError" in done.stderr:
                cause = "Import only from the standard library. The check hides other packages, as a new machine would."
            raise NotYet(cause, sent=sent, got=Words(done.stderr.strip().splitlines()[-1]))
        if not pace:
            expect(done.code, 2, f"{BAD_INPUT[words]} Exit with 2, so that the model knows it has failed.", sent=sent)
            if not done.stderr.strip():
                raise NotYet("Say what to correct on stderr. Keep stdout for the result.", sent=sent, got=done.stdout)
            if len(done.stderr.split()) < 2:
                raise NotYet("That does not say what would be right.", sent=sent, got=done.stderr.strip())
            continue
        expect(done.code, 0, "This input is fine, so the exit code should be 0.", sent=sent)
        numbers = re.findall(r"\d+(?:\.\d+)?", done.stdout)
        if str(pace) not in numbers:
            cause = "Print the pace as a whole number. Round up, or the last pages never get read."
            if str(pace + 1) in numbers:
                cause = "That is one too many when it divides exactly."
            raise NotYet(cause, sent=sent, expected=f"{pace} pages a day", got=done.stdout.strip())


PLAN = f"""\
%%save work/04/reading-plan/SKILL.md
---
name: reading-plan
description: {DESCRIPTION}
---

1. Find out the pages left and the days until the deadline. Ask for whichever is missing.
2. Run `python3 scripts/pace.py PAGES DAYS`. If it exits with 2, stop and say what to correct.
3. If the pace is over 60 pages a day, read [the advice](references/hard-going.md).
4. Fill in [the template](assets/plan.md) and show it.

Never work out the pace yourself.
"""
SPELLING = "Spell it exactly, in lower case and with `/`."
STEP = re.compile(r"(?im)^[#*\s]*(?:step \d+|\d+[.):])")
CONDITION = re.compile(
    r"(?i)\b(if|when(ever)?|unless|only|should|where|whether|case|over|above|beyond|more|too|against|exceed\w*"
    r"|high|heavy|steep|tough|difficult|\d\d)\b|>"
)
RUN = "Run `python3 scripts/pace.py PAGES DAYS`."
PARTS = ("scripts/pace.py", "references/hard-going.md", "assets/plan.md")


@lesson.exercise(
    "whole-skill",
    title="Tie the skill together",
    goal=BUNDLE,
    answer=Path("work/04/reading-plan/SKILL.md"),
    hints=[
        "Write each path from the skill's folder, such as `scripts/pace.py`.",
        "Give the whole command, with a word in capitals for each argument, as `reading-report` does.",
        "The reference is for a pace of over 60 pages a day. Start its step with If.",
    ],
    solution=PLAN,
    also_right=[
        re.sub(r"\[the \w+\]\((.*?)\)", r"`./\1`", PLAN).replace("scripts/", "${CLAUDE_SKILL_DIR}/scripts/"),
        from_notepad(PLAN),
        re.sub(r"(?m)^(\d)\.", r"## Step \1 -", PLAN),
        PLAN.replace(RUN, "Pass the page count, then the number of days, to scripts/pace.py."),
        PLAN.replace(RUN, "Run scripts/pace.py with those two numbers, in that order."),
        PLAN.replace(RUN, "Run scripts/pace.py. Days are its second argument, and pages its first."),
        PLAN.replace(RUN, "Run scripts/pace.py.\n   1. First argument: pages\n   2. Second argument: days\n"),
        PLAN.replace(RUN, "Run this:\n\n   ```\n   python3 scripts/pace.py 474 10\n   ```\n"),
        PLAN.replace("PAGES DAYS", "$ARGUMENTS"),
    ],
    wrong={
        "never mentions": PLAN.replace("[the template](assets/plan.md)", "the template"),
        "not there": PLAN.replace("(assets/plan.md)", "(asset/plan.md)"),
        "your own computer": PLAN.replace("scripts/", "work/04/reading-plan/scripts/"),
        "Number the steps": re.sub(r"(?m)^\d\. ", "", PLAN),
        "when to use": PLAN.replace(DESCRIPTION, "Makes a plan for a book."),
        "would miss": PLAN.replace(DESCRIPTION, "Helps with books. Use when needed."),
        "what to pass": PLAN.replace(RUN, "Run `python3 scripts/pace.py` to get the pages a day."),
        "wrong way round": PLAN.replace("PAGES DAYS", "DAYS PAGES"),
        "takes no options": PLAN.replace("PAGES DAYS", "--pages PAGES --days DAYS"),
        "every time": PLAN.replace("If the pace is over 60 pages a day, read", "Read"),
    },
)
def judge_whole_skill(path: Path) -> None:
    """The other files are stood in for, so that this exercise depends on no other."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "reading-plan")
        for name in {*map(Path, PARTS), *(file.relative_to(path.parent) for file in bundled_files(path.parent))}:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        demand_none(check_text(path.read_bytes(), folder=folder, spec=True), path)
    document = frontmatter.read(path)
    judge_description(document.text("description"))
    body = document.body
    if "work/04" in body:
        raise NotYet("A path through `work/04` holds only on your own computer. Start from the skill's folder.")
    for part in PARTS:
        if part not in body:
            raise NotYet(f"The body never mentions `{part}`, so the model has no reason to open it. {SPELLING}")
    if len(STEP.findall(body)) < 3:
        raise NotYet("Number the steps, three or more, so that their order is plain.")
    judge_command(body)
    if not CONDITION.search(said_about(body, r"hard.going|referenc|advice")):
        raise NotYet("Say when to read the reference. As it stands, the model would load it every time.")


def said_about(body: str, subject: str) -> str:
    return " ".join(step for step in STEP.split(body) if re.search(subject, step, re.IGNORECASE))


def judge_command(body: str) -> None:
    """Does the body say what to pass to the script? This goes by the wording, so it gives the benefit of the doubt."""
    body = re.sub(r"(?i)pages? ?(a|per|each|every|/) ?day\b|(each|every|per) day\b", "", body).lower()  # The result.
    said = said_about(body, r"pace\.py|script|argument|\bpass")
    if re.search(r"pace\.py +--(page|day)", said):
        raise NotYet("The script takes no options: only the two numbers, one after the other.")
    named, ordered = "page" in said and "day" in said, "first" in said or "second" in said
    swapped = re.search(r"pace\.py +\S*day\S* +\S*page", said)
    if swapped or (named and not ordered and not re.search(r"(?s)page.*day", said)):
        raise NotYet("Those are the wrong way round. The script takes the pages first, and then the days.")
    passed_on = re.search(r"\$arguments(?!\[)|(?s:\$(0|arguments\[0).*\$(1|arguments\[1))", said)
    pointed_at = re.search(r"\b(them|these|those|both|two)\b|pace\.py( +\W?(\d+|[a-z])\b\W?){2}", said)
    if not (named or passed_on or (pointed_at and "page" in body and "day" in body)):
        raise NotYet("The model does not read the script, so say what to pass to it: the pages, then the days.")
