import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 300_000  # Milliseconds. A busy machine is slow, and only a failing test waits this long.


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, names)), None)
        yield playwright.chromium.launch(executable_path=found, timeout=PATIENCE)


@pytest.fixture
def page(browser):
    """A page that may load only files and loopback addresses, and that lists its faults."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    page.faults = []

    def refuse(route):
        page.faults.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: url.startswith("http") and "//127.0.0.1:" not in url, refuse)
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda entry: entry.type == "error" and page.faults.append(entry.text))
    yield page
    context.close()


@pytest.fixture
def lab(tmp_path):
    """The address and token of a JupyterLab that serves a copy of the book."""
    shutil.copytree(ROOT / "book", tmp_path / "book")
    settings = tmp_path / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # Draw the cells that are off screen too.
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces"),
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while not list(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            yield (
                json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_text())["port"],
                token,
            )
        finally:
            server.terminate()


@pytest.fixture
def run_in_lab(page, lab):
    """Opens a chapter in JupyterLab and runs all its cells."""
    port, token = lab

    def run(chapter):
        page.goto(f"http://127.0.0.1:{port}/lab/tree/book/{chapter}.ipynb?token={token}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status == 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0

    return run
