"""The base of every widget."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

from shelf.views.html import Card, join, tag

NOTE = "A still of a widget. Run this cell to use it."
# The standard ring is a thin blue line, which cannot be seen on a blue button.
FOCUS = """<style>
.shelf-panel :is(.jupyter-button, input, textarea):focus-visible {
  outline: 2px solid var(--jp-content-font-color1) !important; outline-offset: 0 !important }
</style>"""


class Panel(widgets.VBox):
    """A widget that also has a still, which is what a reader without a kernel sees and what nbval compares."""

    def __init__(self, parts: Sequence[widgets.Widget]) -> None:
        super().__init__([*parts, widgets.HTML(FOCUS, layout={"display": "none"})])
        self.add_class("shelf-panel")

    def still(self) -> Card:
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        still = self.still()
        card = Card(still.text, join(tag("div", tag("em", NOTE)), still.html))
        return {
            **super()._repr_mimebundle_(**kwargs),
            "text/plain": repr(card),
            "text/html": card._repr_html_(),
        }
