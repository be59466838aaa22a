import pytest

pytestmark = pytest.mark.browser


def test_shelf_is_on_the_path_of_a_terminal(lab):
    page = lab.open("00-start-here.ipynb")
    page.get_by_role("menuitem", name="File", exact=True).click()
    page.locator(".lm-Menu").get_by_text("New", exact=True).click()
    with page.expect_websocket(lambda socket: "terminals" in socket.url) as opened:
        page.locator(".lm-Menu [data-command='terminal:create-new']").click()
    page.locator(".xterm-screen").click()
    with opened.value.expect_event("framereceived", lambda frame: "status=" in frame and "$?" not in frame) as said:
        page.keyboard.insert_text("shelf --version; echo status=$?")
        page.keyboard.press("Enter")
    assert "status=0" in said.value
