"""Read `.mcp.json` as Claude Code 2.1.358 does. Nothing here starts a server.

A finding never quotes a value from the file, because any of them could be a secret.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shelf.agent.json_file import JsonFile, Keys, is_texts, read_json
from shelf.findings import Finding

TYPES = {"stdio": "stdio", "http": "http", "streamable-http": "http", "sse": "sse", "ws": "ws"}
RESERVED = {"workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"}
VARIABLE = re.compile(r"\$\{((?:[^{}:]|:(?!-))++)(?::-([^{}]*+))?\}")


@dataclass(frozen=True)
class ServerConfig:
    """One server's entry, with its variables filled in."""

    name: str
    type: str = "stdio"
    command: str = ""
    args: tuple[str, ...] = field(default=(), repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    timeout: float | None = None  # Seconds for one tool call. The file gives milliseconds.
    always_load: bool = False
    line: int = 1

    @property
    def prefix(self) -> str:
        """How the names of this server's tools begin."""
        return f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', self.name)}__"


def expand(text: str, environ: Mapping[str, str]) -> str:
    """Fill in ${VAR} and ${VAR:-fallback}. An unset variable with no fallback stays as it was written."""
    return VARIABLE.sub(lambda match: environ.get(match[1], match[0] if match[2] is None else match[2]), text)


def read_servers(path: Path, environ: Mapping[str, str] = os.environ) -> tuple[dict[str, ServerConfig], list[Finding]]:
    """The servers that Claude Code would load from a `.mcp.json`, by name. A missing file has none."""
    file = read_json(path)
    return servers_in(file, environ), file.findings


def servers_in(file: JsonFile, environ: Mapping[str, str], plugin: bool = False) -> dict[str, ServerConfig]:
    if not file.data:
        return {}
    outer: Keys = () if plugin and "mcpServers" not in file.data else ("mcpServers",)
    entries = file.data.get("mcpServers") if outer else file.data
    if not isinstance(entries, dict):
        at = "mcpServers" if "mcpServers" in file.data else next(iter(file.data))
        message = 'There is no "mcpServers" object at the top. Claude Code finds no servers.'
        rename = 'Rename "servers" to "mcpServers".'
        fix = rename if "servers" in file.data else 'Write {"mcpServers": {"NAME": {...}}}.'
        file.error((at,), "mcp-no-servers-key", message, fix)
        return {}
    servers = {}
    for name, entry in entries.items():
        if fault := _fault(name, entry):
            key, code, cause, fix = fault
            file.error((*outer, name, key), code, f'{cause} Claude Code leaves out the server "{name}".', fix)
        else:
            servers[name] = _server(name, entry, environ, file.line((*outer, name)))
            _note_surprises(file, (*outer, name), entry, environ)
    return servers


def _fault(name: str, entry: Any) -> tuple[str, str, str, str] | None:
    """Why this entry would be left out: the key at fault, a code, the cause and the fix."""
    if name in RESERVED:
        return "", "mcp-reserved-name", "This name is reserved.", "Give the server another name."
    if not isinstance(entry, dict):
        return "", "mcp-wrong-type", "The entry is not an object.", 'Write {"command": "...", "args": [...]}.'
    kind = entry.get("type", "stdio")
    if not isinstance(kind, str) or kind not in TYPES:
        return "type", "mcp-unknown-type", '"type" is not a known one.', f"Use one of: {', '.join(TYPES)}."
    if "url" in entry and "type" not in entry and "command" not in entry:
        return "url", "mcp-url-without-type", 'The entry has a "url" but no "type".', 'Add "type": "http".'
    needed = "command" if kind == "stdio" else "url"
    if not entry.get(needed):
        return needed, "mcp-missing-field", f'A server of type {kind} needs a "{needed}".', f'Add "{needed}".'
    if not isinstance(entry[needed], str):
        return needed, "mcp-wrong-type", f'"{needed}" is not a string.', "Write it as one string, in double quotes."
    if kind == "stdio" and not is_texts(entry.get("args", []), list):
        return "args", "mcp-wrong-type", '"args" is not a list of strings.', 'Write ["first", "second"].'
    key = "env" if kind == "stdio" else "headers"
    if not is_texts(entry.get(key, {}), dict):
        fix = 'Put every value in quotes, numbers too: {"NAME": "8080"}.'
        return key, "mcp-wrong-type", f'"{key}" is not an object of strings.', fix
    if not isinstance(entry.get("timeout", 0.0), float):
        return "timeout", "mcp-wrong-type", '"timeout" is not a number.', "Give milliseconds, without quotes."
    return None


def _server(name: str, entry: dict[str, Any], environ: Mapping[str, str], line: int) -> ServerConfig:
    kind = TYPES[entry.get("type", "stdio")]
    local, remote = (entry, {}) if kind == "stdio" else ({}, entry)
    return ServerConfig(
        name,
        kind,
        command=expand(local.get("command", ""), environ),
        args=tuple(expand(arg, environ) for arg in local.get("args", [])),
        env={key: expand(value, environ) for key, value in local.get("env", {}).items()},
        url=expand(remote.get("url", ""), environ),
        headers={key: expand(value, environ) for key, value in remote.get("headers", {}).items()},
        timeout=entry["timeout"] / 1000 if entry.get("timeout", 0) >= 1000 else None,
        always_load=entry.get("alwaysLoad") is True,
        line=line,
    )


def _note_surprises(file: JsonFile, at: Keys, entry: dict[str, Any], environ: Mapping[str, str]) -> None:
    """The server loads. Report what in its entry will not mean what it seems to."""
    kept = "Claude Code passes it on as literal text."
    for keys, text in _texts(entry, at):
        if keys[len(at)] == "args" and ("-c" in entry["args"] or "-lc" in entry["args"]):
            continue  # A shell will fill in what is left.
        for variable, fallback in (match.groups() for match in VARIABLE.finditer(text)):
            if fallback is not None or variable in environ or variable.startswith("user_config."):
                continue
            if variable == "CLAUDE_PROJECT_DIR":
                message = f"${{{variable}}} is not set yet when this file is read. {kept}"
                file.error(keys, "mcp-bad-variable", message, "Write ${CLAUDE_PROJECT_DIR:-.}, or a relative path.")
            elif re.match("(env|input|config):|workspaceFolder|userHome", variable):
                message = f"This value uses another host's kind of variable. {kept}"
                file.error(keys, "mcp-bad-variable", message, "Write ${NAME}, naming an environment variable.")
            elif variable.isidentifier():
                fix = f"Set it before you start Claude Code, or write ${{{variable}:-fallback}}."
                file.warn(keys, "mcp-unset-variable", f"${{{variable}}} is not set here. {kept}", fix)
        if re.fullmatch(r"(Bearer )?\$[A-Z_][A-Z0-9_]*(/\S*)?", text):
            file.error(keys, "mcp-bad-variable", f"A variable has no braces. {kept}", "Write ${NAME}, not $NAME.")
    if 0 < entry.get("timeout", 0) < 1000:
        message = '"timeout" is in milliseconds here. Claude Code ignores a value under 1000.'
        file.warn((*at, "timeout"), "mcp-timeout-unit", message, "Multiply it by 1000.")
    for key, meant in (("arguments", "args"), ("environment", "env")):
        if key in entry and meant not in entry:
            file.error((*at, key), "mcp-field-misspelt", f'Claude Code ignores "{key}".', f'Write "{meant}".')
    for key, fix in (("cwd", "Write paths relative to the project."), ("disabled", "Delete the entry to turn it off.")):
        if entry.get(key):
            file.warn(
                (*at, key), "mcp-ignored-field", f'Claude Code ignores "{key}" and starts the server anyway.', fix
            )


def _texts(entry: dict[str, Any], at: Keys) -> list[tuple[Keys, str]]:
    """Every string of an entry in which variables are filled in."""
    found: list[tuple[Keys, Any]] = []
    for key in ("command", "args", "env", "url", "headers"):
        value = entry.get(key)
        if isinstance(value, list | dict):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            found += [((*at, key, inner), item) for inner, item in items]
        else:
            found.append(((*at, key), value))
    return [(keys, text) for keys, text in found if isinstance(text, str)]
