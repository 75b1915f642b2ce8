"""The record of what the experimenter and the server did to a session: interventions.csv."""

from sqlalchemy.orm import object_session

from ltf_market.record.manifest import now
from otree_project.database.tables import Intervention, LiveMarket, LiveSeat, Run


def record(
    subject: Run | LiveMarket | LiveSeat, action: str, detail: str = "", click: str | None = None
) -> None:
    """Without a `click`, the server acted by itself."""
    seat = subject if isinstance(subject, LiveSeat) else None
    market = seat.market if seat else subject if isinstance(subject, LiveMarket) else None
    object_session(subject).add(
        Intervention(
            run_id=market.run_id if market else subject.id,
            time=now(),
            market_number=market and market.number,
            period=market and market.period,
            seat=seat and seat.number,
            action=action,
            click=click,
            detail=detail,
        )
    )
