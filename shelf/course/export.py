"""The lessons as an nbgrader assignment.

Only the check cells change: each becomes a locked test, worth one point, that raises unless our own check
passes. Answer cells stay ordinary cells, because nbgrader would replace their stubs with one of its own.
"""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from shelf.course.exercise import Lesson
from shelf.course.files import is_executable
from shelf.course.workspace import shipped_files
from shelf.errors import ShelfError
from shelf.writing import write_whole

TEST = 'from shelf.views.graded import require\n\nrequire("{lesson}", "{name}")'
CONFIG = b"""c = get_config()
c.CourseDirectory.course_id = "shelf-workbook"
"""


def export(course: Path, assignment: str, lessons: Sequence[Lesson]) -> Path:
    """Add an assignment to a course, new or old. Nothing that is there is changed."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,59}", assignment, re.ASCII):
        raise ShelfError(f"{assignment!r} cannot name an assignment. Use letters, digits, - and _.")
    target = course / "source" / assignment
    if target.exists():
        raise ShelfError(f"{target} exists already. Move it away, or choose another name with --assignment.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".shelf-partial-", dir=course) as temporary:
        draft = Path(temporary, assignment)
        for lesson in lessons:
            write_whole(draft / lesson.notebook.name, graded_notebook(lesson))
        for name, source in shipped_files().items():
            if name.startswith("skills/"):
                write_whole(draft / name, source.read_bytes(), is_executable(source))
        draft.rename(target)
    if not (course / "nbgrader_config.py").exists():
        write_whole(course / "nbgrader_config.py", CONFIG)
    return target


def graded_notebook(lesson: Lesson) -> bytes:
    notebook = json.loads(lesson.notebook.read_bytes())
    checks = {f'lesson.check("{name}")': name for name in lesson.exercises}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
            if name := checks.pop("".join(cell["source"]), None):
                cell["source"] = TEST.format(lesson=lesson.number, name=name)
                marking = {"grade": True, "grade_id": name, "points": 1, "locked": True}
                cell["metadata"]["nbgrader"] = marking | {"solution": False, "task": False, "schema_version": 3}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode("utf-8")
