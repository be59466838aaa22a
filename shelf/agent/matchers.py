"""Which tools a hook's `matcher` picks, and why one might pick none."""

import re
import warnings

# Claude Code's own tools. Which of them a session has depends on its version and settings.
BUILT_IN_TOOLS = frozenset(
    {"Agent", "AskUserQuestion", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterPlanMode"}
    | {"EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "LSP", "ListAgents", "ListMcpResourcesTool"}
    | {"Monitor", "NotebookEdit", "PowerShell", "Read", "ReadMcpResourceTool", "ReportFindings", "ScheduleWakeup"}
    | {"SendMessage", "Skill", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate"}
    | {"TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write"}
)
PROPER_CASE = {name.lower(): name for name in BUILT_IN_TOOLS}


def matches(matcher: str, name: str) -> bool:
    """Empty or * matches everything. Plain words are a list of exact names. Anything else is an unanchored regex."""
    if matcher in ("", "*"):
        return True
    if (names := exact_names(matcher)) is not None:
        return name in names
    pattern = _regex(matcher)
    return pattern is not None and pattern.search(name) is not None


def exact_names(matcher: str) -> list[str] | None:
    """The names in a matcher that is a plain list, or None if it is a regular expression."""
    if re.fullmatch(r"[A-Za-z0-9_ ,|-]*", matcher):
        return [name.strip() for name in re.split("[|,]", matcher) if name.strip()]
    return None


def faults(matcher: str) -> list[tuple[str, str, str]]:
    """A code, the cause and the fix for each part of a tool matcher that can never match."""
    found = []
    names = exact_names(matcher)
    for tool, inside in re.findall(r"(?:^|[|,] *)(\w+)\(([^()]*)\)(?= *(?:$|[|,]))", matcher):
        if tool in BUILT_IN_TOOLS and not any(matches(f"^{tool}({inside})", name) for name in BUILT_IN_TOOLS):
            fix = f'Write "matcher": "{tool}", and move the rule to "if" in the handler.'
            found.append(("hook-matcher-rule", "A matcher sees only the tool's name, never its arguments.", fix))
    if not found and names is None and matcher != "*" and _regex(matcher) is None:
        fix = "List names, as in Edit|Write. In a pattern, write .* for any text."
        found.append(("hook-matcher-regex", "The matcher is not a valid JavaScript regular expression.", fix))
    for name in names or []:
        if name not in BUILT_IN_TOOLS and name.lower() in PROPER_CASE:
            found.append(("hook-matcher-case", f"No tool is called {name}.", f"Write {PROPER_CASE[name.lower()]}."))
        elif " " in name:
            found.append(("hook-matcher-spaces", "A space does not separate names.", "Put | between the names."))
        elif re.fullmatch("(?!mcp__)[a-z]+(_+[a-z]+)+", name):
            fix = "Write mcp__SERVER__TOOL, with two underscores each time."
            found.append(("hook-matcher-prefix", f"{name} is not the whole name of a server's tool.", fix))
        elif name.startswith("mcp__") and "__" not in name[5:].rstrip("_"):
            fix = f"Write {name.rstrip('_')}__.* for all of its tools."
            fix += " For one tool, put two underscores before its name." if "_" in name[5:].rstrip("_") else ""
            found.append(("hook-matcher-server", f"{name} names a server, and a matcher compares whole names.", fix))
    return found


def _regex(matcher: str) -> re.Pattern[str] | None:
    """The nearest Python pattern to a JavaScript one, or None if JavaScript would refuse it."""
    if re.search(r"\(\?(P|[a-zA-Z]+\))", matcher):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher))
    except (re.error, RecursionError, OverflowError):
        return None
