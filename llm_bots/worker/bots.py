"""Fetching turns from the server, and playing them with each session's bots."""

import asyncio
import logging
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from llm_bots.journal.calls import SENT, Call, why_cost_is_unknown
from llm_bots.provider.client import Providers
from llm_bots.seat.agent import Agent
from llm_bots.seat.forecasters import Forecaster, forecaster_for
from llm_bots.worker.server import Outbox, Server
from ltf_market.errors import LtflabError
from ltf_market.record.decisions import market_id
from ltf_market.record.model_answers import put_to_models
from ltf_market.record.tariffs import tariff_of
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import Bot, LlmSeat
from ltf_market.view import views_of

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 10.0
SLOW_SECONDS = 10.0
STANDBY_SECONDS = 0.5
GRACE_SECONDS, FLUSH_SECONDS = 4.5, 2.5

logger = logging.getLogger(__name__)

Position = tuple[str, int, int]
"""Market, seat and period."""


class Turn(NamedTuple):
    """A forecast that the server is waiting for or, once the market has ended, a model's answers."""

    name: str
    run: str
    market: str
    seat: int
    standin: bool
    questions: bool
    histories: dict[str, Any]

    @property
    def position(self) -> Position:
        return self.market, self.seat, self.histories["period"]


async def play_bots(server: Server) -> None:
    """Runs until it is cancelled. Each poll is also the heartbeat, and carries the console's problems."""
    worker, was_admitted = uuid.uuid4().hex, None
    sessions: dict[str, Bots] = {}
    async with server:
        try:
            while True:
                known = [name for bots in sessions.values() for name in bots.turns]
                problems = {
                    name: text for bots in sessions.values() for name, text in bots.problems().items()
                }
                news = await server.ask("turns", worker=worker, known=known, problems=problems)
                if was_admitted != (was_admitted := news["admitted"]):
                    logger.info(
                        "Playing the bots" if was_admitted else "Standing by while another worker plays"
                    )
                await _serve_only(dict(news.get("runs", ())), sessions, server)
                for run, bots in sessions.items():
                    await bots.follow(set(news["open"]), [Turn(**t) for t in news["new"] if t["run"] == run])
                if not was_admitted:
                    await asyncio.sleep(STANDBY_SECONDS)
        finally:
            await _serve_only({}, sessions, server)


async def _serve_only(revisions: dict[str, str], sessions: dict[str, Bots], server: Server) -> None:
    """A new revision of a study, such as a higher budget, gets new bots."""
    for run in [run for run, bots in sessions.items() if bots.revision != revisions.get(run)]:
        await sessions.pop(run).close()
    for run in revisions.keys() - sessions.keys():
        briefing = await server.ask("briefing", run=run)
        sessions[run] = Bots(server, run, revisions[run], briefing)


class Bots:
    def __init__(self, server: Server, run: str, revision: str, briefing: dict[str, Any]) -> None:
        self._server, self._run, self.revision = server, run, revision
        study, unknown = Study.model_validate_json(briefing["study"]), defaultdict[str, float](float)
        for status, problem, usd in briefing["unknown"]:
            unknown[why_cost_is_unknown(status, problem)] += usd
        self._plans, self._questions = self._plans_of(study), put_to_models(study.questions)
        self._providers = Providers(study.run, briefing["spent"], unknown, LONGEST_PAUSE)
        self._forecasters: dict[tuple[str, int], Forecaster] = {}
        self._outboxes: dict[str, Outbox] = {}
        self._playing: dict[Position, asyncio.Task[None]] = {}
        self._problems: dict[Position, str] = {}
        self.turns: dict[str, Position] = {}  # taken, and still awaited by the server
        for seat in study.model_seats():  # slow imports are done before people wait for them
            with suppress(LtflabError):  # a missing key is reported with its turn
                self._providers.connect(seat)
                tariff_of(seat)

    async def follow(self, awaited: set[str], new: list[Turn]) -> None:
        """A turn that was skipped is given up, but a call that it has sent is stored when it returns."""
        in_flight = {_position(call) for call, _ in self._providers.in_flight.values()}
        for position in [self.turns.pop(name) for name in self.turns.keys() - awaited]:
            self._problems.pop(position, None)
            if position in self._playing and position not in in_flight:
                self._playing[position].cancel()
        if any(turn.market not in self._plans for turn in new):  # it starts short, or with more bots
            briefing = await self._server.ask("briefing", run=self._run)
            self._plans = self._plans_of(Study.model_validate_json(briefing["study"]))
        for turn in new:
            self.turns[turn.name] = turn.position
            if turn.position not in self._playing:
                self._playing[turn.position] = asyncio.create_task(self._play(turn))
                self._playing[turn.position].add_done_callback(partial(self._forget, turn))

    def problems(self) -> dict[str, str]:
        """What holds each turn up at this moment."""
        slow = {
            _position(call): f"{(call.request or {})['model']} has not answered for over {SLOW_SECONDS:g} s."
            for call, sent in self._providers.in_flight.values()
            if time.monotonic() - sent > SLOW_SECONDS
        }
        present = self._problems | slow
        return {name: present[position] for name, position in self.turns.items() if position in present}

    async def close(self) -> None:
        """Calls in flight are paid for, so they get some time to return and to reach the server."""
        self._providers.halt()
        deadline = time.monotonic() + GRACE_SECONDS
        while self._providers.in_flight and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for task in self._playing.values():
            task.cancel()
        await asyncio.gather(*self._playing.values(), return_exceptions=True)
        if deliveries := [each for outbox in self._outboxes.values() for each in outbox.deliveries]:
            await asyncio.wait(deliveries, timeout=FLUSH_SECONDS)
        await self._providers.__aexit__()

    def _plans_of(self, study: Study) -> dict[str, Plan]:
        return {market_id(self._run, plan): plan for plan in study.plans()}

    async def _play(self, turn: Turn) -> None:
        """A failure is never an answer: the bot tries until it has one or the experimenter skips it."""
        pause = FIRST_PAUSE
        while turn.name in self.turns:
            try:
                await self._answer(turn)
                return
            except LtflabError as error:
                self._report(turn.position, str(error))
            except Exception as error:
                logger.exception("Turn %s failed", turn.name)
                self._report(turn.position, f"The worker failed with {type(error).__name__}; see its log.")
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _forget(self, turn: Turn, task: asyncio.Task[None]) -> None:
        del self._playing[turn.position]
        if task.cancelled():
            self.turns.pop(turn.name, None)

    def _report(self, position: Position, problem: str) -> None:
        if problem not in self._problems.values():
            logger.warning("%s", problem)
        self._problems[position] = problem

    async def _answer(self, turn: Turn) -> None:
        views = views_of(self._plans[turn.market].outline, **turn.histories)
        bot = self._forecasters.get((turn.market, turn.seat)) or await self._forecaster(turn)
        if turn.questions and isinstance(bot, Agent):
            answer: object = await bot.answer_questions(views, self._questions)
        else:
            answer = await bot.answer(views)
        await self._outbox(turn.market).answer(turn.seat, views[0].period, answer, questions=turn.questions)

    async def _forecaster(self, turn: Turn) -> Forecaster:
        plan = self._plans[turn.market]
        seat = plan.standin if turn.standin else plan.seats[turn.seat - 1]
        assert isinstance(seat, Bot)
        earlier = []
        if isinstance(seat, LlmSeat):
            earlier = await self._server.ask("earlier_calls", market=turn.market, seat=turn.seat)
        calls = map(Call.from_json, earlier)
        bot = forecaster_for(plan, turn.seat, seat, self._providers, calls, self._record, market=turn.market)
        return self._forecasters.setdefault((turn.market, turn.seat), bot)

    async def _record(self, call: Call) -> None:
        await self._outbox(call.market).store(call)
        if call.status == SENT:
            return
        if _position(call) not in self.turns.values():
            self._playing[_position(call)].cancel()
        elif call.status == "failed":
            self._report(_position(call), call.problem)
        else:
            self._problems.pop(_position(call), None)

    def _outbox(self, market: str) -> Outbox:
        if market not in self._outboxes:
            self._outboxes[market] = Outbox(self._server, market)
        return self._outboxes[market]


def _position(call: Call) -> Position:
    return call.market, call.seat, call.period
