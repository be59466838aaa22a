"""The `lesson` object that each notebook starts with: checks, hints, solutions and checklists."""

import collections
import functools
import tempfile
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.display import display

from shelf.course import checking, saving
from shelf.course.checking import Verdict
from shelf.course.exercise import Exercise
from shelf.course.lessons import all_lessons, get_lesson
from shelf.course.progress import Progress
from shelf.errors import ShelfError
from shelf.views.checklist import course_checklist, lesson_checklist
from shelf.views.hand_in import HandIn
from shelf.views.html import Card, box, pre, prose, table, tag
from shelf.views.source import coloured_lines, listing

LOOKS = {"to do": ("○", "plain"), "not yet": ("△", "warn"), "crashed": ("✗", "bad"), "passed": ("✓", "good")}


class OpenLesson:
    def __init__(self, number: str) -> None:
        self.shell = get_ipython()
        if self.shell is None:
            raise ShelfError("A lesson runs inside a notebook. Start one with `shelf lab`.")
        saving.add_magic(self.shell)
        self.lesson = get_lesson(number)
        self.progress = Progress(Path.cwd())
        self.hints_seen: collections.Counter[str] = collections.Counter()

    def check(self, name: str) -> Card:
        """Try your answer on several inputs, and say how it went."""
        if name not in self.lesson.exercises:
            return self.no_such(name)
        assert self.shell
        verdict = checking.check(self.lesson, name, self.shell.user_ns)
        try:
            self.progress.record(name, verdict.status)
        except OSError as error:
            verdict.facts["Not saved"] = f"Your checklist could not be updated: {error}"
        return show_verdict(self.lesson[name], verdict)

    def hint(self, name: str) -> Card:
        """Show one more hint each time."""
        if name not in self.lesson.exercises:
            return self.no_such(name)
        self.hints_seen[name] += 1
        hints = self.lesson[name].hints
        lines = [f"Hint {n} of {len(hints)}: {hint}" for n, hint in enumerate(hints[: self.hints_seen[name]], 1)]
        more = len(lines) < len(hints)
        lines.append("Run this cell again for another." if more else f'Last resort: `lesson.solution("{name}")`')
        return Card("\n".join(lines), box(*(tag("div", prose(line)) for line in lines), tone="info"))

    def solution(self, name: str) -> Card:
        """Show one right answer."""
        if name not in self.lesson.exercises:
            return self.no_such(name)
        answer, solution = self.lesson[name].answer, self.lesson[name].solution
        is_python = isinstance(answer, str) or answer.suffix == ".py"
        shown = listing(coloured_lines(solution.rstrip())) if is_python else pre(solution)
        return Card(solution, box(tag("strong", "One right answer"), shown, tone="info"))

    def checklist(self) -> Card:
        return lesson_checklist(self.progress.of(self.lesson))

    def course(self) -> None:
        """Show the checklist of the whole course, and the button for handing work in."""
        display(course_checklist(self.progress.of_all(all_lessons())), HandIn())

    @property
    def scratch(self) -> Path:
        """A folder for demonstrations. It is deleted with the kernel, so keep no work in it."""
        return Path(scratch_folder(self.lesson.number).name).resolve()

    def no_such(self, name: str) -> Card:
        text = f"This lesson has no exercise {name!r}. It has: {', '.join(self.lesson.exercises)}."
        return Card(text, box(text, tone="warn"))


@functools.cache  # Running the set-up cell again must not take the folder away from the cells below it.
def scratch_folder(number: str) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=f"shelf-{number}-", ignore_cleanup_errors=True)


def open_lesson(number: str) -> OpenLesson:
    return OpenLesson(number)


def show_verdict(exercise: Exercise, verdict: Verdict) -> Card:
    mark, tone = LOOKS[verdict.status]
    heading = f"{mark} {verdict.status.capitalize()}: {exercise.title}"
    nudge = "" if verdict.status == "passed" else f'For a hint, run `lesson.hint("{exercise.name}")` in a new cell.'
    facts = [f"{label}: {value}" for label, value in verdict.facts.items()]
    html = box(
        tag("strong", heading),
        tag("div", prose(verdict.cause), style="white-space:pre-wrap"),
        table([], [(tag("strong", label), pre(value)) for label, value in verdict.facts.items()]) if facts else "",
        tag("div", tag("small", prose(nudge))),
        tone=tone,
    )
    return Card("\n".join(line for line in [heading, verdict.cause, *facts, nudge] if line), html)
