"""Guards against the ways in which nbval can pass without having checked, and the shape of a lesson."""

import copy
import json
import re

import nbformat
import pytest

from shelf.bundled import NOTEBOOKS, ROOT
from shelf.course.lessons import all_lessons
from tools.refresh_outputs import fold_predictions

LESSONS = all_lessons()
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: f"l{lesson.number}")


def cells_of(lesson, kind=None):
    notebook = nbformat.read(lesson.notebook, as_version=4)
    return [cell for cell in notebook.cells if kind in (None, cell.cell_type)]


def test_every_notebook_is_a_lesson():
    assert sorted(NOTEBOOKS.glob("*.ipynb")) == [lesson.notebook for lesson in LESSONS]


def test_nbval_is_strict(pytestconfig):
    options = pytestconfig.option
    assert options.nbval and not options.nbval_lax and options.nbval_current_env
    assert options.nbval_cell_timeout <= 120
    assert re.findall(r"^regex: (.*)", (ROOT / options.nbval_sanitize_with).read_text("utf-8"), re.M) == [r"\r\n"]


@each_lesson
def test_every_cell_was_run_in_order_and_will_be_compared(lesson):
    cells = cells_of(lesson, "code")
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert not re.search("NBVAL_|PYTEST_VALIDATE_IGNORE", cell.source), cell.id
        assert not cell.metadata.get("tags"), cell.id


@each_lesson
def test_saved_outputs_hold_no_errors_and_carry_their_facts_as_text(lesson):
    for cell in cells_of(lesson, "code"):
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.id
            if output.get("data"):
                assert not re.match(r"<[\w.]+( object)?( at 0x\w+)?>$", output.data["text/plain"]), cell.id
                assert "application/vnd.jupyter.widget-view+json" not in output.data, cell.id


@each_lesson
def test_no_cell_uses_what_nbval_cannot_follow_or_windows_cannot_run(lesson):
    for cell in cells_of(lesson, "code"):
        if not cell.source.startswith("%%save"):
            risky = r"\bOutput\(|\binteract\b|clear_output|display_id|asyncio\.run\(|^\s*!|^%%(bash|sh)"
            assert not re.search(risky, cell.source, re.M), cell.id
            # An assertion that fails inside `async with` is printed, not raised.
            assert not re.search(r"^async with .*\n((    .*)?\n)*? +assert ", cell.source, re.M), cell.id


@each_lesson
def test_no_machine_path_was_saved(lesson):
    text = json.dumps([cell.outputs for cell in cells_of(lesson, "code")])
    assert not re.findall(r"/tmp/\S*|/root/\S*|site-packages|\.venv/bin|" + re.escape(f"{ROOT}/"), text)


@each_lesson
def test_a_lesson_has_the_common_shape(lesson):
    cells = cells_of(lesson)
    code = cells_of(lesson, "code")
    assert cells[0].source.startswith(f"# {lesson.number} · {lesson.title}\n")
    assert f"{lesson.minutes} minutes" in cells[0].source
    assert code[0].id == "setup" and f'lesson = open_lesson("{lesson.number}")' in code[0].source
    assert code[-1].source in ("lesson.checklist()", "lesson.course()")
    assert any("## Key points" in cell.source for cell in cells)
    diagrams = [cell.source for cell in cells if "```mermaid" in cell.source]
    assert diagrams and all("accDescr" in diagram for diagram in diagrams)


def test_only_the_results_between_a_predict_and_the_next_text_are_folded():
    def code(*texts, **metadata):
        outputs = [nbformat.v4.new_output("stream", text=text) for text in texts]
        return nbformat.v4.new_code_cell(outputs=outputs, metadata=metadata)

    text = nbformat.v4.new_markdown_cell
    cells = [text("**Predict:** what?"), code(), code("42"), code("43"), text("Quite."), code("44", collapsed=True)]
    fold_predictions(cells)
    assert [n for n, cell in enumerate(cells) if cell.metadata] == [2, 3]
    assert [output.get("text") for output in cells[2].outputs] == [None, "42"]


@each_lesson
def test_the_saved_folds_follow_the_text(lesson):
    saved = cells_of(lesson)
    fresh = copy.deepcopy(saved)
    for cell in fresh:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    fold_predictions(fresh)
    assert fresh == saved, f"Run tools/refresh_outputs.py {lesson.number}"


@each_lesson
def test_each_stub_has_its_check_right_under_it(lesson):
    cells = cells_of(lesson)
    stubs = {cell.id[3:]: cells[n + 1].source for n, cell in enumerate(cells) if cell.id.startswith("ex-")}
    assert list(stubs.items()) == [(name, f'lesson.check("{name}")') for name in lesson.exercises]
