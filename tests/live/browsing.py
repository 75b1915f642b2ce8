"""People at Chromium. With SCREENSHOTS set to a folder, each page that a test looks at is saved there."""

import os
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

DESKTOP, TABLET, PHONE = (1366, 768), (820, 1180), (360, 740)


def open_page(browser, url, size=DESKTOP):
    """`page.troubles` collects script errors, dialogs and requests to other hosts."""
    viewport = {"width": size[0], "height": size[1]}
    page = browser.new_context(viewport=viewport, reduced_motion="reduce").new_page()  # a spinner costs CPU
    own, page.troubles = (url if url.startswith("file:") else "/".join(url.split("/")[:3]), "data:"), []
    page.on("pageerror", page.troubles.append)
    page.on("dialog", lambda dialog: (page.troubles.append(dialog.message), dialog.accept()))
    page.on("request", lambda request: request.url.startswith(own) or page.troubles.append(request.url))
    page.goto(url)
    return page


def log_in(browser, served, path):
    page = open_page(browser, f"{served.url}/login")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", served.secrets["OTREE_ADMIN_PASSWORD"])
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/login" not in url)
    page.goto(served.url + path)
    return page


def look(page, name):
    """No page may need scrolling sideways, and nothing may spill out of the forecast's card."""
    spills = "[...document.querySelectorAll('.entry')].some(card => card.scrollHeight > card.clientHeight)"
    assert not page.evaluate(spills), name
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def await_period(page, period):
    """Until the first field of that period has the keyboard."""
    expect(page.locator(f"main[data-period='{period}'] .fields input").first).to_be_focused()


def await_page(page, name):
    expect(page.locator("main")).to_have_attribute("data-page", name)


def go_on(page):
    page.click("main form button.primary")


def enter(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"The keyboard cannot reach {selector}")
