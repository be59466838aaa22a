"""A run of the agent host: `show_trace` lists its steps, and `TraceView` goes through them one at a time."""

import ipywidgets as widgets

from shelf.agent.trace import Trace
from shelf.views.html import Card, join, tag
from shelf.views.panel import Panel
from shelf.views.trace_steps import headline, inside, is_routine

SOURCES = {"live": "Live model", "recording": "Recording of a real model", "scripted stand-in": "Scripted stand-in"}


def heading(trace: Trace) -> Card:
    source = f"{SOURCES[trace.kind]}: {trace.label}"
    html = join(tag("div", tag("em", source)), tag("div", tag("strong", "Prompt: "), trace.prompt))
    return Card(f"{source}\nPrompt: {trace.prompt}", html)


def show_trace(trace: Trace, everything: bool = False) -> Card:
    """One line a step. Starting servers and consents that were given are left out, unless you ask for everything."""
    top = heading(trace)
    lines, rows = [top.text], [top.html]
    for step in trace.steps:
        if everything or not is_routine(step):
            line = headline(step)
            lines.append(line.text)
            rows.append(line.html)
    return Card("\n".join(lines), join(*rows))


class TraceView(Panel):
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        first = trace.steps.index(trace.turns[0]) if trace.turns else len(trace.steps) - 1  # Why no model ran.
        # Not a Dropdown, since JupyterLab takes the arrow keys from one and moves to another cell.
        self.picker = widgets.BoundedIntText(first + 1, min=1, max=len(trace.steps), description="Go to step")
        self.picker.layout = {"width": "11em", "margin": "2px 2px 2px 12px"}
        self.picker.style.description_width = "initial"
        self.back, self.next = widgets.Button(description="Back"), widgets.Button(description="Next")
        self.body = widgets.HTML()
        self.back.on_click(lambda _: self.move(-1))
        self.next.on_click(lambda _: self.move(1))
        self.picker.observe(lambda _: self.draw(), "value")
        summary = widgets.HTML(plain(show_trace(trace).html))
        super().__init__([summary, widgets.HBox([self.back, self.next, self.picker]), self.body])
        self.draw()

    def move(self, steps: int) -> None:
        self.picker.value += steps  # It keeps itself within bounds.

    def draw(self) -> None:
        at, steps = self.picker.value - 1, self.trace.steps
        title = tag("strong", f"Step {at + 1} of {len(steps)}")
        aside = tag("small", " (servers starting and consents given are steps too)")
        title = join(title, aside) if any(map(is_routine, steps)) else title
        self.body.value = plain(join(title, headline(steps[at]).html, inside(steps[at], steps[:at])))

    def still(self) -> Card:
        return show_trace(self.trace)


def plain(html: str) -> str:
    """Widgets set wide lines and look for mathematics. A card does neither."""
    return Card("", join(html))._repr_html_()
