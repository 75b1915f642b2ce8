"""The bots of a study as shadows: which there are, which fit a recorded market, and what they cannot use."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import pandas as pd

from ltf_market.errors import StudyError
from ltf_market.laws import kinds, law_column
from ltf_market.rules.switching import names_of
from ltf_market.study.factors import PATH_SETTINGS, get_path_name, varied
from ltf_market.study.model import Block, Study, Treatment
from ltf_market.study.seats import Bot, LlmSeat, RuleSeat
from ltflab.shadowing.histories import History

_SEEN_BY_A_SEAT = ("tag", "periods", "economy", "language", "wording")
_NO_MEMORY = "Shadowing replays no earlier replies, since they are no part of what the recorded seat knew"


def shadow_study(study: Study) -> Study:
    """One treatment for each distinct bot in each market of the study."""
    if asked := [question.name for question in study.questions if question.ask != "people"]:
        raise StudyError(
            f"A shadow plays no market to its end, so it cannot be asked the question {asked[0]}. "
            "Remove it from [[questions]], in a copy of the study."
        )
    treatments: dict[str, Treatment] = {}
    for _, shadower in _each_bot(study):
        treatments.setdefault(shadower.key, shadower)
    if not treatments:
        raise StudyError('The study has no seat to shadow with. Add a block of kind = "llm" or "rule".')
    labelled = tuple(_told_apart(list(treatments.values())))
    return study.model_copy(update={"treatments": labelled, "replications": 1})


def _each_bot(study: Study) -> Iterator[tuple[Bot, Treatment]]:
    """Each seat as the study has it, and as a shadow."""
    for treatment in study.treatments:
        shared = {name: getattr(treatment, name) for name in _SEEN_BY_A_SEAT}
        shared["factors"] = {key: name for key in PATH_SETTINGS if (name := get_path_name(treatment, key))}
        for given in (block.seat for block in treatment.blocks if isinstance(block.seat, Bot)):
            forgetting = {"memory": 0, "memory_unit": "exchanges"} if isinstance(given, LlmSeat) else {}
            seat = given.model_copy(update=forgetting)
            yield (
                given,
                Treatment(label=_label(seat, treatment), blocks=(Block(count=1, seat=seat),), **shared),
            )


def _label(seat: Bot, treatment: Treatment) -> str:
    hidden = {"kind", "model", "rule", "forecaster", "memory", "persona_pool", *seat.transport}
    settings = seat.model_dump(exclude_defaults=True, exclude=hidden)
    parts = [seat.name + (" rule" if seat.kind == "rule" else ""), treatment.tag]
    if isinstance(seat, RuleSeat) and settings.pop("heuristics", None):
        parts.append(" and ".join(names_of(seat.heuristics)))
    parts += [f"{name}={value!s:.30}" for name, value in settings.items()]
    parts += ["drawn personas"] if isinstance(seat, LlmSeat) and seat.persona_pool else []
    return ", ".join(filter(None, parts))


def _told_apart(treatments: list[Treatment]) -> Iterator[Treatment]:
    """Bots with one label, such as one model under two wordings, get the settings in which they differ."""
    alike = defaultdict(list)
    for each in treatments:
        alike[each.label, each.economy.kind].append(each)
    for same in alike.values():
        for each, factors in zip(same, varied(same), strict=True):
            parts = [each.label, *(f"{name}={value}" for name, value in factors.items())]
            yield each.model_copy(update={"label": ", ".join(parts)})


def unused_settings(study: Study, bought: Collection[str]) -> Iterator[str]:
    """Refuses a memory, unless the folder was begun with that bot. `bought` are the keys of those."""
    remembering = {
        (seat.model, seat.memory): shadower.key in bought
        for seat, shadower in _each_bot(study)
        if isinstance(seat, LlmSeat) and seat.memory and "memory" in seat.model_fields_set
    }
    for (model, memory), is_bought in remembering.items():
        if not is_bought:
            raise StudyError(
                f"{_NO_MEMORY}, so {model} cannot have memory = {memory}. Remove memory from its block. "
                "To compare memories, play whole markets with `ltflab simulate`."
            )
    if remembering:
        yield f"{_NO_MEMORY}. This folder's replies were made without memory, whatever the study says."
    treatments = study.treatments
    of_markets = {
        "replications": study.replications > 1,
        "count": any(block.count > 1 for each in treatments for block in each.blocks),
        "seats for people": any(each.has_people for each in treatments),
        "[standin]": any(each.standin for each in treatments),
    }
    if names := [name for name, is_set in of_markets.items() if is_set]:
        yield f"The markets are the recorded ones, so these settings do not apply: {', '.join(names)}."


def shadowers(history: History, study: Study) -> list[Treatment]:
    """The study's treatments whose instructions fit the recorded market."""
    kind, law = (history.rows[name].iloc[0] for name in ("market_kind", "law"))
    fitting = [each for each in study.treatments if each.economy.kind == kind]
    if not fitting and kind in kinds():
        raise StudyError(f"Market {history.market} is of kind {kind}. Add that kind to the study's [market].")
    fitting = (
        [each for each in fitting if law_column(each.economy) == law] or fitting or list(study.treatments)
    )
    if len({each.economy.kind for each in fitting}) > 1:
        raise StudyError(
            f"The data do not say what kind of market {history.market} is. Give the study one kind, or add "
            "--set market_kind=KIND."
        )
    last = history.rows["period"].max()
    if any(treatment.periods < last for treatment in fitting):
        raise StudyError(f"Market {history.market} has {last} periods. Raise periods in the study.")
    return fitting


def misfits(treatment: Treatment, recorded: dict[str, pd.DataFrame]) -> Iterator[str]:
    """What would make a bot look unlike these rows through no fault of its own. They go by variable."""
    kind, seat = treatment.economy.kind, treatment.seats[0]
    for variable in treatment.economy.outline.variables:
        rows = recorded[variable.name]
        if (rows["target_period"] != rows["period"] + variable.horizon - 1).any():
            raise StudyError(
                f"The recorded forecasts do not look as many periods ahead as those of a {kind} market. "
                "Change the study's kind, or the data's target_period."
            )
        if not rows["forecast"].between(variable.low, variable.high).all():
            yield (
                f"Some recorded forecasts lie outside the range of a {kind} market, {variable.low:g} to "
                f"{variable.high:g}, which no bot can leave."
            )
        own = pd.Series((0.0, *treatment.fundamentals[variable.series]))[rows["period"]].to_numpy()
        if _leans_on_the_fundamental(seat) and ((rows["fundamental"] - own).abs() > 1e-6).any():
            yield (
                f"The {seat.name} rule uses the study's fundamental, which is not that of the data. "
                "Set it in [market]."
            )


def _leans_on_the_fundamental(seat: object) -> bool:
    return isinstance(seat, RuleSeat) and seat.rule in ("fundamentalist", "first_order")
