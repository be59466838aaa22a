"""`shelf probe`: test an MCP server and explain each fault."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from shelf.agent.server_config import read_servers
from shelf.errors import ShelfError
from shelf.findings import errors
from shelf.server.jsonrpc import from_json
from shelf.terminal import printable
from shelf.views.probe import show_probe
from shelf.wire.probe import TIMEOUT, probe, probe_url
from shelf.wire.probe.report import Report
from shelf.wire.probe.steps import Call

MAX_TIMEOUT = 3600
WRAPPED = "The above exception was the direct cause"  # The SDK logs a tool's traceback, then this, then its own.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "shelf probe [options] (-- COMMAND... | URL | NAME)"
    parser.epilog = "It starts the server, but calls no tool unless you name one with --call."
    add = parser.add_argument
    add("target", nargs="+", help="a stdio server's command, an http(s) URL, or a server's name in .mcp.json")
    add("--call", nargs=2, action="append", default=[], metavar=("TOOL", "JSON"), help="really call this tool, once")
    add("--era", choices=["both", "legacy", "modern"], default="both", help="insist on one era (default: try both)")
    add("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help=f"for each reply (default: {TIMEOUT:g})")
    add("--token-env", metavar="VARIABLE", help="send this environment variable's value as a bearer token")
    add("--config", type=Path, metavar="FILE", help="where to look NAME up (default: .mcp.json)")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if not 0 < args.timeout <= MAX_TIMEOUT:
        raise ShelfError(f"--timeout must be more than 0 and at most {MAX_TIMEOUT} seconds.")
    options = {"timeout": args.timeout, "era": args.era, "calls": [a_call(*call) for call in args.call]}
    first = args.target[0]
    if first.lower().startswith(("http://", "https://")):
        report = probe_url(first, headers=bearer(args.token_env), **options)
    elif len(args.target) > 1 or os.path.dirname(first) or "--" in sys.argv:  # argparse does not say if it saw `--`.
        report = probe(args.target, **options)
    else:
        report = probe_by_name(first, args.config or Path(".mcp.json"), bearer(args.token_env), options)
    if args.json:
        print(json.dumps(report.as_json(), indent=2))
    else:
        print(show_probe(report))
        if not report.finished:
            print_end("Its stderr ends with:", report.stderr)
        elif any(finding.code == "hidden-error" for finding in report.findings):
            print_end("From its stderr:", report.stderr.rsplit(WRAPPED, 1)[0])
    return report.exit_code


def print_end(title: str, stderr: str) -> None:
    if stderr.strip():
        print(title, *map(printable, stderr.rstrip().splitlines()[-15:]), sep="\n    ")


def a_call(tool: str, text: str) -> Call:
    try:
        if isinstance(arguments := from_json(text), dict):
            return tool, arguments
    except (ValueError, RecursionError):
        pass
    raise ShelfError(f"""The arguments for {tool} must be one JSON object, such as '{{"title": "Emma"}}' or '{{}}'.""")


def bearer(variable: str | None) -> dict[str, str]:
    if variable is None:
        return {}
    if not (token := os.environ.get(variable, "").strip()):  # Not quoted, in case it is the token itself.
        raise ShelfError("--token-env takes the name of an environment variable, and that one is not set.")
    return {"Authorization": f"Bearer {token}"}


def probe_by_name(name: str, config: Path, headers: dict[str, str], options: dict[str, Any]) -> Report:
    """Start or reach the server as its entry says, from the folder that holds the file."""
    servers, findings = read_servers(config)
    if name not in servers:
        offered = (
            f"It has {', '.join(servers) or 'none that a host would load'}." if config.exists() else "No such file."
        )
        advice = f"{config} has no server named {name!r}. {offered} To probe a command, put `--` before it."
        raise ShelfError("\n".join([advice, *map(str, errors(findings))]))
    server, project = servers[name], config.absolute().parent
    if server.type == "http":
        own = {key: value for key, value in server.headers.items() if not headers or key.lower() != "authorization"}
        return probe_url(server.url, headers=own | headers, **options)
    if server.type != "stdio":
        raise ShelfError(f"{name} has the type {server.type}. The probe speaks only stdio and Streamable HTTP.")
    env = {"CLAUDE_PROJECT_DIR": str(project), **server.env}
    return probe([server.command, *server.args], env=env, cwd=project, **options)
