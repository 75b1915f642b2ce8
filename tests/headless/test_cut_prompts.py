"""A forecast that was made without the whole prompt never enters a price."""

import json
import random

import pytest

import ltflab
from tests.billing import tokens_in
from tests.fake_server import completion
from tests.studies import calls_in, comparable, design, models, rows_in, rules


def with_context(length, cut, **fields):
    """A server that drops the oldest messages, as Ollama does, or else the end of what is left."""

    def respond(request):
        system, *messages = sizes = [tokens_in(message["content"]) for message in request["messages"]]
        while system + sum(messages) > length and len(messages) > 1:
            del messages[0]
        tokens = min(system + sum(messages), length)
        if tokens < sum(sizes):
            cut.append(request)
        return completion(request, usage={"prompt_tokens": tokens, "completion_tokens": 60}, **fields)

    return respond


def assert_stops_before_a_cut_counts_and_resumes(fake, tmp_path, cut, cut_length):
    study = design(models(fake.url, 1, "m"), rules(count=1), periods=max(10, cut_length // 60))
    for _ in range(2):
        with pytest.raises(ltflab.LtflabError, match="context length"):
            ltflab.simulate(study, tmp_path)
    used = [call["request"] for call in calls_in(tmp_path) if call["status"] != "failed"]
    assert not [request for request in used if request in cut]
    assert len(rows_in(tmp_path)) == 2 * len(used)
    fake.respond, fake.context_length = with_context(10**6, [], model="m"), None
    ltflab.simulate(study, tmp_path)
    ltflab.simulate(study, tmp_path / "calm")
    assert comparable(tmp_path) == comparable(tmp_path / "calm")


@pytest.mark.parametrize("length", [512, 900, 1300])
def test_ollama_is_asked_for_its_context(fake, tmp_path, length):
    fake.respond = with_context(length, cut := [], system_fingerprint="fp_ollama", model="m")
    fake.context_length = length
    assert_stops_before_a_cut_counts_and_resumes(fake, tmp_path, cut, length)


@pytest.mark.parametrize("length", [256, 2400])
def test_another_server_is_caught_by_its_count_of_tokens(fake, tmp_path, length):
    fake.respond = with_context(length, cut := [], model="m")
    assert_stops_before_a_cut_counts_and_resumes(fake, tmp_path, cut, length)


@pytest.mark.parametrize("memory", [0, 1, 5])
def test_a_whole_prompt_is_never_taken_for_a_cut_one(fake, tmp_path, memory):
    luck = random.Random(1)

    def erratic(request):
        reasoning = luck.choice(["", "plain words " * 90, "7%#" * 300, "\u4ef7\u683c" * 200])
        reply = json.dumps(
            {"reasoning": reasoning, "predictedValue": luck.choice([5, 55.55, -1])}, ensure_ascii=False
        )
        tokens = sum(tokens_in(message["content"]) for message in request["messages"])
        return completion(request, reply, usage={"prompt_tokens": tokens, "completion_tokens": 60})

    fake.respond = erratic
    assert (
        ltflab.simulate(design(models(fake.url, 3, memory=memory), periods=30), tmp_path).period.max() == 30
    )
