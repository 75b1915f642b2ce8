"""An ordinary oTree app: one open question, for a fixed amount."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL = "survey"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    opinion = models.StringField(label="Ihre Meinung")
    outside_id = models.StringField()


class Survey(Page):
    form_model = "player"
    form_fields = ["opinion"]

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.outside_id = player.participant.label
        player.payoff = 1.5


page_sequence = [Survey]
