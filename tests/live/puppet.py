"""`python -m tests.live.puppet`: the real web process, but its time passes only when a test says so.

The test also says which browsers echo the beat meanwhile, answers for the bots, and can make a write fail.
"""

import os
from types import SimpleNamespace

from sqlalchemy import event

from ltflab.live import child, web
from otree_project.database.stored import seat_at
from otree_project.internals import server


def forecast_of_bot(seat, period):
    return 40.0 + seat + period / 4


def pull_strings():
    from ltf_market.settlement import Answer
    from otree_project.market import clock, periods, presence, signals, timing
    from otree_project.web import gateway
    from otree_project.web.routes import json_route, locked

    moment = SimpleNamespace(seconds=float(os.environ["PUPPET_SECONDS"]), writes_left=-1)
    timing.time, timing._START = SimpleNamespace(monotonic=lambda: moment.seconds), 1e9
    clock.time, clock.STALL_SECONDS = timing.time, float("inf")
    clock.TICK_SECONDS = 1e9
    ticking, seen = clock._Clock(), []

    async def wait(steps, connected):
        for seconds in steps:
            moment.seconds += seconds
            for code in connected:
                presence.heard(code)
            try:
                async with signals.transaction():
                    ticking.tick()
            except Exception as error:
                ticking.failed(error)

    def play_bots():
        db = signals.database()
        seats = [(seat_at(db, market, seat), period) for market, seat, period in periods.awaited_turns(db)]
        for seat, period in seats:
            forecasts = (forecast_of_bot(seat.number, period),) * len(seat.market.plan.outline.variables)
            periods.answer(seat, period, Answer(forecasts))
        return len(seats)

    async def fail_write(after):
        """Returns whether the failure that was last asked for has happened."""
        happened, moment.writes_left = moment.writes_left < 0, after
        return happened

    async def statements():
        """Those since the last time that this was asked."""
        return [seen.pop(0) for _ in range(len(seen))]

    def count_write(dialect):
        moment.writes_left -= 1
        if moment.writes_left == -1:
            raise dialect.dbapi.OperationalError("database or disk is full")

    engine = server.set_up.engine
    commit = engine.dialect.do_commit

    @event.listens_for(engine, "do_execute")
    @event.listens_for(engine, "do_executemany")
    def before_statement(cursor, statement, *_):
        seen.append(statement.lstrip())
        if not statement.lstrip().startswith("SELECT"):
            moment.wrote = True
            count_write(engine.dialect)

    def do_commit(connection):
        if vars(moment).pop("wrote", False):
            count_write(engine.dialect)
        commit(connection)

    engine.dialect.do_commit = do_commit
    strings = {"wait": wait, "bots": locked(play_bots), "fail_write": fail_write, "statements": statements}
    # The gateway has fixed the prefixes of its paths by now, so these share the socket's.
    gateway.ROUTES[:0] = [json_route(f"socket/{name}", work, bool) for name, work in strings.items()]


def main():
    set_up = server.set_up

    def set_up_with_strings():
        set_up_with_strings.engine = set_up()
        pull_strings()
        return set_up_with_strings.engine

    server.set_up = set_up_with_strings
    web._refuse_a_disk_that_vanishes = lambda folder: None
    child.run(web.main)


if __name__ == "__main__":
    main()
