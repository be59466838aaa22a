"""Real JupyterLab, started by `shelf lab` and driven in Chromium."""

import contextlib
import json
import secrets
import shutil
import sys
import time
from pathlib import Path

import nbformat

from shelf.wire.process import Child

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Lab:
    def __init__(self, folder, url, token, browser):
        self.folder, self.url, self.token, self.browser = folder, url, token, browser

    def open(self, name, width=1280, height=900):
        page = self.browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        workspace = secrets.token_hex(4)
        page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{name}?token={self.token}")
        page.get_by_text("(ipykernel) | Idle").wait_for()
        return page

    def run_all(self, page):
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu [data-command='runmenu:run-all']").click()

    def show(self, *cells, width=1024, height=1600):
        """Open a new notebook of these cells, neither run nor trusted, and return the page."""
        name = f"test-{secrets.token_hex(4)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=list(cells), metadata=kernel)
        nbformat.write(notebook, self.folder / name)
        return self.open(name, width, height)

    def run(self, *sources):
        """Open a new notebook of this code, run it, and return the page."""
        page = self.show(*map(nbformat.v4.new_code_cell, sources), width=1280)
        self.run_all(page)
        return page


@contextlib.contextmanager
def running_lab(home: Path):
    from playwright.sync_api import sync_playwright

    folder, token = home / "workbook", secrets.token_hex(16)
    env = {f"JUPYTER_{part}_DIR": str(home / part.lower()) for part in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "shelf", "lab", folder, "--no-browser", "--ip=127.0.0.1", "--port=0"]
    with Child(command, env | {"JUPYTER_TOKEN": token}) as server, sync_playwright() as playwright:
        deadline = time.monotonic() + 90
        while "is running at" not in server.stderr:
            assert server.wait(0.1) is None and time.monotonic() < deadline, server.stderr
        time.sleep(0.2)
        url = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_bytes())["url"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield Lab(folder, url, token, browser)
        browser.close()
