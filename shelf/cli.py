"""The `shelf` command. It exits 0 when all is well, 1 when it found faults, 2 when it could not run."""

import argparse
import importlib
import io
import os
import sys

from shelf import __version__
from shelf.errors import ShelfError

COMMANDS = {
    "lab": "open the workbook in JupyterLab",
    "init": "copy the lessons and skills into a working folder",
    "progress": "show your checklist",
    "doctor": "check the set-up and say how to fix it",
    "serve": "run the Shelf MCP server",
    "probe": "test an MCP server and explain each fault",
    "tap": "record the traffic between a host and a server",
    "check": "lint skills, subagents, hooks and .mcp.json without running them",
    "install": "put Shelf's server, skills, hook and subagent into a project",
    "model": "serve a small open model on this machine",
    "hand-in": "zip your work for marking",
    "grade": "mark a class's work",
    "export": "write the lessons as an nbgrader course",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    parser = argparse.ArgumentParser(prog="shelf", description="Shelf Workbook: extending AI agents.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:  # Importing only the chosen command keeps `shelf serve` quick to start.
            module = importlib.import_module(f"shelf.commands.{name.replace('-', '_')}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args, unknown = parser.parse_known_args(argv)
    if "passed_on" in args:  # A command that starts another program may hand it the options that are not ours.
        args.passed_on = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        code = int(args.run(args))
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # The reader, such as `head`, has had enough. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (ShelfError, OSError) as error:
        print(f"shelf {argv[0]}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
