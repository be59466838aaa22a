"""Read the hooks in a settings file as Claude Code 2.1.358 does. Nothing here runs one."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shelf.agent import matchers
from shelf.agent.json_file import JsonFile, Keys, is_texts, read_json
from shelf.findings import Finding

GUARD_EVENTS = {"PreToolUse", "PermissionRequest"}  # One malformed entry under these costs the whole file.
TOOL_EVENTS = GUARD_EVENTS | {"PostToolUse", "PostToolUseFailure", "PermissionDenied"}
UNMATCHED_EVENTS = {"UserPromptSubmit", "Stop"}  # These have nothing to match, so they always fire.
EVENTS = (
    TOOL_EVENTS
    | UNMATCHED_EVENTS
    | {"SessionStart", "SessionEnd", "Setup", "SubagentStart", "SubagentStop", "Notification", "PostToolBatch"}
    | {"UserPromptExpansion", "StopFailure", "PreCompact", "PostCompact", "TaskCreated", "TaskCompleted"}
    | {"TeammateIdle", "ConfigChange", "CwdChanged", "DirectoryAdded", "FileChanged", "InstructionsLoaded"}
    | {"MessageDisplay", "WorktreeCreate", "WorktreeRemove", "Elicitation", "ElicitationResult"}
)
NEEDED_KEY = {"command": "command", "http": "url", "mcp_tool": "tool", "prompt": "prompt", "agent": "prompt"}
OTHER_SETTINGS = {"model": str, "permissions": dict, "env": dict, "disableAllHooks": bool}
SHAPE = '{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}'


@dataclass(frozen=True)
class Hook:
    """One handler. Two that differ only in where they were written are equal."""

    event: str
    matcher: str = ""
    command: str = ""
    args: tuple[str, ...] | None = None  # With args the command is started directly. Without, a shell runs it.
    timeout: float = 600  # Seconds.
    type: str = "command"
    condition: str = ""  # The handler's "if": one permission rule, such as Bash(git *).
    background: bool = False  # The handler's "async".
    file: str = field(default="", compare=False)
    line: int = field(default=1, compare=False)

    def matches(self, name: str) -> bool:
        """Whether the matcher picks this tool, kind of subagent or source of a session."""
        return self.event in UNMATCHED_EVENTS or matchers.matches(self.matcher, name)


def read_hooks(*paths: Path) -> tuple[list[Hook], list[Finding]]:
    """The hooks of these settings files, most general file first. They add up, and a missing file has none."""
    files = [read_json(path, utf16=True) for path in paths]
    hooks = [hook for file in files for hook in hooks_in(file)]
    switches = [file for file in files if file.data and "disableAllHooks" in file.data]
    if hooks and switches and (switches[-1].data or {})["disableAllHooks"] is True:
        switches[-1].warn(("disableAllHooks",), "hook-all-disabled", "Claude Code runs no hooks.", "Delete this line.")
        hooks = []
    return list(dict.fromkeys(hooks)), [finding for file in files for finding in file.findings]


def settings_files(project: Path, home: Path | None = None) -> list[Path]:
    personal = [home / ".claude/settings.json"] if home else []
    return [*personal, project / ".claude/settings.json", project / ".claude/settings.local.json"]


def hooks_in(file: JsonFile) -> list[Hook]:
    if not file.data:
        return []
    hooks: list[Hook] = []
    usable = _top_level_is_usable(file, file.data)
    events = file.data.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        if event not in EVENTS:
            _unknown_event(file, event)
            continue
        fatal = event in GUARD_EVENTS and file.path.name.startswith("settings")
        loss = "ignores the whole file, with every hook in it" if fatal else "does not run it"
        for item in _handlers(file, event, groups):
            if isinstance(item, Hook):
                hooks.append(item)
            else:
                at, code, cause, fix = item
                file.error(at, code, f"{cause} Claude Code {loss}.", fix)
                usable = usable and not fatal
    return hooks if usable else []


def _top_level_is_usable(file: JsonFile, data: dict[str, Any]) -> bool:
    if "mcpServers" in data and file.path.name.startswith("settings"):
        message = "Claude Code does not read servers from a settings file."
        file.error(("mcpServers",), "mcp-misplaced", message, "Move them to .mcp.json, at the top of the project.")
    stray = [key for key in data if key in EVENTS]
    for event in stray:
        loss = "ignores the whole file" if event in GUARD_EVENTS else "never runs it"
        message = f'{event} is outside "hooks". Claude Code {loss}.'
        file.error((event,), "hook-no-hooks-key", message, f'Write {{"hooks": {{"{event}": [...]}}}}.')
    if not isinstance(data.get("hooks", {}), dict):
        message = '"hooks" is not an object of events. Claude Code runs none of them.'
        file.error(("hooks",), "hook-wrong-shape", message, f'Write "hooks": {{"PreToolUse": [{SHAPE}]}}.')
    wrong: list[tuple[Keys, str]] = [
        ((key,), {str: "a string", dict: "an object", bool: "true or false"}[kind])
        for key, kind in OTHER_SETTINGS.items()
        if key in data and not isinstance(data[key], kind)
    ]
    if isinstance(rules := data.get("permissions"), dict):
        lists = [key for key in ("allow", "ask", "deny") if not isinstance(rules.get(key, []), list)]
        wrong += [(("permissions", key), "a list") for key in lists]
    for at, wanted in wrong:
        message = f'"{at[-1]}" is not {wanted}. Claude Code ignores the whole file, with every hook in it.'
        file.error(at, "settings-wrong-type", message, f"Make it {wanted}.")
    return not wrong and not GUARD_EVENTS.intersection(stray)


def _unknown_event(file: JsonFile, event: str) -> None:
    spelt = {name.lower(): name for name in EVENTS}
    plain = event.lower().replace("_", "").replace("-", "")
    if near := difflib.get_close_matches(plain, spelt, n=1, cutoff=0.92):
        message = f"There is no event called {event}. Claude Code never runs these hooks."
        file.error(("hooks", event), "hook-event-misspelt", message, f"Write {spelt[near[0]]}.")
    else:
        message = f"Claude Code 2.1.358 is not known to have an event called {event}. If not, these hooks never run."
        file.warn(
            ("hooks", event), "hook-event-unknown", message, "Look the name up in your version's hooks reference."
        )


def _handlers(file: JsonFile, event: str, groups: Any) -> Iterator[Hook | tuple[Keys, str, str, str]]:
    """Each hook under one event or, for an entry that is malformed, its place, a code, the cause and the fix."""
    if not isinstance(groups, list):
        yield ("hooks", event), "hook-wrong-shape", f"{event} does not hold a list.", f"Write [{SHAPE}]."
        return
    for number, group in enumerate(groups):
        at: Keys = ("hooks", event, number)
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            yield at, "hook-no-inner-list", 'This group has no "hooks" list of its own.', f"Write {SHAPE}."
            continue
        matcher = group.get("matcher", "")
        if not isinstance(matcher, str):
            yield (*at, "matcher"), "hook-wrong-shape", '"matcher" is not a string.', 'Write it as in "Edit|Write".'
            continue
        for code, cause, fix in matchers.faults(matcher) if event in TOOL_EVENTS else ():
            file.error((*at, "matcher"), code, f"{cause} Claude Code never fires the hook for it.", fix)
        for index, handler in enumerate(group["hooks"]):
            place = (*at, "hooks", index)
            if fault := _handler_fault(handler):
                yield (*place, fault[0]), fault[1], fault[2], fault[3]
            else:
                yield _hook(file, place, event, matcher, handler)


def _handler_fault(handler: Any) -> tuple[str, str, str, str] | None:
    """Why this handler is malformed: the key at fault, a code, the cause and the fix."""
    if not isinstance(handler, dict):
        return "", "hook-wrong-shape", "This handler is not an object.", 'Write {"type": "command", "command": "..."}.'
    if not isinstance(handler.get("type"), str) or handler["type"] not in NEEDED_KEY:
        return "type", "hook-no-type", 'This handler has no known "type".', 'Give it "type": "command".'
    needed = NEEDED_KEY[handler["type"]]
    if not isinstance(handler.get(needed), str):
        return needed, "hook-wrong-shape", f'This handler has no "{needed}" string.', f'Give it "{needed}": "...".'
    if not is_texts(handler.get("args", []), list):
        return "args", "hook-wrong-shape", '"args" is not a list of strings.', 'Write ["first", "second"].'
    if not isinstance(handler.get("if", ""), str):
        return "if", "hook-wrong-shape", '"if" is not a string.', 'Give one rule, as in "Bash(git *)".'
    if type(timeout := handler.get("timeout", 1)) not in (int, float) or timeout <= 0:
        return "timeout", "hook-wrong-shape", '"timeout" is not a number above 0.', "Give seconds, without quotes."
    return None


def _hook(file: JsonFile, at: Keys, event: str, matcher: str, handler: dict[str, Any]) -> Hook:
    if "matcher" in handler:
        message = '"matcher" is inside the handler. Claude Code ignores it there.'
        file.error((*at, "matcher"), "hook-matcher-misplaced", message, 'Move it up one level, beside "hooks".')
    if "arguments" in handler and "args" not in handler:
        message = 'Claude Code ignores "arguments", and runs the command without them.'
        file.error((*at, "arguments"), "hook-field-misspelt", message, 'Write "args".')
    if handler.get("if") and event not in TOOL_EVENTS:
        message = f'"if" tests a tool call, and {event} has none. Claude Code never runs this hook.'
        file.error((*at, "if"), "hook-if-without-tool", message, 'Delete "if".')
    if handler.get("timeout", 0) >= 1000:
        message = '"timeout" is in seconds here. Claude Code would wait over a quarter of an hour.'
        file.warn((*at, "timeout"), "hook-timeout-unit", message, "If you meant milliseconds, divide it by 1000.")
    return Hook(
        event,
        matcher,
        command=handler["command"] if handler["type"] == "command" else "",
        args=tuple(handler["args"]) if "args" in handler else None,
        timeout=handler.get("timeout", 30 if event == "UserPromptSubmit" else 600),
        type=handler["type"],
        condition=handler.get("if", ""),
        background=handler.get("async") is True,
        file=file.path.as_posix(),
        line=file.line((*at, "command")),
    )
