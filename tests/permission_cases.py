"""Permission rules, on which our host and Claude Code must agree. See tests/host_cases.py."""

from tests.host_cases import ALLOW, BLOCK, LIST, SERVER, SETTINGS, STATS, USE, WRITE, Case, before, says, skill

FILES = {
    ".env": "MARK_env\n",
    "sub/.env": "MARK_sub-env\n",
    "keys/a.txt": "MARK_a\n",
    "keys/old/b.txt": "MARK_b\n",
    "sub/keys/c.txt": "MARK_c\n",
}
READ_ALL = [("Read", {"file_path": name}) for name in FILES]
SEARCH = ("Grep", {"pattern": "MARK", "output_mode": "content"})
HELPER = {".claude/agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nHelp."}
DELEGATE = ("Agent", {"subagent_type": "helper", "prompt": "Look.", "description": "d", "run_in_background": False})


def rules(files=FILES, **permissions):
    return files | {SETTINGS: {**files.get(SETTINGS, {}), "permissions": permissions}}


def reading(rule, *seen):
    return Case(rules(deny=[rule]), [*READ_ALL, SEARCH], {"saw": sorted(seen)})


def running(*lines):
    return [("Bash", {"command": line}) for line in lines]


def writing(*names):
    return [("Write", {"file_path": name, "content": "x"}) for name in names]


CASES = {
    "deny: a name, in any folder and any case": reading("Read(./.ENV)", "a", "b", "c"),
    "deny: a name at the top": reading("Read(/.env)", "sub-env", "a", "b", "c"),
    "deny: a folder, at any depth": reading("Read(keys/**)", "env", "sub-env"),
    "deny: a path starts at the project": reading("Read(keys/*.txt)", "env", "sub-env", "b", "c"),
    "deny: Read covers writing too": Case(rules(deny=["Read(w.out)"]), [WRITE], {"wrote": {}}),
    "deny: Edit covers Write": Case(rules(deny=["Edit(w.*)"]), writing("w.out", "v.out"), {"ok": [False, True]}),
    "deny: Write with a path does nothing": Case(rules(deny=["Write(w.out)"]), [WRITE], {"ok": [True]}),
    "deny: Grep with a path does nothing": Case(
        rules(deny=["Grep(.env)"]), [("Grep", SEARCH[1] | {"path": ".env"})], {"saw": ["env"]}
    ),
    "ask: Write with a path does nothing": Case(rules(ask=["Write(w.out)"]), [WRITE], {"ok": [True]}),
    "ask: Read does not cover writing": Case(rules(ask=["Read(w.out)"]), [WRITE], {"ok": [True]}),
    **{
        f"deny: {rule} guards nothing": Case(rules(deny=[rule]), READ_ALL[:1], {"saw": ["env"]})
        for rule in ("Read(.env", "Read (.env)", "read(.env)", ".env", 'Read(".env")', "Read(.env, .a)", "Read|Edit")
    },
    **{
        f"deny: {rule} guards nothing": Case(rules(SERVER, deny=[rule]), [STATS], {"ok": [True]})
        for rule in ("mcp__shelf__.*", "shelf_stats")
    },
    "deny: under another key": Case(
        FILES | {SETTINGS: {"deny": ["Read"], "permission": {"deny": ["Read"]}, "permissions": {"denied": ["Read"]}}},
        READ_ALL[:1],
        {"saw": ["env"]},
    ),
    "deny: a whole tool": Case(rules(deny=["Write"]), [WRITE], {"ok": [False]}),
    "deny: a command": Case(
        rules(deny=["Bash(ls:*)"]),
        running("ls", "true && ls -a", "A=1 ls -a", "echo $(ls -a)", "echo ls"),
        {"ok": [False, False, False, False, True]},
    ),
    "deny: one tool of a server": Case(rules(SERVER, deny=[STATS[0]]), [STATS, LIST], {"ok": [False, True]}),
    "deny: a whole server": Case(rules(SERVER, deny=["mcp__shelf"]), [STATS, LIST], {"ok": [False, False]}),
    "deny: a skill": Case(rules(skill(), deny=["Skill(tidy)"]), [USE], {"ok": [False]}),
    "deny: a subagent": Case(rules(HELPER, deny=["Agent(helper)"]), [DELEGATE], {"ok": [False]}),
    "deny: it binds a subagent too": Case(
        rules(FILES | HELPER, deny=["Read(/.env)"]), [DELEGATE], {"subagent saw": ["sub-env"]}, subagent=READ_ALL[:2]
    ),
    "deny: a hook's allow does not beat it": Case(
        rules(before(says(ALLOW)), deny=["Edit(w.out)"]), [WRITE], {"wrote": {}}
    ),
    "ask: approval in advance does not count": Case(rules(ask=["Write"]), [WRITE], {"wrote": {}}),
    "ask: even for reading": Case(rules(ask=["Read(/.env)"]), READ_ALL[:2], {"ok": [False, True]}),
    "if: a folder further down": Case(
        before(BLOCK, **{"if": "Write(a/**)"}), writing("a/c.txt", "b/a/c.txt"), {"ok": [False, True]}
    ),
    "if: a command alone": Case(before(BLOCK, **{"if": "Bash(ls *)"}), running("ls"), {"ok": [False]}),
    "deny: an import in CLAUDE.md": Case(
        rules(FILES | {"CLAUDE.md": "@keys/a.txt"}, deny=["Read(a.txt)"]), [], {"saw": []}
    ),
}
