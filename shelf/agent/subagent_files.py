"""Read the subagents in `.claude/agents` as Claude Code 2.1.358 does."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from shelf.agent import frontmatter
from shelf.agent.frontmatter import Document
from shelf.agent.matchers import BUILT_IN_TOOLS, PROPER_CASE
from shelf.findings import Finding

LIMITS = ("tools", "disallowedTools")
FIELDS = (
    {"name", "description", "model", "permissionMode", "maxTurns", "skills", "mcpServers", "hooks", "memory"}
    | {"background", "effort", "isolation", "color", "initialPrompt"}
    | set(LIMITS)
)
MEANT = {name.lower(): name for name in FIELDS} | {"allowedtools": "tools", "tool": "tools"}
PERMISSION_MODES = ("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan")
UNLISTED = "Claude Code skips this subagent without a word."


@dataclass(frozen=True)
class Subagent:
    name: str
    description: str
    prompt: str
    tools: tuple[str, ...] | None = None  # None inherits every tool. An empty tuple gives none.
    disallowed_tools: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    model: str = "inherit"
    max_turns: int | None = None
    document: Document = field(default_factory=Document, compare=False, repr=False)

    def may_use(self, tool: str) -> bool:
        if any(_covers(entry, tool) for entry in self.disallowed_tools):
            return False
        return self.tools is None or any(_covers(entry, tool) for entry in self.tools)

    @property
    def gained_by_memory(self) -> list[str]:
        """The tools that Claude Code adds, beyond `tools`, so that a subagent with `memory` can keep its notes."""
        added = ("Write", "Edit") if self.document.text("memory") in ("user", "project", "local") else ()
        return [tool for tool in added if not self.may_use(tool) and tool not in self.disallowed_tools]


def _covers(entry: str, tool: str) -> bool:
    """An entry is a tool, perhaps with a rule in brackets, or a whole server: mcp__shelf or mcp__shelf__*."""
    name = entry.partition("(")[0].removesuffix("__*")
    if name.startswith("mcp__") and name.count("__") == 1:
        return tool.startswith(f"{name}__")
    return tool == {"Task": "Agent"}.get(name, name)


def read_subagents(*folders: Path, plugin: bool = False) -> tuple[dict[str, Subagent], list[Finding]]:
    """The subagents in these `agents` folders, by name. Give the most general folder first: a later one wins."""
    subagents: dict[str, Subagent] = {}
    findings: list[Finding] = []
    for folder in folders:
        here: dict[str, Subagent] = {}
        for path in sorted(Path(root, name) for root, _, names in os.walk(folder) for name in names):
            if path.suffix != ".md":
                continue
            subagent, found = read_subagent(path, plugin)
            findings += found
            if subagent and (twin := here.get(subagent.name)):
                findings.append(name_clash(twin, subagent))
            if subagent:
                here[subagent.name] = subagent
        subagents |= here
    return subagents, findings


def name_clash(first: Subagent, second: Subagent) -> Finding:
    message = f"{Path(first.document.file or '').name} has this name too. Claude Code keeps only one of them."
    line = second.document.lines.get("name", 1)
    return Finding("error", "agent-name-clash", message, "Rename one.", second.document.file, line)


def read_subagent(path: Path, plugin: bool = False) -> tuple[Subagent | None, list[Finding]]:
    """One file's subagent, or None if Claude Code would skip it. In a plugin, the file's name can stand in."""
    document = frontmatter.read(path, path.as_posix())
    name = document.text("name") or (path.stem if plugin else "")
    if document.broken or not (plugin or _is_listed(name, document)):
        return None, document.findings
    _note_ignored_fields(document, plugin)
    _note_unknown_tools(document)
    tools = tuple(document.words("tools"))
    turns = document.text("maxTurns")
    subagent = Subagent(
        name,
        document.text("description"),
        document.body.strip(),
        tools=tools if "tools" in document.fields and "*" not in tools else None,
        disallowed_tools=tuple(document.words("disallowedTools")),
        skills=tuple(document.words("skills")),
        model=document.text("model") or "inherit",
        max_turns=int(turns) if re.fullmatch("[1-9][0-9]{0,8}", turns) else None,
        document=document,
    )
    _note_memory(subagent)
    return subagent, document.findings


def _is_listed(name: str, document: Document) -> bool:
    line = document.lines.get("name", 1)
    path = Path(document.file or "")
    if not document.fields and (path.stem.upper() in ("README", "CLAUDE") or path.parent.name != "agents"):
        return False  # These are notes that are kept with the subagents.
    if not name:
        fix = "Start the file with `---`, `name: ...`, `description: ...` and `---`, each on its own line."
        document.report("error", "agent-no-name", line, f"There is no `name`. {UNLISTED}", fix)
    elif ":" in name or name.startswith("-"):
        message = f"A name may not hold `:` or start with `-`. {UNLISTED}"
        document.report("error", "agent-bad-name", line, message, "Use lower-case letters and hyphens.")
    elif not document.text("description"):
        message, fix = f"There is no `description` text. {UNLISTED}", "Add one that says when to delegate to it."
        document.report("error", "agent-no-description", document.lines.get("description", 1), message, fix)
    else:
        return True
    return False


def _note_ignored_fields(document: Document, plugin: bool) -> None:
    for key, line in document.lines.items():
        meant = MEANT.get(re.sub("[-_]", "", key).lower(), key)
        if meant != key:
            effect = ", so it limits nothing" if meant in LIMITS else ""
            message = f"Claude Code ignores `{key}` in a subagent{effect}."
            fix = f"The field is `{meant}`."
            document.report(
                "warning" if meant in document.fields else "error", "agent-ignored-field", line, message, fix
            )
        elif plugin and key in ("hooks", "mcpServers", "permissionMode"):
            message = f"Claude Code ignores `{key}` in a plugin's subagent."
            document.report("error", "agent-ignored-field", line, message, "Move the file to .claude/agents.")
    if document.text("permissionMode") not in ("", *PERMISSION_MODES):
        message, fix = "Claude Code ignores this `permissionMode`.", f"Use one of: {', '.join(PERMISSION_MODES)}."
        document.report("error", "agent-bad-value", document.lines["permissionMode"], message, fix)
    if not re.fullmatch("([1-9][0-9]*)?", document.text("maxTurns")):
        message = "Claude Code ignores this `maxTurns`, so it limits nothing."
        document.report("error", "agent-bad-value", document.lines["maxTurns"], message, "Give a whole number above 0.")


def _note_memory(subagent: Subagent) -> None:
    if gained := subagent.gained_by_memory:
        message = f"With `memory`, Claude Code gives this subagent {' and '.join(gained)}, whatever `tools` says."
        fix = "If it must not change files, delete `memory`."
        subagent.document.report("warning", "agent-memory-writes", subagent.document.lines["memory"], message, fix)


def _note_unknown_tools(document: Document) -> None:
    for key in LIMITS:
        names = [entry.partition("(")[0] for entry in document.words(key)]
        unknown = [name for name in names if name not in BUILT_IN_TOOLS and not name.startswith(("mcp__", "*"))]
        if not unknown:
            continue
        misspelt = [PROPER_CASE[name.lower()] for name in unknown if name.lower() in PROPER_CASE]
        stuck = key == "tools" and len(unknown) == len(names)
        effect = "refuses to start this subagent, as no tool is left" if stuck else "ignores those entries"
        message = f"No built-in tool is called {', '.join(unknown[:5])}. Claude Code {effect}."
        fix = f"Write {', '.join(misspelt)}." if misspelt else "Use names such as Read, Bash or mcp__SERVER__TOOL."
        document.report(
            "error" if stuck or misspelt else "warning", "agent-unknown-tool", document.lines[key], message, fix
        )
