"""The `%%save PATH` cell magic, for answers that are files."""

import hashlib
import itertools
from pathlib import Path
from typing import Any

SAVED = Path(".shelf", "saved", "v1")  # An empty file, named by its hash, for each text that a cell has saved.


def save(line: str, cell: str) -> None:
    """Write the cell to a file. If the file was edited some other way, that version is kept beside it."""
    if not line.strip():
        print("Nothing was saved. Name the file on the first line, like this: %%save work/server.py")
        return
    path, data = Path(line.strip()), (cell.rstrip("\n") + "\n").encode("utf-8")
    if path.is_file() and (old := path.read_bytes()) != data and not receipt(old).exists():
        names = (path.with_name(f"{path.name}.kept-{n}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"{path.as_posix()} had been edited outside this cell. That version is now {kept.name}")
    for target, content in ((path, data), (receipt(data), b"")):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    print(f"Saved {path.as_posix()}")


def receipt(data: bytes) -> Path:
    return SAVED / hashlib.sha256(data).hexdigest()[:32]


def without_remarks_on_top(lines: list[str]) -> list[str]:
    """IPython knows a cell magic only on the first line. A comment above it should not stop the answer being saved."""
    rest = list(itertools.dropwhile(lambda line: line.lstrip()[:1] in ("#", ""), lines))
    return rest if rest and rest[0].startswith(("%%save", "%%case")) else lines


def add_magic(shell: Any) -> None:
    shell.register_magic_function(save, magic_kind="cell")
    if without_remarks_on_top not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(without_remarks_on_top)
