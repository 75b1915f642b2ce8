"""What must hold of any exported session, worked out here without the product's own settlement."""

from collections import defaultdict
from statistics import fmean

import pytest

LAWS = {
    "positive": lambda mean: 20 / 21 * (mean + 3),
    "negative": lambda mean: 20 / 21 * (123 - mean),
    "bubble": lambda mean: (mean + 3) / 1.05,
}


def assert_whole(rows, markets, periods, seats=6):
    """Each decision is there once, and each price follows from the forecasts in its rows."""
    assert len({(row["market"], row["period"], row["seat"]) for row in rows}) == len(rows)
    assert len(rows) == markets * periods * seats
    by_period = defaultdict(list)
    for row in rows:
        by_period[row["market"], row["period"]].append(row)
        assert (row["status"] == "ok") == bool(row["forecast"])
    for first, *others in by_period.values():
        given = [float(row["forecast"]) for row in (first, *others) if row["forecast"]]
        assert min(given) > 0
        price = LAWS[first["market_kind"]](fmean(given)) + float(first["shock"])
        for row in (first, *others):
            assert float(row["price"]) == pytest.approx(max(price, 0.01), abs=0.00501)
            assert int(row["n_forecasts"]) == len(given)


def rows_of(rows, seat):
    """`seat` is from `Site.seat_of`."""
    return [row for row in rows if (row["market"], row["seat"]) == (seat["market"], seat["seat"])]


def assert_accepted_forecasts_stand(rows, served, persons):
    for link, person in zip(served.links, persons, strict=True):
        stored = {int(row["period"]): float(row["forecast"]) for row in rows_of(rows, served.seat_of(link))}
        assert stored == {period: float(typed) for period, typed in person.accepted.items()}
