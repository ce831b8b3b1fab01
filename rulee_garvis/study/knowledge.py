"""Which of a reviewer's judgements and beliefs the subjective measures compare with.

The choice is a string: ``all``, ``class:<name>``, ``beliefs``, ``rule:<handle>`` or ``belief:<number>``.
"""

from rulee_garvis.engine.related.subjective import Knowledge
from rulee_garvis.study.focus import ALL_KNOWLEDGE
from rulee_garvis.study.judgements import Judgement, from_handle
from rulee_garvis.study.ledger import Ledger


def is_knowledge(judgement: Judgement) -> bool:
    return bool(judgement.classes) and not judgement.irrelevant


def gather(ledger: Ledger, reviewer: str, against: str) -> tuple[Knowledge, ...]:
    kind, _, which = against.partition(":")
    wanted_key = from_handle(which) if kind == "rule" else None
    judged = [
        Knowledge(*key)
        for key, judgement in ledger.judgements(reviewer).items()
        if is_knowledge(judgement)
        and (kind == ALL_KNOWLEDGE or key == wanted_key or (kind == "class" and which in judgement.classes))
    ]
    believed = [
        Knowledge(*belief.rule.key, directed=belief.directed)
        for number, belief in ledger.beliefs(reviewer).items()
        if kind in (ALL_KNOWLEDGE, "beliefs") or against == f"belief:{number}"
    ]
    return (*judged, *believed)
