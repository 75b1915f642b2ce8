import gzip
import json
import re
import shutil
import ssl
import subprocess
import time

import pytest
from aiohttp import web

import ltflab
from llm_bots.provider.probe import probe_lines
from ltf_market.record.manifest import read_manifest
from ltf_market.study.reading import study_from
from tests.fake_server import DROP, HANG, FakeServer, completion, error, html
from tests.parts import need
from tests.studies import calls_in, design, models, rows_in, rules


def test_transport_failures_cost_no_attempt_and_keep_the_seed(fake, tmp_path):
    faults = iter([error(500), DROP, HANG, html(), html(502), error(429), error(200), None])
    fake.respond = lambda request: next(faults)
    study = design(models(fake.url, 1), rules(count=1), periods=1, run={"call_timeout_seconds": 2})
    assert set(ltflab.simulate(study, tmp_path).status) == {"ok"}
    calls = calls_in(tmp_path)
    assert [(call["attempt"], call["status"]) for call in calls] == [(1, "failed")] * 7 + [(1, "ok")]
    assert all(call["problem"] for call in calls[:7])
    assert fake.requests == [fake.requests[0]] * 8


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (lambda: error(429, "You exceeded your quota.", "insufficient_quota"), "Add credit"),
        (lambda: error(401, "Incorrect API key."), "api_key_env"),
        (lambda: error(404, "No such model.", "model_not_found"), "Check model"),
        (lambda: error(400, "Unsupported value: 'temperature'."), 'temperature = "default"'),
        (lambda: error(400, "Unknown name 'seed'."), "send_seed = false"),
    ],
)
def test_a_lasting_fault_stops_at_once_and_the_run_resumes(fake, tmp_path, response, remedy):
    fake.respond = lambda request: response() if len(fake.requests) > 4 else None
    study = design(models(fake.url, 2), periods=5)
    with pytest.raises(ltflab.LtflabError, match=remedy):
        ltflab.simulate(study, tmp_path)
    assert len(fake.requests) <= 6
    assert len(rows_in(tmp_path)) == 4
    fake.respond, fake.requests = None, []
    assert len(ltflab.simulate(study, tmp_path)) == 10
    assert len(fake.requests) == 6


def test_a_wrong_model_can_be_put_right_in_the_same_folder(fake, tmp_path):
    fake.respond = lambda request: error(404) if request["model"] == "typo" else None
    with pytest.raises(ltflab.LtflabError, match="typo"):
        ltflab.simulate(design(models(fake.url, 1), models(fake.url, 1, "typo"), periods=2), tmp_path)
    assert len(ltflab.simulate(design(models(fake.url, 2), periods=2), tmp_path)) == 4


def test_an_outage_ends_after_the_retries_and_invents_nothing(fake, tmp_path):
    fake.respond = lambda request: error(503)
    with pytest.raises(ltflab.LtflabError, match=r"no answer in 5 tries.*same command resumes"):
        ltflab.simulate(design(models(fake.url, 1), rules(count=1), run={"retries": 4}), tmp_path)
    assert len(calls_in(tmp_path)) == 5
    assert rows_in(tmp_path) == []


def test_a_server_that_is_not_there_is_reported_early(tmp_path):
    with FakeServer() as gone:
        pass
    with pytest.raises(ltflab.LtflabError, match=f"4 tries.*{gone.url}"):
        ltflab.simulate(design(models(gone.url, 2)), tmp_path)


def test_retry_after_is_honoured(fake, tmp_path):
    arrivals = []

    def limited(request):
        arrivals.append(time.monotonic())
        return error(429, headers={"Retry-After": "1"}) if len(arrivals) == 1 else None

    fake.respond = limited
    ltflab.simulate(design(models(fake.url, 1), rules(count=1), periods=1), tmp_path)
    assert arrivals[1] >= arrivals[0] + 1


def test_concurrency_backs_off_to_what_the_provider_accepts(fake, tmp_path):
    fake.delay = 0.03
    fake.respond = lambda request: error(429) if fake.in_flight > 8 else None
    table = ltflab.simulate(design(models(fake.url), periods=5, replications=10), tmp_path)
    assert (table.status == "ok").sum() == 300
    assert len(fake.requests) - 300 < 52 + 0.15 * 300  # the first burst, then a tenth


def test_concurrency_is_bounded(fake, tmp_path):
    fake.delay = 0.02
    ltflab.simulate(design(models(fake.url), periods=1, replications=20, run={"concurrency": 3}), tmp_path)
    assert fake.most_in_flight <= 3
    assert len(fake.requests) == 120


def test_the_openai_key_goes_to_another_server_only_on_request(fake, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    ltflab.simulate(design(models(fake.url, 2), periods=1), tmp_path / "a")
    assert "sk-for-openai-only" not in str(fake.headers)
    ltflab.simulate(design(models(fake.url, 2, api_key_env="OPENAI_API_KEY"), periods=1), tmp_path / "b")
    assert fake.headers[-1]["Authorization"] == "Bearer sk-for-openai-only"


def test_only_openai_hears_of_the_users_openai_account(fake, tmp_path, monkeypatch):
    account = {"API_KEY": "sk-mine-mine", "ORG_ID": "org-mine", "PROJECT_ID": "proj-mine"}
    account |= {"CUSTOM_HEADERS": "X-Lab: mine\nauthorization: Bearer mine\nuser-agent: mine\naccept: mine"}
    for name, value in (account | {"BASE_URL": fake.url}).items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    ltflab.simulate(design(models(fake.url, 2), periods=1), tmp_path / "other")
    assert "mine" not in str(fake.headers)
    ltflab.simulate(design({"kind": "llm", "model": "m", "count": 2}, periods=1), tmp_path / "openai")
    assert {"org-mine", "proj-mine", "mine"} <= set(fake.headers[-1].values())
    assert read_manifest(tmp_path / "openai").collection[0].addresses == {"m": [fake.url]}
    assert {call["address"] for call in calls_in(tmp_path / "openai")} == {fake.url}


def test_a_local_server_is_reached_without_the_proxy(fake, tmp_path, monkeypatch):
    with FakeServer(respond=lambda request: error(403)) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert set(ltflab.simulate(design(models(fake.url, 2), periods=1), tmp_path).status) == {"ok"}
    assert not proxy.requests


def test_an_institutions_own_certificate_is_named_and_the_advice_works(tmp_path, monkeypatch):
    openssl, certificate = need(shutil.which("openssl"), "openssl is not installed"), tmp_path / "own.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    command = [openssl, *options.split(), "-keyout", tmp_path / "key.pem", "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, tmp_path / "key.pem")
    with FakeServer(tls=context) as fake:
        study = design(models(fake.url, 2), periods=1)
        with pytest.raises(ltflab.LtflabError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            ltflab.simulate(study, tmp_path / "out")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert len(ltflab.simulate(study, tmp_path / "out")) == 2


def test_a_server_that_compresses_unasked_is_understood(fake, tmp_path):
    zipped = {"Content-Encoding": "gzip"}
    fake.respond = lambda request: web.Response(body=gzip.compress(completion(request).body), headers=zipped)
    assert set(ltflab.simulate(design(models(fake.url, 2), periods=1), tmp_path).status) == {"ok"}


def test_another_model_and_a_change_of_model_are_recorded_and_said(fake, tmp_path, capsys):
    study = design(models(fake.url, 2, "old"), periods=2)
    fake.respond = lambda request: completion(request, model="new") if len(fake.requests) < 3 else error(401)
    with pytest.raises(ltflab.LtflabError):
        ltflab.simulate(study, tmp_path)
    assert capsys.readouterr().err.count("asks for old, but the provider answered as new") == 1
    fake.respond = lambda request: completion(request, model="newer")
    assert ltflab.simulate(study, tmp_path).served_model.tolist() == ["new", "new", "newer", "newer"]
    assert "served as new and as newer" in capsys.readouterr().err


def test_the_advice_to_raise_the_token_limit_works(fake, tmp_path):
    fake.respond = lambda request: (
        completion(request, finish_reason="length") if request["max_tokens"] < 9 else None
    )
    with pytest.raises(ltflab.LtflabError, match="token_limit"):
        ltflab.simulate(design(models(fake.url, 2, token_limit=5), periods=4), tmp_path)
    assert set(ltflab.simulate(design(models(fake.url, 2, token_limit=500), periods=4), tmp_path).status) == {
        "ok"
    }


def replying(text_for):
    return lambda request: json.dumps({"reasoning": str(text_for(request)), "predictedValue": 50})


@pytest.mark.parametrize(
    ("respond", "finding"),
    [
        (
            replying(lambda r: r["seed"] * r["temperature"]),
            "4 different .* 1 of 4 at 0, as its",
        ),
        (replying(lambda r: r["seed"]), "Warning: .* ignores the temperature"),
        (replying(lambda r: "Always."), "Warning: .* copies of each other"),
        (lambda r: None if r["temperature"] else error(400, "temperature"), "It refused 0"),
    ],
)
def test_the_probe_says_whether_replies_vary_as_the_temperature_implies(fake, respond, finding):
    fake.respond = respond
    study = design(models(fake.url, temperature=[0.3, 1.0], memory=[1, 3]), replications=3)
    lines = probe_lines(study_from(study))
    assert "answered in" in lines[0]
    assert re.search(finding, lines[-1])
    assert sorted(request["temperature"] for request in fake.requests) == [0] * 4 + [0.3] + [1] * 4
