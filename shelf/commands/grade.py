"""`shelf grade`: mark a class's work."""

import argparse
import os
import sys
from pathlib import Path

from tqdm import tqdm

from shelf.course import selection
from shelf.course.grading.marks import as_csv, mark_class
from shelf.course.grading.runner import Limits
from shelf.course.grading.submissions import find_submissions
from shelf.errors import ShelfError
from shelf.terminal import printable
from shelf.views.marks import class_page, learner_page, score
from shelf.writing import write_whole


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def cores() -> int:
    """Only those that we may use: with too many jobs, a right answer could run out of time."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="holds one folder or zip for each learner, named after them")
    add("--csv", type=Path, required=True, metavar="FILE", help="write one row for each learner")
    add("--html", type=Path, metavar="FILE", help="write a heat map, the commonest diagnoses and everyone's feedback")
    add("--feedback", type=Path, metavar="DIR", help="write one page for each learner, to send to them")
    add("--lessons", help=f"the lessons to mark, {selection.HELP}")
    add("--jobs", type=positive, default=min(cores(), 8), help="learners at once (default: %(default)s)")
    add("--seconds", type=positive, default=Limits.cell_seconds, help="time for one cell (default: %(default)s)")
    add("--memory", type=positive, default=Limits.memory_mib, help="MiB for one learner (default: %(default)s)")
    parser.epilog = "This runs your learners' code with your own permissions. See docs/classroom.md."


def run(args: argparse.Namespace) -> int:
    lessons = [lesson for lesson in selection.choose_lessons(args.lessons) if lesson.exercises]
    if not lessons:
        raise ShelfError("Those lessons have no exercises to mark.")
    submissions, others = find_submissions(args.folder)
    refuse_bad_outputs(args)
    for name in others:
        if name not in [path.name for path in (args.csv, args.html) if path]:
            print(f"Skipped {name}: it is neither a folder nor a zip.", file=sys.stderr)

    limits = Limits(cell_seconds=args.seconds, memory_mib=args.memory)
    with tqdm(total=len(submissions) * len(lessons), desc="Marking", unit="notebook") as bar:
        everyone = mark_class(submissions, lessons, limits, args.jobs, bar.update)
    for marks in everyone:
        print(printable(score(marks)), *(f"    {printable(note)}" for note in marks.notes), sep="\n")

    pages = {args.csv: as_csv(everyone, lessons)}
    if args.html:
        pages[args.html] = class_page(everyone, lessons)
    for marks in everyone if args.feedback else []:
        pages[args.feedback / f"{submissions[marks.learner].name}.html"] = learner_page(marks, lessons)
    for path, text in pages.items():
        write_whole(path, text.encode("utf-8", "backslashreplace"))
    print("Wrote", ", ".join(str(path) for path in (args.csv, args.html, args.feedback) if path))
    return 0


def refuse_bad_outputs(args: argparse.Namespace) -> None:
    """Find out now, and not after ten minutes of marking."""
    files = [path for path in (args.csv, args.html) if path]
    if len({path.resolve() for path in files}) < len(files):
        raise ShelfError("--csv and --html name the same file. Give each its own.")
    if args.feedback and args.feedback.resolve().is_relative_to(args.folder.resolve()):
        raise ShelfError(f"Put --feedback outside {args.folder}, or it would be taken for a learner's work.")
    for path in files:
        if path.is_dir() or path.suffix.lower() in (".zip", ".ipynb"):
            raise ShelfError(f"{path} is a folder or somebody's work. Name a file, such as marks.csv or marks.html.")
    for folder in [path.parent for path in files] + ([args.feedback] if args.feedback else []):
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise ShelfError(f"Nothing can be saved in {folder}. Name a place that you may write to.")
