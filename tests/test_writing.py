import os

import pytest

from shelf.writing import write_whole


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_a_private_file_stays_private(tmp_path):
    marks = tmp_path / "marks.csv"
    marks.touch(0o600)
    write_whole(marks, b"new")
    assert (marks.read_bytes(), marks.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    marks = tmp_path / "marks.csv"
    marks.write_bytes(b"old")
    with pytest.raises(TypeError):
        write_whole(marks, "not bytes")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("marks.csv", b"old")]
