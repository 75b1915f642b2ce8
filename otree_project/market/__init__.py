"""The market: one oTree round per period, a forecast page and a wait page."""

from otree_project.console.reports import custom_export, vars_for_admin_report
from otree_project.market.models import C, Group, Player, Subsession
from otree_project.market.pages import page_sequence
from otree_project.seating.sessions import creating_session

__all__ = [
    "C",
    "Group",
    "Player",
    "Subsession",
    "creating_session",
    "custom_export",
    "page_sequence",
    "vars_for_admin_report",
]

doc = "People, language models and rules forecast a price that follows from their mean forecast."
