"""For the console: why a market does not move, and what a person is doing."""

from otree_project.database.tables import LiveMarket, Person
from otree_project.market import faults, periods, presence

_PAUSES = {
    "experimenter": "Paused by you. Forecasts are taken, but no period is settled until you resume.",
    "disconnected": "Paused, because none of its people is connected. It goes on when one of them is back.",
    "silent": "Paused, because nobody has forecast for three periods. A forecast or Resume continues it.",
}
_OUTCOMES = {
    "finished": "finished",
    "declined": "declined to take part",
    "released": "released",
    "surplus": "not drawn",
    "dropped": "dropped",
    "dismissed": "dismissed",
    "too_late": "came too late",
}


def waits_for(market: LiveMarket) -> str:
    """Empty once it has ended."""
    if market.ended:
        return ""
    if market.pause:
        return _PAUSES.get(market.pause) or f"Stopped: {market.problem} Its forecasts are kept."
    if (fault := faults.latest()) and fault.ongoing:
        return f"{fault.text} Nobody times out meanwhile."
    if not market.period:
        return _before_the_start(market)
    names = [
        seat.person.name if seat.has_person(market.period) else f"the bot in seat {seat.number}"
        for seat in periods.awaited(market)
    ]
    return f"Waiting for {_listed(names)}." if names else "Holding the period for min_period_seconds."


def doing(person: Person) -> str:
    page = person.place.page_name
    if person.outcome:
        outcome = "handed to a bot" if person.seat and person.seat.handed_over else _OUTCOMES[person.outcome]
        return outcome + ("" if page == "Payment" else f", on the page {page}")
    if not person.consent:
        return "reading the consent form" if person.place.visited else "not here yet"
    if not person.seat:
        return "waiting for a seat"
    if not person.ready:
        return f"on the page {page}"
    return {"Forecast": "deciding", "Wait": "waiting for the others"}.get(page, "ready")


def _before_the_start(market: LiveMarket) -> str:
    if not market.formed and not market.run.study.session.unattended:
        return "Waiting for the draw."
    if free := len(market.free_seats):
        return f"Waiting for {free} more {'person' if free == 1 else 'people'}."
    if reading := [person.name for person in market.people if not person.ready]:
        return f"Waiting for {_listed(reading)} to finish the instructions."
    away = [person.name for person in market.people if not presence.is_connected(person.code)]
    return f"Waiting for {_listed(away)} to connect again." if away else "Starting."


def _listed(names: list[str]) -> str:
    shown = names if len(names) <= 6 else [*names[:5], f"{len(names) - 5} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
