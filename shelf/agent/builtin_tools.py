"""The host's own tools for files and commands, under the names that Claude Code gives them."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from shelf.agent import grep
from shelf.agent.model import Tool
from shelf.agent.permissions import Permissions
from shelf.agent.project import environment, in_shell
from shelf.agent.skill import ActiveSkill
from shelf.agent.tools import Offer, Result, ToolError, takes
from shelf.books.fields import Json
from shelf.wire.process import run

MAX_FILE = 5 * 2**20
MAX_FILES = 10_000
MAX_LINES = 2000
SKIPPED = {".git", ".venv", "node_modules", "__pycache__", ".ipynb_checkpoints"}

A_PATH = "A path inside the project."
WHOLE, FLAG = {"type": "integer"}, {"type": "boolean"}
MODE = {"type": "string", "enum": ["files_with_matches", "content", "count"]}
READ = Tool("Read", "Read a text file.", takes("file_path", file_path=A_PATH, offset=WHOLE, limit=WHOLE))
WRITE = Tool("Write", "Create or replace a file.", takes("file_path", "content", file_path=A_PATH, content="Its text."))
EDIT = Tool(
    "Edit",
    "Replace some text in a file.",
    takes(
        *("file_path", "old_string", "new_string"),
        file_path=A_PATH,
        old_string="The exact text to replace.",
        new_string="The text to put there.",
        replace_all=FLAG,
    ),
)
GREP = Tool(
    "Grep",
    "Search the project's files. It lists the files that match, or the lines if output_mode is content.",
    takes("pattern", pattern="A regular expression.", path=A_PATH, glob="Such as *.md", output_mode=MODE),
)
BASH = Tool("Bash", "Run a shell command in the project's folder.", takes("command", command="The command."))


def inside(project: Path, name: str) -> Path:
    """Where a path really leads, after `..` and links. It must be in the project."""
    try:
        path = Path(os.path.realpath(project / name))
    except ValueError:
        raise ToolError(f"{name!r} cannot be the name of a file.") from None
    if not path.is_relative_to(project):
        raise ToolError(f"{name} is outside the project. The file tools work only inside it.")
    return path


def is_configuration(name: str) -> bool:
    """Whether a file, named from the project's root, could make the host start a program."""
    return name.casefold().partition("/")[0].rstrip(". ") in (".mcp.json", ".claude")


def text_in(path: Path) -> str:
    if not path.is_file():
        raise ToolError(f"There is no file {path}.")
    if path.stat().st_size > MAX_FILE:
        raise ToolError(f"{path} is larger than {MAX_FILE // 2**20} MiB.")
    try:
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError:
        raise ToolError(f"{path} is not UTF-8 text.") from None


class Builtins:
    def __init__(self, project: Path, timeout: float, active: Iterable[ActiveSkill], permissions: Permissions) -> None:
        self.project, self.timeout, self.active, self.permissions = project, timeout, active, permissions

    def offers(self) -> list[Offer]:
        return [
            Offer(READ, self.read),
            Offer(GREP, self.grep),
            Offer(WRITE, self.write, needs_approval=True),
            Offer(EDIT, self.edit, needs_approval=True),
            Offer(BASH, self.bash, needs_approval=True),
        ]

    def read(self, arguments: Json) -> Result:
        path = inside(self.project, arguments["file_path"])
        skill = next((each for each in self.active if path.is_relative_to(each.skill.folder)), None)
        content = skill.read(path) if skill else text_in(path)  # An active skill's files are frozen.
        lines = content.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
        first = max(arguments.get("offset", 1), 1)
        chosen = lines[first - 1 :][: max(arguments.get("limit", MAX_LINES), 1)]
        text = "\n".join(f"{number}\t{line}" for number, line in enumerate(chosen, first))
        if len(chosen) < len(lines):
            text += f"\n(The file has {len(lines)} lines. Use offset and limit to read others.)"
        return Result(text, {"type": "text", "file": {"filePath": str(path), "content": "\n".join(chosen)}})

    def write(self, arguments: Json) -> Result:
        path = inside(self.project, arguments["file_path"])
        data, kind = arguments["content"].encode("utf-8"), "update" if path.exists() else "create"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return Result(f"Wrote {path}.", {"type": kind, "filePath": str(path), "content": arguments["content"]})

    def edit(self, arguments: Json) -> Result:
        path, old, new = inside(self.project, arguments["file_path"]), arguments["old_string"], arguments["new_string"]
        text = text_in(path)
        if "\r\n" in text:  # The model read the file with plain line ends.
            old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
        if not old or old not in text:
            raise ToolError(f"old_string is not in {path}.")
        if text.count(old) > 1 and not arguments.get("replace_all"):
            raise ToolError(f"old_string is in {path} {text.count(old)} times. Give more of it, or set replace_all.")
        path.write_bytes(text.replace(old, new).encode("utf-8"))
        return Result(f"Edited {path}.", {"filePath": str(path), "oldString": old, "newString": new})

    def grep(self, arguments: Json) -> Result:
        files = self.files_in(inside(self.project, arguments.get("path", ".")), arguments.get("glob") or "*")
        pattern = ("(?i)" if arguments.get("-i") else "") + arguments["pattern"]
        mode = arguments.get("output_mode", "files_with_matches")
        command = [sys.executable, "-I", "-S", "-X", "utf8", grep.__file__]
        done = run(command, json.dumps([pattern, files, mode]), self.timeout, cwd=self.project)
        if done.code != 0:
            raise ToolError(done.stderr.strip() or f"The search was stopped after {self.timeout:g} seconds.")
        return Result(done.stdout or "No matches.", {"mode": mode, "content": done.stdout})

    def files_in(self, top: Path, glob: str) -> list[str]:
        if not top.exists():
            raise ToolError(f"There is no file or folder {top}.")
        paths = [top]
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = set(subfolders) - SKIPPED
            paths += [Path(folder, name) for name in names if Path(folder, name).match(glob.replace("**/", ""))]
            if len(paths) > MAX_FILES:
                raise ToolError(f"There are more than {MAX_FILES} files to search. Give a path or a glob.")
        plain = (
            path for path in paths if path.is_file() and not (path.is_symlink() or self.permissions.conceals(path))
        )
        return sorted(path.relative_to(self.project).as_posix() for path in plain if path.stat().st_size <= MAX_FILE)

    def bash(self, arguments: Json) -> Result:
        done = run(in_shell(arguments["command"]), "", self.timeout, environment(self.project), self.project)
        output = (done.stdout + done.stderr).strip()
        if done.code is None:
            raise ToolError(f"The command was stopped after {self.timeout:g} seconds.\n{output}".strip())
        if done.code:
            raise ToolError(f"Exit code {done.code}\n{output}".strip())
        return Result(output or "(no output)", {"stdout": done.stdout.rstrip(), "stderr": done.stderr.rstrip()})
