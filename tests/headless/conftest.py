import pytest

from llm_bots.provider import client


@pytest.fixture(autouse=True)
def short_delays(monkeypatch):
    monkeypatch.setattr(client, "FIRST_DELAY", 0.002)
