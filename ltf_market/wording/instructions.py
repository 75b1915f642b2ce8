"""The instructions. People and models get the same sections, from this one source.

The wording is this project's own. Its facts follow Heemeijer, Hommes, Sonnemans and Tuinstra (2009) and
del Rio-Chanona, Pangallo and Hommes (2025).
"""

import hashlib
import json
import math
from collections.abc import Iterable

from ltf_market.economy import Outline
from ltf_market.forecast import allowed
from ltf_market.payoff import Payoff
from ltf_market.study.model import Message, Plan
from ltf_market.study.seats import LlmSeat
from ltf_market.study.session import SessionSettings
from ltf_market.variable import Variable
from ltf_market.wording.catalogue import Catalogue, placeholders
from ltf_market.wording.disclosure import disclosure, timeout_notice

Section = tuple[str, str]


def for_people(plan: Plan, session: SessionSettings) -> str:
    """Markdown. Custom wording is the user's text: render it with raw HTML turned off."""
    text, custom = plan.treatment.catalogue, plan.treatment.wording.people
    notices = f"{disclosure(plan)} {timeout_notice(session, text)}"
    if custom is not None:
        filled = text.fill(custom, disclosure=notices)
        return (
            filled if "disclosure" in placeholders(custom) else f"{filled}\n\n{timeout_notice(session, text)}"
        )
    *sections, (heading, earnings) = _sections(plan, text)
    money = [text("instructions.money", points=session.points_per_unit, currency=session.currency)]
    if session.show_up_fee:
        money.append(text("instructions.show_up_fee", fee=text.money(session.show_up_fee, session.currency)))
    sections.append((heading, " ".join([earnings, *_payoffs(plan.outline, text), *money])))
    sections.append((text("instructions.heading.others"), notices))
    return "\n\n".join(f"## {heading}\n\n{body}" for heading, body in sections)


def for_model(plan: Plan, seat: LlmSeat) -> list[Message]:
    """The messages that open every prompt of this seat, before any joining."""
    text, treatment = plan.treatment.catalogue.for_models(), plan.treatment
    persona = [Message(role="system", content=seat.persona)] if seat.persona else []
    if treatment.wording.models:
        return persona + [
            Message(role=each.role, content=text.fill(each.content, disclosure=disclosure(plan)))
            for each in treatment.wording.models
        ]
    sections = _sections(plan, text)
    if treatment.has_people:
        sections.append((text("instructions.heading.others"), disclosure(plan)))
    sections.append((text("prompt.data_heading"), _data_format(plan.outline, seat, text)))
    sections.append((text("prompt.reply_heading"), _reply_format(plan.outline, text)))
    return persona + [Message(role="system", content=f"{heading}. {body}") for heading, body in sections]


def wording_hash(plans: Iterable[Plan]) -> str:
    """Changes when any text that these markets can show changes, built-in text and images included."""
    texts = set()
    for plan in {plan.treatment.key: plan for plan in plans}.values():
        treatment = plan.treatment
        models = [block.seat for block in treatment.blocks if isinstance(block.seat, LlmSeat)]
        texts |= {message.content for seat in models for message in for_model(plan, seat)}
        seen: tuple[str, ...] = ("prompt.", "questions.", "forecast.", "names.") if models else ()
        if treatment.has_people:
            texts |= {for_people(plan, SessionSettings()), *treatment.wording.images.values()}
            seen = ("",)
        texts |= {entry for prefix in seen for entry in treatment.catalogue.entries(prefix).values()}
    return hashlib.sha256(json.dumps(sorted(texts)).encode()).hexdigest()


def style(outline: Outline) -> str:
    """Which of the catalogue's two sets of sentences describes this economy."""
    return "price" if outline.is_one_price else "general"


def reply_keys(outline: Outline) -> list[str]:
    """The key of each variable in a model's reply."""
    return [each.name for each in outline.variables] if len(outline.variables) > 1 else ["predictedValue"]


def _sections(plan: Plan, text: Catalogue) -> list[Section]:
    outline, own = plan.outline, f"instructions.{style(plan.outline)}"
    client, role, market = map(text.fill, outline.story)
    shown = text.listed([text.name_of(name) for name in outline.series])
    information = [text(f"{own}.information", series=shown), *[text("instructions.news")] * outline.has_news]
    bodies = {"role": text(f"{own}.role", role=role, client=client), "market": market}
    if outline.is_one_price:
        bodies["price"] = text("instructions.price.mechanism")
    bodies["forecasts"] = "\n\n".join([*_task(outline, text), " ".join(information)])
    bodies["earnings"] = text(f"{own}.earnings")
    return [(text(f"instructions.heading.{name}"), body) for name, body in bodies.items()]


def _task(outline: Outline, text: Catalogue) -> list[str]:
    if not outline.is_one_price:
        listed = "\n".join(_described(variable, text) for variable in outline.variables)
        return [text("instructions.general.task"), listed, text("instructions.general.timing")]
    (price,) = outline.variables
    timing = "one_ahead" if price.horizon == 1 else "further_ahead"
    return [
        text("instructions.price.task", first_high=text.bound(price.highest(1)), high=text.bound(price.high)),
        text(f"instructions.price.{timing}", horizon=price.horizon, second=price.horizon + 1),
    ]


def _described(variable: Variable, text: Catalogue) -> str:
    first, later = allowed(variable, 1, text), allowed(variable, 2, text)
    line = text(
        "instructions.general.variable",
        name=text.name_of(variable.name),
        series=text.name_of(variable.series),
        horizon=variable.horizon,
        second=variable.horizon + 1,
        range=later,
        decimals=variable.decimals,
    )
    return line if first == later else f"{line} {text('instructions.general.first_range', range=first)}"


def _payoffs(outline: Outline, text: Catalogue) -> list[str]:
    def sentence(payoff: Payoff, decimals: int) -> str:
        zero_at = math.ceil(round(payoff.zero_at * 10**decimals, 6)) / 10**decimals
        return text(f"instructions.{payoff.form}", max_points=payoff.max_points, zero_at=zero_at)

    said = {each.name: sentence(each.paid_by, outline.decimals[each.series]) for each in outline.variables}
    if len(set(said.values())) == 1:
        return [*said.values()][:1]
    return [text("instructions.of_variable", name=text.name_of(name), text=said[name]) for name in said]


def _data_format(outline: Outline, seat: LlmSeat, text: Catalogue) -> str:
    own = f"prompt.{style(outline)}"
    ahead = (
        text(f"{own}.ahead", name=text.name_of(each.name), horizon=each.horizon)
        for each in outline.variables
        if each.horizon > 1
    )
    return " ".join([text(f"{own}.data", order=text(f"prompt.{seat.history_order}")), *ahead])


def _reply_format(outline: Outline, text: Catalogue) -> str:
    own = f"prompt.{style(outline)}"
    keys = (
        text(f"{own}.key", key=key, name=text.name_of(variable.name))
        for key, variable in zip(reply_keys(outline), outline.variables, strict=True)
    )
    return text(f"{own}.reply", keys="; ".join(keys))
