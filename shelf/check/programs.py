"""Check what hooks and servers would start: is it there, and does its text hold a known mistake?"""

import ast
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shelf.agent.hook_config import GUARD_EVENTS, Hook
from shelf.agent.server_config import ServerConfig
from shelf.check import commands
from shelf.check.commands import Launch, code_of, line_of
from shelf.check.hook_scripts import slips
from shelf.check.items import Item, contents
from shelf.findings import Finding

ROOT = "\x01"  # Stands for the variable that names the project or plugin, while a command is split into words.
SERVER_SLIPS = [
    (
        r"(?m)^(?:from|import) mcp\.server\.fastmcp\b",
        "server-old-sdk",
        "This import is from version 1 of the Python SDK. With version 2 the server dies as it starts.",
        "Import MCPServer from mcp.server, or pin mcp<2.",
    ),
    (
        r"""(?m)^(?:print\(f?|console\.log\()["'`][A-Za-z](?!.*file=).*\)""",
        "server-stdout-noise",
        "This prints text to stdout, which carries only JSON-RPC. A strict client drops the server.",
        "Print it to stderr.",
    ),
    (
        r"""(?:write|print)\([bf]?["'`]Content-Length""",
        "server-content-length",
        "MCP over stdio has no headers. Claude Code waits for a line of JSON, and gives up.",
        "Write each message as one line.",
    ),
]


@dataclass
class Programs:
    """The programs that one settings file, or one .mcp.json, would start."""

    item: Item
    scripts: set[Path]  # Those that are found are added, to be searched for secrets.

    def of_hooks(self, hooks: list[Hook]) -> Iterator[Finding]:
        events: dict[Path, set[str]] = defaultdict(set)
        runs: list[tuple[Hook, Path]] = []
        for hook in (hook for hook in hooks if hook.command):
            launches = self.launches(hook)
            for launch in launches:
                if hook.args is not None and re.match(r"~|\$\w", launch.script or ""):
                    yield self.not_expanded(hook.line, loss_of(hook, launch))
                yield from self.missing(launch, "hook", hook.line, loss_of(hook, launch))
                if script := self.find(launch.script):
                    events[script].add(hook.event)
                    runs.append((hook, script))
            if not any(launch.script for launch in launches):
                for severity, code, _, message, fix in slips(" ".join([hook.command, *(hook.args or ())]), hook, set()):
                    yield Finding(severity, code, message, fix, hook.file, hook.line)
        for script in events:
            yield from syntax_error(script, "It exits with 1 each time, which blocks nothing.")
        for hook, script in runs:
            for severity, code, line, message, fix in slips(code_of(contents(script)), hook, events[script]):
                piped = "|" in hook.command or re.search(r"\w=", hook.command)  # The command may supply the variable.
                if not (code == "hook-env-input" and piped):
                    yield Finding(severity, code, message, fix, str(script), line)

    def of_server(self, server: ServerConfig) -> Iterator[Finding]:
        if server.type != "stdio":
            return
        if holds_arguments(server.command) and not self.find(self.rooted(server.command)):
            message = f'"command" holds arguments too. No program has that name, so "{server.name}" fails to start.'
            fix = 'Keep only the program in "command", and put each other word in "args".'
            yield Finding("error", "mcp-command-has-args", message, fix, str(self.item.path), server.line)
            return
        launch = commands.launch_of([self.rooted(word) for word in (server.command, *server.args)])
        loss = f'The server "{server.name}" fails to start.'
        if launch.script and launch.script != launch.program and launch.script.startswith("~"):
            yield self.not_expanded(server.line, loss)
        yield from self.missing(launch, "mcp", server.line, loss)
        if script := self.find(launch.script):
            yield from syntax_error(script, loss)
            text = code_of(contents(script))
            for pattern, code, message, fix in SERVER_SLIPS:
                if match := re.search(pattern, text):
                    yield Finding("warning", code, message, fix, str(script), line_of(match))

    def launches(self, hook: Hook) -> list[Launch]:
        if hook.args is None:
            return list(commands.launches_in(self.rooted(hook.command)))
        words = [self.rooted(word) if "${" in word else word for word in (hook.command, *hook.args)]
        return [commands.launch_of(words)]

    def not_expanded(self, line: int, loss: str) -> Finding:
        message = f"No shell reads `args`, so the ~ or $NAME in the script's path stays as it is. {loss}"
        fix = "Write the whole path, or one that starts from the project. In a hook, ${CLAUDE_PROJECT_DIR} works."
        return Finding("error", "path-not-expanded", message, fix, str(self.item.path), line)

    def missing(self, launch: Launch, kind: str, line: int, loss: str) -> Iterator[Finding]:
        file, owner, program, script = str(self.item.path), self.item.owner, launch.program, launch.script
        if re.fullmatch(r"[\w.+-]+", program) and not commands.is_installed(program):
            message = f"There is no program called {program} on the PATH here. If the host's is the same: "
            effect = "the hook never runs, and blocks nothing." if kind == "hook" else "the server fails to start."
            yield Finding("warning", "program-missing", message + effect, "Install it, or give its path.", file, line)
        if not script or not commands.is_literal(script):
            return
        shown, relative = (
            script.replace(f"{ROOT}/", "").removeprefix("./"),
            script[0] != ROOT and not os.path.isabs(script),
        )
        found = self.find(script)
        if self.item.in_plugin and relative:
            if found:
                message = f"In a plugin, this path starts from the user's project, where {shown} is not. {loss}"
                yield Finding(
                    "error", "plugin-relative-path", message, "Start it with ${CLAUDE_PLUGIN_ROOT}/.", file, line
                )
        elif not found and not (owner and owner.root == Path.home() and not os.path.isabs(script)):
            made_later = re.search(r"(^|/)(\.?venv|node_modules|dist|build|target)/", shown)
            sure = owner and not os.path.isabs(script) and not made_later
            fix = "Correct the path, or add the file. A relative path starts from the top of the project."
            message = f"There is no file {shown}. {loss}"
            yield Finding("error" if sure else "warning", f"{kind}-script-missing", message, fix, file, line)
        elif found and script == program and os.name == "posix" and not os.stat(found).st_mode & 0o111:
            fix = f"Run `chmod +x {shown}`, or put its interpreter in front."
            yield Finding("error", "script-not-executable", f"{shown} is not executable. {loss}", fix, file, line)
        elif found and script == program and os.name == "posix" and re.match(rb"#!.*\r\n", contents(found)):
            message = f"{shown} has Windows line endings, so its `#!` line names no program. {loss}"
            yield Finding("error", "script-not-executable", message, "Save it with LF line endings.", file, line)

    def rooted(self, text: str) -> str:
        name = "CLAUDE_PLUGIN_ROOT" if self.item.in_plugin else "CLAUDE_PROJECT_DIR"
        return re.sub(rf"\$(?:{name}\b|\{{{name}(?::-\.)?\}})", ROOT, text)

    def find(self, script: str | None) -> Path | None:
        if not script or not commands.is_literal(script):
            return None
        root = self.item.owner.root if self.item.owner else self.item.path.parent
        path = Path(os.path.normpath(root / script.replace(ROOT, ".")))
        if not os.path.isfile(path):
            return None
        self.scripts.add(path)
        return path


def syntax_error(script: Path, loss: str) -> Iterator[Finding]:
    """Only a warning, since the script may be meant for a newer Python than ours."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(contents(script) if script.suffix == ".py" else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message, line = f"This Python cannot parse the script. {loss}", getattr(error, "lineno", None) or 1
        yield Finding("warning", "script-syntax", message, "Run it by hand to see the error.", str(script), line)


def loss_of(hook: Hook, launch: Launch) -> str:
    if launch.is_python and hook.event in ("PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop"):
        return "Python then exits with 2, which Claude Code takes as a refusal, every time that the hook fires."
    return "The hook cannot run" + (", so Claude Code lets every call through." if hook.event in GUARD_EVENTS else ".")


def holds_arguments(command: str) -> bool:
    """Tell `python server.py` from a path that only has a space in it."""
    first, *rest = command.split() or [""]
    is_program = not re.search(r"[/\\$]", first) or commands.INTERPRETER.fullmatch(Path(first).name)
    return bool(rest and (is_program or os.path.isfile(first) or any(word.startswith("--") for word in rest)))
