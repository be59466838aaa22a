"""A check gives a verdict whatever the answer does, and progress is never lost."""

import signal
import sys
import threading
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from shelf.course import checking, saving
from shelf.course.exercise import Lesson, describe, expect
from shelf.course.lessons import get_lesson
from shelf.course.progress import Progress


def verdict(source, seconds=8, history=()):
    lesson = Lesson("99-test", "Test", 1)
    lesson.cells = {"ex-double": "def double(n): ...  # TODO"}

    @lesson.exercise("double", title="", goal="", answer="double", hints=[], solution="", wrong={}, seconds=seconds)
    def judge(double):
        expect(double(3), 6, "Twice as much.")

    namespace = {"_ih": history}
    exec(source, namespace)
    return checking.check(lesson, "double", namespace)


def test_a_wrong_answer_shows_what_was_sent_expected_and_got():
    assert verdict("def double(n): return n + 2") == checking.Verdict(
        "not yet", "Twice as much.", {"Sent": "double(3)", "Expected": "6", "Got": "5"}
    )


def test_printing_in_place_of_returning_is_noticed():
    result = verdict("def double(n): print(2 * n)")
    assert "missing `return`" in result.cause and result.facts["Printed"] == "6"


def test_a_none_that_was_meant_is_not_taken_for_a_missing_return():
    def nothing(*_):
        return None

    result = checking.judge(get_lesson("01")["to-line"], nothing)
    assert result.facts["Got"] == "None" and "missing `return`" not in result.cause


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("", "to do", "does not exist yet"),
        ("double = ...", "to do", "TODO"),
        ("def double(n): return 1 / 0", "crashed", "Your code raised ZeroDivisionError"),
        ("def double(n): raise SystemExit(0)", "crashed", "SystemExit"),
        ("def double(n): raise KeyboardInterrupt", "crashed", "KeyboardInterrupt"),
        ("def double(n): return double(n)", "crashed", "RecursionError"),
        ("def double(): return 6", "crashed", "takes 0 positional arguments"),
        ("double = 6", "crashed", "not callable"),
        ("def double(n): return n + n  # TODO", "passed", ""),
    ],
)
def test_every_answer_gets_a_verdict(source, status, words):
    result = verdict(source)
    assert result.status == status and words in result.cause


@pytest.mark.parametrize("broken", ["def double(n)\n    return 2 * n", "import math\ndouble = lambda n: (2 * n"])
def test_an_edit_that_does_not_parse_is_not_judged_by_the_answer_before_it(broken):
    right, check = "def double(n): return 2 * n", "lesson.check('double')"
    result = verdict(right, history=[right, broken, check])
    assert result.status == "crashed" and "did not run" in result.cause and "double" in result.facts["At"]
    assert verdict(right, history=[broken, right, "def doubled(", "double == (", check]).status == "passed"


@pytest.mark.parametrize("body", ["pass", "print('again')"])
def test_an_endless_loop_is_stopped(body, capsys):
    before = set(threading.enumerate())
    result = verdict(f"def double(n):\n while True: {body}", seconds=0.3)
    assert result.status == "crashed" and "Still running" in result.cause
    assert set(threading.enumerate()) <= before and capsys.readouterr().out == ""


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal to one thread")
def test_an_interrupt_stops_the_answer_too(request):
    # A kernel sets this handler for every cell. A test run started in the background ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    before, main = set(threading.enumerate()), threading.get_ident()
    press = f"__import__('signal').pthread_kill({main}, {int(signal.SIGINT)})"
    with pytest.raises(checking.Interrupted):
        verdict(f"import time\ndef double(n):\n time.sleep(0.2)\n {press}\n while True: pass")
    assert set(threading.enumerate()) <= before


def test_a_blocked_answer_does_not_block_the_check():
    assert "Still running" in verdict("import time\ndef double(n): time.sleep(30)", seconds=0.1).cause


def test_two_notebooks_share_progress_and_a_pass_is_kept(tmp_path):
    one, other = Progress(tmp_path), Progress(tmp_path)
    one.record("to-line", "passed")
    other.record("call-by-hand", "passed")
    other.record("to-line", "crashed")
    one.record("kind-of", "not yet")
    one.record("outcome", "to do")
    report = Progress(tmp_path).of(get_lesson("01"))
    assert list(report["exercises"].values()) == ["passed", "passed", "not yet", "to do", "to do", "to do"]
    assert [goal["done"] for goal in report["goals"]] == [True, False, False, False]


def test_progress_in_format_1_is_read(tmp_path):
    (marks := tmp_path / ".shelf/progress/v1").mkdir(parents=True)
    (marks / "outcome.passed").touch()
    assert Progress(tmp_path).status("outcome") == "passed"


def test_save_replaces_its_own_text_and_keeps_an_edit_made_elsewhere(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = Path("work/my file.txt")
    saving.save(" work/my file.txt ", "first")
    saving.save("work/my file.txt", "é")
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == b"\xc3\xa9\n"
    for edit in ("edit 1", "edit 2"):
        path.write_text(edit, encoding="utf-8")
        saving.save("work/my file.txt", "é")
    assert [kept.read_text("utf-8") for kept in sorted(path.parent.glob("*.kept-*"))] == ["edit 1", "edit 2"]
    assert "my file.txt.kept-2" in capsys.readouterr().out


def test_a_comment_above_save_is_passed_over_and_one_below_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell.instance()
    saving.add_magic(shell)
    shell.run_cell("# my second try\n\n%%save a.md\n# Title\n").raise_error()
    assert Path("a.md").read_text("utf-8") == "# Title\n"


def test_a_function_that_a_judge_passes_in_is_shown_by_name():
    assert describe(verdict) == "verdict"
