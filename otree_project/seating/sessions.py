"""Creating a session: its markets with their empty seats, and its places for people."""

from ltf_market.record.decisions import market_id
from ltf_market.record.manifest import facts_after, facts_from_json, facts_to_json, new_session_id, now
from ltf_market.study.model import Study
from otree_project.database.tables import LiveMarket, Person, Run
from otree_project.internals import sessions
from otree_project.internals.orm import Session
from otree_project.internals.tables import Place
from otree_project.market import navigation
from otree_project.market.models import Subsession
from otree_project.market.signals import database
from otree_project.presets import preset_study
from otree_project.seating import draw, forming, seats
from otree_project.serving import ROOM, STUDY_CONFIG, count_seats, refuse_unless_playable


def open_session(study: Study) -> None:
    """Create the session of a hosted study, or bring the stored copy of the study up to date.

    Whoever starts the server has decided that the study's own code may run.
    """
    study, db = study.trusted(), database()
    if run := db.query(Run).first():
        run.host(study)
        run.facts = facts_to_json(facts_after(facts_from_json(run.facts, run.created), study))
        return
    # oTree commits a new session in steps, so a crash can leave part of one. The run is stored last.
    for session in db.query(Session).all():
        if session.config["name"] == STUDY_CONFIG:
            db.query(Session).filter_by(id=session.id).delete()
    sessions.create_session(
        STUDY_CONFIG,
        num_participants=draw.count_places(study) + _count_bots(study),
        modified_session_config_fields={"study": study, "participation_fee": study.session.show_up_fee},
    )


def creating_session(subsession: Subsession) -> None:
    if subsession.round_number > 1:
        return
    session, db = subsession.session, database()
    study = _take_study(session)
    refuse_unless_playable(study)
    run = Run(
        session_id=session.id,
        name=new_session_id(),
        created=now(),
        facts=facts_to_json(facts_after([], study)),
    )
    run.host(study)
    db.add(run)
    places = db.query(Place).filter_by(session_id=session.id).order_by(Place.number).all()
    for_people = len(places) - _count_bots(study)
    _create_people(run, places[:for_people])
    _create_markets(run, places[for_people:])
    # A room without labels admits anybody who guesses its name.
    if study.session.labels:
        sessions.open_room(ROOM, session)
    db.flush()
    forming.advance(run)


def _count_bots(study: Study) -> int:
    return count_seats(study) - count_seats(study, "human")


def _take_study(session: Session) -> Study:
    """The study leaves the config, which oTree pickles."""
    config = dict(session.config)
    study = config.pop("study", None)
    session.config = config
    return study if isinstance(study, Study) else preset_study(config, session.num_participants)


def _create_people(run: Run, places: list[Place]) -> None:
    run.people = [Person(place=place, number=place.number) for place in places]
    for place, label in zip(places, run.study.session.labels, strict=False):
        place.label = label


def _create_markets(run: Run, bot_places: list[Place]) -> None:
    for place in bot_places:
        navigation.to_end(place)
    unused = [place.id for place in bot_places]
    for number, plan in enumerate(run.study.plans(), 1):
        market = LiveMarket(run=run, number=number, name=market_id(run.name, plan))
        market.formed = not plan.treatment.has_people
        seats.lay_out(market, unused)
