"""`shelf tap`: record the traffic between a host and a stdio server."""

import argparse
from pathlib import Path

from shelf.errors import ShelfError
from shelf.terminal import printable
from shelf.wire.tap import tap
from shelf.wire.tap_log import LogWriter, read_log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "shelf tap --log FILE -- COMMAND...\n       shelf tap --show FILE"
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--log", type=Path, metavar="FILE", help="add the traffic to this log")
    mode.add_argument("--show", type=Path, metavar="FILE", help="print a log, one line a message")
    parser.add_argument("command", nargs="*", help="the server's own command")


def run(args: argparse.Namespace) -> int:
    if args.show:
        from shelf.views.transcript import show_transcript  # A host should not wait for this to load.

        for line in show_transcript(read_log(args.show)).text.split("\n"):
            print(printable(line))
        return 0
    if not args.command:
        raise ShelfError("Put the server's command after `--`, as in: shelf tap --log traffic.jsonl -- shelf serve")
    return tap(args.command, LogWriter(args.log))
