"""Checklists for one lesson and for the course, drawn from `Progress` reports."""

from typing import Any

from shelf.views.html import Card, box, details, join, prose, table, tag

Report = dict[str, Any]


def goal_lines(lesson: Report) -> list[tuple[bool, str]]:
    lines = []
    for goal in lesson["goals"]:
        left = [name for name in goal["exercises"] if lesson["exercises"][name] != "passed"]
        lines.append((goal["done"], goal["goal"] + (f" (still to pass: {', '.join(left)})" if left else "")))
    return lines


def lesson_checklist(lesson: Report) -> Card:
    heading = f"{lesson['lesson'][:2]} {lesson['title']} ({lesson['passed']} of {lesson['total']} passed)"
    lines = (f"  [{'x' if done else ' '}] {line}" for done, line in goal_lines(lesson))
    tone = "good" if lesson["passed"] == lesson["total"] else "info"
    return Card("\n".join([heading, *lines]), box(tag("strong", heading), ticks(lesson), tone=tone))


def ticks(lesson: Report) -> str:
    style = "padding-left:1.2em;text-indent:-1.2em"
    return join(*(tag("div", "☑ " if done else "☐ ", prose(line), style=style) for done, line in goal_lines(lesson)))


def course_checklist(course: Report) -> Card:
    heading = f"The course: {course['passed']} of {course['total']} exercises passed"
    rows = []
    for lesson in course["lessons"]:
        link = tag("a", lesson["lesson"][:2], " ", lesson["title"], href=f"{lesson['lesson']}.ipynb")
        bar = "■" * lesson["passed"] + "□" * (lesson["total"] - lesson["passed"])
        passed = details(f"{lesson['passed']} of {lesson['total']} {bar}", ticks(lesson))
        rows.append([link, lesson["minutes"], passed])
    text = "\n\n".join([heading, *(lesson_checklist(lesson).text for lesson in course["lessons"])])
    return Card(text, join(tag("strong", heading), table(["Lesson", "Minutes", "Passed (click to open)"], rows)))
