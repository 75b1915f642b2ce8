"""serve, export and check, as commands."""

import socket

import pytest

from tests.fake_server import error
from tests.live.facts import assert_whole
from tests.live.harness import Served, free_port, is_alive, live_study, play, wait_for
from tests.studies import models, people, rows_in, rules, run


def refusal(*arguments, **options):
    result = run(*arguments, timeout=120, **options)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result
    return result.stderr


def test_without_a_study_one_person_meets_five_rules_on_loopback_until_ctrl_c(tmp_path):
    with Served(tmp_path) as served:
        assert [seat["kind"] for seat in served.market()["seats"]] == ["human", *["rule"] * 5]
        assert served.links[0]["url"] in served.output
        assert list(served.links[0]) == ["market", "seat", "label", "url", "person"]
        children, listening = served.process.children(), served.child("web").net_connections()
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert served.interrupt() == 0
        assert len(children) == 2
        assert not any(map(is_alive, children))


def test_killing_serve_alone_leaves_no_orphan_and_the_links_stay(tmp_path):
    with Served(tmp_path) as served:
        links, children = served.links, served.process.children()
        served.process.kill()
        served.process.wait()
        wait_for(lambda: not any(map(is_alive, children)), "the children to end")
        assert served.start().links == links


def test_export_works_running_and_stopped_and_spares_other_results(tmp_path, database_url):
    study = live_study(tmp_path, people(1), rules(count=5), periods=3)
    with Served(tmp_path, study, database_url=database_url) as served:
        options = {"cwd": tmp_path, "env": served.env}
        assert "Wrote 0 decisions" in run("export", "--out", "out", **options).stdout
        play(served)
    assert "18 decisions" in run("export", "--out", "out", **options).stdout
    assert_whole(rows_in(tmp_path / "out"), markets=1, periods=3)
    assert [row["seat"] for row in rows_in(tmp_path / "out", "payments.csv")] == ["1"]
    (tmp_path / "other").mkdir()
    (tmp_path / "other/decisions.csv").write_text("mine")
    assert "another run" in refusal("export", "--out", "other", **options)
    if database_url:
        assert "Set DATABASE_URL as it was" in refusal("serve", study, cwd=tmp_path)


@pytest.mark.slow
def test_a_session_is_served_once_and_only_with_its_own_study(tmp_path):
    study = live_study(tmp_path, people(1), rules(count=5))
    with Served(tmp_path, study):
        assert "already being served" in refusal("serve", study, "--port", free_port(), cwd=tmp_path)
    for change, message in (
        ({"periods": 9}, "periods was 50 and is now 9"),
        ({"replications": 2}, "it had 1 markets"),
        ({"session": {"show_up_fee": 3}}, "show_up_fee"),
    ):
        changed = live_study(tmp_path, people(1), rules(count=5), **change)
        assert message in refusal("serve", changed, cwd=tmp_path)


@pytest.mark.parametrize(
    ("seat", "settings", "message"),
    [
        ({"api_key_env": "UNSET_KEY"}, {}, "UNSET_KEY is not set"),
        ({"memry": 1}, {}, "Did you mean memory?"),
        ({}, {"periods": 101}, "at most 100 periods"),
        ({}, {"replications": 3, "session": {"places": 2}}, "2 places for 3 people"),
        ({}, {"replications": 200}, "at most 1,000 seats"),
    ],
)
def test_a_study_that_cannot_run_is_refused_before_anything_starts(fake, tmp_path, seat, settings, message):
    study = live_study(tmp_path, people(1), models(fake.url, 5, **seat), **settings)
    assert message in refusal("serve", study, cwd=tmp_path)
    assert not (tmp_path / "data").exists()


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another --port" in refusal("serve", "--port", taken.getsockname()[1], cwd=tmp_path)


def test_check_calls_the_model_gives_the_cost_and_rehearses(fake, tmp_path):
    session = {"intro": True, "labels": list("ABCDEFGHIJKL"), "min_period_seconds": 600, "show_up_fee": 5}
    seats = people(3), models(fake.url, 3)
    study = live_study(tmp_path, *seats, kind=["positive", "bubble"], replications=2, session=session)
    result = run("check", study, cwd=tmp_path, timeout=120)
    assert result.returncode == 0, result
    for text in ("gpt-6-luna answered", "600 model calls, about $", "357.00 EUR", "36 decisions", "is ready"):
        assert text in result.stdout
    assert "temperature" in result.stdout
    assert len(fake.requests) == 8 + 18  # the probe and the rehearsal
    assert list(tmp_path.iterdir()) == [study]


@pytest.mark.parametrize(
    ("response", "message"), [(lambda: error(401), "refused the key"), (lambda: "No.", "no admissible")]
)
def test_check_fails_on_a_model_that_cannot_play(fake, tmp_path, response, message):
    fake.respond = lambda _: response()
    assert message in refusal("check", live_study(tmp_path, people(1), models(fake.url, 1)))


def own_economy(folder, price, **settings):
    (folder / "mine.py").write_text(
        f"""from ltflab import Law, Story


class Mine(Law):
    def equation(self, mean, fundamental):
        return {price}

    def story(self):
        return Story("trader", "You advise a trader.", "Forecasts move the price.")
"""
    )
    return live_study(folder, people(1), rules(count=1), kind="mine.py", **settings)


def test_check_plays_an_own_economy_to_its_end_before_any_model_is_called(fake, tmp_path):
    own_economy(tmp_path, "mean + 1 if mean < 70 else 1 / 0")
    study = live_study(tmp_path, people(1), models(fake.url, 1), kind="mine.py")
    message = refusal("check", study)
    assert ("mine.py, line 6" in message, "ZeroDivisionError" in message, fake.requests) == (True, True, [])


def test_check_warns_of_extreme_forecasts_and_of_texts_left_in_english(tmp_path):
    (tmp_path / "dutch").mkdir()
    (tmp_path / "dutch/text.toml").write_text('[pages]\nagree = "Ik doe mee"\n')
    study = own_economy(tmp_path, "60 if mean > 1 else 1 / 0", language="nl", wording="dutch")
    result = run("check", study, timeout=120)
    assert result.returncode == 0, result
    for text in (
        "mine.py played every period without an error. Its fundamental in period 1: price 60.",
        "the lowest allowed forecast",
        "no version in 'nl'",
        "is ready",
    ):
        assert text in result.stdout
    assert "pages.decline" in result.stdout
    assert "pages.agree," not in result.stdout
    assert "the highest" not in result.stdout


@pytest.mark.slow
def test_stored_code_runs_only_on_trust(tmp_path):
    study, ran = own_economy(tmp_path, "mean", periods=2), tmp_path / "ran"
    with (tmp_path / "mine.py").open("a") as file:
        file.write(f"\nopen({str(ran)!r}, 'w').close()\n")
    with Served(tmp_path, study) as served:
        manifest = served.export() / "manifest.json"
    ran.unlink()
    for arguments in (["serve"], ["serve", manifest, "--data", "other"], ["check", manifest]):
        assert "--trust-code" in refusal(*arguments, cwd=tmp_path)
    assert not ran.exists()
    with Served(tmp_path, "--trust-code") as served:
        play(served)
        assert len(served.decisions()) == 4
    assert ran.exists()
