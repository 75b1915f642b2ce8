"""The participant's path in a second browser."""

import pytest

from tests.live.facts import rows_of
from tests.live.firefox import firefox_at
from tests.live.harness import Served, complete, live_study
from tests.live.wifi import TIME_THE_WARNING, Wifi
from tests.studies import people, rows_in, rules


@pytest.mark.slow
def test_the_whole_path_in_firefox(tmp_path):
    async def take_part(served, wifi):
        async with firefox_at(served.links[0]["url"].replace(served.url, wifi.url), tmp_path) as tab:

            async def go_on(name):
                await tab.click(f"main[data-page={name}] button.primary")

            async def enter_in(period, text):
                await tab.wait_for(f"main[data-period='{period}'] #id_forecast")
                await tab.type(text)

            await go_on("consent")
            await go_on("instructions")
            for name, option in {"target": 1, "points": 2, "information": 0, "advisors": 1}.items():
                await tab.click(f"[name={name}][value='{option}']")
            await go_on("quiz")
            await enter_in(1, "58")
            served.intervene("skip", int(served.seat_of(served.links[0])["seat"])).raise_for_status()
            await tab.wait_for(".gate")
            await tab.type(".75\n\t\n")
            await tab.wait_for(".gate button:not([aria-disabled])")
            await tab.type(" ")
            await enter_in(2, "")
            await tab.evaluate(f"({TIME_THE_WARNING})()")
            wifi.stall()
            await tab.type("52,5\n")
            seconds = await tab.evaluate("warned")
            await tab.wait_for(".unsent")
            wifi.recover(lossy=True)
            await enter_in(3, "53\n")
            await tab.wait_for("main[data-page=result] .chart canvas")
            await go_on("result")
            await tab.click("[name=age]")
            await tab.type("30\n")
            await go_on("questionnaire")
            await tab.wait_for("#total")
            return seconds, await tab.evaluate("document.getElementById('total').textContent")

    study = live_study(tmp_path, people(1), rules(count=5), periods=3, session={"intro": True})
    with Served(tmp_path, study) as served, Wifi(served.port) as wifi:
        seconds, total = complete(take_part(served, wifi))
        out, seat = served.export(), served.seat_of(served.links[0])
    print(f"Firefox warned after {seconds:.2f} s")
    assert seconds < 5
    assert [row["forecast"] for row in rows_of(rows_in(out), seat)] == ["", "52.5", "53.0"]
    assert rows_in(out, "questionnaire.csv")[0]["age"] == "30"
    assert total == f"{rows_in(out, 'payments.csv')[0]['total']} EUR"
