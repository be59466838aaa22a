"""The decision tree, drawn with a walk lit. "Yes" leads right and "no" leads down.

It is made of positioned boxes because JupyterLab removes SVG from a notebook that is not yet trusted.
"""

from collections.abc import Iterator
from typing import NamedTuple

from shelf.choose.tree import OUTCOMES, QUESTIONS, ROOT, Walk
from shelf.views.html import TONES, Card, Html, details, tag

BOX_WIDTH, COLUMN = 20.2, 26.6  # Per cent of the whole width.
BOX_HEIGHT, ROW = 36, 52  # Pixels. A box holds two lines, for a narrow page.
LIT, FAINT = f"rgb({TONES['info']})", f"rgb({TONES['plain']})"
SOLID = {"question": "rgb(25,100,195)", "outcome": "rgb(20,120,65)"}  # Dark enough for white text.


class Place(NamedTuple):
    row: int
    column: int


def branches(id: str) -> dict[str, str]:
    """Where "yes" and "no" lead from here."""
    return {answer.side: answer.next for answer in QUESTIONS[id].answers.values()} if id in QUESTIONS else {}


def lay_out(id: str = ROOT, row: int = 0, column: int = 0) -> Iterator[tuple[str, Place]]:
    yield id, Place(row, column)
    if ways := branches(id):
        past_the_outcomes = ways["yes"] in QUESTIONS
        yield from lay_out(ways["yes"], row, column + 1 + past_the_outcomes)
        yield from lay_out(ways["no"], row + 1, column)


PLACES = dict(lay_out())


def show_tree(walk: Walk | None = None) -> Card:
    taken = {(question.id, answer.side) for question, answer in walk.steps} if walk else set()
    lines = [line(id, side, to, (id, side) in taken) for id in PLACES for side, to in branches(id).items()]
    boxes = [node(id, any(id == asked for asked, _ in taken), walk is not None and id == walk.at) for id in PLACES]
    height = max(place.row for place in PLACES.values()) * ROW + BOX_HEIGHT
    words = in_words(walk)
    style = f"position:relative;height:{height}px;min-width:520px;max-width:860px;font-size:13px"
    drawing = tag("div", *lines, *boxes, role="img", aria_label=words, style=style)
    # An untrusted notebook loses the label, so the words are on the page too.
    alternative = details("The diagram in words", *(tag("div", sentence) for sentence in words.splitlines()[1:]))
    below = tag("div", alternative, style="font-size:12px;text-align:right;max-width:860px")
    return Card(words, tag("div", drawing, below, style="overflow-x:auto;padding:8px 2px 0"))


def in_words(walk: Walk | None) -> str:
    """The text alternative: the whole tree, a question to a line, and then the lit path."""
    lines = ["The decision tree."]
    for id in QUESTIONS:
        ways = branches(id)
        lines.append(f"{name(id)} If yes: {name(ways['yes'])} | If no: {name(ways['no'])}")
    return "\n".join([*lines, f"Your path: {walk}"] if walk else lines)


def name(id: str) -> str:
    return QUESTIONS[id].short if id in QUESTIONS else OUTCOMES[id].title


def placed(left: float, top: float, width: float, height: int, style: str, *parts: object) -> Html:
    place = f"position:absolute;left:{left:.1f}%;top:{top:g}px;width:{width:.1f}%;height:{height}px"
    return tag("div", *parts, style=f"{place};box-sizing:border-box;white-space:nowrap;{style}")


def node(id: str, passed: bool, current: bool) -> Html:
    kind, tone, radius = ("question", "info", 5) if id in QUESTIONS else ("outcome", "good", 14)
    if current:
        mark, look = "▸ ", f"border:2px solid {SOLID[kind]};background-color:{SOLID[kind]};color:white"
    elif passed:
        mark, look = "", f"border:2px solid {LIT};background-color:rgba({TONES[tone]},0.16)"
    elif kind == "outcome":
        mark, look = "", f"border:1px solid rgb({TONES[tone]});background-color:rgba({TONES[tone]},0.1)"
    else:
        mark, look = "", f"border:1px solid {FAINT}"
    row, column = PLACES[id]
    shape = f"border-radius:{radius}px;text-align:center;line-height:{BOX_HEIGHT - (4 if current or passed else 2)}px"
    wrapping = "display:inline-block;vertical-align:middle;line-height:13px;white-space:normal;padding:0 3px"
    label = tag("span", mark, name(id), style=wrapping)
    return placed(column * COLUMN, row * ROW, BOX_WIDTH, BOX_HEIGHT, f"{shape};{look}", label)


def line(id: str, side: str, to: str, lit: bool) -> Html:
    """A lit line is thicker and its label bold, so the path does not depend on colour."""
    row, column = PLACES[id]
    stroke = f"3px solid {LIT}" if lit else f"1px solid {FAINT}"
    label = "font-size:11px;line-height:16px;" + ("font-weight:bold" if lit else "opacity:0.8")
    if side == "no":
        look = f"border-left:{stroke};padding-left:6px;{label}"
        return placed(column * COLUMN + BOX_WIDTH / 2, row * ROW + BOX_HEIGHT, 6, ROW - BOX_HEIGHT, look, side)
    length = (PLACES[to].column - column) * COLUMN - BOX_WIDTH
    look = f"border-bottom:{stroke};padding-left:9px;{label.replace('16px', '15px')}"
    return placed(column * COLUMN + BOX_WIDTH, row * ROW, length, BOX_HEIGHT // 2 + 1 + lit, look, side)
