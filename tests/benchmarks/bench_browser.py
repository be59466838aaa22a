"""From Shift+Enter to the result on the page, in JupyterLab and Chromium. The kernel's part is included."""

import statistics
import tempfile
import time
from pathlib import Path

from shelf.bundled import ROOT, SKILLS
from tests.benchmarks import Figure
from tests.browser.lab import running_lab
from tests.skills.cases import write

SET_UP = f"""
import sys; sys.path.append({str(ROOT)!r})
from shelf.agent.skills import discover
from shelf.views.skills import show_catalogue
from shelf.views.transcript import show_transcript
from tests.benchmarks.bench_course import messages
"""
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def seconds_to_show(lab, source, sign):
    """The median of three runs, each in a new cell. `sign` is words from its result."""
    page = lab.run(SET_UP + 'print("Set", "up")')
    page.get_by_text("Set up", exact=True).wait_for()
    taken = []
    for number in range(3):
        page.locator(".jp-CodeCell .cm-content").last.fill(source)
        start = time.perf_counter()
        page.keyboard.press("Shift+Enter")
        count = "[...document.querySelectorAll('.jp-OutputArea-output')].filter(e => e.innerText.includes(sign)).length"
        page.wait_for_function(f"sign => {count} > {number}", arg=sign)
        page.evaluate(PAINTED)
        taken.append(time.perf_counter() - start)
    page.close()
    return statistics.median(taken)


def run():
    text = (SKILLS / "reading-report/SKILL.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as home, running_lab(Path(home)) as lab:
        write(lab.folder / "many", {f"s{n}/SKILL.md": text.replace("reading-report", f"s{n}") for n in range(1000)})
        for what, source, sign in [
            ("a transcript of 5,000 messages", "show_transcript(messages(5000))", "Exchanges 1 to"),
            ("a catalogue of 1,000 skills", 'show_catalogue(discover(bundled="many"))', "more skills"),
        ]:
            yield Figure(f"On the page: {what}", seconds_to_show(lab, source, sign), "s", "1 s")
