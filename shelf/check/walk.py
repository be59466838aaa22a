"""Find what there is to check under a path, and notice files that sit where no host will look."""

import os
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from shelf.agent import frontmatter
from shelf.agent.skill import CLUTTER
from shelf.agent.skills import names_in
from shelf.check import misplaced
from shelf.check.items import Item, Kind, Owner
from shelf.errors import ShelfError
from shelf.findings import Finding

MAX_FOLDERS = 200_000
MAX_DEPTH = 50
MEMORY = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")


@dataclass
class Walk:
    items: list[Item] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    folders: int = 0

    def anywhere(self, folder: Path, depth: int = 0) -> None:
        """Look through a folder that could hold anything. Links are followed only where a host follows them."""
        names = self.names(folder, depth)
        taken = self.owned(folder, names)
        if "SKILL.md" in names:
            self.items.append(Item("skill", folder / "SKILL.md"))
        elif depth == 0 and (stray := misplaced.misnamed_skill(folder, names)):
            self.stray(stray)
        elif not taken and (folder.name == "skills" or (depth == 0 and holds_skills(folder, names))):
            self.skills(folder, None, depth)
        else:
            for name in names:
                if name not in taken and is_real_folder(folder / name):
                    self.anywhere(folder / name, depth + 1)

    def owned(self, folder: Path, names: list[str]) -> set[str]:
        """If the folder is a project or a plugin, take its parts. Return the names that have been dealt with."""
        taken = {".claude", ".agents", ".mcp.json"}.intersection(names)
        plugin = is_plugin(folder, names)
        if ".claude" in names:
            self.dot_claude(Owner(folder))
        if ".agents" in names:
            start = len(self.items)
            self.skills(folder / ".agents/skills", None)
            skills = [item.path for item in self.items[start:] if item.kind == "skill"]
            self.findings += misplaced.only_for_other_hosts(skills, folder, names)
        for name in [name for name in names if name in (".mcp.json", *MEMORY)]:
            self.add("memory file" if name in MEMORY else "server file", folder / name, Owner(folder, plugin))
        if "mcp.json" in names and ".mcp.json" not in names and ".claude" in names:
            self.stray(misplaced.without_its_dot(folder / "mcp.json"))
        if plugin:
            self.plugin(Owner(folder, plugin=True))
            taken |= {".claude-plugin", "skills", "agents", "commands"}
        return taken

    def dot_claude(self, owner: Owner) -> None:
        folder = owner.root / ".claude"
        self.parts(folder, owner)
        for name in ("settings.json", "settings.local.json"):
            self.add("hook file", folder / name, owner)
        for finding in misplaced.in_dot_claude(folder):
            self.stray(finding)

    def plugin(self, owner: Owner) -> None:
        from shelf.check.manifest import read_manifest  # Only a plugin needs it.

        path = owner.root / ".claude-plugin/plugin.json"
        manifest = read_manifest(path)
        self.add("manifest", path, owner)
        self.findings += manifest.findings
        self.parts(owner.root, owner, replaced=manifest.paths)
        self.add("hook file", owner.root / "hooks/hooks.json", owner)
        for key, places in manifest.paths.items():
            for place in places:
                self.named_by_manifest(key, place, owner)
        for finding in misplaced.in_plugin(owner.root):
            self.stray(finding)

    def named_by_manifest(self, key: str, place: Path, owner: Owner) -> None:
        if key == "skills" and (place / "SKILL.md").is_file():
            self.add("skill", place / "SKILL.md", owner)
        elif key == "skills":
            self.skills(place, owner)
        elif key in ("agents", "commands"):
            self.markdown("subagent" if key == "agents" else "command", place, owner)
        else:
            self.add("hook file" if key == "hooks" else "server file", place, owner)

    def parts(self, folder: Path, owner: Owner, replaced: Container[str] = ()) -> None:
        self.skills(folder / "skills", owner)
        if "agents" not in replaced:
            self.markdown("subagent", folder / "agents", owner)
        if "commands" not in replaced:
            self.markdown("command", folder / "commands", owner)

    def skills(self, root: Path, owner: Owner | None, depth: int = 0) -> None:
        """A folder whose children are skills. With an owner, it is one that Claude Code reads."""
        for child in (root / name for name in self.names(root, depth)):
            names = self.names(child, depth + 1)
            if "SKILL.md" in names:
                self.items.append(Item("skill", child / "SKILL.md", owner, alone=len(names) == 1))
                if owner is None and len(names) > 1:
                    self.owned(child, names)
            elif stray := misplaced.flat_skill(child) or misplaced.misnamed_skill(child, names):
                self.stray(stray)
            elif is_real_folder(child):
                start = len(self.items)
                self.anywhere(child, depth + 1)
                if owner or (root.name == "skills" and child.name != "skills" and ".claude-plugin" not in names):
                    deep = [item.path for item in self.items[start:] if item.kind == "skill" and not item.owner]
                    self.findings += [misplaced.too_deep(path, installed=owner is not None) for path in deep]

    def markdown(self, kind: Kind, path: Path, owner: Owner | None, depth: int = 0) -> None:
        """A subagent or a command, or a folder of them."""
        if path.suffix == ".md" and not path.is_dir():
            self.add(kind, path, owner)
        elif stray := misplaced.not_markdown(path):
            self.stray(stray)
        elif depth == 0 or not path.is_symlink():
            for name in self.names(path, depth):
                self.markdown(kind, path / name, owner, depth + 1)

    def names(self, folder: Path, depth: int) -> list[str]:
        self.folders += 1
        if self.folders > MAX_FOLDERS or depth > MAX_DEPTH:
            raise ShelfError(
                f"That is over {MAX_FOLDERS:,} folders, or over {MAX_DEPTH} levels deep. Name a smaller part of it."
            )
        names = names_in(folder)
        if not names and (stray := misplaced.out_of_reach(folder)):
            self.stray(stray)
        return [] if "pyvenv.cfg" in names else sorted(set(names) - CLUTTER)

    def add(self, kind: Kind, path: Path, owner: Owner | None) -> None:
        if os.path.isfile(path):
            self.items.append(Item(kind, path, owner))
        elif os.path.lexists(path):
            self.stray(misplaced.not_a_file(path))

    def stray(self, finding: Finding) -> None:
        self.items.append(Item("misplaced file", Path(finding.file or "")))
        self.findings.append(finding)


def walk(path: Path) -> tuple[Walk, list[Item]]:
    """What lies under `path`, and everything in the project or plugin around it."""
    around, found = Walk(), Walk()
    if root := root_above(path):
        around.owned(root, names_in(root))
        found.items = [item for item in around.items if item.path.is_relative_to(path)]
        found.findings = [finding for finding in around.findings if Path(finding.file or "").is_relative_to(path)]
    if found.items:
        return found, around.items
    if not path.is_dir():
        one_file(found, path)
    elif path.name == "agents":
        found.markdown("subagent", path, None)
    if path.is_dir() and not found.items:
        found.anywhere(path)
    return found, found.items


def one_file(found: Walk, path: Path) -> None:
    """A file outside any project. Its name says what it is or, failing that, its text does."""
    if path.name == "SKILL.md":
        found.add("skill", path, None)
    elif path.name in MEMORY:
        found.add("memory file", path, None)
    elif stray := misplaced.misnamed_skill(path.parent, [path.name], sure=True):
        found.stray(stray)
    elif path.parent.name == "skills" and (flat := misplaced.flat_skill(path)):
        found.stray(flat)
    elif path.suffix == ".md" and (path.parent.name == "agents" or misplaced.has_frontmatter(path)):
        found.add("subagent", path, None)
    elif path.suffix == ".json":
        text = frontmatter.read(path).body
        if path.name == ".mcp.json":
            found.add("server file", path, Owner(path.parent))
        elif re.match("settings|hooks", path.name) or re.search('"(hooks|PreToolUse)"', text):
            found.add("hook file", path, None)
        elif "mcp" in path.name or re.search('"(mcpServers|servers)"', text):
            found.add("server file", path, None)


def root_above(path: Path) -> Path | None:
    """The nearest project or plugin of which `path` is a part."""
    for folder in (path, *path.parents):
        if folder.name in (".claude", ".agents"):
            return folder.parent
        if folder != path and os.path.isfile(folder / ".claude-plugin/plugin.json"):
            return folder
    return None


def is_plugin(folder: Path, names: list[str]) -> bool:
    """A manifest is optional, so a plugin may show only in its hooks, or in subagents that sit beside skills."""
    if ".claude-plugin" in names and set(names_in(folder / ".claude-plugin")) - {"marketplace.json"} - CLUTTER:
        return True
    if "hooks" in names and os.path.isfile(folder / "hooks/hooks.json"):
        return True
    agents = names_in(folder / "agents") if "agents" in names and "skills" in names else []
    return any(name.endswith(".md") for name in agents) and not any(name.endswith(".agent.md") for name in agents)


def holds_skills(folder: Path, names: list[str]) -> bool:
    return any(name.lower() == "skill.md" for child in names for name in names_in(folder / child))


def is_real_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
