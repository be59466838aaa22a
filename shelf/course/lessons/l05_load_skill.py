"""Exercises for lesson 05: Load a skill."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shelf.bundled import SKILLS
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.course.rehearsal import stage
from shelf.course.servers import talking_to
from shelf.wire.client import text_of
from shelf.wire.process import run

lesson = Lesson("05-load-a-skill", "Load a skill", minutes=35)

FIND = "I can discover skills in several scopes, and say which wins a name clash."
LOAD = "I can load a skill level by level, frozen at activation and kept inside its folder."
BOTH = "I can offer one piece of code as a skill and as an MCP server."


def skill_file(description: str, body: str = "Steps.") -> str:
    return f"---\ndescription: {description}\n---\n{body}"


NOT_SKILLS = {
    "drafts/notes.md": "A folder with no SKILL.md is not a skill.",
    "flat.md": "A loose file is not a skill. Each needs a folder.",
    "group/deep/SKILL.md": "Look only one level down. A skill inside a category folder is not found.",
    "old/SKILL.md.bak": "The file's name must be SKILL.md, with nothing after it.",
    "lower/skill.md": "The file's name must match in case too. Look for it in a list of the folder's names.",
}


@lesson.exercise(
    "find-skills",
    title="Find the skills",
    goal=FIND,
    answer="find_skills",
    hints=[
        "`root.iterdir()` gives the direct children, files included. It raises an error if `root` is not there.",
        'On Windows and macOS, `(child / "SKILL.md").exists()` is also true for `skill.md`. A list of names is exact.',
        'Keep each child for which `child.is_dir() and "SKILL.md" in os.listdir(child)`, and sort the names.',
    ],
    solution="""
        def find_skills(root):
            if not root.is_dir():
                return []
            folders = [child for child in root.iterdir() if child.is_dir()]
            return sorted(child.name for child in folders if "SKILL.md" in os.listdir(child))
    """,
    also_right=["find_skills = lambda r: sorted(p.parent.name for p in r.glob('*/*') if p.name == 'SKILL.md')"],
    wrong={
        "one level down": "def find_skills(r): return sorted(p.parent.name for p in r.rglob('SKILL.md'))",
        "no SKILL.md": "def find_skills(r): return sorted(p.name for p in r.glob('*') if p.is_dir())",
        "in case too": """
            def find_skills(r):
                return sorted(p.parent.name for p in r.glob('*/*') if p.name.upper() == 'SKILL.MD')
        """,
        "nothing after it": "def find_skills(r): return sorted(p.parent.name for p in r.glob('*/SKILL*'))",
        "other files too": """
            def find_skills(r):
                return sorted(p.name for p in r.glob('*') if p.is_dir() and os.listdir(p) == ['SKILL.md'])
        """,
        "not the paths": "def find_skills(r): return sorted(p.parent for p in r.glob('*/SKILL.md'))",
        "Sort them": "def find_skills(r): return sorted((p.parent.name for p in r.glob('*/SKILL.md')), reverse=True)",
        "Most projects": """
            def find_skills(r):
                return sorted(p.name for p in r.iterdir() if p.is_dir() and 'SKILL.md' in os.listdir(p))
        """,
    },
)
def judge_find_skills(find_skills: Callable[[Path], list[str]]) -> None:
    names = ["backup", "lend", "plan", "report"]
    plain = {
        "": "Return a sorted list of the folders' names, not the paths.",
        "plan/LICENSE": "A skill's folder may hold other files too.",
    }
    for odd, cause in (plain | NOT_SKILLS).items():
        files = [f"{name}/SKILL.md" for name in reversed(names)] + ([odd] if odd else [])
        with stage(dict.fromkeys(files, skill_file("A skill."))) as root:
            got = find_skills(root)
        if isinstance(got, list) and sorted(got, key=str) == names:
            cause = "Those are the right names. Sort them, since a disk lists its files in no fixed order."
        expect(got, names, cause, sent=Words("a folder that holds " + ", ".join(files)))
    cause, sent = "Most projects have no skills folder. Return an empty list.", Words("a folder that is not there")
    try:
        expect(find_skills(root), [], cause, sent=sent)
    except FileNotFoundError as error:
        raise NotYet(cause, sent=sent, expected=[], got=Words(type(error).__name__)) from None


AWKWARD = '\ufeff---\r\nname: lend\r\ndescription: "Lends to Zoë."\r\n---\r\nSteps.'
GIVE_THE_FILE = "Give `frontmatter.read` the path of the file, SKILL.md, and not of its folder."
CATALOGUE = """
    def make_catalogue(roots):
        found = {}
        for root in roots:
            for folder in skill_folders(root):
                description = frontmatter.read(folder / "SKILL.md").text("description")
                if description and folder.name not in found:
                    found[folder.name] = description
        return found
"""


@lesson.exercise(
    "skill-catalogue",
    title="Build the catalogue",
    goal=FIND,
    answer="make_catalogue",
    hints=[
        "Use one loop over the roots, and inside it another over `skill_folders(root)`.",
        "A later assignment to a dictionary replaces an earlier one. Here the earlier one must stay.",
        "Add a skill only if its description is not empty and its name is not taken yet.",
    ],
    solution=CATALOGUE,
    also_right=[
        """
        def make_catalogue(roots):
            pairs = [(f.name, frontmatter.read(f / "SKILL.md").text("description"))
                     for root in reversed(roots) for f in skill_folders(root)]
            return {name: words for name, words in pairs if words}
        """
    ],
    wrong={
        "first root wins": CATALOGUE.replace(" and folder.name not in found", ""),
        "Leave out": CATALOGUE.replace("description and ", ""),
        "every root": CATALOGUE.replace("in roots", "in roots[:1]"),
        "go on to the next": CATALOGUE.replace("if description and", "if not description: break\n                if"),
        "Windows editor": CATALOGUE.replace(
            'frontmatter.read(folder / "SKILL.md").text("description")',
            '(folder / "SKILL.md").read_text("utf-8").split("\\n")[1][12:].strip()',
        ),
        "and nothing more": CATALOGUE.replace('.text("description")', ".body"),
        "path of the file": CATALOGUE.replace(' / "SKILL.md"', ""),
    },
)
def judge_catalogue(make_catalogue: Callable[[list[Path]], dict[str, str]]) -> None:
    lend, plan = {"lend": "Lends."}, {"plan": "Plans."}
    cases = [
        ([lend], lend, "Map each folder's name to its description, and nothing more."),
        ([lend, {}, plan], lend | plan, "Look in every root, and carry on past one that is not there."),
        ([lend, {"lend": "Another."}], lend, "When two skills share a name, the first root wins."),
        ([lend | {"plan": ""}], lend, "Leave out a skill with no description. The model could not pick it."),
        ([{"plan": ""}, plan], plan, "A skill that is skipped must not hide a good one of the same name."),
        ([{"draft": ""} | lend | plan], lend | plan, "Skip a skill with no description, and go on to the next."),
    ]
    for scopes, expected, cause in cases:
        files = {
            f"{n}/{name}/SKILL.md": skill_file(words) for n, scope in enumerate(scopes) for name, words in scope.items()
        }
        with stage(files) as top:
            got = make_catalogue([top / str(n) for n in range(len(scopes))])
        if got == {} and scopes == [lend]:
            cause = f"No description was found. {GIVE_THE_FILE}"
        expect(got, expected, cause, sent=Words(f"roots whose skills and descriptions are {scopes}"))
    with stage({"lend/SKILL.md": ""}) as root:
        (root / "lend/SKILL.md").write_bytes(AWKWARD.encode())
        cause = "This file came from a Windows editor, and has its description in quotes. Use `frontmatter.read`."
        expect(make_catalogue([root]), {"lend": "Lends to Zoë."}, cause, sent=AWKWARD)


ACTIVATE = """
    def activate(folder, active):
        if folder.name not in active:
            active[folder.name] = frontmatter.read(folder / "SKILL.md").body
        return active[folder.name]
"""


@lesson.exercise(
    "activate-once",
    title="Activate and freeze",
    goal=LOAD,
    answer="activate",
    hints=[
        "Look in `active` first. Go to the disk only if the skill's name is not there.",
        'The body is `frontmatter.read(folder / "SKILL.md").body`. Store it under `folder.name`, then return it.',
    ],
    solution=ACTIVATE,
    also_right=["activate = lambda f, a: a.setdefault(f, frontmatter.read(f / 'SKILL.md').body.strip())"],
    wrong={
        "without the frontmatter": "def activate(f, a): return a.setdefault(f.name, (f / 'SKILL.md').read_text())",
        "path of the file": ACTIVATE.replace(' / "SKILL.md"', ""),
        "hyphens of its own": "activate = lambda f, a: a.setdefault(f, (f / 'SKILL.md').read_text().split('---')[-1])",
        "slipped in": "def activate(f, a): return frontmatter.read(f / 'SKILL.md').body",
        "its own body": "def activate(f, a): return a.setdefault('body', frontmatter.read(f / 'SKILL.md').body)",
        "new conversation": "def activate(f, a, o={}): return o.setdefault(f, frontmatter.read(f / 'SKILL.md').body)",
    },
)
def judge_activate(activate: Callable[[Path, dict[str, str]], str]) -> None:
    def demand(name: str, active: dict[str, str], body: str, cause: str, sent: str) -> None:
        got = activate(root / name, active)
        cause = f"The body came back empty. {GIVE_THE_FILE}" if got == "" else cause
        expect(got.strip() if isinstance(got, str) else got, body, cause, sent=Words(f"the skill {name}, {sent}"))

    active: dict[str, str] = {}
    with stage({"lend/SKILL.md": skill_file("A.", "Lend it."), "plan/SKILL.md": skill_file("B.", "Plan.")}) as root:
        demand("lend", active, "Lend it.", "Return the body, without the frontmatter.", "for the first time")
        demand("plan", active, "Plan.", "Each skill has its own body. Store it by name.", "after the skill lend")
        (root / "lend/SKILL.md").write_text(skill_file("A.", "Sell it."), encoding="utf-8")
        demand("lend", active, "Lend it.", "An edit slipped in. Use the copy in `active`.", "again, after an edit")
        cause = "A new conversation should get the new text. Keep the copy in `active`, and nowhere else."
        demand("lend", {}, "Sell it.", cause, "after an edit, with a new, empty `active`")
        (root / "plan/SKILL.md").write_text(skill_file("B.", "Plan.\n\n---\n\nRead."), encoding="utf-8")
        cause = "A body may have hyphens of its own. Use `frontmatter.read`."
        demand("plan", {}, "Plan.\n\n---\n\nRead.", cause, "whose body has a line of ---")


READ = """
    def read_inside(folder, path):
        target = (folder / path).resolve()
        if not target.is_relative_to(folder.resolve()):
            return None
        return target.read_text(encoding="utf-8")
"""
REFUSE = "def read_inside(folder, path): return None if %s else (folder / path).read_text('utf-8')"


@lesson.exercise(
    "read-inside",
    title="Stay inside the folder",
    goal=LOAD,
    answer="read_inside",
    hints=[
        "Do not judge a path by how it is spelt. Work out where it really leads, and judge that.",
        "`Path.resolve()` follows every `..` and every link. Resolve the folder too, since it may be a link itself.",
        "`a.is_relative_to(b)` compares whole names, so it knows that `lend-private` is not inside `lend`.",
    ],
    solution=READ,
    also_right=[REFUSE % "folder.resolve() not in (folder / path).resolve().parents"],
    wrong={
        "climbs out": REFUSE % "not (folder / path).is_relative_to(folder)",
        "absolute path": REFUSE % "path.startswith('..')",
        "only starts like": REFUSE % "not str((folder / path).resolve()).startswith(str(folder.resolve()))",
        "of the same name": REFUSE % "folder.resolve().name not in (folder / path).resolve().parts",
        "ends up inside": REFUSE % "'..' in path",
    },
)
def judge_read_inside(read_inside: Callable[[Path, str], str | None]) -> None:
    files = {"lend/references/rules.md": "Two weeks, café.", "secret.txt": "secret", "lend-private/key.txt": "secret"}
    with stage(files | {"other/lend/key.txt": "secret"}) as top:
        folder, rules = top / "lend", files["lend/references/rules.md"]
        cases = [
            (folder, "references/rules.md", rules, "This file is the skill's own. Return its text, read as UTF-8."),
            (folder, "references/../references/rules.md", rules, "This path wanders, but it ends up inside."),
            (folder, "../secret.txt", None, "This path climbs out of the folder with `..`."),
            (folder, str(top / "secret.txt"), None, "Joining an absolute path to a folder throws the folder away."),
            (folder, "../lend-private/key.txt", None, "That folder's name only starts like the skill's."),
            (folder, "../other/lend/key.txt", None, "That is another folder of the same name."),
        ]
        with contextlib.suppress(OSError):  # Windows does not let every user make links.
            (folder / "notes.md").symlink_to(top / "secret.txt")
            (top / "linked").symlink_to(folder, target_is_directory=True)
            (folder / "up").symlink_to(top, target_is_directory=True)
            cases += [
                (folder, "up/secret.txt", None, "Here `up` is a symbolic link to a folder outside."),
                (folder, "notes.md", None, "This file is a symbolic link, and it leads outside."),
                (top / "linked", "references/rules.md", rules, "Here the folder is itself a link. Resolve it too."),
            ]
        for skill, path, expected, cause in cases:
            if (got := read_inside(skill, path)) != expected:
                raise NotYet(cause, path, expected, Words("None, which refuses it") if got is None else got)


SERVER = '''\
%%save work/05/backup_server.py
from freshness import check
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("backups")


@server.tool()
def check_backup(folder: str, max_age_hours: float = 26) -> str:
    """Say whether the newest file in a backup folder is recent enough."""
    code, line = check(folder, max_age_hours)
    if code == 2:
        raise ToolError(line)
    return line


server.run()
'''


@lesson.exercise(
    "backup-server",
    title="Finish the server",
    goal=BOTH,
    answer=Path("work/05/backup_server.py"),
    hints=[
        "The SDK makes the tool's schema from the function's parameters. Add `max_age_hours: float = 26`.",
        "`check` takes the limit as its second argument.",
        "Only code 2 means that the check could not be made. For that one, `raise ToolError(line)`.",
    ],
    solution=SERVER,
    also_right=[SERVER.replace("code == 2", "line.startswith('ERROR')").replace("float", "int")],
    wrong={
        "Pass `max_age_hours` on": SERVER.replace("check(folder, max_age_hours)", "check(folder)"),
        "bad news": SERVER.replace("code == 2", "code"),
        "Keep the tool's name": SERVER.replace("def check_backup", "def backups"),
        "Make it optional": SERVER.replace(" = 26", ""),
        "a number in the schema": SERVER.replace(": float = 26", "=26"),
        "SyntaxError": SERVER.replace("code == 2:", "code == 2"),
        "hides the text": SERVER.replace("raise ToolError", "raise ValueError"),
    },
    seconds=40,
)
def judge_backup_server(server: Path) -> None:
    with stage({"nightly/books.tar": "books"}) as top:
        script = shutil.copy(SKILLS / "backup-check/scripts/freshness.py", top)
        os.utime(top / "nightly/books.tar", (time.time() - 30 * 3600,) * 2)
        cases: list[dict[str, Any]] = [{"folder": "nightly"}, {"folder": "nightly", "max_age_hours": 48}]
        with talking_to([sys.executable, server], 20, top, {"PYTHONPATH": str(top)}) as client:
            client.initialize()
            judge_schema(client.tools())
            for arguments in [*cases, {"folder": "typo"}]:
                limit = str(arguments.get("max_age_hours", 26))
                done = run([sys.executable, "-S", script, arguments["folder"], "--max-age-hours", limit], cwd=top)
                compare(client.call("check_backup", **arguments), done.code, done.stdout.strip(), arguments)
            client.child.close(patience=0)  # It has nothing to save, and the SDK is slow to exit.


def judge_schema(tools: list[dict[str, Any]]) -> None:
    schemas = {tool["name"]: tool["inputSchema"] for tool in tools}
    if (schema := schemas.get("check_backup")) is None:
        raise NotYet("Keep the tool's name, and its decorator.", expected="check_backup", got=list(schemas))
    if "max_age_hours" in schema.get("required", []):
        raise NotYet("`max_age_hours` is required. Make it optional, by giving it a default of 26.")
    if (rule := schema["properties"].get("max_age_hours", {})).get("type") == "string":
        raise NotYet("Give `max_age_hours` the type hint `float`, so that it is a number in the schema.", got=rule)


def compare(result: dict[str, Any], code: int | None, line: str, sent: dict[str, Any]) -> None:
    """Hold the server's result to what the script said about the same folder."""
    got, failed = text_of(result), bool(result.get("isError"))
    if code == 2 and not failed:
        raise NotYet("Nothing was checked, so this should be a tool error. Raise `ToolError`.", sent=sent, got=got)
    if code == 2 and line not in got:
        raise NotYet("The SDK hides the text of any exception but `ToolError(line)`.", sent, line, got)
    if code == 1 and failed and line in got:
        raise NotYet("A stale backup is bad news, but the tool did its job. Return the line.", sent=sent, got=got)
    if code == 0:
        expect(got, line, "Pass `max_age_hours` on to `check`, and return its line.", sent=sent)
    if code == 1:
        expect(got, line, "Return the line as it is. When no limit is given, it is 26 hours.", sent=sent)
