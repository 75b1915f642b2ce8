"""The tables of a results folder, from its markets: decisions.csv, series.csv and model_answers.csv."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from llm_bots.journal.recorded import Recorded
from llm_bots.seat.agent import recorded_answers
from ltf_market.outputs import Outputs
from ltf_market.record import model_answers
from ltf_market.record.decisions import (
    COLUMNS,
    DECISIONS,
    SERIES,
    SERIES_CODEBOOK,
    Occupant,
    as_line,
    decision_lines,
    market_id,
    series_rows,
)
from ltf_market.record.model_answers import MODEL_ANSWERS, ModelAnswers, model_answer_rows, put_to_models
from ltf_market.study.model import Study
from ltf_market.study.seats import LlmSeat
from ltflab.headless.playing import CallsOf, Played

Lines = dict[str, Iterable[str]]
"""One market's rows as CSV, by the name of the table."""

HEADERS = {DECISIONS: COLUMNS, SERIES: tuple(SERIES_CODEBOOK), MODEL_ANSWERS: model_answers.COLUMNS}


def table_files(folder: Path) -> Outputs:
    """A table without a checksum, as format 1 or a copy of the folder has them, is moved aside."""
    starts = {name: ",".join(header[:3]).encode() for name, header in HEADERS.items()}
    return Outputs(folder, [*HEADERS], stale=[*HEADERS], unrecorded=starts)


def names_of_tables(study: Study) -> list[str]:
    has_series = any(len(each.economy.outline.series) > 1 for each in study.treatments)
    has_answers = bool(put_to_models(study.questions) and study.model_seats())
    return [DECISIONS] + [SERIES] * has_series + [MODEL_ANSWERS] * has_answers


def table_lines(market: Played, session: str, study: Study, calls_of: CallsOf) -> Lines:
    plan = market.plan
    answers = (
        row
        for occupant, given in answers_of(market, session, study, calls_of)
        for row in model_answer_rows(session, plan, occupant, study.questions, given)
    )
    return {
        DECISIONS: decision_lines(session, plan, market.settlements, market.answers, market.handovers),
        SERIES: map(as_line, series_rows(session, plan, market.settlements)),
        MODEL_ANSWERS: map(as_line, answers),
    }


def answers_of(
    market: Played, session: str, study: Study, calls_of: CallsOf
) -> Iterator[tuple[Occupant, ModelAnswers]]:
    """Each model that sits in the market now, with its journaled answers to the study's questions."""
    plan, questions = market.plan, put_to_models(study.questions)
    if not questions or market.failure:
        return
    occupants = [Occupant(number, seat) for number, seat in enumerate(plan.seats, 1)]
    for new in market.handovers:
        occupants[new.number - 1] = new
    for occupant, views in zip(occupants, market.views(), strict=True):
        if isinstance(occupant.seat, LlmSeat):
            recorded = Recorded(occupant.seat, calls_of(market_id(session, plan), occupant.number))
            yield occupant, recorded_answers(recorded, views, questions)


def write_tables(paths: dict[str, Path], markets: Iterable[Lines]) -> None:
    """`paths` says which tables to write, and where. Each market is passed through once."""
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(paths[name].open("w", encoding="utf-8", newline="")) for name in paths
        }
        for name, file in files.items():
            file.write(as_line(HEADERS[name]))
        for lines in markets:
            for name, file in files.items():
                file.write("".join(lines[name]))
