"""oTree's own tables of the market app. They are a copy for its Data tab and exports: see `otree_rows`."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, models
from sqlalchemy import Index

from otree_project.internals.places import create_tables_with_otrees
from otree_project.serving import rounds


class C(BaseConstants):
    NAME_IN_URL = "market"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = rounds()


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    """One market in one period. Group 1 is no market: it holds the players who did not play the round."""

    market = models.StringField()
    treatment = models.StringField()
    market_kind = models.StringField()
    law = models.LongStringField()
    price = models.FloatField()
    fundamental = models.FloatField()
    shock = models.FloatField()
    n_forecasts = models.IntegerField()
    mean_forecast = models.FloatField()
    variable = models.StringField()


class Player(BasePlayer):
    """One seat in one period."""

    seat = models.IntegerField()
    occupant = models.StringField()
    seat_kind = models.StringField()
    model = models.StringField()
    temperature = models.FloatField()
    memory = models.IntegerField()
    forecast = models.FloatField()
    target_period = models.IntegerField()
    status = models.StringField(initial="")
    points = models.FloatField()
    seconds = models.FloatField()
    other_forecasts = models.LongStringField()  # as JSON, where the economy has more than one variable


# oTree does not index these, so each settlement would scan the rows of all seats and periods.
Index("market_player_history", Player.participant_id, Player.round_number)

create_tables_with_otrees()  # those of `database.tables`
