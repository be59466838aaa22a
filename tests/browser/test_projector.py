"""The lessons at a projector's 1024 pixels, as a learner first opens them."""

import re
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from shelf.course.lessons import all_lessons
from shelf.views.show import show_source
from shelf.wire.client import Client
from tools.refresh_outputs import fold_predictions

pytestmark = pytest.mark.browser


def test_every_diagram_is_drawn_with_a_text_alternative_and_letters_of_12_pixels(lab):
    diagrams = [
        diagram
        for lesson in all_lessons()
        for cell in nbformat.read(lesson.notebook, as_version=4).cells
        for diagram in re.findall(r"```mermaid.*?```", cell.source, re.DOTALL)
    ]
    images = lab.show(new_markdown_cell("\n\n".join(diagrams))).locator(".jp-RenderedMermaid img")
    images.nth(len(diagrams) - 1).wait_for()
    letters = {}
    for image in images.all():
        full_width = float(re.search(r'viewBox="\S+ \S+ (\S+)', unquote(image.get_attribute("src")))[1])
        letters[image.get_attribute("alt")] = 16 * image.bounding_box()["width"] / full_width
    assert all(letters) and not {title: size for title, size in letters.items() if size < 12}


def test_a_folded_result_gives_nothing_away_until_it_is_clicked_or_run(lab):
    cells = [new_markdown_cell("**Predict:** what?")]
    for text in ("saved one", "saved two"):
        cells.append(new_code_cell("print(6 * 7)", outputs=[new_output("stream", text=text)]))
    fold_predictions(cells)
    page = lab.show(*cells)
    folds = page.locator(".jp-OutputPlaceholder")
    folds.nth(1).wait_for()
    assert "saved" not in page.locator(".jp-Notebook").inner_text()
    folds.first.click()
    page.get_by_text("saved one").wait_for()
    lab.run_all(page)
    page.locator(".jp-OutputArea-output", has_text="42").nth(1).wait_for()


def test_source_is_coloured_and_a_long_line_hangs_in_a_notebook_that_is_not_trusted(lab):
    html = show_source(Client.reply_to)._repr_html_()
    page = lab.show(new_code_cell(outputs=[new_output("display_data", {"text/html": html})]))
    line = page.locator(".jp-OutputArea-output:not(.jp-mod-trusted) pre div", has_text="raise WireError")
    parts = (line, line.locator(".k"), line.locator(".s"))
    assert len({part.evaluate("part => getComputedStyle(part).color") for part in parts}) == 3
    lefts = line.locator(".s").evaluate("part => [...part.getClientRects()].map(box => box.left)")
    assert len(lefts) > 1 and min(lefts) > line.locator(".k").bounding_box()["x"]


def test_the_longest_line_of_code_wraps_and_fits_once_the_file_browser_is_hidden(lab):
    page = lab.show(new_code_cell("#" + " word" * 19))  # 96 columns, the limit in notebooks/.ruff.toml.
    line = page.locator(".jp-CodeCell .cm-line")
    wrapped = line.bounding_box()["height"]
    assert page.locator(".jp-CodeCell .cm-scroller").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.keyboard.press("Control+b")
    page.wait_for_function("most => document.querySelector('.cm-line').offsetHeight < most", arg=wrapped * 0.6)


def test_the_control_that_has_the_keyboard_is_ringed(lab):
    page = lab.run("from shelf.views.hand_in import HandIn\nHandIn()")
    page.get_by_label("Your name").focus()
    page.keyboard.press("Tab")
    style = page.locator("button:focus").evaluate("button => ({...getComputedStyle(button)})")
    assert (style["outlineStyle"], style["outlineWidth"]) == ("solid", "2px")
    assert style["outlineColor"] != style["backgroundColor"]
