"""A learner's working folder: their own copy of the lessons and the skills."""

import contextlib
import hashlib
import itertools
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from shelf.bundled import NOTEBOOKS, SKILLS
from shelf.course.exercise import Lesson
from shelf.course.files import is_executable, read_cells
from shelf.course.progress import Progress
from shelf.errors import ShelfError
from shelf.writing import write_whole

FIRST_LESSON = "00-start-here.ipynb"
KEPT = "kept"  # Where a lesson goes when it is reset.
MANIFEST = Path(".shelf", "manifest.json")  # The fingerprint of each file as it was handed out.
MANIFEST_VERSION = 1


def default_folder() -> Path:
    return Path() if is_working_folder(Path()) else Path("workbook")


def is_working_folder(folder: Path) -> bool:
    return (folder / ".shelf").is_dir() or (folder / FIRST_LESSON).is_file()


def existing_folder(folder: Path | None) -> Path:
    folder = folder or default_folder()
    if not is_working_folder(folder):
        raise ShelfError(f"{folder} is not a working folder. Name yours, or make one with `shelf init DIR`.")
    return folder


def shipped_files() -> dict[str, Path]:
    """Each file of the course, by its place in a working folder."""
    files = {path.name: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    for path in sorted(SKILLS.rglob("*")):
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.relative_to(SKILLS).parts):
            files[f"skills/{path.relative_to(SKILLS).as_posix()}"] = path
    return files


@dataclass
class Update:
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Edited, and the course has nothing newer.
    behind: list[str] = field(default_factory=list)  # Edited, and the course has changed since.


def init(folder: Path) -> Update:
    """Add what is missing, and refresh what is exactly as it was handed out. Anything else is the learner's."""
    refuse_unsuitable(folder)
    before = read_manifest(folder)
    manifest, update = dict(before), Update()
    try:
        for name, source in shipped_files().items():
            target, newest = folder / name, fingerprint(source)
            if not os.path.lexists(target):
                write_whole(target, source.read_bytes(), is_executable(source))
                update.added.append(name)
            elif (theirs := fingerprint(target)) != newest:
                if theirs is None or theirs != before.get(name) or target.is_symlink():
                    (update.kept if before.get(name, newest) == newest else update.behind).append(name)
                    continue
                write_whole(target, source.read_bytes(), is_executable(source))
                update.refreshed.append(name)
            manifest[name] = newest
    finally:
        if manifest != before:
            text = json.dumps({"version": MANIFEST_VERSION, "files": manifest}, indent=1)
            write_whole(folder / MANIFEST, text.encode("utf-8"))
    return update


def refuse_unsuitable(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise ShelfError(f"{folder} is a file. Name a folder, new or old, for your copy of the lessons.")
    if folder.resolve() == NOTEBOOKS.resolve():
        raise ShelfError(f"{folder} holds the course's own notebooks. Name another folder for your copy.")


def fingerprint(path: Path) -> str | None:
    """Opening or running a notebook changes its file, so only what its cells say is counted."""
    try:
        data = path.read_bytes().replace(b"\r\n", b"\n")
        if path.suffix == ".ipynb":
            data = json.dumps([(cell.kind, cell.source) for cell in read_cells(data)]).encode("utf-8")
    except (OSError, ValueError):
        return None
    return hashlib.sha256(data).hexdigest()


def read_manifest(folder: Path) -> dict[str, str | None]:
    """A lost or damaged manifest vouches for no file, so then every file that differs is kept."""
    with contextlib.suppress(FileNotFoundError, ValueError, RecursionError):
        match json.loads((folder / MANIFEST).read_bytes()):
            case {"version": int(version)} if version > MANIFEST_VERSION:
                raise ShelfError(f"{folder} was made by a newer workbook. Update this one, then try again.")
            case {"version": 1, "files": dict(files)}:
                return files
    return {}


def reset(folder: Path, lesson: Lesson) -> Path | None:
    """Move a lesson's notebook, answer files and ticks to a new folder, which is returned. `init` does the rest."""
    refuse_unsuitable(folder)
    read_manifest(folder)  # If `init` is going to refuse this folder, move nothing.
    moves = {folder / name: Path(name) for name in (lesson.notebook.name, f"work/{lesson.number}")}
    for exercise in lesson.exercises:
        for mark in Progress(folder).marks.glob(f"{exercise}.*"):
            moves[mark] = Path(".shelf", "progress", mark.parent.name, mark.name)
    moves = {old: new for old, new in moves.items() if os.path.lexists(old)}
    places = (folder / KEPT / f"{lesson.number}-{n}" for n in itertools.count(1))
    kept = next(place for place in places if not os.path.lexists(place))
    for old, new in moves.items():
        (kept / new).parent.mkdir(parents=True, exist_ok=True)
        old.rename(kept / new)
    return kept if moves else None
