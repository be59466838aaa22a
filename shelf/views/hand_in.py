"""The button that zips a learner's work, and the report of what went in."""

import base64
from pathlib import Path

import ipywidgets as widgets

from shelf.course.files import readable
from shelf.course.hand_in import HandedIn, hand_in
from shelf.errors import ShelfError
from shelf.views.html import Card, box, details, join, tag
from shelf.views.panel import Panel

SAVE_FIRST = "To hand in, first save your notebooks (File, Save All): the zip takes only what has been saved."
MAX_LINK = 5 * 2**20


class HandIn(Panel):
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path.cwd()
        self.name = widgets.Text(description="Your name")
        self.button = widgets.Button(description="Zip my work", button_style="primary")
        self.report = widgets.HTML()
        self.button.on_click(lambda _: self.zip())
        advice = widgets.HTML(tag("div", SAVE_FIRST, style="line-height:1.5"))
        super().__init__([advice, widgets.HBox([self.name, self.button]), self.report])

    def zip(self) -> None:
        try:
            result = hand_in(self.folder, self.name.value)
            shown = join(show_handed_in(result, result.path.relative_to(self.folder)).html, download(result.path))
        except (ShelfError, OSError) as error:
            shown = box("✗ No zip was made. ", readable(str(error)), tone="bad")
        self.report.value = tag("div", shown, role="status", style="line-height:1.5")

    def still(self) -> Card:
        text = f"{SAVE_FIRST} Then type your name and press Zip my work, or run: shelf hand-in"
        return Card(text, box(text))


def download(path: Path) -> str:
    if path.stat().st_size > MAX_LINK:
        return "To download it, right-click it in the file browser."
    address = "data:application/zip;base64," + base64.b64encode(path.read_bytes()).decode("ascii")
    style = "color:var(--jp-content-link-color);text-decoration:underline"
    return tag("a", "Download the zip", href=address, download=readable(path.name), style=style)


def show_handed_in(result: HandedIn, place: Path) -> Card:
    heading = f"✓ Zipped {len(result.files)} files into {readable(str(place))}. Send that to your instructor."
    blanked = [f"Blanked what looks like a key in {name}. Your own copy is unchanged." for name in result.blanked]
    left_out = ["Left out the notebooks' outputs and pasted pictures: marking runs your answers again."]
    left_out += [f"Left out {name}: {reason}." for name, reason in sorted(result.left_out.items())]
    html = box(
        tag("strong", heading),
        *(tag("div", line) for line in blanked),
        details("What was left out", *(tag("div", line) for line in left_out)),
        tone="good",
    )
    return Card("\n".join([*left_out, *blanked, heading]), html)
