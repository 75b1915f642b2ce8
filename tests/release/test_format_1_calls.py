"""What the first release kept only in its raw calls reaches the tables and the budget of a live session."""

import json
import sqlite3
from contextlib import closing

import pytest

from ltf_market.record.old_costs import UNMEASURED_REPLY
from ltflab.headless.replay import replay
from ltflab.live.export import write_results
from otree_project.database import stored
from otree_project.database.tables import StoredCall
from tests.release.test_stored_database import load_dump
from tests.studies import rows_in


def old_database(folder, change):
    """Each call is changed, and the model costs $1 for a million tokens that it writes."""
    database, _ = load_dump(folder, None)
    with closing(sqlite3.connect(database)) as db, db:
        for number, record in db.execute("SELECT id, record FROM market_call").fetchall():
            call = json.loads(record)
            response = json.loads(call["response"])
            change(call, response)
            call["response"] = json.dumps(response)
            db.execute("UPDATE market_call SET record = ? WHERE id = ?", (json.dumps(call), number))
        prices = ('"input_price":null,"output_price":null', '"input_price":0.0,"output_price":1.0')
        db.execute("UPDATE market_run SET study = replace(study, ?, ?)", prices)
    return database


def test_a_session_with_thinking_in_its_replies_replays(tmp_path):
    def think(call, response):
        call["reply"] = response["choices"][0]["message"]["content"] = f"<think>Hm.</think>{call['reply']}"

    with stored.opened(old_database(tmp_path, think)) as db:
        write_results(stored.runs(db)[0], tmp_path / "out")
    rows = [row for row in rows_in(tmp_path / "out") if row["seat_kind"] == "llm"]
    assert {(row["thinking"], row["served_model"]) for row in rows} == {("Hm.", "fake-model-fake")}
    assert "Every row" in replay(tmp_path / "out")


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [({"prompt_tokens": 700, "completion_tokens": 60, "total_tokens": 1760}, 1060), (None, UNMEASURED_REPLY)],
)
def test_its_calls_count_at_their_true_cost(tmp_path, usage, tokens):
    with stored.opened(old_database(tmp_path, lambda _, response: response.update(usage=usage))) as db:
        costs = {(round(call.cost_usd * 1e6), call.cost_known) for call in db.query(StoredCall)}
    assert costs == {(tokens, usage is not None)}
