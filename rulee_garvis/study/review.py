"""What a reviewer does: queueing, judging and stating beliefs. Each step can be undone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.history import Step
from rulee_garvis.study.judgements import Belief, Judgement, Origin, QueueEntry, Removal, RuleClass, Sides

MAX_NOTE = 10_000


def enqueue(desk: Desk, excerpt: Excerpt, origin: Origin) -> int:
    """Add rules to the queue, and return how many were not there already."""
    if not len(excerpt):
        raise InputError("There are no rules to send. Brush the plot or tick some rows first.")
    ledger, reviewer = desk.study.ledger, desk.reviewer
    ledger.check_queue_size(len(excerpt))
    added = ledger.enqueue([QueueEntry(Sides.of(rule), origin) for rule in excerpt.rules()], reviewer)

    def take_back() -> str:
        kept = ledger.withdraw([entry.rule.key for entry in added], reviewer)
        return f"{kept:,} stayed, since someone else has judged or asked for them." if kept else ""

    if added:
        desk.history.record(Step("adding to the queue", take_back))
    return len(added)


def dequeue(desk: Desk, keys: Sequence[RuleKey]) -> None:
    ledger = desk.study.ledger
    if removed := ledger.dequeue(keys):
        desk.history.record(Step("taking rules off the queue", lambda: ledger.enqueue(removed)))


def classify(desk: Desk, key: RuleKey, name: RuleClass, ticked: bool = True) -> None:
    label = f"{'ticking' if ticked else 'unticking'} “{name}”"
    _amend(desk, key, label, lambda judgement: judgement.with_class(name, ticked))


def mark(desk: Desk, key: RuleKey, interesting: bool = True, origin: Origin = "objective") -> None:
    """``origin`` says how the rule was found, unless the queue or an earlier verdict already does."""

    def change(judgement: Judgement) -> Judgement:
        found = judgement.origin if judgement.settled or key in desk.queue else origin
        return replace(judgement, mark=interesting, origin=found)

    _amend(desk, key, "the interesting mark", change)


def write_note(desk: Desk, key: RuleKey, text: str, replacing: str = "") -> str:
    """Returns the note as saved, which also holds whatever another tab wrote meanwhile."""
    if len(text) > MAX_NOTE:
        raise InputError(f"Not saved: a note holds {MAX_NOTE:,} characters, and this has {len(text):,}.")
    return _amend(desk, key, "the note", lambda judgement: judgement.with_note(text, replacing)).note


def blamed(rule: Sides, node_keys: Collection[str]) -> Sides:
    """The part of ``rule`` that makes it irrelevant."""
    sides = Sides(*(tuple(node for node in side if node.key in node_keys) for side in (rule.lhs, rule.rhs)))
    if not sides.lhs and not sides.rhs:
        raise InputError("Tick at least one of the items that make the rule irrelevant.")
    return sides


def remove_similar(desk: Desk, key: RuleKey, node_keys: Collection[str], other_sides: bool = False) -> None:
    """Mark a rule irrelevant, and take the rules that share these of its nodes out of the focus set."""

    def change(judgement: Judgement) -> Judgement:
        removal = Removal(blamed(judgement.rule, node_keys), other_sides)
        return replace(judgement.with_class("irrelevant", True), removal=removal)

    _amend(desk, key, "removing similar rules", change)


def restore_similar(desk: Desk, key: RuleKey) -> None:
    _amend(desk, key, "bringing similar rules back", lambda judgement: replace(judgement, removal=None))


def believe(desk: Desk, lhs: Sequence[str], rhs: Sequence[str], directed: bool = True) -> int:
    """State a belief about nodes, given by name. Without a direction the two lists are one."""
    nodes = desk.contents.nodes
    left, right = (nodes.ids(names) for names in ((lhs, rhs) if directed else ([*lhs, *rhs], ())))
    if directed and not (len(left) and len(right)):
        raise InputError("Choose something for each side: what the basket holds, and what you then expect.")
    if len({*left, *right}) < max(2, len(left) + len(right)):
        raise InputError("Choose at least two different items or categories, and each only once.")
    belief = Belief(Sides(*(tuple(nodes[node] for node in side) for side in (left, right))), directed)
    ledger, reviewer = desk.study.ledger, desk.reviewer
    number = ledger.believe(reviewer, belief)

    def take_back() -> None:
        # Not by ``number``: a belief that was deleted and brought back has a new one.
        for current, held in ledger.beliefs(reviewer).items():
            if held == belief:
                ledger.retract(reviewer, current)

    desk.history.record(Step("adding the belief", take_back))
    return number


def retract(desk: Desk, number: int) -> None:
    ledger, reviewer = desk.study.ledger, desk.reviewer
    if belief := ledger.retract(reviewer, number):
        desk.history.record(Step("deleting the belief", lambda: ledger.believe(reviewer, belief)))


def _amend(desk: Desk, key: RuleKey, label: str, change: Callable[[Judgement], Judgement]) -> Judgement:
    ledger, reviewer, queued = desk.study.ledger, desk.reviewer, desk.queue.get(key)
    blank = (
        Judgement(queued.rule, queued.origin) if queued else Judgement(Sides.of(desk.rule(key)), "objective")
    )
    before, after = ledger.amend(reviewer, blank, change)
    if after != before:
        step = Step(label, lambda: ledger.amend(reviewer, blank, lambda _: before), about=key)
        desk.history.record(step)
    return after
