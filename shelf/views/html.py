"""Building blocks for rich displays. Text is escaped unless it came from one of these functions.

Styles are inline and translucent, so they hold in both themes and in a notebook that is not yet trusted.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

TONES = {
    "plain": "128,128,128",
    "info": "33,120,220",
    "good": "30,150,80",
    "warn": "215,140,0",
    "bad": "220,60,60",
}


class Html(str):
    """Text that is already markup."""


@dataclass(frozen=True, repr=False)
class Card:
    """Something to show: as HTML in JupyterLab, and as text, with the same facts, anywhere else."""

    text: str
    html: Html

    def __repr__(self) -> str:
        return showable(self.text)

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.5">{self.html}</div>'


def join(*parts: object) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(showable(str(part)), quote=False) for part in parts))


def showable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no page or terminal can."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def tag(name: str, *parts: object, **attributes: str) -> Html:
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(*parts)}</{name}>")


def prose(text: str) -> Html:
    """A sentence in which `backticks` mark code."""
    return join(*(tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`"))))


def pre(*parts: object) -> Html:
    wrapping = "white-space:pre-wrap;word-wrap:break-word;word-break:normal"
    return tag(
        "pre", *parts, style=f"margin:2px 0;{wrapping};font-size:93%;line-height:1.4;background-color:transparent"
    )


def hanging(line: str, *parts: object, columns: int) -> Html:
    """A line of a `pre`, drawn as `parts`. If it is too long, the rest hangs to the right of where it began."""
    hang = (len(line) - len(line.lstrip()) + columns) * 0.6  # A character is 0.6 em wide.
    return tag("div", join(*parts) or " ", style=f"padding-left:{hang:.1f}em;text-indent:-{hang:.1f}em")


def indented(lines: Sequence[str]) -> Html:
    return pre(*(hanging(line, line, columns=3) for line in lines)) if len(lines) > 1 else pre(*lines)


def box(*parts: object, tone: str = "plain") -> Html:
    rgb = TONES[tone]
    style = f"border-left:4px solid rgb({rgb});background-color:rgba({rgb},0.1);padding:6px 12px;margin:4px 0"
    return tag("div", *parts, style=style)


def details(summary: object, *parts: object) -> Html:
    style = "cursor:pointer;padding-left:1.1em;text-indent:-1.1em"  # A long summary keeps clear of its marker.
    return tag("details", tag("summary", summary, style=style), *parts)


def table(headers: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    style = "text-align:left;vertical-align:top;padding:3px 12px 3px 6px"
    head = tag("thead", tag("tr", *(tag("th", cell, style=style) for cell in headers))) if headers else ""
    body = (tag("tr", *(tag("td", cell, style=style) for cell in row)) for row in rows)
    return tag("table", head, tag("tbody", *body), style="margin:4px 0;font-size:100%;table-layout:auto")
