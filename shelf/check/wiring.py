"""Check the files that wire an extension into the host: hooks, servers, subagents and a plugin's manifest."""

import os
from collections.abc import Iterator
from pathlib import Path

from shelf.agent.frontmatter import Document
from shelf.agent.hook_config import Hook, hooks_in, read_hooks
from shelf.agent.json_file import JsonFile, read_json
from shelf.agent.rule_faults import check_rules
from shelf.agent.server_config import servers_in
from shelf.agent.subagent_files import Subagent, name_clash, read_subagent
from shelf.check.items import Item, Owner
from shelf.check.programs import Programs
from shelf.check.references import References
from shelf.findings import Finding

PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR")


class Wiring:
    def __init__(self, around: list[Item]) -> None:
        self.references = References(around)
        self.subagents: dict[tuple[Owner | None, str], Subagent] = {}
        self.scripts: set[Path] = set()  # Every script that a hook or a server would run.

    def read(self, item: Item) -> Iterator[Finding]:
        if item.kind == "subagent":
            yield from self.in_subagent(item)
        elif item.kind == "hook file":
            hooks, findings = read_hooks(item.path)
            yield from findings
            yield from self.in_hooks(item, hooks)
            settings = read_json(item.path, utf16=True)
            yield from check_rules(settings)
            yield from self.references.from_rules(item, settings)
        elif item.kind == "server file":
            yield from self.in_servers(item, read_json(item.path))
        elif item.kind == "manifest":
            yield from self.in_manifest(item)

    def in_subagent(self, item: Item) -> Iterator[Finding]:
        subagent, findings = read_subagent(item.path, item.in_plugin)
        yield from findings
        if subagent:
            twin = self.subagents.setdefault((item.owner, subagent.name), subagent)
            if twin is not subagent:
                yield name_clash(twin, subagent)
            yield from self.in_markdown(item, subagent.document)
            yield from self.references.to_skills(item, subagent)

    def in_markdown(self, item: Item, document: Document) -> Iterator[Finding]:
        yield from self.references.to_servers(item, document)
        if document.fields.get("hooks"):
            file = JsonFile(item.path, {"hooks": document.fields["hooks"]}, {("hooks",): document.lines["hooks"]})
            yield from self.in_hooks(item, hooks_in(file))
            yield from file.findings

    def in_manifest(self, item: Item) -> Iterator[Finding]:
        """A manifest may hold hooks and servers itself, in place of a path to them."""
        manifest = read_json(item.path)
        for key, value in (manifest.data or {}).items():
            file = JsonFile(item.path, {key: value}, manifest.lines)
            if key == "mcpServers" and isinstance(value, dict):
                yield from self.in_servers(item, file)
            elif key == "hooks" and isinstance(value, dict) and "hooks" not in value:
                yield from self.in_hooks(item, hooks_in(file))
                yield from file.findings

    def in_hooks(self, item: Item, hooks: list[Hook]) -> Iterator[Finding]:
        yield from Programs(item, self.scripts).of_hooks(hooks)
        yield from self.references.from_matchers(item, hooks)

    def in_servers(self, item: Item, file: JsonFile) -> Iterator[Finding]:
        names = set(os.environ).union(PLUGIN_VARIABLES) if item.in_plugin else set(os.environ) - set(PLUGIN_VARIABLES)
        environ = {name: f"${{{name}}}" for name in names}  # We learn that a variable is set, and never its value.
        for server in servers_in(file, environ, item.in_plugin).values():
            yield from Programs(item, self.scripts).of_server(server)
        yield from file.findings
