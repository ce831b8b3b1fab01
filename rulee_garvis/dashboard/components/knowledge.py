"""Choosing what the subjective measures compare with."""

from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.focus import ALL_KNOWLEDGE
from rulee_garvis.study.judgements import Belief, Judgement, Sides, to_handle
from rulee_garvis.study.knowledge import is_knowledge


def known_rules(desk: Desk) -> list[Judgement]:
    return [judgement for judgement in desk.judgements.values() if is_knowledge(judgement)]


def against_rule(rule: Sides) -> str:
    return f"rule:{to_handle(rule.key)}"


def against_options(desk: Desk) -> dict[str, str]:
    """Every choice that ``knowledge.gather`` has something for, with its label."""
    known = known_rules(desk)
    classes = [name for name in CLASS_LOOKS if any(name in judgement.classes for judgement in known)]
    return (
        {ALL_KNOWLEDGE: "everything I know"}
        | {f"class:{name}": f"my {name} rules" for name in classes}
        | ({"beliefs": "my beliefs"} if desk.beliefs else {})
        | {against_rule(judgement.rule): str(judgement.rule) for judgement in known}
        | {f"belief:{number}": _belief_text(belief) for number, belief in desk.beliefs.items()}
    )


def _belief_text(belief: Belief) -> str:
    return f"belief: {belief.rule}" + ("" if belief.directed else " go together")
