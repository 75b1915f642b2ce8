import fnmatch
import json
import re
import tomllib

import pandas as pd
import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect

import ltflab
from ltf_analysis.results import analyse
from ltf_analysis.writing.contents import FIGURES, FILES, LATEX
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.figures import outcomes, paths
from ltf_analysis.writing.figures.saving import save_all
from ltflab.starting import examples, write_example
from tests.analysis.markets import foreign, noisy, played, relabelled
from tests.analysis.test_tables import compiled
from tests.fake_server import FakeServer
from tests.live.browsing import look, open_page
from tests.studies import design, models, rows_in

TRICKY = r"=1+1 $\frac{ 50% <img src=x onerror=alert(1)></script> β模"
PHONE = (390, 844)
FIND_BROKEN_HEADING_WORDS = """[...document.querySelectorAll("th, h2, h3")].flatMap(({ firstChild: node }) =>
  [...node.textContent.matchAll(/[a-z]+/gi)].filter(word => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(word => word[0]))"""


@pytest.fixture(scope="module")
def data():
    """Rule seats labelled as a model at two temperatures. The last market has a timeout and a handover."""
    cells = [
        relabelled(
            played(kind=["positive", "negative"], replications=4, periods=30, tag=str(temperature)),
            range(1, 7),
            "llm",
            TRICKY,
            temperature=temperature,
            memory=1,
        ).assign(
            treatment=lambda table, level=temperature: table["market_kind"] + f", {level}",
            factors=json.dumps({"temperature": temperature}),
        )
        for temperature in (0.3, 1.0)
    ]
    table = pd.concat(cells, ignore_index=True)
    table["reasoning"] = TRICKY + " in period " + table["period"].astype(str)
    last = table["market"] == table["market"].iloc[-1]
    table.loc[last & (table["seat"] == 2) & (table["period"] == 7), ["forecast", "status"]] = None, "timeout"
    table.loc[last & (table["seat"] == 3) & (table["period"] >= 21), "occupant"] = "stand-in"
    return table


@pytest.fixture(scope="module")
def out(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with pytest.warns(UserWarning, match="mismatch"):
        ltflab.analyze(data, out=folder)
    return folder


def open_report(browser, out, *size):
    page = open_page(browser, (out / "report.html").as_uri(), *size)
    expect(page.locator("#seats tr").first).to_be_attached()
    return page


def check_on_a_phone_and_in_print(page, name):
    """No table needs scrolling sideways on either, with every table open."""
    cut = "[...document.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth + 1)"
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(f"{cut}.map(box => box.parentNode.id)") == []
    look(page, f"{name}-phone")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4 less its margins
    assert page.evaluate(f"{cut}.map(box => box.parentNode.id)") == []
    assert page.evaluate(FIND_BROKEN_HEADING_WORDS) == []
    assert page.troubles == []


def test_every_file_is_there_and_described(out):
    names = [path.relative_to(out).as_posix() for path in out.glob("[!.]*/*")]
    assert all(any(fnmatch.fnmatch(name, pattern) for pattern in FILES) for name in names)
    assert {path.stem for path in out.glob("figures/*.png")} == set(FIGURES)
    assert {path.stem for path in out.glob("tables/*")} <= set(LATEX)
    for figure in out.glob("figures/*.png"):
        assert figure.with_suffix(".svg").exists()
        assert Image.open(figure).width in (2160, 2161)
        assert b"/FontFile2" in figure.with_suffix(".pdf").read_bytes()
        assert b"/Type3" not in figure.with_suffix(".pdf").read_bytes()
    described = {(row["file"], row["column"]) for row in rows_in(out, "codebook.csv")}
    for table in set(out.glob("*.csv")) - {out / "codebook.csv"}:
        assert {column for file, column in described if file == table.name} == set(pd.read_csv(table))


def test_the_same_figure_gives_the_same_files(data, tmp_path):
    results = analyse(data)
    for name in "ab":
        save_all([(outcomes.overview(results, Names(results)).figure, [tmp_path / name])])
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert "Period" in pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_textpage().get_text_range()


def test_the_stata_file_gives_the_same_estimates(data, out):
    same = ["market", "seat", "beta", "n", "treatment", "model", "temperature"]
    pd.testing.assert_frame_equal(ltflab.analyze(out / "decisions.dta")[same], ltflab.analyze(data)[same])


def test_labels_stay_text_in_csv_and_the_tables_compile(out, tmp_path):
    assert {row["model"] for row in rows_in(out, "estimates.csv")} == {"'" + TRICKY}
    assert r"\textbackslash{}" in (out / "tables/estimates.tex").read_text()
    tables = sorted(out.glob("tables/*.tex"))
    assert compiled(tmp_path, tables).count(r"\newlabel{tab:") == len(tables) >= 10


def test_the_report_opens_offline_and_shows_any_period(browser, data, out):
    page = open_report(browser, out)
    sections = ["Findings", "Tables", "Figures", "Market by market", "Data quality", "Method"]
    assert page.locator("h2").all_inner_texts() == sections
    for part in ("#answer img", "#answer li:last-child"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#quality")).to_contain_text("Price mismatch in 1 period")
    assert page.locator("#figures img").count() == len(FIGURES)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert data["market"].iloc[0] not in page.locator("#explorer").text_content()
    page.select_option("#market", label="Market 16")
    expect(page.locator("#treatment")).to_have_text("Treatment: negative, 1.0")
    page.fill("#period", "16")
    rows = data[(data["market"] == data["market"].iloc[-1]) & (data["period"] == 17)]
    expect(page.locator("#state")).to_have_text(f"Period 17: price {rows['price'].iloc[0]:.2f}")
    expect(page.locator("#seats td:nth-child(4)")).to_have_text([f"{each:.2f}" for each in rows["forecast"]])
    expect(page.locator("#seats td:last-child")).to_have_text(rows["reasoning"].tolist())
    look(page, "report")
    assert page.troubles == []


@pytest.mark.parametrize("follows_anchor", [False, True])
def test_the_explorer_shows_the_same_market_after_back(browser, out, follows_anchor):
    page = open_report(browser, out)
    page.select_option("#market", label="Market 16")
    expect(page.locator("#treatment")).to_have_text("Treatment: negative, 1.0")
    page.fill("#period", "16")
    expected = page.locator("#seats").inner_text()
    if follows_anchor:
        page.click("nav a[href='#method']")
    page.goto((out / "figures/beta.png").as_uri())
    page.go_back()
    expect(page.locator("#state")).to_contain_text("Period 17:")
    expect(page.locator("#market option:checked")).to_have_text("Market 16")
    assert page.locator("#seats").inner_text() == expected
    page.fill("#period", "3")
    expect(page.locator("#state")).to_contain_text("Period 4:")


def test_the_narratives_figure_quotes_all_six_seats(out):
    text = (out / "figures/narratives.svg").read_text()
    assert set(re.findall(r"Seat (\d), period", text)) == set("123456")


def test_a_timeout_and_a_handover_can_be_found_and_are_marked(browser, out):
    page = open_report(browser, out)
    expect(page.locator("header .notice").last).to_contain_text(re.compile("1 timeout.*1 handover"))
    rows = [row.locator("td").all_inner_texts() for row in page.locator("#table-incidents tbody tr").all()]
    where = ["Market 16", "negative, 1.0"]
    assert rows == [[*where, "2", "timeout", "7"], [*where, "3", "handover", "21"]]
    page.locator("#table-incidents a").first.click()
    expect(page.locator("#state")).to_contain_text("Period 7:")
    marks = ["Period 7: seat 2, timeout", "Period 21: seat 3 is handed over"]
    assert page.locator("#chart title").all_text_contents() == marks
    assert all(label in (out / "figures/paths.svg").read_text() for label in ("Missing forecast", "Handover"))


@pytest.mark.slow
def test_the_report_prints_whole_and_reads_on_a_phone(browser, out):
    page = open_report(browser, out, PHONE)
    assert page.locator("#seats td:last-child").first.bounding_box()["width"] > 300
    assert page.locator("details:not([open])").count() > 0
    printed = "".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf()))
    for table in ("scorecard", "estimates", "ranking"):
        assert f"{table}.csv" in printed  # the note below the table
    check_on_a_phone_and_in_print(page, "report")


def test_the_panels_of_a_grid_share_their_scale_and_name_their_cell(data):
    results = analyse(data)
    grid = next(paths.paths(results, Names(results)))
    titles = [ax.get_title("left") for ax in grid.figure.axes]
    assert titles[:3] == [
        "Positive feedback\ntemperature 0.3",
        "temperature 1",
        "Negative feedback\ntemperature 0.3",
    ]
    limits = [ax.get_ylim() for ax in grid.figure.axes]
    assert limits[0] == limits[1] != limits[2] == limits[3]


def test_a_band_says_how_many_markets_remain():
    table = foreign(markets=15)
    results = analyse(
        table[(table["period"] <= 10) | table["market"].isin(["m1", "m2"])], fundamental=60, dated_by="made"
    )
    (panel,) = outcomes.overview(results, Names(results)).figure.axes
    assert panel.get_title("left").endswith("15 markets, 2 to the end")


def test_notices_and_the_answers_of_models_are_shown(browser, tmp_path):
    def respond(request):
        if "What was your plan?" in request["messages"][-1]["content"]:
            return json.dumps({"answer": "I followed <b>the trend</b>."})
        return None

    question = {"name": "plan", "text": "What was your plan?", "type": "text", "ask": "models"}
    with FakeServer(respond=respond) as fake:
        study = design(models(fake.url, count=2), periods=1, replications=2, questions=[question])
        ltflab.simulate(study, tmp_path, yes=True)
    ltflab.analyze(tmp_path, out=tmp_path, where=["replication=1"])
    page = open_report(browser, tmp_path)
    expect(page.locator("header .notice").first).to_contain_text("replication")
    expect(page.locator("#table-model_answers td:last-child")).to_have_text(
        ["I followed <b>the trend</b>."] * 2
    )
    expect(page.locator("#answer li").first).to_contain_text("cannot be told from these data")


@pytest.mark.slow
def test_a_later_analysis_leaves_no_stale_figure(tmp_path):
    ltflab.analyze(played(noisy("fundamentalist", 2, 0), periods=12), out=tmp_path)
    ltflab.analyze(played(periods=13), out=tmp_path, report=False)
    assert [path for path in tmp_path.rglob("*") if path.suffix in (".png", ".tex", ".html")] == []


def with_fake_models(study, url):
    """Models go to the fake server, and rules stand in for people."""
    study.pop("run", None)
    blocks = [
        *study.get("seats", []),
        *(b for each in study.get("treatments", []) for b in each.get("seats", [])),
    ]
    for block in blocks:
        if block["kind"] == "llm":
            block.pop("api_key_env", None)
            block.update(base_url=url, input_price=0, output_price=0)
        elif block["kind"] == "human":
            block.update(kind="rule", noise_sd=0.5)
    return study


def check_against_the_files(findings, out):
    groups, effects = pd.read_csv(out / "treatments.csv"), pd.read_csv(out / "effects.csv")
    told = groups[groups["cannot_tell"].isna()]
    if len(groups) <= 12:
        for group in told.itertuples():
            numbers = f"is {group.beta_full_market_mean:z.2f} (", f"median {group.beta_full_median:z.2f})"
            assert re.search(rf"{'[^(]*'.join(map(re.escape, numbers))}, from {group.estimated} of", findings)
        assert findings.count("cannot be told") >= len(groups) - len(told)
    for factor, tests in effects.groupby("factor"):
        claimed = re.search(rf"^{re.escape(factor)} .* rather than ", findings, re.I | re.M)
        assert bool(claimed) == (tests["p_holm"] < 0.05).any()
    spans = pd.read_csv(out / ("segments.csv" if (out / "segments.csv").exists() else "markets.csv"))
    claims = re.findall(r", and (?:converged to|stayed near|did not converge to) it (.*)", findings)
    total = sum(int(re.search(r"(\d+) (?:market|segment)", claim)[1]) for claim in claims)
    near_count = sum(map(int, re.findall(r"(\d+) (?:of \d|more stayed)", " ".join(claims))))
    assert near_count / total == pytest.approx(spans["periods_to_convergence"].notna().mean())
    assert ("A bubble formed" in findings) == pd.read_csv(out / "markets.csv")["bubble"].any()


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_every_example_gets_a_report_that_reads_prints_and_compiles(browser, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = tomllib.loads(write_example(name, tmp_path / "study.toml")[0].read_text(encoding="utf-8"))
    if "llm" in str(study):
        study |= {"periods": 14, "replications": min(study.get("replications", 1), 3)}
    with FakeServer(keep=False) as fake:
        ltflab.simulate(with_fake_models(study, fake.url), "out", yes=True)
    ltflab.analyze("out", out="out")
    page = open_report(browser, tmp_path / "out")
    assert 1 <= page.locator("#answer li").count() <= 5
    expect(page.locator("#answer li:last-child")).to_be_in_viewport()
    assert not re.search(r"\bnan\b|None|-0\.0+\b|\s1 periods", page.locator("main").text_content())
    check_against_the_files(page.locator("#findings").inner_text(), tmp_path / "out")
    check_on_a_phone_and_in_print(page, name)
    compiled(tmp_path, tmp_path.glob("out/tables/*.tex"))


@pytest.mark.slow
def test_a_thousand_markets_with_reasoning_stay_under_twenty_megabytes(browser, tmp_path):
    table = relabelled(played(kind=["positive", "negative"], replications=500), range(1, 7), "llm", "m")
    words = pd.util.hash_pandas_object(table[["market", "seat", "period"]]).astype(str)
    ltflab.analyze(table.assign(reasoning=words + " so I expect " + words.str[::-1] * 8), out=tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 20e6
    page = open_report(browser, tmp_path)
    expect(page.locator("#seats tr")).to_have_count(6)
    assert page.troubles == []
