"""Builds a working starter for an outcome of the tree. All of it is planned before any of it is written."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import yaml

from shelf.agent import server_config, skills
from shelf.agent.plan import Plan, add_file, add_hook, add_server, new_plan
from shelf.agent.skillcheck import lacks_occasion
from shelf.choose.tree import Outcome, Walk, find_outcome
from shelf.errors import ShelfError

TEMPLATES = Path(__file__).with_name("templates")
MAX_NAME, MAX_PURPOSE = 40, 800  # These keep a tool's full name to 64 characters, and a description to 1,024.
RESERVED = {*server_config.RESERVED, skills.RESERVED}
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")

SKILL, SERVER, HOOK = ".claude/skills/{}/SKILL.md", "servers/{}/server.py", ".claude/hooks/{}.py"
FILES = {  # For each outcome: where a file goes, and its template.
    "skill": {SKILL: "skill.md"},
    "skill-script": {SKILL: "skill-script.md", ".claude/skills/{}/scripts/run.py": "script.py.txt"},
    "cli-skill": {SKILL: "cli-skill.md"},
    "server": {SERVER: "server.py.txt"},
    "server-skill": {SERVER: "server.py.txt", SKILL: "server-skill.md"},
    "subagent": {".claude/agents/{}.md": "subagent.md"},
    "hook": {HOOK: "hook.py.txt"},
    "memory": {},
}


@dataclass(frozen=True)
class Starter:
    outcome: Outcome
    name: str
    folder: Path
    created: list[str]
    added_to: list[str]


def make_starter(outcome: str | Walk, name: str, purpose: str, folder: str | Path) -> Starter:
    """Write the files for an outcome into a project's folder. Nothing that is there is overwritten."""
    chosen = find_outcome(outcome)
    if chosen.id not in FILES:
        raise ShelfError(f"{chosen.title} has no files. Just type what you want.")
    name, purpose = name.strip(), purpose.strip().replace("\r\n", "\n")
    check_words(name, purpose)
    try:
        plan = new_plan(folder)
        plan_files(plan, chosen.id, name, purpose)
        added_to = [file for file in plan.writes if (plan.project / file).exists()]
        plan.carry_out()
    except (OSError, ValueError) as error:
        raise ShelfError(f"Could not write the starter: {error}. Choose another folder.") from None
    return Starter(chosen, name, plan.project, [file for file in plan.writes if file not in added_to], added_to)


def check_words(name: str, purpose: str) -> None:
    if not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", name) or len(name) > MAX_NAME:
        raise ShelfError(f"A name is up to {MAX_NAME} of a-z, 0-9 and single hyphens, such as `release-notes`.")
    if name in RESERVED or WINDOWS_DEVICE.fullmatch(name):
        raise ShelfError(f"The name `{name}` is reserved, by Claude Code or by Windows. Choose another.")
    if not 0 < len(purpose) <= MAX_PURPOSE:
        raise ShelfError(f"Give a purpose of 1 to {MAX_PURPOSE} characters: what it does, and when to use it.")
    if odd := [letter for letter in purpose if unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\n\t"]:
        raise ShelfError(f"The purpose holds the invisible character {odd[0]!a}. Type it again.")


def plan_files(plan: Plan, outcome: str, name: str, purpose: str) -> None:
    for place, template in FILES[outcome].items():
        add_file(plan, place.format(name), fill(template, name, purpose).encode("utf-8"))
    if SERVER in FILES[outcome]:
        add_server(plan, name, SERVER.format(name))
    if outcome == "hook":
        add_hook(plan, "Write|Edit", HOOK.format(name))
    if outcome == "memory":
        add_memory(plan, name, purpose)


def fill(template: str, name: str, purpose: str) -> str:
    """The purpose goes in only as a quoted value. In a skill's body, a host would act on its `$1` and !`...`."""
    words = name.replace("-", " ")
    occasion = f" Use when the user asks about {words}." if lacks_occasion(purpose) else ""
    values = {
        "name": name,
        "title": words.capitalize(),
        "yaml_name": yaml_text(name),
        "yaml_description": yaml_text(purpose + ("." if occasion and purpose[-1].isalnum() else "") + occasion),
        "python_purpose": repr(purpose),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values[found[1]], (TEMPLATES / template).read_text("utf-8"))


def yaml_text(text: str) -> str:
    """One quoted line. Some readers end the frontmatter at the first --- anywhere, so that is escaped too."""
    quoted = yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf"))
    return quoted.strip().replace("---", r"-\x2d-")


def add_memory(plan: Plan, name: str, purpose: str) -> None:
    path, heading = plan.project / "CLAUDE.md", f"## {name}"
    try:
        old = path.read_bytes().decode("utf-8") if path.is_file() else ""
    except UnicodeDecodeError:
        raise ShelfError("CLAUDE.md is not UTF-8, so nothing was written. Save it as UTF-8.") from None
    if heading in old.removeprefix("\ufeff").splitlines():
        raise ShelfError(f"CLAUDE.md already has a section {name}, so nothing was written. Choose another name.")
    if not path.exists() and (plan.project / "AGENTS.md").is_file():
        old = "@AGENTS.md\n"  # Claude Code reads that file by itself only while there is no CLAUDE.md.
    text = re.sub(r"(?<!\w)@", r"\\@", purpose)  # A bare @path would pull in that file.
    gap = "" if not old else "\n" if old.endswith("\n") else "\n\n"
    section = f"{gap}{heading}\n\n{text}\n".replace("\n", "\r\n" if "\r\n" in old else "\n")
    plan.write("CLAUDE.md", (old + section).encode("utf-8"))
