"""Copying each settled period to oTree's players and groups, which have room for one variable: the first."""

import json
from collections.abc import Mapping

from sqlalchemy import and_, bindparam

from ltf_market.laws import law_column
from ltf_market.record.decisions import seat_columns
from ltf_market.settlement import Answer, Settlement
from otree_project.database import history
from otree_project.database.tables import LiveMarket, LiveSeat
from otree_project.internals import places
from otree_project.market.models import Group, Player
from otree_project.market.navigation import ROUND_PAGES

_NEW_GROUP = Group.__table__.insert()
_PLAYER = Player.__table__.update().where(
    and_(Player.participant_id == bindparam("place"), Player.round_number == bindparam("period"))
)
_WHO = ("seat", "occupant", "seat_kind", "model", "temperature", "memory")


def copy_period(market: LiveMarket, settlement: Settlement, answers: Mapping[int, Answer]) -> None:
    period, variable = market.period, market.plan.outline.variables[0]
    (group,) = history.execute(market, _NEW_GROUP, _group(market, settlement)).inserted_primary_key
    players = [_player(seat, answers[seat.number]) | {"group_id": group} for seat in market.seats]
    history.execute(market, _PLAYER, players)
    if (made_in := period - variable.horizon + 1) >= 1:
        given = answers if made_in == period else history.answers_in(market, made_in)
        actual = settlement.values[variable.series]
        scores = [
            _address(seat, made_in) | {"points": variable.paid_by.points(_first(given[seat.number]), actual)}
            for seat in market.seats
        ]
        history.execute(market, _PLAYER, scores)


def _group(market: LiveMarket, settlement: Settlement) -> dict[str, object]:
    plan, period, code = market.plan, market.period, market.run.session_code
    variable = plan.outline.variables[0]
    page = places.first_index_of(code, "market") + len(ROUND_PAGES) * (period - 1)
    return {
        "session_id": market.run.session_id,
        "subsession_id": places.subsession_id(code, page),
        "round_number": period,
        "id_in_subsession": market.number + 1,
        "market": market.name,
        "treatment": plan.treatment.label,
        "market_kind": plan.economy.kind,
        "law": law_column(plan.economy),
        "variable": variable.name,
        "price": settlement.values[variable.series],
        "fundamental": plan.treatment.fundamentals[variable.series][period - 1],
        "shock": plan.shocks[variable.series][period - 1],
        "n_forecasts": settlement.n_forecasts,
        "mean_forecast": settlement.means[variable.name],
    }


def _player(seat: LiveSeat, answer: Answer) -> dict[str, object]:
    period, (first, *others) = seat.market.period, seat.market.plan.outline.variables
    rest = dict(zip((each.name for each in others), (answer.forecasts or ())[1:], strict=False))
    return {
        **_address(seat, period),
        **dict(zip(_WHO, seat_columns(seat.occupant(period)), strict=False)),
        "id_in_group": seat.number,
        "forecast": _first(answer),
        "other_forecasts": json.dumps(rest) if rest else None,
        "target_period": first.target_period(period),
        "status": answer.status,
        "seconds": answer.seconds,
    }


def _address(seat: LiveSeat, period: int) -> dict[str, object]:
    return {"place": seat.person.place_id if seat.person else seat.bot_place_id, "period": period}


def _first(answer: Answer) -> float | None:
    return answer.forecasts[0] if answer.forecasts else None
