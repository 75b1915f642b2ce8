"""Every row of the table of responses, as a provider words it, from the fake server to the journal."""

import json
from contextlib import suppress

import pytest
from aiohttp import web

from llm_bots.provider import client
from llm_bots.provider.responses import TABLE, interpret
from ltf_market.errors import LtflabError
from ltf_market.study.reading import study_from
from ltflab.headless.replay import replay
from ltflab.headless.simulate import run_study
from tests.studies import calls_in, design, models, rows_in, rules

GOOD = '{"reasoning": "Why not.", "predictedValue": 61}'
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}


def said(finish="stop", usage=USAGE, **message):
    choice = {"finish_reason": finish, "message": {"content": GOOD} | message}
    return 200, {"model": "m", "choices": [choice], "usage": usage}


def failed(status, message="", **details):
    return status, {"error": {"message": message} | details}


def google(status, message, *details):
    return status, [failed(status, message, code=status, details=details)[1]]


def quota(window):
    return {"violations": [{"quotaId": f"GenerateRequestsPer{window}PerProjectPerModel"}]}


PARTS = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": GOOD}]
THOUGHTS = {
    "Mistral": said(content=PARTS),
    "DeepSeek and llama.cpp": said(reasoning_content="Hm."),
    "Groq, OpenRouter, vLLM and Ollama": said(reasoning="Hm."),
    "tags": said(content=f"<think>\nHm.\n</think>\n\n{GOOD}"),
    "R1 distills": said(content=f"Hm.\n</think>\n{GOOD}"),
    "Gemini": said(content=f"<thought>Hm.</thought>{GOOD}"),
    "Magistral on vLLM": said(content=f"[THINK]Hm.[/THINK]{GOOD}"),
}
ANSWERS = {
    "OpenAI": said(refusal=None),
    "Anthropic": said("end_turn"),
    "a gateway without a finish reason": said(None),
    "Azure with its filter down": (200, said()[1] | {"content_filter_results": {"error": {"code": "x"}}}),
    **THOUGHTS,
}
INADMISSIBLE = {
    "length": said("length"),
    "Mistral's model_length": said("model_length"),
    "Anthropic's full context": said("model_context_window_exceeded"),
    "thinking that never ends": said("length", content=None, reasoning="Hm."),
    "thinking alone": said(content="<think>Hm.</think>"),
    "Azure's filter": said("content_filter", content=None),
    "Gemini's filter": (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    "OpenAI's refusal": said(content=None, refusal="Not 3."),
    "Anthropic's refusal": said("refusal", content=""),
    "a tool call": said("tool_calls", content=None),
    "vLLM's repetition": said("repetition"),
    "prose": said(content="I cannot predict the price for period 3."),
    "Groq's validation": failed(400, "Failed.", code="json_validate_failed", failed_generation=GOOD[:-9]),
    "llama.cpp's parser": failed(500, "The model produced output that does not match the expected format"),
}
OUTAGES = {
    "error": said("error"),
    "vLLM's abort": said("abort"),
    "DeepSeek's resources": said("insufficient_system_resource"),
    "DeepSeek's aborted": said("aborted"),
    "Ollama loading": said("load", content=""),
    "Ollama giving up": said(
        None, {"prompt_tokens": 0, "completion_tokens": 0}, content='{"reasoning": "a a'
    ),
    "an unknown finish reason": said("moon_phase"),
    "an unknown content": said(content={"text": GOOD}),
    "an unknown part": said(content=[{"type": "hologram"}]),
    "OpenRouter warming up": said(usage=USAGE | {"completion_tokens": 0, "total_tokens": 1000}, content=""),
    "OpenRouter's error in a choice": (200, {"choices": [said()[1]["choices"][0] | failed(0, code=502)[1]]}),
    "OpenRouter's error in a 200": failed(200, "Provider returned error", code=429),
    "OpenRouter's credit in flight": failed(402, metadata={"limit_source": "openrouter_in_flight_budget"}),
    "a 402 with Retry-After": (*failed(402, "Wait."), {"Retry-After": "0"}),
    "no choices": (200, {"choices": []}),
    "a web page": (200, "<html>Sign in</html>"),
    "OpenAI's rate limit": failed(429, "Rate limit reached on tokens per min", code="rate_limit_exceeded"),
    "Gemini's rate limit": google(429, "You exceeded your current quota", quota("Minute")),
    "Groq's flex tier": failed(498, "capacity_exceeded"),
    "Groq's dependency": failed(424),
    "Anthropic overloaded": failed(529, type="overloaded_error"),
    "llama.cpp loading": failed(503, "Loading model", type="unavailable_error"),
    "Ollama's error": (500, {"error": "the model failed to generate a response"}),
    "a gateway's timeout": (504, "<html>Gateway time-out</html>"),
    **{str(status): failed(status) for status in (408, 409, 499, 502)},
}
FAULTS = {
    "OpenAI's quota": (failed(429, type="insufficient_quota"), "Add credit"),
    "OpenAI's spend limit": (failed(429, code="project_spend_limit_exceeded"), "Add credit"),
    "Anthropic's credit": (failed(400, "Your credit balance is too low"), "Add credit"),
    "Anthropic's limit": (failed(400, "You have reached your specified API usage limits."), "Add credit"),
    "DeepSeek's balance": (failed(402, "Insufficient Balance"), "Add credit"),
    "Gemini's day": (google(429, "You exceeded your current quota", quota("Day")), "for the day"),
    "Groq's day": (failed(429, "Rate limit reached on tokens per day (TPD)"), "for the day"),
    "Groq's minute": (failed(413, "Request too large for model on tokens per minute (TPM)"), "single call"),
    "Azure's filtered prompt": (failed(400, code="content_filter"), "kept the prompt"),
    "OpenRouter's moderation": (failed(403, metadata={"flagged_input": "price"}), "kept the prompt"),
    "OpenAI's context": (failed(400, code="context_length_exceeded"), "too long"),
    "vLLM's context": ((400, {"message": "This model's maximum context length is 512"}), "too long"),
    "llama.cpp's context": (failed(500, "Context size has been exceeded."), "too long"),
    "Anthropic's context": (failed(400, "prompt is too long: 210000 tokens"), "too long"),
    "OpenAI's region": (failed(403, code="unsupported_country_region_territory"), "from here"),
    "Gemini's region": (google(400, "User location is not supported"), "from here"),
    "a firewall": ((403, "<html>Blocked</html>"), "proxy or firewall"),
    "a proxy's login": ((407, ""), "proxy or firewall"),
    "a bad key": (failed(401, "Incorrect API key."), "api_key_env"),
    "Gemini's bad key": (google(400, "API key not valid.", {"reason": "API_KEY_INVALID"}), "refused the key"),
    "Azure's deployment": (failed(404, code="DeploymentNotFound"), "know the model m "),
    "Mistral's model": ((400, {"message": "Invalid model: m", "type": "invalid_model"}), "Check model"),
    "Groq's retired model": (failed(400, code="model_decommissioned"), "Check model"),
    "a redirect": ((307, "", {"Location": "/elsewhere"}), "base_url"),
    "Anthropic's permission": (failed(403, type="permission_error"), "permissions"),
    "Ollama's memory": (failed(500, "model requires more system memory (5 GiB)"), "too little memory"),
    "a chat template": (failed(500, "Conversation roles must alternate"), "join_system_messages"),
    "OpenAI's temperature": (failed(400, "Unsupported value: 'temperature'"), 'temperature = "default"'),
    "Ollama's thinking": (failed(400, '"m" does not support thinking'), "reasoning_effort"),
    "Mistral's seed": ((422, {"detail": [{"type": "extra_forbidden", "loc": ["seed"]}]}), "send_seed"),
    "DeepSeek's format": (failed(400, "This response_format type is unavailable now"), "reply_format"),
    "OpenRouter's host": (
        failed(400, "Provider returned error", metadata={"raw": "max_tokens is too large"}),
        "max_tokens is too large.*token_limit",
    ),
    "an unknown error": (failed(418, "Teapot"), "Teapot.*documentation"),
}
BILLS = {  # in millionths of a dollar, at 1 a prompt token and 10 a completion token
    "plain": ({}, 1500, None),
    "OpenAI's reasoning": ({"completion_tokens_details": {"reasoning_tokens": 30}}, 1500, 30),
    "Gemini's hidden thinking": ({"total_tokens": 1450}, 5500, 400),
    "Grok's": ({"total_tokens": 1450, "completion_tokens_details": {"reasoning_tokens": 400}}, 5500, 400),
    "cache writes": ({"prompt_tokens_details": {"cache_write_tokens": 800}}, 1700, None),
    "OpenRouter's cost": ({"cost": 0.007}, 7000, None),
    "OpenRouter with one's own key": (
        {"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}},
        21_000,
        None,
    ),
}


def text_of(body):
    return body if isinstance(body, str) else json.dumps(body)


@pytest.fixture
def meet(fake, tmp_path, monkeypatch):
    """Plays a study whose first call gets this response and whose others go well. Gives the calls."""
    monkeypatch.setattr(client, "FIRST_DELAY", 0.001)

    def play(status, body, headers=None, periods=1):
        first = iter([web.Response(status=status, text=text_of(body), headers=headers)])
        fake.respond = lambda request: next(first, None)
        seat = models(fake.url, 1, "m", input_price=1, output_price=10)
        run_study(study_from(design(seat, rules(count=1), periods=periods)), tmp_path)
        assert "Every row" in replay(tmp_path)
        return calls_in(tmp_path)

    return play


def attempts(calls):
    return [(call["attempt"], call["status"]) for call in calls]


def test_every_row_has_an_example():
    examples = [
        *ANSWERS.values(),
        *INADMISSIBLE.values(),
        *OUTAGES.values(),
        *(f for f, _ in FAULTS.values()),
    ]
    assert {interpret(status, text_of(body)).row for status, body, *_ in examples} == {r.name for r in TABLE}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_counts_at_the_first_attempt(meet, tmp_path, name):
    assert attempts(meet(*ANSWERS[name])) == [(1, "ok")]
    row = rows_in(tmp_path)[0]
    assert (row["forecast"], row["reasoning"]) == ("61.0", "Why not.")
    assert row["thinking"] == ("Hm." if name in THOUGHTS else "")


@pytest.mark.parametrize("name", THOUGHTS)
def test_thinking_is_never_remembered(meet, fake, name):
    meet(*THOUGHTS[name], periods=2)
    assert [each["content"] for each in fake.requests[1]["messages"] if each["role"] == "assistant"] == [GOOD]


@pytest.mark.parametrize("name", INADMISSIBLE)
def test_an_inadmissible_reply_costs_one_attempt(meet, name):
    calls = meet(*INADMISSIBLE[name])
    assert attempts(calls) == [(1, "invalid"), (2, "ok")]
    assert calls[0]["cost_usd"] > 0
    assert calls[1]["request"]["messages"][-1]["content"].endswith(calls[0]["problem"])


def test_thinking_that_is_never_closed_is_no_refusal(meet):
    calls = meet(*said(content=f"<think>Perhaps {GOOD}"))
    assert (calls[0]["status"], calls[0]["problem"]) == ("invalid", "The reply was not a single JSON object.")


@pytest.mark.parametrize("name", OUTAGES)
def test_an_outage_costs_no_attempt_and_the_model_never_hears_of_it(meet, fake, name):
    assert attempts(meet(*OUTAGES[name])) == [(1, "failed"), (1, "ok")]
    assert fake.requests[0] == fake.requests[1]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_stops_at_once_with_its_cause(meet, tmp_path, name):
    response, words = FAULTS[name]
    with pytest.raises(LtflabError, match=words):
        meet(*response)
    assert [(call["status"], call["cost_usd"]) for call in calls_in(tmp_path)] == [("failed", None)]
    assert rows_in(tmp_path) == []


@pytest.mark.parametrize("name", BILLS)
def test_everything_billed_is_counted(meet, tmp_path, name):
    usage, millionths, reasoning_tokens = BILLS[name]
    (call,) = meet(*said(usage=USAGE | usage))
    assert (call["cost_usd"], call["cost_known"]) == (pytest.approx(millionths / 1e6), True)
    assert rows_in(tmp_path)[0]["reasoning_tokens"] == str(reasoning_tokens or "")


@pytest.mark.parametrize("date", ["Fri, 31 Dec 99999999999999999999 23:59:59 GMT", "nan", "1e999", "soon"])
def test_an_absurd_retry_after_is_no_traceback(meet, tmp_path, date):
    with suppress(LtflabError):
        meet(*failed(429), {"Retry-After": date})
    assert calls_in(tmp_path)[0]["http_status"] == 429
