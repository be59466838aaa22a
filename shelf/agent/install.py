"""What `shelf install` puts into a project: Shelf's server, skills, subagent and hook."""

from pathlib import Path

from shelf.agent.plan import Plan, add_hook, add_server, new_plan, server_entry, servers_of
from shelf.agent.skill import bundled_files
from shelf.agent.skills import skill_folders
from shelf.bundled import SKILLS

FILES = Path(__file__).parent / "install_files"
SCRIPT = ".claude/hooks/refuse_remove_book.py"
SUBAGENT = ".claude/agents/shelf-researcher.md"
REMOVE = "mcp__shelf__remove_book"
SERVE = ["-P", "-m", "shelf", "serve"]  # With -P, a file or folder named shelf in the project cannot stand in.


def plan(folder: str | Path) -> Plan:
    plan = new_plan(folder)
    for skill in skill_folders(SKILLS):
        if skill.name == "add-endpoint":  # It is about this repository, and would only cost a project context.
            continue
        place = f".claude/skills/{skill.name}"
        plan.copy(place, {f"{place}/{path.relative_to(skill).as_posix()}": path for path in bundled_files(skill)})
    for name in (SUBAGENT, SCRIPT):
        plan.copy(name, {name: FILES / Path(name).name})
    add_hook(plan, REMOVE, SCRIPT)
    # The server comes last, so it is never there without its guard.
    servers, env = servers_of(plan), {"SHELF_DATA": str(plan.project / "shelf.db")}
    if "shelf" not in servers:
        add_server(plan, "shelf", *SERVE, env=env)
    elif servers["shelf"] != server_entry(*SERVE, env=env):
        plan.kept.append('the server "shelf" in .mcp.json')
    return plan
