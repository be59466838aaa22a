"""Reading a learner's files, which may have been through anything."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cell:
    number: int  # Counting from 1, as a person would.
    id: str
    kind: str
    source: str


def read_cells(data: bytes) -> list[Cell]:
    """The cells that are not blank. Raises ValueError if this is not a notebook."""
    try:
        cells = [
            Cell(n, str(cell.get("id")), cell["cell_type"], "".join(cell["source"]).replace("\r\n", "\n"))
            for n, cell in enumerate(json.loads(data)["cells"], 1)
        ]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it is JSON, but not a list of notebook cells") from None
    return [cell for cell in cells if cell.source.strip()]


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o100)


def readable(text: str) -> str:
    """A file name as text that can be saved. In a locale that cannot spell it, Python leaves it as raw bytes."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
