"""The decision tree as a widget: one question at a time, under a diagram of the path so far."""

import functools
from collections.abc import Callable

import ipywidgets as widgets

from shelf.choose.practice import SCENARIOS, feedback
from shelf.choose.starters import FILES
from shelf.choose.tree import OUTCOMES, QUESTIONS, Outcome, Walk
from shelf.views.html import Card, box, join, prose, tag
from shelf.views.panel import Panel
from shelf.views.starter import StarterForm
from shelf.views.tree_cards import heading, labelled, show_plan, show_question, show_result
from shelf.views.tree_diagram import show_tree

STYLE = """<style>
.shelf-tree { max-width: 900px; padding: 10px 16px 14px; box-sizing: border-box;
  border: 1px solid var(--jp-border-color2); border-radius: 10px }
.shelf-tree .widget-html, .shelf-tree .widget-html-content { line-height: 1.5; font-size: 14px; min-width: 0 }
.shelf-tree .widget-html-content { color: var(--jp-content-font-color1) }
.shelf-tree code { font-size: 90%; padding: 1px 4px; border-radius: 3px; background: rgba(128,128,128,.16) }
.shelf-tree pre { font-size: 12px }
.shelf-tree .jupyter-button { width: auto; flex: none; padding: 0 14px; border-radius: 6px; box-shadow: none }
.shelf-tree .shelf-answer { width: 240px; height: 34px; margin: 3px 12px 3px 2px; font-size: 14px; font-weight: 600;
  text-align: left; border: 1px solid rgb(33,120,220); background: rgba(33,120,220,.1) }
.shelf-tree .shelf-answer:hover:enabled { background: rgba(33,120,220,.28) }
</style>"""


def button(label: str, action: Callable[[], object], *classes: str) -> widgets.Button:
    made = widgets.Button(description=label, _dom_classes=classes)
    made.on_click(lambda _: action())
    return made


def show_if(wanted: bool, part: widgets.Widget) -> None:
    part.layout.display = None if wanted else "none"


def row(*parts: widgets.Widget, wrap: bool = False) -> widgets.HBox:
    return widgets.HBox(parts, layout={"align_items": "center", "flex_flow": "row wrap" if wrap else "row"})


class TreePanel(Panel):
    def __init__(self, *parts: widgets.Widget) -> None:
        super().__init__([widgets.HTML(STYLE, layout={"display": "none"}), *parts])
        self.add_class("shelf-tree")


class DecisionTree(TreePanel):
    def __init__(self) -> None:
        self.walk = Walk()
        self.earlier: list[tuple[str, Walk]] = []  # The parts of this need that already have an answer.
        self.need = widgets.Text(description="I need to", placeholder="one part at a time (optional)")
        self.need.layout.flex = "1"
        self.need.observe(lambda _: self.draw_plan(), "value")
        self.back_button = button("Back", self.back)
        self.restart_button = button("Restart", self.restart)
        self.another_button = button("Add another part", self.another, "shelf-answer")
        self.diagram, self.card, self.plan = widgets.HTML(), widgets.HTML(), widgets.HTML()
        most = max(len(question.answers) for question in QUESTIONS.values())
        self.answers = [
            row(button("", functools.partial(self.answer, n), "shelf-answer"), widgets.HTML()) for n in range(most)
        ]
        self.form = StarterForm()
        self.build_button = button("Build a starter", self.open_form, "shelf-answer")
        self.afterwards = row(self.another_button, self.build_button)
        toolbar = row(self.need, self.back_button, self.restart_button)
        super().__init__(toolbar, self.diagram, self.card, *self.answers, self.afterwards, self.form, self.plan)
        self.draw()

    def answer(self, position: int) -> None:
        keys = [] if self.walk.finished else list(self.walk.question.answers)
        if position < len(keys):  # The second half of a double click may land on a button that has just gone.
            self.go(self.walk.then(keys[position]))

    def back(self) -> None:
        if self.walk.steps or not self.earlier:
            return self.go(self.walk.back())
        self.need.value, walk = self.earlier.pop()
        self.go(walk)

    def restart(self) -> None:
        self.earlier, self.need.value = [], ""
        self.go(Walk())

    def another(self) -> None:
        if self.walk.finished:
            self.earlier.append((self.need.value, self.walk))
            self.need.value = ""
            self.go(Walk())

    def open_form(self) -> None:
        self.form.walk, self.form.said.value = self.walk, ""
        self.form.purpose.value = self.need.value or self.form.purpose.value
        show_if(True, self.form)
        self.form.name.focus()

    def go(self, walk: Walk) -> None:
        """Move on, and take the keyboard's focus along: the button that had it may be gone."""
        self.walk = walk
        self.draw()
        (self.another_button if walk.finished else self.answers[0].children[0]).focus()

    def draw(self) -> None:
        walk = self.walk
        self.diagram.value = show_tree(walk).html
        self.card.value = tag("div", (show_result if walk.finished else show_question)(walk).html, role="status")
        answers = [] if walk.finished else list(walk.question.answers.values())
        for n, line in enumerate(self.answers):
            show_if(n < len(answers), line)
        for line, answer in zip(self.answers, answers, strict=False):
            line.children[0].description, line.children[1].value = answer.label, prose(answer.example)
        show_if(walk.finished, self.afterwards)
        show_if(walk.finished and walk.at in FILES, self.build_button)
        show_if(False, self.form)
        self.back_button.disabled = not (walk.steps or self.earlier)
        self.draw_plan()

    def draw_plan(self) -> None:
        parts = [*self.earlier, (self.need.value, self.walk)] if self.walk.finished else self.earlier
        named = {f"Part {n}" + (f": {need}" if need else ""): walk for n, (need, walk) in enumerate(parts, 1)}
        self.plan.value = show_plan(named).html if self.earlier else ""

    def still(self) -> Card:
        tree, card = show_tree(self.walk), (show_result if self.walk.finished else show_question)(self.walk)
        answers = [] if self.walk.finished else self.walk.question.answers.values()
        text = "\n".join([tree.text, card.text, *(f"- {each.label}: {each.example}" for each in answers)])
        return Card(text, join(tree.html, card.html, *(labelled(each.label, prose(each.example)) for each in answers)))


class Practice(TreePanel):
    """Poses one need at a time. Only the first guess at each counts towards the score."""

    def __init__(self) -> None:
        self.number = 0
        self.first_guesses: dict[int, bool] = {}
        self.card, self.verdict, self.score = widgets.HTML(), widgets.HTML(), widgets.HTML()
        guesses = [
            button(each.title, functools.partial(self.guess, each), "shelf-answer") for each in OUTCOMES.values()
        ]
        moves = [button("Previous need", lambda: self.move(-1)), button("Next need", lambda: self.move(1))]
        super().__init__(self.card, row(*guesses, wrap=True), row(*moves, self.score), self.verdict)
        self.move(0)

    def move(self, by: int) -> None:
        self.number = (self.number + by) % len(SCENARIOS)
        self.card.value, self.verdict.value = tag("div", self.posed().html, role="status"), ""

    def guess(self, outcome: Outcome) -> None:
        scenario = SCENARIOS[self.number]
        right = outcome == scenario.walk.outcome
        self.first_guesses.setdefault(self.number, right)
        title, *lines = feedback(scenario, outcome)
        said = box(tag("strong", title), *(tag("div", prose(line)) for line in lines), tone="good" if right else "warn")
        self.verdict.value = join(tag("div", said, role="status"), show_tree(scenario.walk).html)
        self.score.value = f"&emsp;Right first time: {sum(self.first_guesses.values())} of {len(self.first_guesses)}"

    def posed(self) -> Card:
        count, need = f"Need {self.number + 1} of {len(SCENARIOS)}", SCENARIOS[self.number].need
        return Card(f"{count}: {need}", heading(count, need, "What would you reach for?"))

    def still(self) -> Card:
        posed, menu = self.posed(), " · ".join(outcome.title for outcome in OUTCOMES.values())
        return Card(f"{posed.text}\n{menu}", box(posed.html, menu))
