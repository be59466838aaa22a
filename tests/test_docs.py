"""The docs agree with the course: timetables, links, commands and the cheat sheet's snippets."""

import json
import re
from itertools import accumulate
from urllib.parse import unquote, urlsplit

import pytest

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Scripted, call
from shelf.agent.project import write_project
from shelf.bundled import NOTEBOOKS, ROOT
from shelf.check import check
from shelf.cli import COMMANDS
from shelf.course.lessons import all_lessons, get_lesson

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md")), *sorted(NOTEBOOKS.glob("*.ipynb"))]
CODE = re.compile(r"^ *```.*?^ *```|(`+).+?\1", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def markdown(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix != ".ipynb":
        return text
    return "\n\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown")


def sections(text):
    """The text under each heading, by title."""
    outside_fences = re.sub(r"^ *```.*?^ *```", "", text, flags=re.M | re.S)
    _, *parts = re.split(r"^#+ (.*)\n", outside_fences, flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def anchors(page):
    titles = sections(markdown(page))
    if page.suffix == ".ipynb":  # JupyterLab keeps capitals and punctuation, and GitHub drops them.
        return {title.replace(" ", "-") for title in titles}
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    prose = CODE.sub("", markdown(page))
    broken = []
    for link in re.findall(r'(?:\]\(|^\[[^]]+\]: |src=")([^\s)"]+)', prose, re.M):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if not url.scheme and (not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target))):
            broken.append(link)
    return broken


def commands_in(text):
    code = "\n".join(found[0] for found in CODE.finditer(text))
    return set(re.findall(r"(?:^ *|`|-m |bin/|&& )shelf ([a-z][a-z-]*)", code, re.M))


def rows(text):
    """The cells of a table, without its header."""
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


GUIDE = sections(markdown(DOCS / "teaching.md"))


@each_page
def test_relative_links_and_anchors_resolve(page):
    assert broken_links(page) == []


@each_page
def test_every_command_that_is_named_exists(page):
    assert commands_in(markdown(page)) <= set(COMMANDS)


def test_a_broken_link_and_an_unknown_command_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    text = "# A `b`, c\n[1](#a-b-c) [2](#d) [3](no.md) `[4](code)` [5](https://x.invalid) `shelf fly`\n\n[6]: gone.md\n"
    page.write_text(text + "```sh\n# d\n.venv/bin/shelf swim\n```\nA shelf of books.\n", encoding="utf-8")
    assert broken_links(page) == ["#d", "no.md", "gone.md"]
    assert commands_in(markdown(page)) == {"fly", "swim"}


@pytest.mark.parametrize("name, total", [("A taster", 90), ("Half a day", 240), ("A full day", 480)])
def test_a_timetable_adds_up_and_follows_the_lessons(name, total):
    starts, minutes, activities, goals = zip(*rows(GUIDE[f"{name}: {total} minutes"]), strict=True)
    *clock, end = accumulate(map(int, minutes), initial=0)
    assert end == total
    assert list(starts) == [f"{time // 60}:{time % 60:02}" for time in clock]
    for length, activity, goal in zip(minutes, activities, goals, strict=True):
        if goal or activity.startswith("Lesson"):
            lesson = get_lesson(activity.removeprefix("Lesson "))
            assert int(length) == lesson.minutes, activity
            assert goal in lesson.goals, activity


def test_preparing_takes_an_hour_and_lesson_00_is_allowed_for():
    assert sum(int(row[0]) for row in rows(GUIDE["Prepare in an hour"])) == 60
    assert f"start {get_lesson('00').minutes} minutes earlier" in GUIDE["Timetables"]


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: f"l{lesson.number}")
def test_each_lesson_has_notes_that_name_its_own_exercises(lesson):
    notes = dict(re.findall(r"^- \*\*(.+?):\*\* (.+)", GUIDE[f"{lesson.number} · {lesson.title}"], re.M))
    assert list(notes) == ["Show", "Likely to stick", "Discuss"]
    named = set(re.findall(r"`(\w+(?:-\w+)+)`", notes["Likely to stick"])) - {"allowed-tools"}
    assert named and named <= set(lesson.exercises)


def test_the_cheat_sheet_makes_a_working_project(tmp_path):
    sheet = markdown(DOCS / "cheat-sheet.md")
    files = dict(
        re.findall(r"^\*\*[^\n]+?\*\*, `([^`]+)`[^`]*?(?:`[^`\n]+`[^`]*?)*```\w+\n(.*?)```", sheet, re.M | re.S)
    )
    assert len(files) == sheet.count("```") // 2
    project = write_project(tmp_path / "project", files)
    report = check(project)
    assert not report.findings and len(report.checked) == 4

    moves = Scripted(
        call("Skill", skill="plan", args="Emma"),
        call("mcp__books__hours", pages=400),
        call("Write", file_path=".env", content=""),
        call("Write", file_path="archive/old.md", content=""),
        call("Write", file_path="plan.md", content=""),
        call("Agent", subagent_type="reader", prompt="Look."),
        subagent=[call("Write", file_path="plan.md", content=""), "Nothing."],
    )
    with Host(project, moves, Consent(start="*", enable="*", approve="*", hooks=True), timeout=60) as host:
        trace = host.run("Plan my week.")
    main = [run for run in trace.calls if run.agent == "main"]
    assert [run.status for run in main] == ["ok", "ok", "blocked", "refused", "ok", "ok"]
    assert "for Emma" in main[0].result and "10.0" in main[1].result
    assert [run.status for run in trace.calls if run.agent == "reader"] == ["error"]
