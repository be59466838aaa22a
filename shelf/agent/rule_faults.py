"""Permission rules that look like a guard, and that Claude Code 2.1.358 never applies."""

import os
import re
from pathlib import Path

from shelf.agent.json_file import JsonFile
from shelf.agent.matchers import BUILT_IN_TOOLS, PROPER_CASE
from shelf.agent.permissions import PATH_RULES, rules_in, split
from shelf.findings import Finding

SHAPE = 'Write "permissions": {"deny": ["Read(.env)"]}.'


def check_rules(settings: JsonFile) -> list[Finding]:
    file, data = JsonFile(settings.path, lines=settings.lines), settings.data or {}
    inner = data["permissions"] if isinstance(data.get("permissions"), dict) else {}
    stray: list[tuple[str, ...]] = [(key,) for key in data if re.fullmatch("permission|Permissions?|deny|ask", key)]
    stray += [("permissions", key) for key in inner if re.fullmatch("Deny|Ask|denied|disallow(ed)?|block(ed)?", key)]
    for keys in stray:
        file.error(keys, "rule-misplaced", f'Claude Code reads no rules from "{keys[-1]}" here.', SHAPE)
    for kind, rules in rules_in(settings).items():
        for number, rule in enumerate(rules):
            at = ("permissions", kind, number)
            if fault := fault_in(rule, rules):
                code, cause, fix = fault
                file.error(at, code, f"{cause} So this rule guards nothing.", fix)
            elif looks_absolute(rule, settings.path.parent.parent):
                message = "In a rule, a path with one / in front starts at the project, which has no such folder."
                file.warn(at, "rule-path", message, "Start an absolute path with //.")
    return file.findings


def fault_in(rule: str, others: list[str]) -> tuple[str, str, str] | None:
    """A code, the cause and the fix."""
    name, pattern = split(rule)
    meant = PATH_RULES.get(name, name)
    if ".*" in name or "|" in name:
        return "rule-no-tool", "A rule is not a regular expression.", "Give one name a rule. Use * for any text."
    if not re.fullmatch(r"[\w*-]+", name):
        return "rule-malformed", "This is not a tool's name, with any pattern in brackets right after it.", SHAPE
    if name not in BUILT_IN_TOOLS and name.lower() in PROPER_CASE:
        return "rule-no-tool", f"No tool is called {name}.", f"Write {PROPER_CASE[name.lower()]}."
    if name[0].islower() and not name.startswith("mcp__") and "*" not in name:
        return "rule-no-tool", f"No tool is called {name}.", "A server's tool is mcp__SERVER__TOOL."
    if pattern and name != meant and f"{meant}({pattern})" not in others:
        cause = f"Claude Code never consults a {name} rule that has a path."
        return "rule-never-consulted", cause, f"Write {meant}(...), which covers {name} too."
    if name in PATH_RULES and re.search(r"""^["']|, +[.*/~]""", pattern):
        return "rule-path", "Quotes and commas count as part of the file's name.", "Give one bare path a rule."
    return None


def looks_absolute(rule: str, project: Path) -> bool:
    name, pattern = split(rule)
    top = re.match(r"/(\w+)/", pattern) if name in PATH_RULES else None
    return top is not None and os.path.isdir(top[0]) and not os.path.isdir(project / top[1])
