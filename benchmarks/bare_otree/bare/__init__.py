"""A forecast page and a wait page: no chart, history or earnings."""

import os

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models

from otree_project.internals import workarounds

workarounds.unlock_before_timeout_requests()  # without it, prodserver stalls on SQLite


class C(BaseConstants):
    NAME_IN_URL = "bare"
    PLAYERS_PER_GROUP = int(os.environ["MARKET_SIZE"])
    NUM_ROUNDS = 50


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    price = models.FloatField()


class Player(BasePlayer):
    forecast = models.FloatField()


class Forecast(Page):
    form_model = "player"
    form_fields = ["forecast"]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, object]:
        period = player.round_number
        return {"price": player.group.in_round(period - 1).price if period > 1 else ""}


class Wait(WaitPage):
    @staticmethod
    def after_all_players_arrive(group: Group) -> None:
        group.price = (
            20 / 21 * (sum(player.forecast for player in group.get_players()) / C.PLAYERS_PER_GROUP + 3)
        )


page_sequence = [Forecast, Wait]
