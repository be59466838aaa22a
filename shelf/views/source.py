"""Python source, coloured, and wrapped so that its indentation survives a narrow page.

The class names are those of Pygments, which JupyterLab colours to suit its theme, even in a notebook that is not
trusted. Its lexer is not used: nbval compares this HTML exactly, and a new release may split a line differently.
"""

import keyword
import re
from collections.abc import Iterator, Sequence

from shelf.views.html import Html, hanging, pre, tag

TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)"
    r"""|(?P<s>(?:\b[bfr]{1,2})?(?P<quote>"{3}|'{3}|"|')(?:\\.|[^\\])*?(?P=quote))"""
    rf"|(?P<k>\b(?:{'|'.join(keyword.kwlist)})\b|(?<![^\s])(?:match|case)(?= [^=\n][^\n]*:$))",
    re.DOTALL | re.MULTILINE,
)


def coloured_lines(source: str) -> list[Html]:
    lines: list[list[str]] = [[]]
    for kind, text in tokens(source):
        for n, piece in enumerate(text.split("\n")):
            if n:
                lines.append([])
            if piece:
                lines[-1].append(painted(kind, piece))
    return [hanging(text, *parts, columns=6) for text, parts in zip(source.split("\n"), lines, strict=True)]


def tokens(source: str) -> Iterator[tuple[str | None, str]]:
    at = 0
    for found in TOKEN.finditer(source):
        yield None, source[at : found.start()]
        yield found.lastgroup, found[0]
        at = found.end()
    yield None, source[at:]


def painted(kind: str | None, text: str) -> str:
    if kind == "comment":  # The dark theme's colour for a comment is too faint to project.
        return tag("em", text)
    return tag("span", text, **{"class": kind}) if kind else text


def listing(lines: Sequence[str]) -> Html:
    return tag("div", pre(*lines), style="background-color:transparent", **{"class": "highlight"})
