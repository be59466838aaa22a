"""A console for talking to a server: pick or edit a message, send it, read the reply."""

import contextlib
from collections.abc import Callable

import ipywidgets as widgets

from shelf.server.revisions import CAPABILITIES_KEY, LEGACY, MODERN, VERSION_KEY
from shelf.views.html import Card, box, join, pre, tag
from shelf.views.panel import Panel
from shelf.views.show import pretty
from shelf.views.transcript import show_transcript
from shelf.wire.client import CLIENT, Client, Silence, start_shelf
from shelf.wire.process import WireError
from shelf.wire.transcript import Line

HELLO = {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": CLIENT}
EMMA = {"title": "Emma", "author": "Jane Austen", "pages": 474}
PRESETS = {
    "1. Shake hands": ("initialize", HELLO),
    "2. Say that you are ready": ("notifications/initialized", None),
    "3. List the tools": ("tools/list", None),
    "4. Add a book": ("tools/call", {"name": "add_book", "arguments": EMMA}),
    "5. Search the shelf": ("tools/call", {"name": "list_books", "arguments": {"q": "austen"}}),
    "Cause a tool error": ("tools/call", {"name": "remove_book", "arguments": {"id": "b999"}}),
    "Cause a protocol error": ("tools/dance", None),
    "Discover (lesson 03)": ("server/discover", {"_meta": {VERSION_KEY: MODERN, CAPABILITIES_KEY: {}}}),
}
FIRST = next(iter(PRESETS))


class Console(Panel):
    """`start` makes the client. Shelf is the default; `Console(lambda: Client(command))` takes any server."""

    def __init__(self, start: Callable[[], Client] = start_shelf) -> None:
        self.start = start
        self.client: Client | None = None
        self.next_id = 1
        # Not a drop-down list: JupyterLab takes the arrow keys for itself, so the keyboard could not work one.
        self.presets = [widgets.Button(description=name, layout={"width": "auto"}) for name in PRESETS]
        self.editor = widgets.Textarea(description="Edit", rows=11, layout={"width": "95%"})
        self.send_button = widgets.Button(description="Send", button_style="primary")
        self.restart_button = widgets.Button(description="Restart the server", layout={"width": "auto"})
        self.replies = widgets.HTML()
        for button in self.presets:
            button.on_click(lambda button: self.fill(button.description))
        self.send_button.on_click(lambda _: self.send())
        self.restart_button.on_click(lambda _: self.restart())
        menu = widgets.HBox(self.presets, layout={"flex_flow": "row wrap"})
        super().__init__([menu, self.editor, widgets.HBox([self.send_button, self.restart_button]), self.replies])
        self.fill(FIRST)

    def fill(self, preset: str) -> None:
        method, params = PRESETS[preset]
        id = {} if method.startswith("notifications/") else {"id": self.next_id}
        self.editor.value = pretty({"jsonrpc": "2.0", **id, "method": method} | ({"params": params} if params else {}))

    def send(self) -> None:
        """Send the editor's text as one line, even if it is not JSON: seeing the error is the point."""
        if not self.editor.value.strip():
            return self.draw("Pick or type a message first.")
        typed = Line("client", self.editor.value.encode("utf-8", "backslashreplace"))
        text = " ".join(part.strip() for part in self.editor.value.split("\n"))
        note = ""
        try:
            self.client = self.client or self.start()
            self.client.send(text if typed.message is None else typed.message)
            if typed.kind == "notification" or typed.is_reply:
                note = f"That was a {'reply' if typed.is_reply else 'notification'}, so no answer is due."
                with contextlib.suppress(Silence):
                    self.client.receive(0.03)
            else:
                self.client.reply_to(typed.id, timeout=5)
        except WireError as error:
            note = str(error)
        if isinstance(typed.id, int):
            self.next_id = typed.id + 1
            self.editor.value = pretty(typed.message | {"id": self.next_id})
        self.draw(note)

    def restart(self) -> None:
        if self.client:
            self.client.close()
        self.client, self.next_id = None, 1
        self.fill(FIRST)
        self.draw("The server has been stopped. Send starts a new one.")

    def draw(self, note: str) -> None:
        """The newest exchange goes on top, where it can be seen without scrolling away from the editor."""
        exchanges = self.client.transcript.exchanges()[-20:] if self.client else []
        self.replies.value = join(
            box(note, tone="info") if note else "",
            tag("small", "Newest first. Click a line to see all of it.") if exchanges else "",
            *(show_transcript(filter(None, exchange)).html for exchange in reversed(exchanges)),
        )

    def still(self) -> Card:
        menu = "Messages to pick from: " + "; ".join(PRESETS)
        return Card(f"{menu}\n{self.editor.value}", box(tag("div", menu), pre(self.editor.value)))
