"""Every page that a participant sees. Plain data go in and a `Screen` comes out; nothing here is stored.

The oTree apps decide which page a person is on. The texts are the entries "pages.*" of the catalogue.
"""

from otree_project.screens.arriving import consent, join, lobby, notice
from otree_project.screens.instruments import texts
from otree_project.screens.leaving import Receipt, debriefing, end
from otree_project.screens.period import forecast, read_forecasts, result, waiting
from otree_project.screens.questions import (
    free_text_columns,
    has_questionnaire,
    questionnaire,
    questionnaire_codebook,
    read_answers,
)
from otree_project.screens.rules import handout, instructions
from otree_project.screens.screen import Screen
from otree_project.screens.understanding import Marks, has_quiz, mark_quiz, quiz, right_answers

__all__ = [
    "Marks", "Receipt", "Screen", "consent", "debriefing", "end", "forecast", "free_text_columns", "handout",
    "has_questionnaire", "has_quiz", "instructions", "join", "lobby", "mark_quiz", "notice", "questionnaire",
    "questionnaire_codebook", "quiz", "read_answers", "read_forecasts", "result", "right_answers", "texts",
    "waiting",
]  # fmt: skip
