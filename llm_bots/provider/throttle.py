"""How many calls one model may have in flight, learned from its rate limits."""

import asyncio
import time
from collections import deque


class Throttle:
    """Each rate limit takes one place away and each reply gives a tenth back.

    A burst of rate limits therefore brings the limit down to what the provider did accept, while a stray
    one costs almost nothing.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self.limit = float(most)
        self._in_flight = 0
        self._peak = 0
        self._paused_until = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self.has_answered = False

    async def __aenter__(self) -> None:
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight + 1 > self.limit:
                self._waiting.append(turn := asyncio.get_running_loop().create_future())
                try:
                    await turn
                except asyncio.CancelledError:
                    self._wake()  # this caller may already have been given the only free place
                    raise
            else:
                break
        self._in_flight += 1
        self._peak = max(self._peak, self._in_flight)

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._wake()

    def _wake(self) -> None:
        free = int(self.limit) - self._in_flight
        while free > 0 and self._waiting:
            turn = self._waiting.popleft()
            if not turn.done():
                turn.set_result(None)
                free -= 1

    def answered(self) -> None:
        self.limit = min(self.limit + 0.1, self._most)

    def rate_limited(self) -> None:
        self.limit = max(min(self.limit, self._peak) - 1, 1.0)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
