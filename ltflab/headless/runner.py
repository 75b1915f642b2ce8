"""Running many jobs of model calls at once, and stopping them without losing a reply that was paid for."""

import asyncio
import concurrent.futures
import signal
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from llm_bots.errors import BudgetReached, Outage, ProviderError
from llm_bots.journal.calls import SENT, Call
from llm_bots.journal.file import Journal
from llm_bots.provider.client import Providers
from llm_bots.seat.agent import Agent
from llm_bots.seat.forecasters import Forecaster, Function, forecaster_for
from ltf_market.errors import LtflabError
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan, RunSettings
from ltf_market.study.questions import Question
from ltf_market.study.seats import Bot
from ltf_market.view import Views
from ltflab.garbage import rare_collections
from ltflab.headless.progress import Progress

TICK_SECONDS = 0.25
GRACE_SECONDS = 10.0
JOBS_PER_PLACE = 4  # enough jobs under way to keep every place busy, few enough to bound memory

Job = Callable[[], Awaitable[None]]


class Interrupted(LtflabError):
    """Ctrl-C, or a signal to stop."""


class Runner:
    def __init__(
        self, run: RunSettings, journal: Journal, progress: Progress, functions: Mapping[str, Function] | None
    ) -> None:
        self._run, self._journal, self._progress, self._functions = run, journal, progress, functions
        self._providers = Providers(run, journal.spent, journal.unknown)
        self._failure: Exception | None = None
        self._impatient = False
        self._failed_calls = 0
        self._unpriced = False
        self.problems: Counter[str] = Counter()  # why replies were not admissible

    def forecaster(self, plan: Plan, number: int, seat: Bot, market: str) -> Watched:
        earlier = self._journal.earlier(market, number)
        forecaster = forecaster_for(
            plan,
            number,
            seat,
            self._providers,
            earlier,
            self._record,
            market=market,
            functions=self._functions,
        )
        return Watched(forecaster, self._progress, self._fail)

    def run(self, jobs: Sequence[Job]) -> Exception | None:
        """Returns what stopped the jobs early, if anything, so that the caller can save their work first.

        The event loop gets a thread of its own, because a notebook already runs one in this thread.
        """
        with (
            rare_collections(),
            _stopping_as_on_ctrl_c(),
            self._journal,
            concurrent.futures.ThreadPoolExecutor(1) as thread,
        ):
            if self._journal.damaged:
                self._progress.say_once(f"Warning: {self._journal.damage_report()}")
            running = thread.submit(asyncio.run, self._run_all(jobs))
            while not running.done():
                try:
                    concurrent.futures.wait([running], TICK_SECONDS)
                    self._journal.sync()
                    self._progress.show(self.status())
                except OSError as error:
                    self._fail(error)
                except KeyboardInterrupt:
                    self._impatient = self._failure is not None
                    self._fail(Interrupted("Interrupted."))
            running.result()
        if isinstance(self._failure, BudgetReached | Outage | ProviderError | Interrupted):
            saved = "Every reply that arrived is saved, and the same command resumes."
            return type(self._failure)(f"{self._failure} {saved}")
        return self._failure

    def status(self) -> str:
        unknown = sum(self._journal.unknown.copy().values())  # the calls' thread adds to it
        spent = f"${max(self._journal.spent - unknown, 0):.4f} spent"
        if unknown:
            spent += f", and ${unknown:.4f} counted for calls of unknown cost"
        if self._unpriced:
            spent = f"{spent}, plus calls of unknown price" if self._journal.spent else "cost unknown"
        return f"{spent}; failed calls: {self._failed_calls:,}" if self._failed_calls else spent

    async def _run_all(self, jobs: Sequence[Job]) -> None:
        waiting = iter(jobs)

        async def work() -> None:
            for job in waiting:
                await job()

        async with self._providers:
            count = min(len(jobs), JOBS_PER_PLACE * self._run.concurrency)
            workers = asyncio.gather(*(work() for _ in range(count)))
            while not workers.done() and self._failure is None:
                await asyncio.wait([workers], timeout=0.05)
            await self._let_calls_finish()
            workers.cancel()
            (ending,) = await asyncio.gather(workers, return_exceptions=True)
            if isinstance(ending, Exception):
                raise ending

    async def _let_calls_finish(self) -> None:
        """They are paid for. Someone who pressed Ctrl-C is not kept waiting long, though."""
        start = time.monotonic()
        while self._providers.in_flight and not self._impatient:
            waited = time.monotonic() - start
            if waited > GRACE_SECONDS and isinstance(self._failure, Interrupted):
                return
            if waited > 1:
                self._progress.say_once(f"{self._failure} Saving the replies under way; Ctrl-C drops them.")
            await asyncio.sleep(0.02)

    def _fail(self, error: Exception) -> None:
        self._providers.halt()
        self._failure = self._failure or error

    async def _record(self, call: Call) -> None:
        await self._journal.record(call)
        if call.status == SENT:
            return
        if call.status == "failed":
            self._failed_calls += 1
        elif call.request and call.cost_usd is None:
            self._unpriced = True
        if call.status == "invalid":
            self.problems[call.problem] += 1
        if call.warning:
            self._progress.say_once(f"Warning: {call.warning}")


class Watched:
    """A seat whose failure stops the run without cancelling the calls of the seats beside it."""

    def __init__(self, forecaster: Forecaster, progress: Progress, fail: Callable[[Exception], None]) -> None:
        self._forecaster, self._progress, self._fail = forecaster, progress, fail

    async def answer(self, views: Views) -> Answer:
        answer = await self._watching(self._forecaster.answer(views))
        self._progress.done += 1
        return answer

    async def ask(self, views: Views, questions: Sequence[Question]) -> None:
        """Only a model is asked. Its answers are in the journal."""
        if isinstance(self._forecaster, Agent):
            await self._watching(self._forecaster.answer_questions(views, questions))

    async def _watching[Result](self, work: Awaitable[Result]) -> Result:
        try:
            return await work
        except Exception as error:
            self._fail(error)
            await asyncio.Event().wait()  # until the runner cancels it
            raise


@contextmanager
def _stopping_as_on_ctrl_c() -> Iterator[None]:
    """A cluster's scheduler and a closed terminal send these. A program's own handlers are left alone."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    signals = [
        getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if in_main_thread and hasattr(signal, name)
    ]
    signals = [each for each in signals if signal.getsignal(each) is signal.SIG_DFL]
    for each in signals:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in signals:
            signal.signal(each, signal.SIG_DFL)
