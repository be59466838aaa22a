"""The routing lab's results. Each view says what made the runs, and says so if the lab stopped early."""

from collections import Counter

from shelf.agent.routing import Run, Runs
from shelf.views.charts import show_rates
from shelf.views.html import Card, box, join, prose, tag
from shelf.views.show import show_table

MAX_ROWS = 200


def show_scores(runs: Runs, title: str = "Runs that passed", by: tuple[str, ...] = ("condition",)) -> Card:
    groups = dict.fromkeys(tuple(getattr(run, field) for field in by) for run in runs)
    scores = {", ".join(map(str, key)): runs.where(**dict(zip(by, key, strict=True))).score for key in groups}
    return labelled(runs, show_rates(scores, title))


def show_routes(runs: Runs, by: tuple[str, ...] = ()) -> Card:
    """How often each sequence of calls was made, counted apart for each value of the fields in `by`."""
    routes = Counter((tuple(getattr(run, field) for field in by), route(run)) for run in runs).most_common(MAX_ROWS)
    rows = [(*group, times, calls) for (group, calls), times in sorted(routes, key=lambda item: item[0][0])]
    return labelled(runs, show_table([*map(str.capitalize, by), "Runs", "Calls"], rows))


def show_runs(runs: Runs) -> Card:
    shown = runs[:MAX_ROWS]
    if any(run.answer for run in shown):  # An answer is a sentence or two, which a column would squeeze.
        cards = [answered(run) for run in shown]
        card = Card("\n".join(each.text for each in cards), join(*(each.html for each in cards)))
    else:
        rows = [(score(run), run.trace[1].text, wanted(run), route(run)) for run in shown]
        card = show_table(["Score", "Prompt", "Should reach", "Calls"], rows)
    return labelled(runs, card, f" The first {MAX_ROWS} of {len(runs):,} runs." if len(runs) > MAX_ROWS else "")


def answered(run: Run) -> Card:
    heading, facts = f"{score(run)}: {run.trace[1].text}", {"Calls": route(run), "Answer": run.answer or "none"}
    if not run.probe.fact:
        facts = {"Should reach": wanted(run)} | facts
    lines = (tag("div", tag("em", label, ": "), text) for label, text in facts.items())
    html = box(tag("strong", heading), *lines, tone="good" if run.passed else "bad")
    return Card("\n".join([heading, *(f"  {label}: {text}" for label, text in facts.items())]), html)


def wanted(run: Run) -> str:
    return f"not {run.target}" if run.probe.near_miss else run.target


def score(run: Run) -> str:
    return "✓\N{NO-BREAK SPACE}pass" if run.passed else "✗\N{NO-BREAK SPACE}fail"


def route(run: Run) -> str:
    return " → ".join(run.calls) or "no call"


def labelled(runs: Runs, card: Card, more: str = "") -> Card:
    source = f"Measured here ({runs.source}).{more}"
    problem = box("! ", prose(runs.problem), tone="warn") if runs.problem else ""
    text = "\n".join(part for part in [runs.problem, card.text, source] if part)
    return Card(text, join(problem, card.html, tag("div", tag("small", source))))
