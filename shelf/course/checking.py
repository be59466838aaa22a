"""Runs a judge on a learner's answer. Whatever the answer does, the result is a verdict."""

import ast
import contextlib
import ctypes
import functools
import inspect
import io
import re
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from shelf.course.exercise import Exercise, Lesson, NotYet, ToDo, describe
from shelf.errors import ShelfError

Status = Literal["to do", "not yet", "crashed", "passed"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    cause: str = ""
    facts: dict[str, str] = field(default_factory=dict)


class Interrupted(KeyboardInterrupt):
    """It still stops Run All, as any interrupt does."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return ["You stopped the check. If it seemed stuck, look in your answer for a loop or a wait that never ends."]


def check(lesson: Lesson, name: str, namespace: Mapping[str, Any]) -> Verdict:
    """Judge the answer that the cell `ex-<name>` has left in `namespace`, or in the current folder."""
    exercise = lesson[name]
    answer: Any
    if isinstance(exercise.answer, Path):
        answer, place = exercise.answer.absolute(), exercise.answer.as_posix()
        missing = not answer.exists()
    else:
        answer, place = namespace.get(exercise.answer), exercise.answer
        missing = place not in namespace
        if slip := last_syntax_error(place, namespace.get("_ih", [])):  # IPython's list of the cells that were run.
            cause = f"Your answer cell did not run: {slip.msg}, at line {slip.lineno}. Mend it, and run it again."
            return Verdict("crashed", cause, {"At": slip.text.strip()} if slip.text else {})
    if missing:
        return Verdict("to do", f"`{place}` does not exist yet. Run the answer cell above, then this one.")
    if untouched(answer, lesson.cells[f"ex-{name}"]):
        return Verdict("to do", "Fill in the part marked TODO above, run that cell, then run this one.")
    return judge(exercise, answer)


def last_syntax_error(name: str, cells: Sequence[str]) -> SyntaxError | None:
    """A cell that does not parse defines nothing, so the kernel still holds the answer from before the edit."""
    defines = re.compile(rf"^(?:(?:async +)?def +{name}\b|{name} *=(?!=))", re.MULTILINE)
    try:
        ast.parse(next(filter(defines.search, reversed(cells)), ""))
    except SyntaxError as error:
        return error
    return None


def untouched(answer: Any, stub: str) -> bool:
    if isinstance(answer, dict | list | tuple):
        values = answer.values() if isinstance(answer, dict) else answer
        return any(value is ... for value in values)
    text = as_written(answer)
    return answer is ... or ("TODO" in text and text.strip() in stub)


def as_written(answer: Any) -> str:
    """The text of an answer that is a file, a function or a string."""
    with contextlib.suppress(OSError, TypeError, ValueError):
        if isinstance(answer, Path):
            return answer.read_text(encoding="utf-8")
        if inspect.isfunction(answer):
            return inspect.getsource(answer)
    return answer if isinstance(answer, str) else ""


def judge(exercise: Exercise, answer: Any) -> Verdict:
    """Run the judge in a thread, so that an answer which never finishes can be stopped."""
    last_call: dict[str, str] = {}
    verdicts: list[Verdict] = []
    done = threading.Event()  # Not `join`: once that is interrupted, Python 3.11 takes a running thread for dead.
    if inspect.isfunction(answer) and not inspect.iscoroutinefunction(answer):
        answer = recording(answer, last_call)

    def work() -> None:
        try:
            exercise.judge(answer)
            verdicts.append(Verdict("passed"))
        except BaseException as error:  # Even sys.exit() in an answer is only a crash.
            verdicts.append(verdict_on(error, last_call, means_none="return None" in as_written(answer)))
        done.set()

    thread = threading.Thread(target=work, daemon=True)
    printed = Tail()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        thread.start()
        try:
            if finished := done.wait(exercise.seconds):
                thread.join()
        except KeyboardInterrupt:
            raise Interrupted from None
        finally:
            stop(thread)
    if finished:
        verdict = verdicts[0]
    else:
        cause = f"Still running after {exercise.seconds:g} seconds. Look for a loop or a wait that never ends."
        verdict = Verdict("crashed", cause, {"Sent": last_call["Sent"]} if last_call else {})
    if printed.text.strip() and verdict.status != "passed":
        verdict.facts["Printed"] = printed.text.strip()
    return verdict


def verdict_on(error: BaseException, last_call: dict[str, str], means_none: bool = False) -> Verdict:
    while isinstance(error, BaseExceptionGroup):  # The SDK wraps whatever is raised inside `async with`.
        error = error.exceptions[0]
    sent = {"Sent": last_call["Sent"]} if last_call else {}
    if isinstance(error, ToDo):
        return Verdict("to do", str(error))
    if isinstance(error, NotYet):
        facts = sent | error.facts
        if "Got" in last_call:
            facts.setdefault("Got", last_call["Got"])
        cause = str(error)
        if facts.get("Got") == last_call.get("Got") == "None" and not means_none:
            cause += " Your function gave None, which is also what a missing `return` gives."
        return Verdict("not yet", cause, facts)
    if isinstance(error, ShelfError):
        return Verdict("crashed", str(error), sent)
    # Code typed in a cell has no module file of its own, which tells the learner's frames from ours.
    theirs = [
        traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if "__file__" not in frame.f_globals
    ]
    problem = f"{type(error).__name__}: {error}"[:700]
    if not theirs:
        cause = f"The check could not use your answer ({problem}). Compare its shape with the task."
        return Verdict("crashed", cause, dict(last_call))
    return Verdict("crashed", f"Your code raised {problem}", sent | {"At": theirs[-1].line or theirs[-1].name})


def recording(function: Callable[..., Any], last_call: dict[str, str]) -> Callable[..., Any]:
    """Note each call of the learner's function, so that a verdict can show the one that went wrong."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        shown = [*map(describe, args), *(f"{key}={describe(value)}" for key, value in kwargs.items())]
        last_call.clear()
        last_call["Sent"] = f"{function.__name__}({', '.join(shown)})"
        result = function(*args, **kwargs)
        last_call["Got"] = describe(result)
        return result

    return wrapper


def stop(thread: threading.Thread) -> None:
    """Raise SystemExit inside the thread. One that is blocked in a system call gets it on waking."""
    for patience in [1.5] + [0.002] * 200:  # Time to clean up; then again and again, to get past a bare `except:`.
        if thread.is_alive() and thread.ident:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
            thread.join(patience)


class Tail(io.StringIO):
    """Keeps only the end of what is printed, since an endless loop may be doing the printing."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-700:]
        return len(text)
