"""The tables of an analysis: what each holds, and its columns in order."""

from typing import NamedTuple

from ltf_analysis.inference.switching_columns import SWITCHING, SWITCHING_SHARES

_WHERE = {
    "session": "ID of the run or live session",
    "treatment": "Label of the treatment",
    "market_kind": "The economy, or unknown",
}
_VARIABLE = {"variable": "What was forecast; price in a market with one price"}
_NAME = {"market_name": "A short name for the market"}
_LEFT_OUT = {
    "at_edge": "Forecasts at the edge of the allowed range, which stay out of the regression",
    "at_shift": "Forecasts made in the period of a shift, which stay out of the regression",
}
_P_PERMUTATION = {"p_permutation": "Two-sided p-value from permuting markets, uncorrected"}
_RANK_AND_UNIT = {
    "p_rank": "Two-sided p-value of the Mann-Whitney test, or Wilcoxon's for pairs, uncorrected",
    "unit": "What the test treats as independent: market, market within session, or session",
}
_STANDIN = {"standin": "Whether this is a bot that took over a person's seat; tests leave these out"}
_INTERVAL = {"low": "Lower end of the 95% interval", "high": "Upper end of the 95% interval"}
_DOUBTS = {"note": "What could change the result; empty if nothing is known to"}

ESTIMATES = {
    "market": "The market",
    "seat": "Seat in the market",
    "alpha1": "Weight on the last price; 0 if dropped as not significant; empty if not estimated",
    "alpha2": "Weight on the seat's own last forecast; 0 if dropped; empty if not estimated",
    "beta": "Weight on the last price change in the published equation; 0 if dropped; empty if not estimated",
    "n": "Periods in the regression",
    "first_period": "First period in the regression",
    "r2": "Uncentred R squared of the final regression, on forecasts less the fundamental",
    "note": "Why the seat stays out of means; or remarks, such as that the fit is exact",
    "alpha1_se": "Standard error of alpha1; empty if dropped",
    "alpha2_se": "Standard error of alpha2; empty if dropped",
    "beta_se": "Standard error of beta; empty if dropped",
    "alpha1_full": "alpha1 in the full fit: all three terms, and an intercept where it is significant",
    "alpha2_full": "alpha2 in the full fit",
    "beta_full": "beta in the full fit (trend following); findings and tests use this",
    "alpha1_full_se": "Standard error of alpha1_full",
    "alpha2_full_se": "Standard error of alpha2_full",
    "beta_full_se": "Standard error of beta_full",
    "beta_learning_removed": "beta from the end of the learning phase; equals beta by default",
    "beta_learning_kept": "beta from period 3; equals beta under --keep-learning",
    "residual_sd": "Standard deviation of the final regression's residuals",
    "autocorrelation_p": "p-value of Durbin's alternative test for autocorrelated residuals in the full fit",
    "strategy": "Nearest named strategy, or no rule found",
    "forecasts": "Forecasts given, in all periods",
    "missing": "Periods with a row but no forecast",
    "mean_absolute_error": "Mean distance of a forecast from the price it was about, in all periods",
    "root_mean_squared_error": "Root of the mean squared forecast error, in all periods",
    "points": "Points earned; empty if the data hold none",
    "occupant": "Who sat in the seat; a seat that was handed over has one row per occupant",
    **_WHERE,
    "seat_kind": "human, llm, rule or unknown",
    "model": "Name of the language model or rule",
    "temperature": "Sampling temperature of the model",
    "memory": "Earlier exchanges replayed to the model",
    "persona": "Persona given to the model",
    **_VARIABLE,
    **_NAME,
    "identified": "Whether the seat counts in means: it has estimates, and no standard error above 1",
    **_LEFT_OUT,
    "earnings": "Points per period, without periods that were skipped or in which the seat was vacant",
    "intercept": "Intercept of the full fit, on forecasts less the fundamental; 0 if not significant",
    "intercept_se": "Standard error of the intercept; empty if dropped",
    "anchor": "fundamental + intercept / (1 - alpha1_full - alpha2_full); empty if that divisor may be 0",
    "beta_no_intercept": "beta in the published equation with all three terms",
    "residual_sd_full": "Standard deviation of the full fit's residuals",
    **_STANDIN,
}

MARKETS = {
    "market": "The market",
    **_WHERE,
    "law": "Settings of the economy that differ from its defaults",
    "seats": "Seats in the market",
    "periods": "Periods in the data",
    "first_period": "First period",
    "last_period": "Last period",
    "fundamental": "Mean fundamental price",
    "learning_end": "First period with more than half of the seats near the price; empty if none",
    "periods_to_convergence": (
        "Periods until the price stays in the band (slowest segment); 0 if it began there; empty if never"
    ),
    "mean_price": "Mean price",
    "highest_price": "Highest price",
    "mean_absolute_deviation": "Mean of |price - fundamental|",
    "relative_deviation": "Mean of (price - fundamental) / fundamental; empty for a variable that can be 0",
    "relative_absolute_deviation": "Mean of |price - fundamental| / fundamental; likewise",
    "price_sd": "Standard deviation of the price",
    "price_change_sd": "Volatility: standard deviation of the price change, from period 11 of each segment",
    "price_autocorrelation": "Correlation of the price with the previous period's",
    "dispersion": "Standard deviation of forecasts across seats, averaged over periods",
    "mean_squared_error": "Mean squared forecast error; the sum of the next two",
    "common_error": "The part from the error of the mean forecast",
    "individual_error": "The part from forecasts' distance to their mean",
    "common_share": "common_error / mean_squared_error",
    "occupants": "Occupants of the seats; more than seats after a handover",
    "estimated": "Occupants with estimates, without stand-ins",
    "beta": "Mean beta of the estimated occupants",
    "beta_full": "Mean beta_full of the estimated occupants",
    "strategy_spread": "Mean distance between two occupants' three full coefficients, over the root of 2",
    **_VARIABLE,
    **_NAME,
    "segments": "Stretches with one fundamental",
    "band": "Distance from the fundamental that counts as converged; empty if that cannot be judged",
    "bubble": "1 if the price rose to at least twice the fundamental for three periods in a row, else 0",
    "earnings": "Mean of the occupants' points per period, without stand-ins",
    "crosses_fundamental": "1 if the price was on both sides of the fundamental from period 11 on, else 0",
}

SEGMENT = {"segment": "Number of the stretch with one fundamental price within its market, from 1"}

_GROUP = {
    "treatment": _WHERE["treatment"],
    "forecasters": "people, one language model, rules, or unlabelled seats",
}

TREATMENTS = {
    **_GROUP,
    "market_kind": _WHERE["market_kind"],
    "seat_kind": ESTIMATES["seat_kind"],
    "markets": "Markets with such seats",
    "markets_estimated": "Markets in which at least one of them has estimates",
    "seats": "Occupants of such seats",
    "estimated": "Occupants with estimates",
    "human_beta": "Published mean beta of people in this kind of market",
    **{
        f"{name}{suffix}": text.format(name)
        for name in ("beta", "beta_full")
        for suffix, text in {
            "": "Mean {} over the estimated seats",
            "_market_mean": "Mean of the markets' mean {}",
            "_low": "Lower end of the 95% interval around {}_market_mean; empty with one market",
            "_high": "Upper end of the 95% interval around {}_market_mean; empty with one market",
        }.items()
    },
    "beta_learning_removed": "Mean beta from the end of the learning phase",
    "estimated_learning_removed": "Occupants in that mean",
    "beta_learning_kept": "Mean beta from period 3",
    "estimated_learning_kept": "Occupants in that mean",
    "alpha1": "Mean alpha1",
    "alpha2": "Mean alpha2",
    "beta_sd": "Standard deviation of beta across seats",
    "strategy_spread": "Mean of the markets' strategy_spread among these seats",
    "mean_absolute_error": "Mean of the seats' mean absolute forecast error",
    "points": "Mean points per occupant",
    **{
        f"share_{name}": f"Share of the estimated seats that are nearest to {name.replace('_', ' ')}"
        for name in ("fundamentalist", "naive", "obstinate", "adaptive", "trend_following", "trend_reversing")
    },
    "share_no_rule_found": "Share of the estimated seats with no significant term, away from the fundamental",
    **_VARIABLE,
    **{
        f"{name}_median": f"Median {name} of the estimated seats"
        for name in ("alpha1", "alpha2", "beta", "beta_full")
    },
    **_LEFT_OUT,
    "earnings": "Mean over markets of these seats' points per period",
    **{
        name: f"Mean of the markets' {name}"
        for name in ("relative_absolute_deviation", "mean_absolute_deviation", "price_sd")
    },
    "beta_full_bias": "Allowance for the bias of beta_full in short series; its interval includes this",
    "highest_price": "Highest price in any of the markets",
    "converged": "Markets that converged",
    "periods_to_convergence": "Median periods to convergence of those markets",
    "bubbles": "Markets with a bubble; empty for a variable that can be 0",
    "cannot_tell": "Why the means of the coefficients say nothing about the group; empty if they do",
    "note": "The caveat, and how far dropping terms moves beta",
    "caveat": "What could change beta_full or its reading: an anchor, a misfit, outliers or seats left out",
    "misfit": "The clearest departure of these seats from the full equation; empty if no test shows one",
    "anchor_mistaken": "Whether beta disagrees with beta_full for lack of an intercept",
    "anchor_median": "Median anchor of the estimated seats that have one",
    "beta_no_intercept": "Mean beta_no_intercept over the estimated seats",
    "price_change_sd": "Mean of the markets' price_change_sd",
    "near_from_start": "Markets whose price was in the band from the start; they do not count as converged",
    **_STANDIN,
}

_MEASURE = "A column of markets.csv, with one value per market"

COMPARISONS = {
    "comparison": "What is compared",
    "measure": _MEASURE,
    "treatment_a": "Treatment of the first group",
    "forecasters_a": "Forecasters of the first group",
    "treatment_b": "Treatment of the second group",
    "forecasters_b": "Forecasters of the second group",
    "markets_a": "Markets of the first group in the test",
    "markets_b": "Markets of the second group in the test",
    "mean_a": "Mean over those markets of the first group",
    "mean_b": "Mean over those markets of the second group",
    "difference": "mean_a - mean_b, adjusted for sessions unless the unit is the market",
    "low": "Lower end of the difference's 95% interval",
    "high": "Upper end of the difference's 95% interval",
    "p": "Two-sided p-value: Welch's t-test, or the paired t-test within markets",
    "p_holm": "p with Holm's correction, over the first screen's family or else this comparison and measure",
    **_DOUBTS,
    **_P_PERMUTATION,
    **_VARIABLE,
    **_RANK_AND_UNIT,
}

SCORECARD = {
    **_GROUP,
    "fact": "What people do",
    "source": "published, or the treatment with your own human sessions",
    "reference": "The human result",
    "observed": "This treatment's result",
    "verdict": "matches, differs, inconclusive or no verdict",
    "reason": "Why",
    **_VARIABLE,
}

EFFECTS = {
    "market_kind": _WHERE["market_kind"],
    "measure": _MEASURE,
    "factor": "The setting that the study varies",
    "level": "Its value",
    "baseline": "The value that it is compared with: the lowest or first",
    "estimate": "The measure at this level less at the baseline; for an interaction, how that gap changes",
    **_INTERVAL,
    "p": "Two-sided p-value of the t-test, with errors that may differ in size between markets",
    "p_holm": "p with Holm's correction over the first screen's family; empty for a conditional effect",
    **_P_PERMUTATION,
    **_VARIABLE,
    "markets": "Markets in the regression",
    **_DOUBTS,
    **_RANK_AND_UNIT,
    "effect_type": "main (averaged over other settings), interaction, or conditional (at moderator_level)",
    "moderator": "The second setting of an interaction or conditional effect",
    "moderator_level": "Its value",
    "moderator_baseline": "For an interaction, the value that moderator_level is compared with",
}

RANKING = {
    "market_kind": _WHERE["market_kind"],
    **_VARIABLE,
    "measure": _MEASURE,
    "rank": "Place among the groups of this kind of market, from the highest mean",
    **_GROUP,
    "markets": "Markets with a value",
    "mean": "Mean over those markets; for bubble, the share of markets with one",
    **_INTERVAL,
    "median": "Median over those markets",
}

RATIONALITY = {
    **_GROUP,
    **_VARIABLE,
    "test": "bias; or whether the seat's last error or the last change in price predicts its error",
    "markets": "Markets in the test",
    "estimate": "Mean over markets of forecast less outcome (bias), or of its correlation with the predictor",
    **_INTERVAL,
    "p": "Two-sided p-value of the t-test on markets",
    "p_holm": "p with Holm's correction for the group's three tests",
    **_P_PERMUTATION,
    **_DOUBTS,
}

SEGMENT_TREATMENTS = {
    **TREATMENTS,
    **SEGMENT,
    **{name: MARKETS[name] for name in ("first_period", "last_period", "fundamental")},
}


class CsvFile(NamedTuple):
    description: str
    columns: dict[str, str]
    quick: bool = False  # whether it is written without a report, too


_IF_SHIFTING = "for each stretch with one fundamental; only if one shifts"

TABLES = {
    "estimates": CsvFile(
        "First-order heuristic, strategy, accuracy and earnings of each occupant", ESTIMATES, True
    ),
    "markets": CsvFile(
        "Convergence, deviation, volatility and forecast errors of each market", MARKETS, True
    ),
    "treatments": CsvFile("Mean beta, strategies and prices, by treatment and forecaster", TREATMENTS, True),
    "segments": CsvFile(f"As markets.csv, {_IF_SHIFTING}", MARKETS | SEGMENT, True),
    "segment_estimates": CsvFile(f"As estimates.csv, {_IF_SHIFTING}", ESTIMATES | SEGMENT, True),
    "segment_treatments": CsvFile(f"As treatments.csv, {_IF_SHIFTING}", SEGMENT_TREATMENTS, True),
    "effects": CsvFile("The effect of each varied setting on each measure", EFFECTS, True),
    "comparisons": CsvFile(
        "Tests between market kinds, treatments and kinds of forecaster", COMPARISONS, True
    ),
    "ranking": CsvFile("Treatments and forecasters in order of each measure", RANKING),
    "rationality": CsvFile("Tests of unbiased and unpredictable forecast errors", RATIONALITY),
    "switching": CsvFile("The heuristic switching model against fixed rules and each heuristic", SWITCHING),
    "switching_shares": CsvFile("The fitted model's share of each heuristic, by period", SWITCHING_SHARES),
    "scorecard": CsvFile(
        "Each treatment against the published results and your own human sessions", SCORECARD
    ),
}
"""Each is an attribute of `Results` and a CSV file of the same name."""
