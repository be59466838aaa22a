"""`shelf check`: lint skills, subagents, hooks and .mcp.json without running them."""

import argparse
import json
import os
import threading

from shelf.check import check
from shelf.terminal import printable
from shelf.views.check import show_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", help="a project, a plugin, a folder of skills or one file")
    parser.add_argument("--spec", action="store_true", help="hold skills to the Agent Skills specification")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    alone = threading.active_count() == 1
    report = check(args.path, args.spec, processes=min(os.cpu_count() or 1, 4) if alone else 1)
    text = json.dumps(report.as_json(), indent=2) if args.json else str(show_report(report))
    print("\n".join(map(printable, text.split("\n"))))
    return 0 if report.ok else 1
