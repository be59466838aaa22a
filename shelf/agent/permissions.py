"""Permission rules, such as Read(.env) or Bash(git push *), as Claude Code 2.1.358 reads them.

This host obeys the `deny` and `ask` rules of a project. It ignores `allow`, since only the user can consent.
"""

import functools
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from shelf.agent.json_file import JsonFile
from shelf.agent.tools import ToolError
from shelf.books.fields import Json

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A rule about paths is written Read(...) or Edit(...), whichever file tool it is meant for.
PATH_RULES = {"Read": "Read", "Grep": "Read", "Write": "Edit", "Edit": "Edit"}
KINDS = ("deny", "ask")
NAMED_BY = {"Skill": "skill", "Agent": "subagent_type"}


@dataclass(frozen=True)
class Permissions:
    project: Path
    deny: Sequence[str]
    ask: Sequence[str]

    def denies(self, tool: str, arguments: Json) -> str | None:
        """The rule that forbids this call, if there is one. A file that may not be read may not be written either."""
        unreadable = self.conceals(arguments["file_path"]) if tool in ("Write", "Edit") else None
        return next((rule for rule in self.deny if self.covers(rule, tool, arguments)), unreadable)

    def asks(self, tool: str, arguments: Json) -> bool:
        return any(self.covers(rule, tool, arguments) for rule in self.ask)

    def hides(self, tool: str) -> bool:
        """A tool that is denied outright is not even offered to the model."""
        return any(names(name, tool) for name, pattern in map(split, self.deny) if not pattern)

    def conceals(self, file: str | Path) -> str | None:
        """The rule that keeps this file from being read, searched or imported into CLAUDE.md, if there is one."""
        about_paths = (rule for rule in self.deny if split(rule)[1])
        return next((rule for rule in about_paths if self.covers(rule, "Read", {"file_path": str(file)})), None)

    def covers(self, rule: str, tool: str, arguments: Json) -> bool:
        name, pattern = split(rule)
        if not (pattern and tool in PATH_RULES):
            return names(name, tool) and call_fits(pattern, tool, arguments, self.project)
        at_any_depth = re.sub(r"(?<=\w)/\*\*$", "", pattern)  # Here, though not in a hook, keys/** means any `keys`.
        return name == PATH_RULES[tool] and call_fits(at_any_depth, tool, arguments, self.project)


def permissions_in(files: Sequence[JsonFile], project: Path) -> Permissions:
    """The rules of the project's settings files add up."""
    found = list(map(rules_in, files))
    return Permissions(project, *([rule for each in found for rule in each[kind]] for kind in KINDS))


def rules_in(file: JsonFile) -> dict[str, list[str]]:
    permissions = (file.data or {}).get("permissions")
    lists = {kind: permissions.get(kind) if isinstance(permissions, dict) else None for kind in KINDS}
    return {kind: list(map(str, rules)) if isinstance(rules, list) else [] for kind, rules in lists.items()}


def split(rule: str) -> tuple[str, str]:
    """The tool's name, and the pattern in brackets. Bash(*) means the same as Bash."""
    found = re.fullmatch(r"([^(]*)\((.*)\)", rule, re.DOTALL)
    return (found[1], "" if found[2] == "*" else found[2]) if found else (rule, "")


def names(name: str, tool: str) -> bool:
    """A name is one tool, a whole server such as mcp__shelf, or anything with a * in it."""
    return fnmatchcase(tool, name) or (name.count("__") == 1 and tool.startswith(f"{name}__"))


def call_fits(pattern: str, tool: str, arguments: Json, project: Path) -> bool:
    if not pattern:
        return True
    if tool == "Bash":
        return command_fits(pattern, arguments["command"])
    if tool in PATH_RULES:
        return path_fits(pattern, arguments.get("path" if tool == "Grep" else "file_path", ""), project)
    return tool in NAMED_BY and fnmatchcase(arguments[NAMED_BY[tool]], pattern)


def command_fits(pattern: str, line: str) -> bool:
    """Each command in the line is tried. `git *` and `git:*` fit `git` alone too, but not `github`."""
    wanted = re.sub(r":\*$", " *", pattern)
    commands = [re.sub(r"^(\w+=\S*\s+)+", "", each.strip()) for each in re.split(r"[;&|\n()`]+", line)]
    return any(fnmatchcase(each, wanted) or each == wanted.removesuffix(" *") for each in [line, *commands])


def path_fits(pattern: str, path: str, project: Path) -> bool:
    """The pattern is a line of .gitignore. With / it starts at the project, with ~/ at home, with // at the root."""
    top = str(project)
    if pattern.startswith(("//", "~/")):
        top, pattern = project.anchor if pattern[0] == "/" else os.path.expanduser("~"), pattern[1:]
    top, full = folded(os.path.join(top, "")), os.path.join(project, path.replace("\0", ""))
    places = {folded(os.path.normpath(full)), folded(os.path.realpath(full))}  # A link must not be a way round.
    return any(ignoring(pattern).match_file(place[len(top) :]) for place in places if place.startswith(top))


def folded(text: str) -> str:
    """Letter case makes no difference to a rule, and nor does the way in which an accent is stored."""
    return unicodedata.normalize("NFC", text).lower()


@functools.lru_cache(maxsize=1024)
def ignoring(pattern: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Slow to import, and most projects have no such rule.

    try:
        return GitIgnoreSpec.from_lines([folded(pattern).removeprefix("./")])
    except (ValueError, re.error):  # Nobody knows which files were meant, so the call must not go ahead.
        raise ToolError(f"A rule in the settings has the invalid pattern {pattern!r}. Correct it.") from None
