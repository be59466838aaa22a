"""Writing a file all at once, or not at all."""

import os
import shutil
from pathlib import Path


def write_whole(target: Path, data: bytes, executable: bool = False) -> None:
    """Write beside the target, then rename, so that an interruption cannot leave half a file."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".shelf-partial-{os.urandom(4).hex()}")
    try:
        partial.touch(0o777 if executable else 0o666, exist_ok=False)
        with partial.open("wb") as file:
            if target.exists() and not executable:  # A private file stays private.
                shutil.copymode(target, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
