"""Bar charts and interval plots. Each is a table, with every value written beside its mark."""

from collections.abc import Mapping

from shelf.agent.routing import interval
from shelf.views.html import TONES, Card, Html, join, table, tag

WIDTH = 180  # Pixels, for the longest bar or for 100%. Any wider, and the labels are squeezed on a projector.


def block(share: float, colour: str, height: int = 14) -> Html:
    size = f"width:{share * WIDTH:.1f}px;height:{height}px"
    return tag("span", style=f"display:inline-block;vertical-align:middle;{size};background-color:{colour}")


def track(*blocks: Html, edges: str = "border-left") -> Html:
    lines = "".join(f"{edge}:1px solid rgb({TONES['plain']});" for edge in edges.split())
    return tag("div", *blocks, style=f"{lines}width:{WIDTH + 4}px;white-space:nowrap")


def show_bars(values: Mapping[str, int], title: str, most: int = 0, tone: str = "info") -> Card:
    """`most` is the value of a full bar. Give two charts the same, and they share a scale."""
    most = max(most, *values.values(), 1)
    rows = [(label, track(block(value / most, f"rgb({TONES[tone]})")), f"{value:,}") for label, value in values.items()]
    text = "\n".join([title, *(f"{label}: {value:,}" for label, value in values.items())])
    return Card(text, join(tag("strong", title), table([], rows)))


def show_rates(scores: Mapping[str, tuple[int, int]], title: str, tone: str = "info") -> Card:
    """Each score, as (passed, total), on a line from 0 to 100%: a mark at the rate, in a band for its interval."""
    band, rows, lines = f"rgba({TONES[tone]},0.75)", [], [title]
    for label, (passed, total) in scores.items():
        (low, high), rate = interval(passed, total), passed / max(total, 1)
        mark = block(3 / WIDTH, f"rgb({TONES[tone]})", 18)
        marks = block(low, "transparent"), block(rate - low, band, 8), mark, block(high - rate, band, 8)
        score, span = f"{passed} of {total}", f"{low:.0%} to {high:.0%}"
        figures = (tag("span", figure, style="white-space:nowrap") for figure in (score, span))
        rows.append((label, track(*marks, edges="border-left border-right") if total else "", *figures))
        lines.append(f"{label}: {score} ({span})")
    headers = ["", "Rate, from 0% to 100%", "Count", "95% interval"]
    return Card("\n".join(lines), join(tag("strong", title), table(headers, rows)))
