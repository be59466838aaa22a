"""`shelf check` beside the reference validator, each as one whole process over the same folder of skills.

To time real skills too, set SHELF_BENCH_SKILLS to a folder that holds some, at any depth.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import Figure, median_seconds

# The reference command takes one skill at a time. Looping inside one process spares it 799 start-ups.
PEER = """
import sys, pathlib, skills_ref
folders = sys.stdin.read().splitlines()
print(len(folders), sum(not skills_ref.validate(pathlib.Path(folder)) for folder in folders))
"""
STEP = "{n}. Read the figures for the month, compare them with the plan, and note each gap of over five per cent.\n"
SKILL = """---
name: {name}
description: Writes the monthly report for {name} from the team's figures, with a table of gaps and a short summary.
  Use when the user asks for a monthly report, a budget review or a comparison with the plan.
{extra}---
# Monthly report

{steps}
"""


def write_skills(root, count):
    """Bodies of about 6 KB. Every fourth skill also has a licence, metadata, a linked reference and a script."""
    steps = "".join(STEP.format(n=n) for n in range(1, 56))
    for number in range(count):
        folder, full = root / f"report-{number}", number % 4 == 0
        extra = 'license: MIT\nmetadata:\n  version: "1.0"\n' if full else ""
        link = "See [the style guide](references/style.md).\n" if full else ""
        files = {"SKILL.md": SKILL.format(name=folder.name, extra=extra, steps=steps + link)}
        if full:
            files |= {"references/style.md": steps, "scripts/total.py": "print(sum(range(10)))\n" * 100}
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return root


def ours(root):
    done = subprocess.run([sys.executable, "-m", "shelf", "check", root, "--json"], capture_output=True)
    return json.loads(done.stdout)


def peer(folders):
    """How many skills it read, and how many it passed. It is spared the search for them."""
    done = subprocess.run([sys.executable, "-c", PEER], input="\n".join(folders), capture_output=True, encoding="utf-8")
    return list(map(int, done.stdout.split()))


def side_by_side(root, kind):
    found = {path.parent for path in root.rglob("SKILL.md")}
    folders = [str(folder) for folder in found if found.isdisjoint(folder.parents)]  # Not one inside another.
    assert ours(root)["checked"]["skill"] == peer(folders)[0]
    seconds, theirs = median_seconds(lambda: ours(root), times=9), median_seconds(lambda: peer(folders))
    what = f"`shelf check` on {len(folders)} {kind} skills, against `skills-ref`"
    return Figure(what, seconds, "s", "4 times faster", theirs)


def run():
    with tempfile.TemporaryDirectory() as folder:
        small, large = write_skills(Path(folder, "small"), 800), write_skills(Path(folder, "large"), 8000)
        assert ours(large) == {"ok": True, "checked": {"skill": 8000}, "findings": []}
        assert peer(map(str, small.iterdir())) == [800, 800]
        yield (usual := side_by_side(small, "generated"))
        growth = median_seconds(lambda: ours(large), times=3) / usual.ours
        yield Figure("`shelf check` on 8,000 skills, over its time on 800", growth, "times", "about 10, or less")
    if real := os.environ.get("SHELF_BENCH_SKILLS"):
        yield side_by_side(Path(real), "real")
