"""Made format-1.rulee: ``python -m tests.study.formats.make_format_1``.

Once format 1 is released, the file stands for the studies that people have, and is never made again.
The shop, its reviewers and their judgements are invented.
"""

import tempfile
from functools import partial
from pathlib import Path

from rulee_garvis.study import clustering, preparing, review
from rulee_garvis.study.contents import Generalizing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Drop, Generalized, Holds, Picked, Range, Sql
from rulee_garvis.study.workspace import Workspace
from tests.studies import finish, key_of, make_study

ORDERS = ["apple jam", "apple jam", "apple jam tea", "pear jam", "pear jam", "pear tea", "tea crème", "crème"]
BASKETS = "order,item,amount,shop\n" + "".join(
    f"{number},{item},{len(item)}.5,{'north' if number % 2 else 'south'}\n"
    for number, order in enumerate(ORDERS, 1)
    for item in order.split()
)
TAXONOMY = "child,parent\napple,fruit\npear,fruit\n"


def make(workspace):
    study = make_study(workspace, BASKETS, TAXONOMY, max_length=2)
    finish(study.prepare("Generalizing", partial(preparing.generalize_rules, how=Generalizing())))
    study.rename("Corner shop")
    study.remember("clusters", clustering.Plan())
    key, nodes = partial(key_of, study), study.contents.nodes
    analyst = Desk(study)

    picked = analyst.loose([key("fruit* => jam"), key("jam => apple")]).to_rule_set()
    every_kind = (
        Range("lift", low=1, strict=True),
        Holds(nodes[nodes.find("fruit*")], "lhs"),
        Generalized("lhs"),
        Drop("redundant"),
        Sql("'jam' IN rhs"),
        Picked.of("Two rules", picked.fingerprints),
    )
    study.change_focus(lambda focus: focus.adding(*every_kind).saving_as("Every kind").cleared())
    study.change_focus(lambda focus: focus.adding(Range("support", low=0.1)).saving_as("Wide"))
    study.change_focus(lambda focus: focus.comparing_with("class:useful"))

    review.enqueue(analyst, analyst.loose([key("fruit* => jam"), key("jam => apple")]), "objective")
    review.enqueue(analyst, analyst.loose([key("tea => jam")]), "cluster")
    ann, ben = Desk(study, "Ann"), Desk(study, "Bén")
    review.classify(ann, key("fruit* => jam"), "previous")
    review.classify(ann, key("fruit* => jam"), "useful")
    review.write_note(ann, key("fruit* => jam"), "Shelve together\n=côte à côte")
    review.classify(ann, key("jam => apple"), "unexpected")
    review.mark(ann, key("jam => apple"), False)
    review.mark(ann, key("apple, tea => jam"), origin="related")
    review.believe(ann, ["tea"], ["crème"])
    review.classify(ben, key("fruit* => jam"), "obvious")
    review.remove_similar(ben, key("tea => jam"), key("tea => jam").lhs, other_sides=True)
    review.believe(ben, ["fruit*", "tea"], [], directed=False)
    return study


if __name__ == "__main__":
    target = Path(__file__).with_name("format-1.rulee")
    with tempfile.TemporaryDirectory() as home:
        made = make(Workspace(Path(home)))
        target.unlink(missing_ok=True)
        made.file.copy_to(target)
