import nbformat
import pytest

from shelf.course.lessons import get_lesson

pytestmark = pytest.mark.browser

TO_A_SERVER = [
    "No, the model may judge",
    "No, it is the main work",
    "Yes, it needs a way in",
    "No, keys must stay apart",
]


def click(page, *labels):
    for label in labels:
        page.get_by_role("button", name=label, exact=True).click()


def wait_for_path(page, end):
    page.locator(f"[role=img][aria-label$='{end}']").wait_for()


def test_a_need_with_two_parts_is_walked_and_built(lab):
    page = lab.run("from shelf.views.tree import DecisionTree\nDecisionTree()")
    page.get_by_label("I need to").fill("reach <i>the</i> database")
    click(page, *TO_A_SERVER, "Back")
    wait_for_path(page, "Needs access? yes → Would a CLI do?")
    click(page, TO_A_SERVER[-1], "No, the tools are clear")
    page.get_by_text("The keys or the network must stay behind a separate program.").wait_for()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Lesson 03").click()
    assert "03-two-eras-and-the-sdk.ipynb" in opened.value.url
    opened.value.close()

    click(page, "Add another part", "Yes, with no exceptions")
    page.get_by_text("MCP server + Hook").wait_for()
    assert page.get_by_text("Part 1: reach <i>the</i> database").is_visible()

    click(page, "Build a starter")
    page.get_by_label("Name", exact=True).fill("no-deletes")
    page.get_by_label("Purpose").fill('Block "deletes": always')
    click(page, "Write the files")
    page.get_by_text("Your starter is ready").wait_for()
    assert 'Block "deletes": always' in (lab.folder / "work/my-project/.claude/hooks/no-deletes.py").read_text("utf-8")

    click(page, "Restart")
    wait_for_path(page, "Your path: Every single time?")
    page.get_by_text("Your plan").wait_for(state="hidden")


def test_the_tree_works_by_keyboard_alone(lab):
    page = lab.run("from shelf.views.tree import DecisionTree\nDecisionTree()")
    page.get_by_role("button", name="Yes, with no exceptions").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator("button:focus", has_text="Yes, just the conclusion").wait_for()
    page.keyboard.press("Enter")
    wait_for_path(page, "A messy side job? yes → Subagent")
    page.locator("button:focus", has_text="Add another part").wait_for()


def test_practice_explains_a_wrong_guess_and_moves_on(lab):
    page = lab.run("from shelf.views.tree import Practice\nPractice()")
    click(page, "Hook")
    page.get_by_text("To reach Hook you must answer yes").wait_for()
    click(page, "Next need")
    page.get_by_text("Need 2 of 30").wait_for()
    click(page, "Hook")
    page.get_by_text("Right first time: 1 of 2").wait_for()


def test_the_saved_diagram_is_drawn_in_a_notebook_that_is_not_trusted(lab):
    notebook = nbformat.read(get_lesson("06").notebook, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "show_tree(" in cell.source]
    page = lab.show(*notebook.cells)
    page.locator(".jp-OutputPlaceholder").click()
    output = page.locator(".jp-OutputArea-output:not(.jp-mod-trusted)").last
    boxes = output.locator("[style*='border-radius']")
    first, hook, lit = (boxes.filter(has_text=text) for text in ("Every single", "Hook", "▸ MCP server plus skill"))
    at = [box.bounding_box() for box in (first, hook, lit)]
    assert at[0]["y"] == at[1]["y"] < at[2]["y"] and at[0]["x"] + at[0]["width"] < at[1]["x"] < at[2]["x"]
    assert lit.evaluate("box => getComputedStyle(box).color") == "rgb(255, 255, 255)"
    assert boxes.evaluate_all("all => all.filter(box => box.scrollWidth > box.clientWidth).length") == 0
    assert at[2]["x"] + at[2]["width"] <= sum(output.bounding_box()[side] for side in ("x", "width"))
    output.get_by_text("The diagram in words").click()
    assert output.get_by_text("Your path: Every single time? no").is_visible()
