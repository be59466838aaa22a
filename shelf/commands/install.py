"""`shelf install`: put Shelf's server, skills, subagent and hook into a Claude Code project."""

import argparse

from shelf.agent import install
from shelf.errors import ShelfError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="the project; what it already has is kept")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


def run(args: argparse.Namespace) -> int:
    try:
        plan = install.plan(args.folder)
    except ShelfError as error:
        raise ShelfError(f"{error}\nNothing was changed.") from None
    create, extend = ("Would create", "Would add to") if args.dry_run else ("Created", "Added to")
    lines = [] if plan.project.exists() or args.dry_run else [f"Created the folder {plan.project}"]
    lines += [f"{extend if (plan.project / name).exists() else create} {name}" for name in plan.writes]
    lines += [f"Kept your own version of {what}. For Shelf's, rename yours and run this again." for what in plan.kept]
    if not plan.writes:
        lines.append("Nothing to change.")
    elif not args.dry_run:
        plan.carry_out()
        lines.append(f"Start Claude Code in {plan.project}, and approve the shelf server when it asks.")
        lines.append("Start it in that very folder: from a subfolder, it finds the server but not the hook.")
    print("\n".join(lines))
    return 0
