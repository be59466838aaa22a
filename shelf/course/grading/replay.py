"""Marks one lesson of one learner, so as to agree with what their notebook showed them.

A notebook is run in no fixed order, so an answer gets several chances, cheapest first:

1. the answer files, as they were handed in;
2. the learner's own cells: the answers, and whatever they added or changed;
3. every cell, since an answer may use a name from a teaching cell;
4. their own cells again, if a name was still missing, since it may be defined further down.

Most right answers need only the first two. When a cell or a check takes the worker down, it is blamed, and
a new worker starts again without it.
"""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from shelf.course.checking import Verdict
from shelf.course.exercise import Exercise, Lesson
from shelf.course.files import Cell
from shelf.course.grading.runner import Limits, Lost, Runner, running
from shelf.course.grading.submissions import edits

LESSON_CALL = re.compile(r"""^lesson\.(\w+)\((?:["']([\w-]+)["'])?\)[ \t]*(?:#.*)?$""", re.M)
FILES, OWN_CELLS, ALL_CELLS, OWN_AGAIN = range(4)  # The chances.
BETTER = ["to do", "crashed", "not yet", "passed"]
GRACE = 10  # Seconds for a worker to stop an answer by itself, before it is killed.


class Replay:
    runner: Runner

    def __init__(self, lesson: Lesson, cells: Sequence[Cell], work: Path, limits: Limits, notes: list[str]) -> None:
        self.lesson, self.cells, self.work, self.limits, self.notes = lesson, cells, work, limits, notes
        self.verdicts = dict.fromkeys(lesson.exercises, Verdict("to do"))
        self.files = [
            n for n, e in lesson.exercises.items() if isinstance(e.answer, Path) and (work / e.answer).exists()
        ]
        shipped = {source: id for id, source in lesson.cells.items()}
        self.own = [cell for cell in cells if shipped.get(cell.source, "ex-").startswith("ex-")]
        self.errors: dict[Cell, str] = {}  # What went wrong with each cell, the last time that it ran.
        self.ran: list[Cell] = []  # In the present worker.
        self.slow: set[Cell] = set()  # These ran out of time once, and now get a second at most.
        self.fatal: set[Cell] = set()  # These took a worker down, and are not run again.
        self.judged: set[tuple[str, object, int]] = set()  # An exercise, a version of its answer, and the chance.
        self.stuck: set[tuple[str, object]] = set()  # Versions whose check took a worker down.
        self.deadline = time.monotonic() + limits.lesson_seconds

    def mark(self) -> dict[str, Verdict]:
        while self.files or edits(self.cells, self.lesson):
            try:
                with running(self.work, self.lesson.number, self.limits) as self.runner:
                    self.give_every_chance()
                break
            except Lost:
                continue
            except TimeoutError:
                self.note(f"marking stopped after {self.limits.lesson_seconds:g} seconds")
                break
        return self.verdicts

    def give_every_chance(self) -> None:
        self.ran.clear()
        for name in self.files:
            self.check(self.lesson[name], FILES)
        if all(verdict.status == "passed" for verdict in self.verdicts.values()):
            return
        self.run(Cell(1, "setup", "code", self.lesson.cells["setup"]))
        self.go_through(self.own, OWN_CELLS)
        if self.troubles():
            self.go_through(self.cells, ALL_CELLS)
        if any("NameError" in trouble for trouble in self.troubles()):
            self.go_through(self.own, OWN_AGAIN)

    def troubles(self) -> list[str]:
        """Whatever went wrong that more cells might put right."""
        left = [v for name, v in self.verdicts.items() if v.status != "passed" and name not in self.files]
        errors = [self.errors.get(cell, "") for cell in self.own if left and cell not in self.slow | self.fatal]
        return [*filter(None, errors), *(verdict.cause for verdict in left if verdict.status != "to do")]

    def go_through(self, chosen: Sequence[Cell], chance: int) -> None:
        """Run the chosen cells. Where the notebook checks an exercise, our own check runs in its place."""
        above, wanted = None, set(chosen)
        for cell in self.cells:
            if cell in wanted and self.run(cell):
                above = cell
            for call, name in LESSON_CALL.findall(cell.source):
                if call == "check" and name in self.lesson.exercises:
                    self.check(self.lesson[name], chance, above)
        for exercise in self.lesson.exercises.values():  # Its check may be gone, or its answer further down.
            if chance != ALL_CELLS or exercise.name not in {name for name, _, when in self.judged if when == chance}:
                self.check(exercise, chance)

    def run(self, cell: Cell) -> bool:
        """Run a cell without its checks and hints. False if that leaves nothing to run."""
        source = cell.source if cell.source.lstrip().startswith("%%") else LESSON_CALL.sub("", cell.source)
        if not source.strip():
            return False
        if cell not in self.fatal:
            seconds = min(1, self.limits.cell_seconds) if cell in self.slow else self.limits.cell_seconds
            try:
                reply = self.runner.ask(self.patience(seconds), run=source, seconds=seconds)
            except Lost as lost:
                self.fatal.add(cell)
                self.blame(cell, str(lost))
                raise
            self.ran.append(cell)
            self.errors[cell] = reply["error"] and f"raised {reply['error']}"
            if reply["slow"]:
                self.slow.add(cell)
                self.blame(cell, f"ran out of time after {self.limits.cell_seconds:g} seconds, and was interrupted")
        return True

    def check(self, exercise: Exercise, chance: int, above: Cell | None = None) -> None:
        name, version = exercise.name, self.version(exercise)
        if name in self.files:  # It came with everything around it, so running more cells will not help it.
            chance = FILES
        if (
            self.verdicts[name].status == "passed"
            or (name, version) in self.stuck
            or (name, version, chance) in self.judged
        ):
            return
        try:
            reply = self.runner.ask(self.patience(exercise.seconds), check=name)
            verdict = Verdict(reply["status"], reply["cause"], reply["facts"])
            if reply["slow"] and verdict.status != "passed":
                self.record(name, verdict)
                raise Lost("ran out of time, and was stopped")  # Its thread may still be spinning.
        except Lost as lost:
            self.stuck.add((name, version))
            self.note(f"the answer to {name} {lost}")
            if self.verdicts[name].status == "to do":
                self.record(name, Verdict("crashed", f"Your answer {lost}."))
            raise
        self.judged.add((name, version, chance))
        if verdict.status == "to do" and above and self.errors.get(above) and self.is_answer(above, exercise):
            verdict = Verdict("crashed", f"The answer cell {self.errors[above]}")
        self.record(name, verdict)

    def version(self, exercise: Exercise) -> object:
        """Something that changes when the answer does, so that the same answer is not judged twice over."""
        if isinstance(exercise.answer, Path):
            answer = self.runner.folder / exercise.answer
            files = [path for path in [answer, *sorted(answer.rglob("*"))] if path.is_file() and path.suffix != ".pyc"]
            return tuple(hash(path.read_bytes()) for path in files)
        return next((cell for cell in reversed(self.ran) if self.is_answer(cell, exercise)), None)

    def is_answer(self, cell: Cell, exercise: Exercise) -> bool:
        name = exercise.answer.as_posix() if isinstance(exercise.answer, Path) else exercise.answer
        return cell.id == f"ex-{exercise.name}" or bool(re.search(rf"\b{re.escape(name)}\b", cell.source))

    def record(self, name: str, verdict: Verdict) -> None:
        self.verdicts[name] = max(verdict, self.verdicts[name], key=lambda verdict: BETTER.index(verdict.status))

    def patience(self, seconds: float) -> float:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        return seconds + min(GRACE, self.limits.cell_seconds)

    def blame(self, cell: Cell, what: str) -> None:
        self.errors[cell] = what
        self.note(f"cell {cell.number} {what}")

    def note(self, what: str) -> None:
        if (note := f"Lesson {self.lesson.number}: {what}.") not in self.notes:
            self.notes.append(note)
