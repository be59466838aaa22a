"""The capstone's rubric, on a whole desk. The proofs in test_exercises.py try the pieces one at a time."""

import pytest

from shelf.course.capstone.desk import OURS, PIECES, install, pieces_in
from shelf.course.capstone.rubric import RUBRIC, mark
from shelf.errors import ShelfError


def shortfalls(folder, **changed):
    for name, data in {**OURS, **changed}.items():
        (folder / PIECES[name].written_as).write_bytes(data)
    rows = mark(folder)
    assert len(rows) == len(RUBRIC)
    return [(piece, result) for piece, _, result in rows if result != "✓ Passed"]


def test_a_finished_desk_meets_every_criterion_as_windows_would_save_it(tmp_path):
    saved = {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in OURS.items()}
    assert shortfalls(tmp_path, **saved) == []


def test_a_hook_that_does_not_block_fails_its_own_row_and_the_whole_complaint(tmp_path):
    failed = shortfalls(tmp_path, hook=b"pass")
    assert [piece for piece, _ in failed] == ["hook", "all four"] and "The money went out" in failed[0][1]


def test_a_wordy_desk_goes_over_budget_and_a_misspelt_field_is_found(tmp_path):
    wordy = OURS["subagent"].replace(b"late or missing.", b"very " * 300 + b"late.")
    misspelt = OURS["skill"].replace(b"name: refunds", b"name: refunds\nuser_invocable: false")
    (_, budget), (_, checked) = shortfalls(tmp_path, subagent=wordy, skill=misspelt)
    assert "Shorten" in budget and "user-invocable" in checked


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [(b"Read, Grep", b"Read, NotebookEdit", "`NotebookEdit`"), (b"name:", b"nom:", "cannot load")],
)
def test_a_subagent_is_not_called_harmless_just_because_our_host_gave_it_nothing(old, new, said, tmp_path):
    failed = shortfalls(tmp_path, subagent=OURS["subagent"].replace(old, new))
    assert [piece for piece, result in failed if said in result] == ["subagent"]


def test_a_server_that_crashes_is_reported_once(tmp_path):
    first, *rest = shortfalls(tmp_path, server=b"import nothing_of_the_kind")
    assert "nothing_of_the_kind" in first[1] and {result for _, result in rest} == {"○ Waiting for the server to start"}


def test_installing_twice_keeps_the_first_desk(tmp_path):
    install(OURS, tmp_path)
    with pytest.raises(ShelfError, match="already there"):
        install({**OURS, "hook": b"pass"}, tmp_path)
    assert (tmp_path / PIECES["hook"].installed_as).read_bytes() == OURS["hook"]
    with pytest.raises(ShelfError, match="Run the cell"):
        pieces_in(tmp_path)
