"""Steps are drawn on demand, so Dash cannot check ids. This opens every step and pane as a browser would."""

import json

import pytest
from dash import Output

from rulee_garvis.dashboard.app import create_app
from rulee_garvis.dashboard.site import Site
from rulee_garvis.dashboard.steps import STEPS
from rulee_garvis.study import clustering, review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.workspace import Workspace
from tests.study.formats.make_format_1 import make

# What a script in the browser, or a choice in a list, would set.
BY_HAND = {
    "focus": [{"pictures-opened": {"data": {}}}],
    "review": [
        {"removing": {"data": '[["i:jam"],["i:apple"]]'}},
        *({"inspector-tab": {"value": tab}} for tab in ("evidence", "baskets", "related", "inside")),
    ],
    "results": [{"results-whose": {"value": "Analyst"}}],
    "compare": [{"compare-by": {"value": "=shop"}}, {"compare-group": {"value": "=north"}}],
}


def components(value):
    if isinstance(value, dict):
        if "namespace" in value:
            yield value["props"]
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from components(part)


class Crawler:
    """Holds the last properties seen for each id, and runs each callback that they allow."""

    def __init__(self, app):
        self.app, self.client = app, app.server.test_client()
        self.props, self.ids, self.actions, self.choices, self.tried = {}, set(), [], [], set()

    def join(self, token):
        self.client.delete_cookie(self.app.server.config["SESSION_COOKIE_NAME"])
        self.client.post("/join", data={"token": token})
        self.absorb(self.client.get("/_dash-layout").json)

    def absorb(self, value):
        """Returns the ids that ``value`` brings to the page."""
        arrived = set()
        for props in components(value):
            if isinstance(name := props.get("id"), str):
                self.props[name] = props
                arrived.add(name)
                if "segments" in props.get("class_name", "") and isinstance(props["value"], str):
                    self.choices += [{name: {"value": option["value"]}} for option in props["options"]]
            if "data-action" in props:
                self.actions.append(json.loads(props["data-action"]))
            if "data-set" in props:
                self.choices.append(json.loads(props["data-set"]))
        self.ids |= arrived
        return arrived

    def set(self, properties, chain=()):
        changed, arrived = set(), set()
        for name, values in properties.items():
            self.props.setdefault(name, {}).update(values)
            changed |= {(name, key) for key in values}
            arrived |= self.absorb(list(values.values()))
        for output, wired in self.app.callback_map.items():
            outputs = [wired["output"]] if isinstance(wired["output"], Output) else wired["output"]
            inputs = {(given["id"], given["property"]) for given in wired["inputs"]}
            named = {one.component_id for one in outputs} | {name for name, _ in inputs}
            at_first = arrived & named and output in self.initial
            fires = (at_first or changed & inputs) and output not in chain
            if fires and "callback" in wired and outputs and named <= self.props.keys():
                self.set(self.call(output, wired, outputs), (*chain, output))

    def call(self, output, wired, outputs):
        body = {
            kind: [
                given | {"value": self.props.get(given["id"], {}).get(given["property"])}
                for given in wired[kind]
            ]
            for kind in ("inputs", "state")
        }
        if any(given["id"].endswith(("-chosen", "-brushed")) for given in body["inputs"] + body["state"]):
            return {}  # the browser's own scripts fill these stores
        body["outputs"] = (
            outputs[0].to_dict()
            if isinstance(wired["output"], Output)
            else [one.to_dict() for one in outputs]
        )
        reply = self.client.post(
            "/_dash-update-component", json=body | {"output": output, "changedPropIds": []}
        )
        assert reply.status_code in (200, 204), output
        return reply.json.get("response", {}) if reply.status_code == 200 else {}

    def visit(self, address, *by_hand):
        self.initial = {
            wired["output"]
            for wired in self.client.get("/_dash-dependencies").json
            if not wired["prevent_initial_call"]
        }
        self.props = {name: self.props[name] for name in ("address", "reload", "page")}
        self.set({"address": {"pathname": address}})
        for properties in by_hand:
            self.set(properties)
        while self.choices:
            choice = self.choices.pop()
            # One rule stands for the many that a list offers.
            kind = (address, json.dumps({name: values.get("value") for name, values in choice.items()}))
            if kind not in self.tried:
                self.tried.add(kind)
                self.set(choice)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    study = make(workspace)
    review.mark(Desk(study), next(iter(study.ledger.queue)))
    study.change_focus(lambda focus: focus.cleared())
    for part in ("clusters", "map", "sweep"):
        clustering.work_out(Desk(study), part).wait()
    crawler = Crawler(create_app(workspace, Site(share=True)))
    crawler.join(workspace.links.admit_analyst())
    crawler.visit(f"/studies/{workspace.create('Empty').id}/data")
    for address in ["/", *(f"/studies/{study.id}/{step}" for step in STEPS)]:
        crawler.visit(address, *BY_HAND.get(address.rpartition("/")[2], []))
    crawler.join(workspace.links.invite(study.id, "Ann")[1])
    crawler.visit(f"/studies/{study.id}/results")
    return crawler


def test_every_id_that_a_callback_names_is_on_some_page(crawled):
    named = set()
    for wired in crawled.app.callback_map.values():
        outputs = [wired["output"]] if isinstance(wired["output"], Output) else wired["output"]
        named |= {one.component_id for one in outputs} | {
            given["id"] for given in wired["inputs"] + wired["state"]
        }
    assert not named - crawled.ids, " ".join(sorted(named - crawled.ids))


def test_every_button_names_an_action_and_controls_that_exist(crawled):
    offered = crawled.app.server.extensions["wiring"].actions
    assert len(crawled.actions) > 50
    assert {action["name"] for action in crawled.actions} <= offered.keys()
    controls = {name.split(".")[0] for action in crawled.actions for name in action["reads"].values()}
    assert controls | {action["problem"] for action in crawled.actions if action["problem"]} <= crawled.ids
