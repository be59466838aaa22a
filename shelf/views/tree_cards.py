"""What the decision tree says: a question, a result, and the plan for a need with several parts."""

from collections.abc import Mapping

from shelf.choose.tree import OUTCOMES, Walk, advice
from shelf.views.html import Card, Html, box, indented, join, prose, tag


def heading(above: str, title: str, below: str) -> Html:
    return join(
        tag("div", above, style="font-size:11px;letter-spacing:1px;text-transform:uppercase;opacity:0.75"),
        tag("div", prose(title), style="font-size:18px;font-weight:bold;line-height:1.4"),
        tag("div", prose(below), style="margin-bottom:4px"),
    )


def labelled(label: object, *parts: object) -> Html:
    return tag(
        "div",
        tag("div", label, style="width:28%;flex-shrink:0;font-weight:bold"),
        tag("div", *parts, style="min-width:0;overflow-wrap:break-word"),
        style="display:flex;column-gap:14px;padding:5px 0;border-top:1px solid rgba(128,128,128,0.25)",
    )


def show_question(walk: Walk) -> Card:
    question, number = walk.question, f"Question {len(walk.steps) + 1}"
    return Card(f"{number}: {question.ask}\n{question.help}", heading(number, question.ask, question.help))


def show_result(walk: Walk) -> Card:
    outcome = walk.outcome
    facts = {
        "Why": walk.reason,
        "Why not the runner-up": f"{OUTCOMES[outcome.runner_up].title} comes second. {outcome.why_not}",
        "Context cost": outcome.cost,
        "Main risk": outcome.risk,
    }
    lesson = f"Lesson {outcome.lesson[:2]}"
    link = tag("a", lesson, href=f"{outcome.lesson}.ipynb", target="_blank", style="text-decoration:underline")
    html = box(
        heading("Reach for", outcome.title, outcome.what),
        *(labelled(label, prose(text)) for label, text in facts.items()),
        labelled("A minimal example", tag("em", outcome.example_file), indented(outcome.example.rstrip().splitlines())),
        labelled("Read next", link),
        tone="good",
    )
    lines = [f"{outcome.title}: {outcome.what}", *(f"{label}: {text}" for label, text in facts.items())]
    return Card("\n".join([*lines, outcome.example_file, outcome.example.rstrip(), f"Read next: {lesson}"]), html)


def show_plan(parts: Mapping[str, Walk]) -> Card:
    """One answer for each part of a need, and how they fit together."""
    tips = advice(parts.values())
    html = box(
        heading("Your plan", " + ".join(walk.outcome.title for walk in parts.values()), ""),
        *(
            labelled(walk.outcome.title, tag("em", part), tag("div", prose(walk.reason)))
            for part, walk in parts.items()
        ),
        labelled("Together", *(tag("div", prose(tip), style="margin-bottom:6px") for tip in tips)) if tips else "",
        tone="info",
    )
    lines = [f"{part}: {walk.outcome.title}. {walk.reason}" for part, walk in parts.items()]
    return Card("\n".join([*lines, *(f"Together: {tip}" for tip in tips)]), html)
