import pytest

pytestmark = pytest.mark.browser

RUN = """
from pathlib import Path

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Scripted, call
from shelf.agent.project import shelf_project
from shelf.views.trace import TraceView

hook = {"hooks": [{"type": "command", "command": "echo looks fine"}]}
files = {"CLAUDE.md": "Be brief.", ".claude/settings.json": {"hooks": {"PreToolUse": [hook]}}}
model = Scripted(call("mcp__shelf__add_book", title="Emma", author="Jane Austen"), "Added.")
consent = Consent(start="shelf", enable="shelf", approve="*", hooks=True)
with Host(shelf_project(Path("trace-demo"), files), model, consent) as host:
    trace = host.run("Add Emma")
TraceView(trace)
"""


def test_the_trace_steps_from_the_prompt_to_the_wire_by_keyboard(lab):
    page = lab.run(RUN)
    widget = page.locator(".jp-OutputArea-output .widget-vbox")
    widget.get_by_text("Step 5 of 9").wait_for()
    assert widget.locator("pre", has_text="Be brief.").is_visible()

    widget.get_by_role("button", name="Next").focus()
    page.keyboard.press("Enter")
    widget.locator("pre", has_text='"hook_event_name": "PreToolUse"').wait_for()
    page.keyboard.press("Enter")
    widget.get_by_text("Step 7 of 9").wait_for()
    page.keyboard.press("Enter")
    widget.locator("summary", has_text="tools/call add_book").wait_for()

    widget.get_by_role("spinbutton").focus()
    page.keyboard.press("ArrowUp")
    widget.get_by_text("2 messages from the last turn").wait_for()
    assert widget.locator("tbody").count() == 2
    widget.get_by_role("button", name="Back").click()
    widget.get_by_text("Step 8 of 9").wait_for()
