"""The validator's checks on a skill's body: its size, its dollar signs and its links."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from shelf.agent.arguments import NUMBER
from shelf.agent.frontmatter import Document
from shelf.agent.skill import is_inside
from shelf.agent.skills import names_in

MAX_LINES = 500
MAX_CHARACTERS = 20_000  # The advice is 5,000 tokens, and a token is about four characters of English.
MAX_CHECKED = 200  # Links, and dollar signs, in one body.
DOLLAR = re.compile(rf"\$(?<!\\\$)(?![0-9]{{3}})({NUMBER})")  # Nobody passes a hundred words.
MONEY = re.compile(r"\b(costs?|prices?|fees?|fines?|deposit|charges?|budget)\b[^.$]{0,20}$", re.IGNORECASE)
LITERAL_BEFORE = re.compile(r"\b(costs (only |just )?|awk\b[^{]*\{[^}]*)$", re.IGNORECASE)
LITERAL_AFTER = re.compile(r" each\b|( per | an? |/)(hour|day|week|mo|month|year|book|page)\b")
FENCE = re.compile(r"\n[ \t>]*(`{3,}|~{3,})([^\n]*)")
LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^()\s]{1,300}))(?: \"[^\"\n]{0,300}\")?\)")
NOT_OURS = re.compile(r"^[/~]|[:{}$*<\[\0]|\.\.\.")  # An absolute path, a web address, or a blank to fill in.
MADE_UP = re.compile(r"\b(path/to|file-?name|foo|xxx+|your[-_])", re.IGNORECASE)
BUNDLED = {  # One pattern for each folder, since a pattern that starts with plain text is far quicker to find.
    name: re.compile(name + r"/[\w./-]{0,200}\w\.[A-Za-z]{1,5}(?![\w/*{<-]|\.\w)")
    for name in ("scripts", "references", "assets")
}


def check_body(document: Document, folder: Path | None) -> None:
    body = document.body
    lines = document.body_line + body.rstrip().count("\n")
    if not body.strip():
        message = "There is nothing after the frontmatter, so the skill gives the model no instructions."
        document.report("warning", "body-empty", document.body_line, message, "Write the steps to follow.")
    elif lines > MAX_LINES or len(body) > MAX_CHARACTERS:
        message = f"The file runs to {lines:,} lines, with {len(body):,} characters that stay in context once loaded."
        fix = f"Keep under {MAX_LINES} lines and {MAX_CHARACTERS:,} characters. Move detail to `references/`."
        document.report("warning", "body-too-long", document.body_line, message, fix)
    if "$" in body:
        check_dollars(document)
    if folder:
        check_links(document, folder)


def line_at(document: Document, position: int) -> int:
    return document.body_line + document.body.count("\n", 0, position)


def check_dollars(document: Document) -> None:
    """Report one `$1` that looks like a price or a piece of code, and not like a place for an argument."""
    body = document.body
    literal, doubtful, meant = [], [], []
    for found in itertools.islice(DOLLAR.finditer(body), MAX_CHECKED):
        before = body[max(found.start() - 60, 0) : found.start()].rpartition("\n")[2]
        if LITERAL_BEFORE.search(before) or LITERAL_AFTER.match(body, found.end()):
            literal.append(found)
        elif found[1] != "0" and MONEY.search(before):
            doubtful.append(found)
        else:
            meant.append(found)
    counts_from_zero = "$ARGUMENTS[0]" in body or "arguments" in document.fields or any(m[1] == "0" for m in meant)
    takes_arguments = counts_from_zero or "$ARGUMENTS" in body or "argument-hint" in document.fields
    for found in (literal + doubtful + ([] if counts_from_zero else meant))[:1]:
        message = f"Claude Code replaces `{found[0]}` with word {int(found[1]) + 1} of the arguments, if given."
        fix = f"For a price or code, write `\\{found[0]}`, here and elsewhere. For an argument, count from `$0`."
        likely = literal and takes_arguments and len(found[1]) == 1
        line = line_at(document, found.start())
        document.report("error" if likely else "warning", "dollar-placeholder", line, message, fix)


def check_links(document: Document, folder: Path) -> None:
    seen: set[str] = set()
    listings: dict[str, list[str]] = {}
    for position, target in itertools.chain(links(document.body), mentions(document.body, folder)):
        path = posixpath.normpath(target)
        if path in seen:
            continue
        seen.add(path)
        if len(seen) > MAX_CHECKED:
            return
        where = locate(folder, path, listings)
        if where == "outside":
            message = f"`{target}` is outside the skill's folder, so it is left behind when the skill is copied."
            document.report("warning", "link-outside", line_at(document, position), message, "Move it into the folder.")
        elif where == "missing" and not MADE_UP.search(path):
            message = f"The skill has no `{target}`, so the model will be sent to a file that is not there."
            fix = "Add the file, or correct the path. It starts at the skill's folder, uses `/`, and case matters."
            document.report("warning", "link-broken", line_at(document, position), message, fix)


def links(body: str) -> Iterator[tuple[int, str]]:
    """Markdown links to files, outside code."""
    fenced = None
    for found in LINK.finditer(body):
        target = (found[1] or found[2]).partition("#")[0].partition("?")[0]
        target = target.removeprefix("${CLAUDE_SKILL_DIR}/")
        if NOT_OURS.search(target) or not re.search(r"[./]", target.strip(".")):
            continue
        fenced = list(fences(body)) if fenced is None else fenced
        before = body[max(found.start() - 500, 0) : found.start()].rpartition("\n")[2]
        if before.count("`") % 2 == 0 and not any(found.start() in fence for fence in fenced):
            yield found.start(), unquote(target)


def mentions(body: str, folder: Path) -> Iterator[tuple[int, str]]:
    """Plain mentions of files in the skill's own customary folders."""
    for name, pattern in BUNDLED.items():
        if f"{name}/" not in body:
            continue
        has_folder = name in names_in(folder)  # If not, `scripts/x.py` may well be one of the project's.
        for found in pattern.finditer(body):
            before = body[max(found.start() - 20, 0) : found.start()].removesuffix("./")
            if (has_folder and not re.match(r"[\w/.-]", before[-1:])) or before == "${CLAUDE_SKILL_DIR}/":
                yield found.start(), found[0]


def fences(body: str) -> Iterator[range]:
    opening = None
    for found in FENCE.finditer("\n" + body):
        if opening is None:
            opening = found
        elif found[1].startswith(opening[1]) and not found[2].strip():
            yield range(opening.start(), found.end())
            opening = None
    if opening:
        yield range(opening.start(), len(body))


def locate(folder: Path, path: str, listings: dict[str, list[str]]) -> Literal["inside", "outside", "missing"]:
    """Where a path leads. Its spelling must be exact, as on Linux. `listings` remembers the folders seen."""
    place, linked = str(folder), False
    for part in path.split("/") if path != "." else []:
        if part == "..":
            return "outside"
        if place not in listings:
            listings[place] = names_in(place)
        if part not in listings[place]:
            return "missing"
        place = os.path.join(place, part)
        linked = linked or os.path.islink(place)
    if linked and not os.path.exists(place):
        return "missing"
    return "outside" if linked and not is_inside(Path(place), folder) else "inside"
