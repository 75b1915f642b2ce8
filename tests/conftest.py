import os
import shutil

import pytest
from hypothesis import settings

from tests.fake_server import FakeServer
from tests.parts import need

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# No test may spend a developer's key or touch their database.
for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "DATABASE_URL"):
    os.environ.pop(variable, None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every server and command would compile ltflab anew


@pytest.fixture
def fake():
    with FakeServer() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    """Ends with its module, because Playwright's event loop would get in the way of asyncio.run."""
    from playwright.sync_api import sync_playwright

    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    path = need(found, "Chromium is not installed; put it on PATH or name it in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
