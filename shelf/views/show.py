"""Everyday displays for lessons: a table, some JSON, a helper's source, a list of findings."""

import inspect
import json
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from shelf.findings import Finding
from shelf.views.html import Card, Html, box, details, indented, join, prose, table, tag
from shelf.views.source import coloured_lines, listing


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Card:
    cells = [[str(cell) for cell in row] for row in rows]
    text = "\n".join(" | ".join(row) for row in [headers, *cells])
    return Card(text, table(headers, cells))


def show_text(text: str, title: str = "", fold_after: int = 30) -> Card:
    """Text in a box. Past `fold_after` lines, the rest is a click away. A title ending in .py has it coloured."""
    lines = text.rstrip().splitlines()
    if title.endswith(".py"):
        html = folded(title, coloured_lines("\n".join(lines)), fold_after, listing)
    else:
        html = folded(title, lines, fold_after, indented)
    return Card("\n".join([title, *lines] if title else lines), html)


def folded(title: str, lines: Sequence[str], fold_after: int, draw: Callable[[Sequence[str]], Html]) -> Html:
    head, rest = lines[:fold_after], lines[fold_after:]
    if len(rest) < 5:
        head, rest = lines, []
    more = details(f"{len(rest)} more lines", draw(rest)) if rest else ""
    return box(tag("strong", title) if title else "", draw(head), more)


def show_json(value: Any, title: str = "") -> Card:
    return show_text(pretty(value), title)


def pretty(value: Any, indent: str = "") -> str:
    """JSON that is spread over lines only where it would not fit on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + len(flat) <= 80 or not value or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, list):
        items = [pretty(item, inner) for item in value]
    else:
        items = [f"{json.dumps(key, ensure_ascii=False)}: {pretty(item, inner)}" for key, item in value.items()]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{flat[-1]}"


def show_source(thing: Any) -> Card:
    """The real source of a function, class or module."""
    title = ".".join(getattr(thing, part) for part in ("__module__", "__qualname__") if hasattr(thing, part))
    title, source = title or thing.__name__, textwrap.dedent(inspect.getsource(thing)).rstrip()
    return Card(f"{title}\n{source}", folded(title, coloured_lines(source), 40, listing))


def show_findings(findings: Sequence[Finding], when_clean: str = "No faults found.") -> Card:
    if not findings:
        return Card(when_clean, box("✓ ", when_clean, tone="good"))
    return Card("\n".join(map(str, findings)), join(*map(finding_box, findings)))


def finding_box(finding: Finding) -> str:
    label, tone = ("✗ Error", "bad") if finding.severity == "error" else ("! Warning", "warn")
    return box(
        tag("div", tag("strong", label), " ", tag("code", finding.code), " ", finding.place),
        tag("div", prose(finding.message), style="white-space:pre-wrap"),
        tag("div", tag("strong", "Fix: "), prose(finding.fix)),
        tone=tone,
    )
