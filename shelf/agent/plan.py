"""Additions to a project. All are planned before any is written, and whatever is there is kept, byte for byte."""

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shelf.agent.hook_config import hooks_in, settings_files
from shelf.agent.json_file import JsonFile, read_json
from shelf.agent.json_insert import insert
from shelf.agent.skill import is_inside
from shelf.books.fields import Json
from shelf.errors import ShelfError
from shelf.findings import errors
from shelf.writing import write_whole

SETTINGS = ".claude/settings.json"
KINDS: dict[type, str] = {dict: "an object", list: "a list"}


@dataclass
class Plan:
    project: Path
    writes: dict[str, bytes] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)  # What the project has a different version of.

    def write(self, name: str, data: bytes) -> None:
        path = self.project / name
        if not is_inside(path, self.project):
            raise ShelfError(f"{name} leads outside the project, through a link. Replace the link with a copy.")
        nearest = next(folder for folder in path.parents if os.path.lexists(folder))
        if not nearest.is_dir() or path.is_dir():
            raise ShelfError(f"{path if path.is_dir() else nearest} is in the way of {name}. Move it.")
        for place in (nearest, path):
            if place.exists() and not os.access(place, os.W_OK):
                raise ShelfError(f"{place} is read-only. Make it writable.")
        self.writes[name] = data

    def copy(self, what: str, sources: dict[str, Path]) -> None:
        """Files that belong together. If the project has its own version of one, it gets none of ours."""
        present = {name for name in sources if os.path.lexists(self.project / name)}
        if all(same_text(self.project / name, sources[name]) for name in present):
            for name in sorted(sources.keys() - present):
                self.write(name, sources[name].read_bytes())
        else:
            self.kept.append(what)

    def carry_out(self) -> None:
        """Each file appears whole or not at all, in the order that it was planned."""
        for name, data in self.writes.items():
            write_whole((self.project / name).resolve(), data)


def new_plan(folder: str | Path) -> Plan:
    if not str(folder).strip():
        raise ShelfError("Name the project's folder. It is made if it does not exist.")
    project = Path(os.path.expanduser(folder)).resolve()
    if project == Path(os.path.expanduser("~")).resolve():
        raise ShelfError("That is your home folder, whose .claude settings reach every project. Name a project.")
    return Plan(project)


def add_file(plan: Plan, name: str, data: bytes) -> None:
    if os.path.lexists(plan.project / name):
        raise ShelfError(f"{name} is already there, so nothing was written. Choose another name or folder.")
    plan.write(name, data)


def add_hook(plan: Plan, matcher: str, script: str) -> None:
    """Run a Python script before each call of the tools that `matcher` names."""
    text, settings = read(plan.project / SETTINGS, hooks=dict, PreToolUse=list)
    for path in reversed(settings_files(plan.project)):
        if (switch := (read_json(path, utf16=True).data or {}).get("disableAllHooks")) is True:
            raise ShelfError(f'{path} has "disableAllHooks", so no hook would run. Delete that line.')
        if switch is False:
            break
    if guards(settings, matcher, script):
        return
    # With -I, a neighbouring hook that happens to be called json.py cannot stand in for the real module.
    handler = {"type": "command", "command": sys.executable, "args": ["-I", "${CLAUDE_PROJECT_DIR}/" + script]}
    text = insert(text, ["hooks", "PreToolUse"], [{"matcher": matcher, "hooks": [handler]}])
    merged = JsonFile(settings.path, json.loads(text.removeprefix("\ufeff"), parse_int=float), settings.lines)
    if not guards(merged, matcher, script):
        faults = "\n".join(map(str, errors(merged.findings)))
        raise ShelfError(f"A fault in {SETTINGS} would stop the new hook from running.\n{faults}")
    plan.write(SETTINGS, text.encode("utf-8"))


def guards(settings: JsonFile, matcher: str, script: str) -> bool:
    hooks = [hook for hook in hooks_in(settings) if hook.event == "PreToolUse" and hook.matcher == matcher]
    return any(script in " ".join([hook.command, *(hook.args or ())]) for hook in hooks if not hook.condition)


def add_server(plan: Plan, name: str, *args: str, **more: Json) -> None:
    text, _ = read(plan.project / ".mcp.json", mcpServers=dict)
    if name in servers_of(plan):
        message = f".mcp.json already has a server {name}, so nothing was written. Choose another name or folder."
        raise ShelfError(message)
    plan.write(".mcp.json", insert(text, ["mcpServers", name], server_entry(*args, **more)).encode("utf-8"))


def server_entry(*args: str, **more: Json) -> Json:
    """The command is this very Python, because it is known to have Shelf and the SDK."""
    return {"command": sys.executable, "args": list(args), **more}


def servers_of(plan: Plan) -> Json:
    _, file = read(plan.project / ".mcp.json", mcpServers=dict)
    return dict((file.data or {}).get("mcpServers", {}))


def read(path: Path, **shape: type) -> tuple[str, JsonFile]:
    """A file that we can safely add to. `shape` gives the type of each value on the way to our place in it."""
    file = read_json(path)
    if file.findings:
        raise ShelfError("\n".join(["A file cannot be parsed.", *map(str, file.findings)]))
    value: Any = file.data or {}
    for key, kind in shape.items():
        if not isinstance(value := value.get(key, kind()), kind):
            raise ShelfError(f'In {path}, "{key}" must be {KINDS[kind]}. Correct it.')
    text = path.read_bytes().decode("utf-8") if file.data is not None else ""
    return (text if "{" in text else text + "{}\n"), file


def same_text(one: Path, other: Path) -> bool:
    """Git may have changed the line endings."""
    return one.is_file() and one.read_bytes().splitlines() == other.read_bytes().splitlines()
