import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, names)), None)
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that may load only files and loopback addresses, and that lists its faults."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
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
