import pytest

from shelf.agent.cost import Samples
from shelf.agent.model import Tool

pytestmark = pytest.mark.browser

SAMPLES = Samples(["Be kind."], ["- sky: Weather."], [Tool("add", "Add a book.", {"type": "object"})], "Hello.")


def test_each_size_has_a_name_and_the_chart_follows_the_keyboard(lab):
    imports = "from shelf.agent.cost import Samples, Tool\nfrom shelf.views.budget import Budget"
    page = lab.run(f"{imports}\nBudget({SAMPLES!r})")

    def chart_shows(servers):
        for way, parts in SAMPLES.costs(lines=50, skills=20, servers=servers, tools_each=15, used=2).items():
            page.get_by_text(f"{way.capitalize()}: {sum(parts.values()):,} tokens in every turn").wait_for()

    for name in ("Lines of CLAUDE.md", "Skills", "Tools on each server", "Deferred tools loaded"):
        page.get_by_role("spinbutton", name=name).wait_for()
    box = page.get_by_role("spinbutton", name="Servers (up to 20)")
    chart_shows(3)
    box.press("ArrowUp")
    chart_shows(4)
    for typed, servers in (("10", 10), ("999", 20), ("-1", 0)):
        box.fill(typed)
        box.press("Enter")
        chart_shows(servers)
    page.get_by_role("slider").nth(2).press("ArrowRight")
    chart_shows(1)
    assert box.input_value() == "1"
