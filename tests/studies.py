"""Small studies, for testing the workflow without a browser."""

import io
from functools import partial

from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study import preparing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.intake import receive_into
from rulee_garvis.study.scope import Scope


def finish(job):
    job.wait()
    assert job.problem == ""


def load(study, kind, text):
    finish(receive_into(study, kind, f"{kind}.csv", io.BytesIO(text.encode())))


def mine_into(study, **settings):
    finish(study.prepare("Mining", partial(preparing.mine_rules, settings=MiningSettings(**settings))))


def make_study(workspace, baskets, taxonomy="", **settings):
    """``baskets`` and ``taxonomy`` are the text of their files."""
    study = workspace.create("Test")
    load(study, "baskets", baskets)
    if taxonomy:
        load(study, "taxonomy", taxonomy)
    mine_into(study, **{"min_count": 1, "min_confidence": 0} | settings)
    return study


def key_of(study, text):
    """The key of a rule such as ``"fig, oat => rye"``."""
    nodes = study.contents.nodes
    sides = ([nodes[node] for node in nodes.ids(side.split(","))] for side in text.split("=>"))
    return RuleKey.of(*sides)


def shown(study, scope=None, reviewer="Analyst"):
    """The rules of a scope, the focus set by default, as a set of texts such as ``"fig + oat ⇒ rye"``."""
    return {str(rule) for rule in Desk(study, reviewer).excerpt(scope or Scope()).rules()}
