"""Give each file to its reader, and gather the findings into a report."""

import functools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shelf.agent import frontmatter
from shelf.agent.skill import CLUTTER
from shelf.agent.skillcheck import check_document
from shelf.check import misplaced, secrets
from shelf.check.items import Item, contents
from shelf.check.sharing import in_parallel
from shelf.check.walk import walk
from shelf.errors import ShelfError
from shelf.findings import Finding, errors

if TYPE_CHECKING:
    from shelf.check.wiring import Wiring

SKILLS_A_PROCESS = 100  # With fewer, another process costs more than it saves.


@dataclass(frozen=True)
class Report:
    findings: list[Finding]  # Files are named from the folder that was checked.
    checked: dict[str, int]  # How many of each kind of thing were read.

    @property
    def ok(self) -> bool:
        return not errors(self.findings)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "checked": self.checked, "findings": [finding.as_json() for finding in self.findings]}


def check(path: str | Path, spec: bool = False, processes: int = 1) -> Report:
    """Check a project, a plugin, a folder of skills or one file. `spec` holds skills to the open specification.

    Only a program with no other threads may ask for more `processes`. They are used when there are many skills.
    """
    target = Path(os.path.abspath(path))
    if not os.path.exists(target):
        why = "is a link that leads nowhere, or round in a loop" if os.path.islink(target) else "does not exist"
        raise ShelfError(f"{path} {why}. Name a project, a plugin, a folder of skills or one file.")
    found, around = walk(target)
    items = list({(item.kind, item.path): item for item in found.items}.values())
    if not items:
        raise ShelfError(
            f"There is nothing to check in {path}: no SKILL.md, .claude folder, .mcp.json, subagent or plugin."
        )
    results = in_parallel(lambda share: Checker(around, spec).result(share), shares_of(items, processes))
    findings = found.findings + [finding for findings, _ in results for finding in findings]
    to_hide = {secret for _, seen in results for secret in seen}
    base = target if target.is_dir() else target.parent
    named = {replace(finding, file=name_from(base, finding.file or "")) for finding in findings}
    ordered = sorted(named, key=lambda finding: (finding.file, finding.line or 0, finding.code, finding.message))
    return Report(secrets.hide(ordered, to_hide), dict(Counter(item.kind for item in items)))


def shares_of(items: list[Item], processes: int) -> list[list[Item]]:
    """Each skill can be checked by itself. All else stays together, in the first share."""
    skills = [item for item in items if item.kind == "skill"]
    count = max(1, min(processes, len(skills) // SKILLS_A_PROCESS))
    shares = [skills[n::count] for n in range(count)]
    shares[0] += [item for item in items if item.kind != "skill"]
    return shares


def name_from(base: Path, file: str) -> str:
    try:
        return os.path.relpath(file, base).replace(os.sep, "/")
    except ValueError:  # On Windows, it is on another drive.
        return file


class Checker:
    def __init__(self, around: list[Item], spec: bool) -> None:
        self.around, self.spec = around, spec
        self.secrets: set[str] = set()

    @functools.cached_property
    def wiring(self) -> "Wiring":
        from shelf.check.wiring import Wiring  # Plain skills need none of it, and it takes a while to import.

        return Wiring(self.around)

    def result(self, items: list[Item]) -> tuple[list[Finding], set[str]]:
        return list(self.read_all(items)), self.secrets

    def read_all(self, items: list[Item]) -> Iterator[Finding]:
        for item in items:
            data = contents(item.path)
            yield from self.secrets_in(str(item.path), data, settings=item.path.suffix == ".json")
            if item.kind in ("skill", "command"):
                yield from self.in_skill(item, data)
            else:
                yield from self.wiring.read(item)
        for script in self.wiring.scripts if "wiring" in vars(self) else ():
            yield from self.secrets_in(str(script), contents(script))

    def in_skill(self, item: Item, data: bytes) -> Iterator[Finding]:
        """A file in `commands` is a skill with no folder, to which the specification does not apply."""
        document = frontmatter.parse(data, str(item.path)) if data else frontmatter.read(item.path)
        if item.kind == "command":
            yield from errors(document.findings)
        else:
            yield from check_document(document, folder=item.path.parent, spec=self.spec)
            yield from () if item.alone else self.in_bundled_files(os.path.dirname(item.path))
        if "hooks" in document.fields or (item.owner and b"mcp__" in data):
            yield from self.wiring.in_markdown(item, document)

    def in_bundled_files(self, skill: str) -> Iterator[Finding]:
        folders = [skill]
        while folders:
            for entry in entries(folder := folders.pop()):
                if entry.is_symlink():
                    if not os.path.exists(entry):
                        yield replace(misplaced.not_a_file(Path(entry)), severity="warning")
                elif entry.is_dir():
                    folders.append(entry.path)
                elif entry.name != "SKILL.md" or folder != skill:
                    yield from self.secrets_in(entry.path, contents(entry.path))

    def secrets_in(self, path: str, data: bytes, settings: bool = False) -> Iterator[Finding]:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = data.decode("utf-16", "replace").encode()
        for line, secret in secrets.find(data, settings) if b"\0" not in data[:1000] else ():
            self.secrets.add(secret)
            yield secrets.exposed(path, line, shared=".local." not in os.path.basename(path))


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if entry.name not in CLUTTER]
    except OSError:
        return []
