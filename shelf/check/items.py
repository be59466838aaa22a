"""One thing to check: a file, what kind it is, and whose it is."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shelf.agent import frontmatter

Kind = Literal["skill", "subagent", "command", "hook file", "server file", "manifest", "memory file", "misplaced file"]


@dataclass(frozen=True)
class Owner:
    """The project or plugin that a file belongs to."""

    root: Path
    plugin: bool = False


@dataclass(frozen=True)
class Item:
    kind: Kind
    path: Path
    owner: Owner | None = None
    alone: bool = False  # For a skill: its folder is known to hold nothing else.

    @property
    def in_plugin(self) -> bool:
        return self.owner is not None and self.owner.plugin


def contents(path: str | Path) -> bytes:
    """The bytes of an ordinary file of a sensible size, and otherwise none."""
    try:
        facts = os.stat(path)
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= frontmatter.MAX_BYTES:
            with open(path, "rb", buffering=0) as file:
                return file.read()
    except OSError:
        pass
    return b""
