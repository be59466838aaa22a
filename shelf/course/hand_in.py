"""A learner's work as one zip, without secrets or caches."""

import functools
import getpass
import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from shelf.books.fields import Json
from shelf.bundled import PACKAGE
from shelf.course.files import is_executable, read_cells, readable
from shelf.course.lessons import all_lessons
from shelf.course.workspace import KEPT, shipped_files
from shelf.errors import ShelfError
from shelf.writing import write_whole

OUTBOX = "hand-in"
MAX_FILE, MAX_TOTAL, MAX_FILES = 20 * 2**20, 100 * 2**20, 5000
TOO_MUCH = f"more than {MAX_FILES} files or {MAX_TOTAL // 2**20} MiB"

UNWANTED = {
    "a cache or a tool's own files": "__pycache__ *.pyc .ipynb_checkpoints .*_cache .cache .git .venv venv "
    "site-packages node_modules .shelf .shelf-* .ds_store __macosx thumbs.db",
    "it may hold a secret": ".env .env.* *.env .envrc *.pem *.key *.p12 *.pfx id_rsa* id_ecdsa* id_ed25519* .ssh .aws "
    ".gnupg .netrc .npmrc .pypirc .git-credentials credentials credentials.* .credentials* secrets secrets.json "
    "secrets.toml secrets.y*ml secrets.txt token.txt token.json api?key.txt .claude.json settings.local.json",
    "an archive, which cannot be searched for secrets": "*.zip *.tar *.gz *.tgz *.7z",
}
SETTINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg")
PRIVATE_KEY = re.compile(rb"(?<=PRIVATE KEY-----)[A-Za-z0-9+/=\s\\]{60,}")
BLANK = b"REMOVED-AT-HAND-IN"


@dataclass(frozen=True)
class HandedIn:
    path: Path
    files: list[str]
    left_out: dict[str, str]  # Each name, and why.
    blanked: list[str]  # Files in which something like a key was replaced.


def hand_in(folder: Path, learner: str, output: Path | None = None) -> HandedIn:
    """The zip is named after the learner, because `shelf grade` names each row after its zip."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", learner).strip(" .")
    if not 0 < len(name) <= 60:
        raise ShelfError("Give your name, in 60 characters or fewer, so that your instructor knows whose work it is.")
    if output and output.suffix.lower() != ".zip":
        raise ShelfError(f"The name {output} must end in .zip.")
    path = output or folder / OUTBOX / f"{name}.zip"
    result, packed = HandedIn(path, [], {}, []), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for place in work_in(folder, result.left_out):
            data = (folder / place).read_bytes()
            kind = place.suffix.lower()
            data, blanked = clean_notebook(data) if kind == ".ipynb" else blank_secrets(data, kind in SETTINGS)
            entry = zipfile.ZipInfo(readable(str(place)))
            entry.external_attr = (0o100755 if is_executable(folder / place) else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
            result.files.append(entry.filename)
            if blanked:
                result.blanked.append(entry.filename)
    try:
        write_whole(path, packed.getvalue())
    except UnicodeEncodeError:
        raise ShelfError(f"This machine's locale cannot spell {name!r} in a file name. Use plain letters.") from None
    return result


def login_name() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (OSError, KeyError):
        return ""


def why_unwanted(name: str) -> str | None:
    for reason, patterns in UNWANTED.items():
        if any(fnmatchcase(name.lower(), pattern) for pattern in patterns.split()):
            return reason
    return None


def why_left_out(path: Path, at_top: bool) -> str | None:
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        return "a link or a special file"
    if reason := why_unwanted(path.name):
        return reason
    if not os.access(path, os.R_OK):
        return "it cannot be read"
    if at_top and path.name in (KEPT, OUTBOX):
        return "an earlier copy"
    if at_top and path.name.startswith("."):
        return "hidden settings, which may hold a secret"
    if path.is_dir():
        return "a Python environment" if (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists() else None
    return f"larger than {MAX_FILE // 2**20} MiB" if path.stat().st_size > MAX_FILE else None


def work_in(folder: Path, left_out: dict[str, str]) -> Iterator[PurePosixPath]:
    """The place of each file that counts as work. What does not is noted in `left_out`."""
    waiting, count, size = [PurePosixPath()], 0, 0
    while waiting:
        here = waiting.pop()
        for path in sorted((folder / here).iterdir()):
            if reason := why_left_out(path, at_top=not here.parts):
                left_out[readable(str(here / path.name))] = reason
                continue
            count, size = count + 1, size + path.stat().st_size
            if count > MAX_FILES or size > MAX_TOTAL:
                raise ShelfError(f"The folder holds {TOO_MUCH}. Move out whatever is not course work.")
            if path.is_dir():
                waiting.append(here / path.name)
            else:
                yield here / path.name


def clean_notebook(data: bytes) -> tuple[bytes, bool]:
    """Keep only the cells' text. Marking never reads an output, and an output can show anything."""
    try:
        cells = read_cells(data)
    except ValueError:
        return blank_secrets(data)  # Damaged, but somebody may still be able to read it.
    written: list[Json] = []
    any_blanked = False
    for cell in cells:
        source, blanked = blank_secrets(cell.source.encode("utf-8", "replace"))
        any_blanked |= blanked
        id = f"cell-{cell.number}" if cell.id == "None" else cell.id
        never_run: Json = {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
        written.append({"cell_type": cell.kind, "id": id, "metadata": {}, "source": source.decode(), **never_run})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": written, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode("utf-8"), any_blanked


def blank_secrets(data: bytes, settings: bool = False) -> tuple[bytes, bool]:
    """Replace whatever `shelf check` would call a secret, and every line of a private key."""
    from shelf.check import secrets  # Late, since every lesson's set-up imports this module.

    cleaned = data
    found = {*PRIVATE_KEY.findall(data), *(secret.encode() for _, secret in secrets.find(data, settings))}
    for secret in sorted(found, key=len, reverse=True):
        if secret not in course_text():
            cleaned = cleaned.replace(secret, BLANK)
    return cleaned, cleaned != data


@functools.cache
def course_text() -> bytes:
    """The made-up keys that lessons use are no secret, and an exercise may depend on them."""
    exercises = [exercise for lesson in all_lessons() for exercise in lesson.exercises.values()]
    answers = "\n".join(cell for e in exercises for cell in (e.solution, *e.also_right, *e.wrong.values()))
    data = (path for path in (PACKAGE / "course" / "lessons").rglob("*") if path.is_file())
    return b"\n".join([answers.encode("utf-8"), *(path.read_bytes() for path in [*shipped_files().values(), *data])])
