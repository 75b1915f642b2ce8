"""Which sentences make the report's first screen, and all of them by topic."""

from ltf_analysis.inference import pairs, scorecard
from ltf_analysis.inference.pairs import SAME_MARKETS
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings import differences, effects, forecasting, outcomes, switching
from ltf_analysis.writing.findings.differences import WITH_PEOPLE, summed_up, tests_of
from ltf_analysis.writing.findings.sentences import significant

MOST = 5
_ESSENTIAL, _TELLING, _USUAL, _IF_ROOM = range(4)


def headline(results: Results, names: Names) -> list[str]:
    """At most five sentences. What the study varies, and what failed, goes before what is merely usual."""
    found = effects.found(results, names)
    gains = tests_of(results, (*SAME_MARKETS, pairs.APART), "earnings")
    rivals = tests_of(results, (pairs.AMONG, pairs.APART), "beta_full")
    spreads = tests_of(results, (*WITH_PEOPLE, pairs.AMONG, pairs.APART), "strategy_spread")
    feedback = summed_up(tests_of(results, (pairs.FEEDBACK,), "beta_full"), names)
    has_failed = (results.scorecard["verdict"] == scorecard.DIFFERS).any()
    # The tests of forecast errors have their own correction, so they appear only where no other test does.
    is_only_test = len(results.treatments) == 1 and results.comparisons.empty
    in_reading_order = [
        *((_TELLING if place else _ESSENTIAL, text) for place, text in enumerate(found)),
        (_ESSENTIAL, summed_up(rivals, names) if len(significant(rivals)) else ""),
        (_ESSENTIAL, effects.not_found(results)),
        (_TELLING, summed_up(gains, names) if len(significant(gains)) else ""),
        (_TELLING, summed_up(tests_of(results, WITH_PEOPLE, "beta_full"), names)),
        (_TELLING, summed_up(spreads, names) if len(significant(spreads)) else ""),
        (_ESSENTIAL, forecasting.trend_following(results, names)),
        *((_IF_ROOM, summed_up(each, names)) for each in (rivals, gains) if significant(each).empty),
        (_IF_ROOM, feedback or next(differences.untested(results, (pairs.FEEDBACK,)), "")),
        (_ESSENTIAL, outcomes.bubbles(results, names)),
        (_USUAL, outcomes.convergence(results, names)),
        (_IF_ROOM, next(forecasting.forecast_errors(results, names)) if is_only_test else ""),
        (_ESSENTIAL if has_failed else _IF_ROOM, differences.verdicts(results, names)),
    ]
    candidates = [(weight, text) for weight, text in in_reading_order if text]
    chosen = sorted(candidates, key=lambda each: each[0])[:MOST]
    return [each[1] for each in candidates if each in chosen]


def by_topic(results: Results, names: Names) -> dict[str, list[str]]:
    topics = {
        "Effects of the settings": effects.in_detail(results, names),
        "Trend following": forecasting.trend_following_in_detail(results, names),
        "Market outcomes": outcomes.in_detail(results, names),
        "Positive against negative feedback": differences.in_detail(results, (pairs.FEEDBACK,), names),
        "In the same markets": differences.in_detail(results, SAME_MARKETS, names),
        "In different markets": differences.in_detail(results, (pairs.APART,), names),
        "Against people in their own markets": differences.in_detail(results, (pairs.BETWEEN,), names),
        "Heterogeneity": forecasting.heterogeneity(results, names),
        "Forecast errors": forecasting.forecast_errors(results, names),
        "Heuristic switching": switching.fit(results, names),
        "Like people?": iter(filter(None, [differences.verdicts(results, names)])),
    }
    return {topic: sentences for topic, found in topics.items() if (sentences := list(found))}
