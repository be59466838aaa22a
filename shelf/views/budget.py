"""Sliders for the size of a project, and a chart of what it costs in every turn."""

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


def with_a_box(slider: widgets.IntSlider, label: str) -> widgets.HBox:
    """A slider's handle has no name for a screen reader. The number box has one, and the two move together."""
    box = widgets.BoundedIntText(slider.value, slider.min, slider.max, description=f"{label} (up to {slider.max:,})")
    box.style.description_width, box.layout.width = "230px", "330px"
    widgets.link((slider, "value"), (box, "value"))
    return widgets.HBox([box, slider])


class Budget(Panel):
    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.sliders = {
            name: widgets.IntSlider(value, least, most, readout=False, layout={"flex": "1", "max_width": "320px"})
            for name, (_, value, least, most) in SIZES.items()
        }
        self.chart = widgets.HTML(self.charts()._repr_html_())
        for slider in self.sliders.values():
            slider.observe(lambda _: self.draw(), "value")
        super().__init__([*(with_a_box(slider, SIZES[name][0]) for name, slider in self.sliders.items()), self.chart])

    def charts(self) -> Card:
        costs = self.samples.costs(**{name: slider.value for name, slider in self.sliders.items()})
        most = max(tokens for parts in costs.values() for tokens in parts.values())
        cards = [
            show_bars(parts, f"{way.capitalize()}: {sum(parts.values()):,} tokens in every turn", most)
            for way, parts in costs.items()
        ]
        return Card("\n".join(card.text for card in cards), join(*(card.html for card in cards)))

    def draw(self) -> None:
        self.chart.value = self.charts()._repr_html_()

    def still(self) -> Card:
        settings = ". ".join(f"{SIZES[name][0]}: {slider.value}" for name, slider in self.sliders.items())
        charts = self.charts()
        return Card(f"{settings}\n{charts.text}", join(tag("div", settings), charts.html))
