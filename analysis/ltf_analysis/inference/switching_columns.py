"""What each column of the two tables of the switching model holds."""

_GROUP = {
    "treatment": "Label of the treatment",
    "forecasters": "people, one language model, rules, or unlabelled seats",
    "variable": "What was forecast",
    "market_kind": "The economy, or unknown",
}

SWITCHING = {
    **_GROUP,
    "rule": "switching for the fitted model; otherwise a rival: fitted first-order rules, or one heuristic",
    "markets": "Markets with forecasts in the last third of their periods",
    "fitted_error": "Mean distance from the seats' forecasts in the first two thirds, which the fit saw",
    "error": "Mean distance from the seats' forecasts in the last third, which the fit did not see",
    "beyond_switching": "The rival's error less the model's; above 0, the model is closer",
    "low": "Lower end of that difference's 95% t interval on markets; empty with one market",
    "high": "Upper end of that interval",
    "share": "The heuristic's weight in the fitted model, averaged over periods; empty if it has no part",
    "intensity": "Fitted intensity of choice",
    "fitness_memory": "Fitted weight of earlier errors in a heuristic's fitness",
    "inertia": "Fitted weight of the last period's shares",
    "gain": "beyond_switching as a fraction of the larger of the two errors, averaged over markets",
    "gain_low": "Lower end of the gain's 90% t interval on markets: the verdict's one-sided test at 5%",
    "gain_high": "Upper end of that interval",
}

SWITCHING_SHARES = {
    **_GROUP,
    "period": "Period in which the forecasts were made",
    "rule": "A heuristic of the fitted model",
    "share": "Its weight in that period, averaged over the seats",
}
