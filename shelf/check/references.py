"""Checks across files: does the server, skill or tool that one file names exist?

All are warnings, because it may be set up in the user's home folder, which is not read.
"""

import functools
import re
from collections.abc import Iterator

from shelf.agent import matchers
from shelf.agent.frontmatter import Document
from shelf.agent.hook_config import TOOL_EVENTS, Hook
from shelf.agent.json_file import JsonFile, read_json
from shelf.agent.permissions import rules_in
from shelf.agent.server_config import ServerConfig
from shelf.agent.subagent_files import Subagent
from shelf.check.items import Item, Owner
from shelf.findings import Finding

SERVER = re.compile(r"mcp__([A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*+)(?:__|(?![\w.*(\[<{]))")
FROM_ELSEWHERE = re.compile(
    r"plugin_.*|claude_ai_.*|claude-in-chrome|computer-use|ide|(my[-_]?)?server([-_]?name)?", re.I
)


class References:
    def __init__(self, items: list[Item]) -> None:
        self.items = items

    def to_servers(self, item: Item, document: Document) -> Iterator[Finding]:
        if not item.owner:
            return
        places = [(document.lines[key], str(value)) for key, value in document.fields.items()]
        told = {name for name in SERVER.findall(str(places)) if name in str(document.fields.get("mcpServers", ""))}
        for line, text in [*places, (document.body_line, document.body)]:
            for match in SERVER.finditer(text):
                if match[1] not in told:
                    told.add(match[1])
                    effect = "The model will be told of tools that it does not have."
                    yield from self.to_server(item, match[1], line + text.count("\n", 0, match.start()), effect)

    def from_matchers(self, item: Item, hooks: list[Hook]) -> Iterator[Finding]:
        for hook in (hook for hook in hooks if hook.event in TOOL_EVENTS):
            for server in re.findall(r"mcp__([\w-]+?)__", hook.matcher):
                yield from self.to_server(item, server, hook.line, "The hook never fires for it.")
            names = matchers.exact_names(hook.matcher)
            known = any(name in matchers.BUILT_IN_TOOLS or name.startswith("mcp__") for name in names or ())
            if names and not known and not matchers.faults(hook.matcher):
                message = "This hook's matcher names no tool that Claude Code is known to have, so it may never fire."
                fix = "Use the tool's whole name, such as Bash or mcp__SERVER__TOOL."
                yield Finding("warning", "hook-matcher-unknown", message, fix, hook.file, hook.line)

    def from_rules(self, item: Item, settings: JsonFile) -> Iterator[Finding]:
        for kind, rules in rules_in(settings).items():
            for number, rule in enumerate(rules):
                if server := SERVER.match(rule):
                    line = settings.line(("permissions", kind, number))
                    yield from self.to_server(item, server[1], line, "The rule guards nothing.")

    def to_server(self, item: Item, name: str, line: int, effect: str) -> Iterator[Finding]:
        if not item.owner or FROM_ELSEWHERE.fullmatch(name):
            return
        configured = f"mcp__{name}__" in self.prefixes.get(item.owner, ())
        if not configured:
            message = f'No server called "{name}" is configured in .mcp.json. {effect}'
            fix = "Add the server, or correct the name. If it is in your own settings, tell others that they need it."
            yield Finding("warning", "server-not-configured", message, fix, str(item.path), line)
        elif item.owner.plugin:
            message = f"A plugin's own server gets a longer name than this. {effect}"
            fix = f"Write mcp__plugin_PLUGIN_{name}__TOOL, with the plugin's name."
            yield Finding("warning", "plugin-tool-name", message, fix, str(item.path), line)

    def to_skills(self, item: Item, subagent: Subagent) -> Iterator[Finding]:
        for name in subagent.skills if item.owner else ():
            if ":" not in name and (item.owner, name) not in self.skills:
                message = f"There is no skill called {name} here, so the subagent starts without it."
                line = subagent.document.lines["skills"]
                yield Finding(
                    "warning", "skill-not-found", message, "Use the skill's folder name.", str(item.path), line
                )

    @functools.cached_property
    def skills(self) -> set[tuple[Owner | None, str]]:
        return {(item.owner, item.path.parent.name) for item in self.items if item.kind == "skill"}

    @functools.cached_property
    def prefixes(self) -> dict[Owner | None, set[str]]:
        """The servers that each project or plugin tries to configure. A faulty entry has its own finding."""
        prefixes: dict[Owner | None, set[str]] = {}
        for item in (item for item in self.items if item.kind in ("server file", "manifest")):
            names = (keys[-1] for keys in read_json(item.path).lines if len(keys) <= 2)
            prefixes.setdefault(item.owner, set()).update(ServerConfig(str(name)).prefix for name in names)
        return prefixes
