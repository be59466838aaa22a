"""The form that turns a result of the decision tree into files."""

import ipywidgets as widgets

from shelf.choose.starters import FILES, SERVER, Starter, make_starter
from shelf.choose.tree import Walk
from shelf.errors import ShelfError
from shelf.views.html import Card, box, prose, tag


def show_starter(starter: Starter) -> Card:
    title = f"✓ Your starter is ready: {starter.outcome.title}"
    lines = [f"Created `{file}`" for file in starter.created] + [f"Added to `{file}`" for file in starter.added_to]
    lines.append(f"Next: {starter.outcome.make_it_yours}")
    if any(file.endswith(".md") and file != "CLAUDE.md" for file in starter.created):
        lines.append("Reread its `description`: it should say when to use it, in the words that a user would.")
    probe = f" and `shelf probe {starter.name}`" if SERVER in FILES[starter.outcome.id] else ""
    lines.append(f"Then run `shelf check .`{probe} in that folder.")
    lines.append("Start a new session of your host in that very folder, and not in one below it.")
    return Card(
        "\n".join([title, *lines]), box(tag("strong", title), *(tag("div", prose(line)) for line in lines), tone="good")
    )


class StarterForm(widgets.VBox):
    def __init__(self) -> None:
        self.walk = Walk()
        wide = {"width": "95%"}
        self.name = widgets.Text(description="Name", placeholder="such as release-notes", layout=wide)
        self.purpose = widgets.Textarea(description="Purpose", placeholder="what it does, and when", layout=wide)
        self.folder = widgets.Text("work/my-project", description="Folder", layout=wide)
        self.button = widgets.Button(description="Write the files", button_style="primary")
        self.button.on_click(lambda _: self.write())
        self.said = widgets.HTML()
        promise = widgets.HTML("Nothing that is already in the folder will be overwritten.")
        last_row = widgets.HBox([self.button, promise], layout={"align_items": "center", "grid_gap": "10px"})
        super().__init__([self.name, self.purpose, self.folder, last_row, self.said])

    def write(self) -> None:
        try:
            starter = make_starter(self.walk, self.name.value, self.purpose.value, self.folder.value.strip())
            said = [show_starter(starter).html, tag("div", "The folder is ", tag("code", starter.folder))]
        except ShelfError as error:
            said = [box("△ ", prose(str(error)), tone="warn")]
        self.said.value = tag("div", *said, role="status")
