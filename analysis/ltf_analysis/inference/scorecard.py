"""Does this treatment behave like people? One verdict per published fact and per human treatment."""

import pandas as pd
from scipy.special import stdtrit

from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.doubts import LEFT_OUT, MOSTLY_MISSING, reach
from ltf_analysis.inference.groups import GROUP, HUMAN_BETA, mostly_estimated
from ltf_analysis.inference.pairs import BETWEEN, WITHIN
from ltf_analysis.reading.cells import counted
from ltf_analysis.tables import SCORECARD

MATCHES, DIFFERS, INCONCLUSIVE, NO_VERDICT = "matches", "differs", "inconclusive", "no verdict"
PUBLISHED = "published"

MARGIN = 0.2
"""A wide interval covers any reference, so a match needs the whole interval to lie this close to it."""

FAST = 10
_PERIODS_TO_JUDGE = 20
_CLEAR_MAJORITY = 2 / 3
_MIN_AUTOCORRELATION = 0.5  # of a price that moves slowly
_TOO_FEW_MARKETS = f"fewer than {MIN_MARKETS} markets"

Verdict = tuple[str, str]


def scorecard_table(treatments: pd.DataFrame, values: pd.DataFrame, attempts: pd.DataFrame) -> pd.DataFrame:
    """`values` are the `market_values` of these groups, and `attempts` are from `compare.attempts`."""
    own = attempts[attempts["comparison"].isin([WITHIN, BETWEEN]) & (attempts["measure"] == "beta_full")]
    tests_of = dict(iter(own.groupby(["treatment_a", "forecasters_a", "variable"])))
    markets_of, groups = dict(iter(values.groupby(GROUP))), treatments[~treatments["standin"]]
    has_reference = groups["market_kind"].isin(list(HUMAN_BETA))
    check_count = (has_reference & (groups["markets_estimated"] >= MIN_MARKETS)).sum()
    rows = []
    for _, group in groups.iterrows():
        who = tuple(group[GROUP])
        facts = [_own_sessions(test) for _, test in tests_of.get(who, own.head(0)).iterrows()]
        facts = [(*fact[:-2], *_restrict_beta_verdict(group, *fact[-2:])) for fact in facts]
        if group["market_kind"] in HUMAN_BETA:
            convergence = _convergence(group["market_kind"], markets_of[who])
            facts = [_trend_following(group, check_count), convergence, *facts]
        rows += [(*who[:2], *fact, group["variable"]) for fact in facts]
    return pd.DataFrame(rows, columns=list(SCORECARD))


def _restrict_beta_verdict(group: pd.Series, verdict: str, reason: str) -> Verdict:
    """Return the verdict on beta, unless the estimates of `group` cannot support it."""
    if not mostly_estimated(group):
        return NO_VERDICT, MOSTLY_MISSING
    if verdict in (MATCHES, INCONCLUSIVE) and group["anchor_mistaken"]:
        return INCONCLUSIVE, "these seats' anchor biases the published equation"
    if verdict == MATCHES and group["misfit"]:
        return INCONCLUSIVE, f"the estimate is close to people's, but the forecasts show {group['misfit']}"
    if verdict == DIFFERS and group["misfit"]:
        return verdict, f"{reason}; the forecasts show {group['misfit']}"
    return verdict, reason


def _trend_following(group: pd.Series, check_count: int) -> tuple[str, ...]:
    observed = f"{group['estimated']} of {group['seats']} seats estimated"
    if group["estimated"]:
        interval = _interval(group["beta_low"], group["beta_high"])
        full = f" ({group['beta_full_market_mean']:z.2f} with their own anchor)" * bool(
            group["anchor_mistaken"]
        )
        observed = f"{group['beta_market_mean']:z.2f}{interval}{full}, {observed}"
    verdict, reason = NO_VERDICT, _TOO_FEW_MARKETS
    if group["markets_estimated"] >= MIN_MARKETS:
        verdict, reason = _against_published(group, 0, check_count)
        down, up = reach(group["beta"], 1 - group["estimated"] / group["seats"])
        if any(_against_published(group, move, check_count)[0] != verdict for move in (-down, up)):
            reason += f"; {LEFT_OUT}"
    verdict, reason = _restrict_beta_verdict(group, verdict, reason)
    return "trend following (beta)", PUBLISHED, f"{group['human_beta']:z.2f}", observed, verdict, reason


def _against_published(group: pd.Series, move: float, check_count: int) -> Verdict:
    """The published figure is a stepwise estimate, which noise shrinks, so beta_full has to bear it out.

    For "differs", the interval of beta_full has Bonferroni's correction for `check_count` groups.
    """
    low, high, full_low, full_high = (
        group[name] + move - group["human_beta"]
        for name in ("beta_low", "beta_high", "beta_full_low", "beta_full_high")
    )
    quantiles = stdtrit(group["markets_estimated"] - 1, [0.975, 1 - 0.025 / check_count])
    correction = (quantiles[1] / quantiles[0] - 1) * (full_high - full_low) / 2
    verdict, reason = _closeness(low, high, distinct=low > 0 or high < 0)
    if verdict == DIFFERS and not (
        min(low, full_low - correction) > 0 or max(high, full_high + correction) < 0
    ):
        return INCONCLUSIVE, "beta differs, but beta_full, which drops no terms, does not clearly"
    if verdict == MATCHES and (full_low > MARGIN or full_high < -MARGIN):
        return INCONCLUSIVE, "beta matches, but beta_full, which drops no terms, does not"
    return verdict, reason


def _convergence(kind: str, markets: pd.DataFrame) -> tuple[str, ...]:
    markets = markets[markets["periods"] >= _PERIODS_TO_JUDGE]
    periods, total = markets["periods_to_convergence"].astype(float), len(markets)
    is_fast = periods <= FAST
    outcomes = {f"near the fundamental within {FAST} periods": is_fast}
    if kind == "negative":
        reference, alike, unlike = f"within about {FAST} periods", is_fast, ~is_fast
        outcomes |= {"converging late": periods > FAST, "not converging": periods.isna()}
    else:
        # Failing to converge is no likeness: the price may be stuck, erratic or in a bubble.
        is_slow = (markets["price_autocorrelation"] >= _MIN_AUTOCORRELATION) & (markets["bubble"] != 1)
        reference = "slow swings around the fundamental"
        alike = ~is_fast & is_slow & (markets["crosses_fundamental"] == 1)
        unlike = ~alike & (is_fast | periods.isna())
        outcomes |= {"swinging slowly": alike, "converging late": ~alike & ~unlike}
        outcomes["stuck, erratic or in a bubble"] = unlike & ~is_fast
    counts = ", ".join(f"{rows.sum()} {outcome}" for outcome, rows in outcomes.items() if rows.any())
    observed = f"of {counted(total, 'market')}, {counts}"
    if total < MIN_MARKETS:
        verdict = NO_VERDICT, f"{_TOO_FEW_MARKETS} of {_PERIODS_TO_JUDGE} periods or more"
    elif alike.sum() >= _CLEAR_MAJORITY * total:
        verdict = MATCHES, "at least two thirds of the markets behave as people's did"
    elif unlike.sum() >= _CLEAR_MAJORITY * total:
        verdict = DIFFERS, "at least two thirds of the markets do not behave as people's did"
    else:
        verdict = INCONCLUSIVE, "fewer than two thirds of the markets are clearly like or unlike people's"
    return "convergence", PUBLISHED, reference, observed if total else "", *verdict


def _own_sessions(test: pd.Series) -> tuple[str, ...]:
    source = (
        "people in the same markets" if test["comparison"] == WITHIN else f"people in {test['treatment_b']}"
    )
    reference = "" if pd.isna(test["mean_b"]) else f"{test['mean_b']:z.2f}"
    observed = ""
    if pd.notna(test["difference"]):
        observed = f"{test['mean_a']:z.2f}, difference {test['difference']:+z.2f}"
        observed += _interval(test["low"], test["high"])
    verdict, reason = NO_VERDICT, test["note"]
    if pd.notna(test["p"]):
        verdict, reason = _closeness(test["low"], test["high"], distinct=test["p_holm"] < SIGNIFICANCE)
        reason += f"; {test['note']}" if test["note"] else ""
    return "trend following (beta_full)", source, reference, observed, verdict, reason


def _closeness(low: float, high: float, *, distinct: bool) -> Verdict:
    """From the interval of the difference to people."""
    if low >= -MARGIN and high <= MARGIN:
        return MATCHES, f"the whole interval is within {MARGIN} of people"
    if distinct:
        return DIFFERS, "the interval excludes people's value"
    return INCONCLUSIVE, "the interval is too wide; add markets"


def _interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f" [{low:z.2f}, {high:z.2f}]"
