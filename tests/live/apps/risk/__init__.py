"""An ordinary oTree app: two choices between a safe and a risky amount."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models, widgets


class C(BaseConstants):
    NAME_IN_URL = "risk"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 2


class Subsession(BaseSubsession):
    prize = models.CurrencyField(initial=3.25)


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    choice = models.StringField(label="Ihre Wahl", choices=["sicher", "riskant"], widget=widgets.RadioSelect)


class Draw(ExtraModel):
    player = models.Link(Player)
    won = models.BooleanField()


class Choice(Page):
    form_model = "player"
    form_fields = ["choice"]

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.payoff += player.subsession.prize if player.choice == "riskant" else 1
        Draw.create(player=player, won=True)


page_sequence = [Choice]
