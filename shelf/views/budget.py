"""Number boxes for the size of a project, and a chart of what it costs in every turn."""

import ipywidgets as widgets

from shelf.agent.cost import Samples
from shelf.views.charts import show_bars
from shelf.views.html import Card, join, tag
from shelf.views.panel import Panel

SIZES = {  # The argument of Samples.costs: its label, and its first, least and greatest values.
    "lines": ("Lines of CLAUDE.md", 50, 0, 1000),
    "skills": ("Skills", 20, 0, 200),
    "servers": ("Servers", 3, 0, 20),
    "tools_each": ("Tools on each server", 15, 1, 30),
    "used": ("Deferred tools loaded", 2, 0, 30),
}


class Budget(Panel):
    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        looks = {"style": {"description_width": "230px"}, "layout": {"width": "330px"}}
        # Not IntSliders, whose handles have no name for a screen reader.
        self.sliders = {
            name: widgets.BoundedIntText(value, least, most, description=f"{label} (up to {most:,})", **looks)
            for name, (label, value, least, most) in SIZES.items()
        }
        self.chart = widgets.HTML(self.charts()._repr_html_())
        for box in self.sliders.values():
            box.observe(lambda _: self.draw(), "value")
        super().__init__([*self.sliders.values(), self.chart])

    def charts(self) -> Card:
        costs = self.samples.costs(**{name: box.value for name, box in self.sliders.items()})
        most = max(tokens for parts in costs.values() for tokens in parts.values())
        cards = [
            show_bars(parts, f"{way.capitalize()}: {sum(parts.values()):,} tokens in every turn", most)
            for way, parts in costs.items()
        ]
        return Card("\n".join(card.text for card in cards), join(*(card.html for card in cards)))

    def draw(self) -> None:
        self.chart.value = self.charts()._repr_html_()

    def still(self) -> Card:
        settings = ". ".join(f"{SIZES[name][0]}: {box.value}" for name, box in self.sliders.items())
        charts = self.charts()
        return Card(f"{settings}\n{charts.text}", join(tag("div", settings), charts.html))
