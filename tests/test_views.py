import html
import importlib
import io
import keyword
import pkgutil
import re
import tokenize

import pytest

from shelf import views
from shelf.agent.model import Scripted, Tool, call
from shelf.agent.routing import Condition, Probe, run_lab
from shelf.bundled import PACKAGE, ROOT
from shelf.course.lessons.l14_clinic import LINKS
from shelf.errors import ShelfError
from shelf.views.clinic import Clinic
from shelf.views.panel import Panel
from shelf.views.routing import show_runs
from shelf.views.show import show_text
from shelf.views.source import coloured_lines, tokens


def test_colouring_loses_no_character_and_agrees_with_pythons_own_tokenizer():
    for path in [*(PACKAGE / "server").rglob("*.py"), *(PACKAGE / "views").glob("*.py")]:
        source = path.read_text(encoding="utf-8")
        shown = [html.unescape(re.sub("<[^>]*>", "", line)).rstrip() for line in coloured_lines(source)]
        assert shown == source.split("\n"), path
        ours, theirs = list(tokens(source)), list(tokenize.generate_tokens(io.StringIO(source).readline))
        comments = [token.string for token in theirs if token.type == tokenize.COMMENT]
        assert [text for kind, text in ours if kind == "comment"] == comments, path
        starts = sum(token.string == "def" for token in theirs)
        assert ours.count(("k", "def")) == starts, path


@pytest.mark.parametrize(
    ("source", "coloured"),
    [
        ('x = "if # <b>"  # it\'s', [("s", '"if # <b>"'), ("comment", "# it's")]),
        (r'rb"\"" or format', [("s", r'rb"\""'), ("k", "or")]),
        ('"""one "\ntwo"""', [("s", '"""one "\ntwo"""')]),
        ("match x:\n    case 1:\n        match = case", [("k", "match"), ("k", "case")]),
        (" ".join(keyword.kwlist), [("k", word) for word in keyword.kwlist]),
    ],
)
def test_what_is_coloured(source, coloured):
    assert [token for token in tokens(source) if token[0]] == coloured


def test_text_is_coloured_only_under_the_name_of_a_python_file():
    assert 'class="k"' in show_text("import os", "a.py").html
    assert 'class="k"' not in show_text("import os", "a.md").html


@pytest.mark.parametrize("reply", [call("rain"), "It will."])
def test_a_run_is_shown_with_the_tool_that_it_should_have_reached(reply):
    condition = Condition("plain", [Tool("rain", "Rain.", {}), Tool("snow", "Snow.", {})])
    card = show_runs(run_lab(Scripted(reply), [condition], [Probe("Cold?", "snow"), Probe("Wet?", "rain", True)]))
    for shown in (card.text, card.html):
        assert "Should reach" in shown and "snow" in shown and "not rain" in shown


def test_the_clinic_names_the_link_and_the_cause_of_each_case():
    causes = [Clinic().cause(number).text for number in range(1, 13)]
    assert {re.search("“(.*)”", cause)[1] for cause in causes} == set(LINKS)
    assert "heard" in causes[1] and "exit code 2" in causes[1]
    with pytest.raises(ShelfError, match="no case 13"):
        Clinic().cause(13)


def test_every_widget_has_a_still_and_a_browser_test():
    for module in pkgutil.iter_modules(views.__path__):
        importlib.import_module(f"shelf.views.{module.name}")
    tests = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests" / "browser").glob("test_*.py"))
    panels = Panel.__subclasses__()
    for panel in panels:
        if kinds := panel.__subclasses__():
            panels += kinds
        else:
            assert panel.still is not Panel.still and f"{panel.__name__}(" in tests, panel
