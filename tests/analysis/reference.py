"""The estimator as a plain statsmodels loop, written from the method and sharing no code with the product."""

from collections import Counter, defaultdict

import numpy as np
import statsmodels.api as sm
from scipy import stats

TERMS = ("alpha1", "alpha2", "beta")


def samples(table, fundamental=60, keep_learning=False, ahead=0, edges=(-np.inf, np.inf)):
    """For each (market, seat), the rows of its regression: three regressors, then the forecast."""
    markets = defaultdict(list)
    for row in table.itertuples():
        markets[row.market].append(row)
    for market, rows in markets.items():
        price = defaultdict(lambda: np.nan, {row.period: row.price for row in rows})
        forecast = defaultdict(lambda: np.nan, {(row.seat, row.period): row.forecast for row in rows})
        seats = sorted({row.seat for row in rows})
        near = Counter(
            row.period
            for row in rows
            if abs(row.forecast - price[row.period + ahead]) <= 0.05 * abs(price[row.period + ahead]) + 1e-10
        )
        settled = [period for period in near if near[period] > len(seats) / 2]
        start = 3 if keep_learning else max(3, min(settled, default=np.inf))
        periods = sorted({row.period for row in rows if row.period >= start})
        for seat in seats:
            lines = [
                [
                    price[t - 1],
                    forecast[seat, t - 1],
                    price[t - 1] - price[t - 2] + fundamental,
                    forecast[seat, t],
                ]
                for t in periods
            ]
            lines = [line for line in lines if not line[3] <= edges[0] and not line[3] >= edges[1]]
            sample = np.array(lines).reshape(-1, 4) - fundamental
            yield (market, seat), sample[~np.isnan(sample).any(axis=1)]


def fit_with_intercept(sample):
    """None for an exact fit, or if the intercept is collinear with the other regressors."""
    x, y = np.column_stack([sample[:, :3], np.ones(len(sample))]), sample[:, 3]
    if len(y) < 8 or np.linalg.matrix_rank(x, tol=1e-8) < 4:
        return None
    result = sm.OLS(y, x).fit()
    return result if result.ssr >= 1e-16 else None


def fit_full(market_samples, fundamental):
    """By seat of one market, the full fit: with an intercept if significant for the seat or the market."""
    fits = {seat: result for seat, sample in market_samples.items() if (result := fit_with_intercept(sample))}
    market_p = stats.combine_pvalues([result.pvalues[3] for result in fits.values()]).pvalue if fits else 1
    for seat, sample in market_samples.items():
        result, columns = fits.get(seat), {"intercept": 0.0}
        if result and min(result.pvalues[3], market_p) < 0.05:
            columns = {"intercept": result.params[3], "intercept_se": result.bse[3]}
            if result.t_test(([1, 1, 0, 0], 1)).pvalue < 0.05:
                columns["anchor"] = fundamental + result.params[3] / (1 - result.params[:2].sum())
        else:
            result = sm.OLS(sample[:, 3], sample[:, :3]).fit()
        columns |= {f"{term}_full": result.params[index] for index, term in enumerate(TERMS)}
        yield seat, columns | {"beta_full_se": result.bse[2]}


def fit(sample):
    """None if the seat cannot be estimated."""
    x, y = sample[:, :3], sample[:, 3]
    if len(y) < 8 or np.linalg.matrix_rank(x, tol=1e-8) < 3:
        return None
    kept, result = [0, 1, 2], sm.OLS(y, x).fit()
    found = dict.fromkeys(TERMS, 0.0) | {"beta_no_intercept": result.params[2], "n": len(y)}
    if result.ssr < 1e-16:
        return found | dict(zip(TERMS, result.params, strict=True))
    while result.pvalues.max() >= 0.05:
        del kept[result.pvalues.argmax()]
        if not kept:
            return found
        result = sm.OLS(y, x[:, kept]).fit()
    for place, term in enumerate(TERMS[index] for index in kept):
        found |= {term: result.params[place], f"{term}_se": result.bse[place]}
    return found | {"r2": result.rsquared}


def largest_gap(estimates, table, **settings):
    """Between the product's estimates and the loop's, for every seat that the loop can estimate."""
    ours, gap = estimates.set_index(["market", "seat"]).to_dict("index"), 0.0
    theirs, by_market = {}, defaultdict(dict)
    for seat, sample in samples(table, **settings):
        theirs[seat] = fit(sample)
        if theirs[seat]:
            by_market[seat[0]][seat] = sample
    for market_samples in by_market.values():
        for seat, columns in fit_full(market_samples, settings.get("fundamental", 60)):
            theirs[seat] |= columns
    assert ours.keys() == theirs.keys()
    for seat, expected in theirs.items():
        assert expected or ours[seat]["note"]
        gap = np.max([gap, *(abs(ours[seat][name] - value) for name, value in (expected or {}).items())])
    return gap
