"""The tables of a live session, for `ltflab export` and oTree's export page alike.

Only payments.csv and bonus.csv name a person.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy.orm import object_session

from ltf_market.record import model_answers
from ltf_market.record.decisions import (
    CODEBOOK,
    COLUMNS,
    SERIES,
    SERIES_CODEBOOK,
    Occupant,
    as_line,
    decision_lines,
    neutralise,
    series_rows,
)
from ltf_market.study.model import Study
from otree_project import screens
from otree_project.database import history
from otree_project.database.payments import Payment, payments
from otree_project.database.tables import Intervention, LiveMarket, Run, StoredCall

Row = tuple[object, ...]

QUESTIONNAIRE = "questionnaire.csv"
INTERVENTIONS = "interventions.csv"
UNSETTLED = "unsettled.csv"
PAYMENTS = "payments.csv"
BONUS = "bonus.csv"

INTERVENTIONS_CODEBOOK = {
    "session": CODEBOOK["session"],
    "time": "When it happened (UTC)",
    "market": "As in decisions.csv; empty for the whole session, or for a market that never formed",
    "period": "The market's open period; 0 before its start",
    "seat": "The seat, where one was concerned",
    "action": "What happened: a button of the console, or drop, restart, fault or economy_failed",
    "by": "experimenter or server",
    "detail": "Why the server acted, or what the experimenter chose",
}
UNSETTLED_CODEBOOK = {
    name: CODEBOOK[name]
    for name in ("session", "market", "period", "seat", "occupant", "variable", "forecast")
}


class ExportedTable(NamedTuple):
    columns: Sequence[str]
    rows: Iterator[Row]


def tables(run: Run) -> dict[str, ExportedTable]:
    """All but decisions.csv, by file name. Rows are read when they are asked for."""
    asked = tuple(questionnaire_codebook(run.study))
    return {
        SERIES: ExportedTable(tuple(SERIES_CODEBOOK), _series(run)),
        UNSETTLED: ExportedTable(tuple(UNSETTLED_CODEBOOK), _unsettled(run)),
        QUESTIONNAIRE: ExportedTable(asked, _questionnaire(run)),
        model_answers.MODEL_ANSWERS: ExportedTable(model_answers.COLUMNS, _model_answers(run)),
        INTERVENTIONS: ExportedTable(tuple(INTERVENTIONS_CODEBOOK), _interventions(run)),
        PAYMENTS: ExportedTable(Payment._fields, _payments(run)),
    }


def questionnaire_codebook(study: Study) -> dict[str, str]:
    return {
        **{name: CODEBOOK[name] for name in ("session", "market", "seat", "occupant")},
        "quiz_mistakes": "Wrong answers in the quiz, over all tries; empty if there was no quiz",
        **screens.questionnaire_codebook(study),
    }


def formed(run: Run) -> list[LiveMarket]:
    return [market for market in run.markets if market.formed]


def decisions(markets: Iterable[LiveMarket]) -> Iterator[str]:
    """The lines of decisions.csv, its header first, for every period that has been settled."""
    yield as_line(COLUMNS)
    for market in markets:
        known = history.settlements(market)
        answers = [list(by_seat.values()) for by_seat in history.answers(market, 1, len(known)).values()]
        standins = [seat.occupant(seat.left_in) for seat in market.seats if seat.handed_over]
        yield from decision_lines(market.run.name, market.plan, known, answers, standins)


def calls(run: Run) -> list[str]:
    """One line of JSON for each attempt."""
    records = object_session(run).query(StoredCall.record).filter_by(run_id=run.id).order_by(StoredCall.id)
    return [record for (record,) in records]


def periods_played(run: Run) -> dict[str, int]:
    """By the market's key."""
    return {market.plan.key: len(history.settlements(market)) for market in formed(run)}


def unfinished(run: Run) -> dict[str, str]:
    """The keys of the markets that have not played all of their periods, with the reason."""
    return {
        market.plan.key: market.stop_reason
        or market.problem
        or (f"still in period {market.period}" if market.period else "not started")
        for market in formed(run)
        if market.stop_reason or not market.ended
    }


def models_yet_to_answer(run: Run) -> int:
    """They are asked the study's questions just after their market has ended."""
    ended = [market for market in formed(run) if market.ended and not market.problem]
    seats = (
        [seat for market in ended for seat in market.seats]
        if model_answers.put_to_models(run.study.questions)
        else []
    )
    return sum(
        seat.occupant(seat.market.period).seat.kind == "llm" and seat.answers is None for seat in seats
    )


def _series(run: Run) -> Iterator[Row]:
    for market in formed(run):
        yield from series_rows(run.name, market.plan, history.settlements(market))


def _unsettled(run: Run) -> Iterator[Row]:
    """Forecasts of a period in which a market was stopped. With no outcome, they are not in decisions.csv."""
    for market in formed(run):
        if not (market.ended or market.problem) or len(history.settlements(market)) == market.period:
            continue
        for number, answer in history.answers_in(market, market.period).items():
            place = (run.name, market.name, market.period, number)
            occupant = market.seats[number - 1].occupant(market.period).name
            for variable, forecast in zip(
                market.plan.outline.variables, answer.forecasts or (), strict=False
            ):
                yield (*place, occupant, variable.name, forecast)


def _questionnaire(run: Run) -> Iterator[Row]:
    """A row for each person who got as far as their market. What they left blank is empty."""
    questions = tuple(screens.questionnaire_codebook(run.study))
    for market in formed(run):
        for seat in market.seats:
            if seat.person and seat.person.ready:
                occupant = Occupant(seat.number, market.plan.seats[seat.number - 1])
                given = map((seat.person.answers or {}).get, questions)
                cells = [neutralise(each) if isinstance(each, str) else each for each in given]
                yield (run.name, market.name, seat.number, occupant.name, seat.person.quiz_mistakes, *cells)


def _model_answers(run: Run) -> Iterator[Row]:
    for market in formed(run):
        for seat in market.seats:
            if not seat.has_person(market.period) and seat.answers:
                occupant, questions = seat.occupant(market.period), run.study.questions
                yield from model_answers.model_answer_rows(
                    run.name, market.plan, occupant, questions, seat.answers
                )


def _interventions(run: Run) -> Iterator[Row]:
    names = {market.number: market.name for market in formed(run)}
    for each in object_session(run).query(Intervention).filter_by(run_id=run.id).order_by(Intervention.id):
        place = (names.get(each.market_number, ""), each.period, each.seat)
        by = "experimenter" if each.click else "server"
        yield (run.name, each.time, *place, each.action, by, neutralise(each.detail))


def _payments(run: Run) -> Iterator[Row]:
    yield from payments(run)
