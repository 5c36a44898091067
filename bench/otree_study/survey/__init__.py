"""Consent, a product with nine statements, age and gender, CEI-II, thanks.

It has no recommender: it only draws an arm, which makes oTree's work lighter than ours.
"""

import json
import random
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

PAGES = json.loads(Path("pages.json").read_text(encoding="utf-8"))  # written from the paper's design
QUESTIONS = {name: question for page in PAGES.values() for name, question in page.items()}


def likert(name):
    choices = [[point, anchor] for point, anchor in enumerate(QUESTIONS[name]["anchors"], start=1)]
    return models.IntegerField(
        label=QUESTIONS[name]["text"], choices=choices, widget=widgets.RadioSelectHorizontal
    )


class C(BaseConstants):
    NAME_IN_URL = "survey"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    arm = models.StringField()
    age = models.IntegerField(min=10, max=120)
    gender = models.StringField(choices=["female", "male", "other"], widget=widgets.RadioSelect)
    relevance = likert("relevance")
    novelty = likert("novelty")
    pur_diversity = likert("pur_diversity")
    rec_similarity = likert("rec_similarity")
    unexpectedness = likert("unexpectedness")
    serendipity = likert("serendipity")
    timeliness = likert("timeliness")
    satisfaction = likert("satisfaction")
    purchase_intention = likert("purchase_intention")
    cei_1 = likert("cei_1")
    cei_2 = likert("cei_2")
    cei_3 = likert("cei_3")
    cei_4 = likert("cei_4")
    cei_5 = likert("cei_5")
    cei_6 = likert("cei_6")
    cei_7 = likert("cei_7")
    cei_8 = likert("cei_8")
    cei_9 = likert("cei_9")
    cei_10 = likert("cei_10")


class Step(Page):
    form_model = "player"
    template_name = "survey/Step.html"


class Consent(Step):
    @staticmethod
    def before_next_page(player, timeout_happened):
        player.arm = random.choice(["hot", "rel_cf", "nov_cf", "ser_cf"])


class Perceptions(Step):
    form_fields = list(PAGES["perceptions"])


class Background(Step):
    form_fields = list(PAGES["background"])


class Curiosity(Step):
    form_fields = list(PAGES["cei"])


class Thanks(Page):
    pass


page_sequence = [Consent, Perceptions, Background, Curiosity, Thanks]
