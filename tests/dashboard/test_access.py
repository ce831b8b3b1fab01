"""Every route, action and callback, as the analyst, an expert, a revoked expert and a stranger."""

import re
from types import SimpleNamespace

import pytest
from dash import Input, Output

from rulee_garvis.dashboard.app import create_app
from rulee_garvis.dashboard.site import Site
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import to_handle
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, make_study

BASKETS = "fig,oat\nfig,oat\nfig,rye\nrye\n"
CALLBACKS = "/_dash-update-component"

# Adding to these lists opens something to experts. Check that it starts no job, changes nothing that
# reviewers share, and shows nobody else's judgements.
EXPERTS_ACTIONS = {
    *("classify", "mark", "write_note", "remove_similar", "restore_similar", "add_belief", "delete_belief"),
    *("undo", "send_to_review", "export", "download_report"),
}
EXPERTS_IDS = re.compile(
    r"(address|reload|study|page|undo|stamp|tally-(review|discover|results)|inspect\w+|remov\w+|pictures?"
    r"|matrix|network|parallel|related|review|discover|known|belief|results-(own|grouping))(-[\w-]+)?"
)
EXPERTS_ROUTES = {
    *("/", "/<path:path>", "/_dash-layout", "/_dash-dependencies", "/api/status", "/api/actions/<name>"),
    *("/assets/<path:filename>", "/bootstrap/<path:filename>"),
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
}


class Shared(SimpleNamespace):
    def holding(self, *tokens):
        client = self.app.server.test_client()
        for token in tokens:
            assert "go" in client.post("/join", data={"token": token}).json
        return client

    def token(self, name, study=None):
        return self.workspace.links.invite((study or self.study).id, name)[1]

    def act(self, client, action, query=None, headers=None, **arguments):
        query = {"study": self.study.id} | (query or {})
        return client.post(f"/api/actions/{action}", query_string=query, headers=headers, json=arguments)

    def call(self, client, output, values=None):
        """Run a callback. ``values`` gives its inputs by their ids."""
        values, wired = {"study": self.study.id} | (values or {}), self.app.callback_map[output]
        body = {
            kind: [given | {"value": values.get(given["id"])} for given in wired[kind]]
            for kind in ("inputs", "state")
        }
        outputs = wired["output"]
        body["outputs"] = (
            outputs.to_dict() if isinstance(outputs, Output) else [one.to_dict() for one in outputs]
        )
        return client.post(CALLBACKS, json=body | {"output": output, "changedPropIds": []})

    def page(self, client, address):
        reply = self.call(client, "page.children", {"address": address})
        assert reply.status_code == 200
        return reply.text


@pytest.fixture
def shared(tmp_path):
    workspace = Workspace(tmp_path)
    study, other = make_study(workspace, BASKETS), make_study(workspace, BASKETS)
    other.rename("Secret")
    app = create_app(workspace, Site(share=True))
    shared = Shared(
        workspace=workspace, study=study, other=other, app=app, ui=app.server.extensions["wiring"]
    )
    shared.analyst = shared.holding(workspace.links.admit_analyst())
    shared.ann = shared.holding(shared.token("Ann"))
    shared.handle = to_handle(key_of(study, "fig => oat"))
    return shared


def on_the_server(app):
    return [output for output, wired in app.callback_map.items() if "callback" in wired]


def ids_of(wired):
    outputs = wired["output"] if isinstance(wired["output"], list | tuple) else [wired["output"]]
    return {part.component_id for part in outputs} | {part["id"] for part in wired["inputs"] + wired["state"]}


def every_route(shared, client):
    for rule in shared.app.server.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", "dash", rule.rule).replace(
            "suites/dash/dash", "suites/dash/dcc/async-graph.js"
        )
        for method in rule.methods if rule.rule != "/join" else ():
            query = {"study": shared.study.id, "name": "a.csv"}
            yield rule.rule, client.open(path, method=method, query_string=query, json={})


@pytest.mark.parametrize("who", ["stranger", "revoked", "replaced", "earlier analyst", "another dashboard's"])
def test_without_a_working_link_nothing_answers(shared, who, tmp_path):
    client = shared.ann
    if who == "stranger":
        client = shared.holding()
    elif who == "revoked":
        shared.act(shared.analyst, "revoke_link", name="Ann")
    elif who == "replaced":
        shared.act(shared.analyst, "invite_expert", name=" ann")
    elif who == "earlier analyst":
        client = shared.analyst
        shared.workspace.links.admit_analyst()
    else:
        elsewhere = create_app(Workspace(tmp_path / "elsewhere"), Site(share=True)).server
        names = [server.config["SESSION_COOKIE_NAME"] for server in (shared.app.server, elsewhere)]
        assert names[0] != names[1]
        shared.app.server.secret_key = elsewhere.secret_key
    replies = [reply for _, reply in every_route(shared, client)]
    replies += [shared.act(client, action) for action in shared.ui.actions]
    replies += [shared.call(client, output) for output in on_the_server(shared.app)]
    assert len(replies) > 100
    assert {reply.status_code for reply in replies} == {401}


def test_an_expert_reaches_only_the_listed_routes_and_actions(shared):
    assert {
        rule for rule, reply in every_route(shared, shared.ann) if reply.status_code != 403
    } == EXPERTS_ROUTES
    allowed = {action for action in shared.ui.actions if shared.act(shared.ann, action).status_code != 403}
    assert allowed == EXPERTS_ACTIONS
    for action in allowed:
        assert shared.act(shared.ann, action, {"study": shared.other.id}).status_code == 401


def test_an_expert_reaches_only_the_callbacks_of_their_screens_in_their_study(shared):
    refused = 0
    for output in on_the_server(shared.app):
        foreign = [
            name for name in ids_of(shared.app.callback_map[output]) if not EXPERTS_IDS.fullmatch(name)
        ]
        status = shared.call(shared.ann, output, {"study": shared.other.id}).status_code
        assert status == (403 if foreign else 200 if output == "page.children" else 401), (output, foreign)
        if foreign:
            assert shared.call(shared.ann, output).status_code == 403
            refused += 1
    assert refused > 20


def test_what_is_added_later_is_closed_to_experts(tmp_path):
    workspace = Workspace(tmp_path)
    shared = Shared(
        workspace=workspace, study=workspace.create("New"), app=create_app(workspace, Site(share=True))
    )
    shared.app.server.add_url_rule("/new", "new", lambda: "new")
    shared.app.callback(Output("new", "children"), Input("old", "value"))(lambda _: "new")
    for token, status in ((shared.token("Ann"), 403), (workspace.links.admit_analyst(), 200)):
        client = shared.holding(token)
        assert client.get("/new").status_code == shared.call(client, "new.children").status_code == status


def test_an_experts_pages_hold_no_other_step_study_or_reviewer(shared):
    key = key_of(shared.study, "fig => oat")
    review.enqueue(Desk(shared.study), Desk(shared.study).excerpt(Scope()), "objective")
    for name in ("Analyst", "Benedict"):
        review.classify(Desk(shared.study, name), key, "useful")
        review.write_note(Desk(shared.study, name), key, "Private")
    shared.act(shared.ann, "classify", handle=shared.handle, name="unexpected", ticked=True)
    addresses = ["/", f"/studies/{shared.other.id}/review"]
    addresses += [
        f"/studies/{shared.study.id}/{step}" for step in ("", "focus", "data", "discover", "results")
    ]
    seen = [shared.page(shared.ann, address) for address in addresses]
    seen += [
        shared.call(shared.ann, "results-own.children", {"results-grouping": "class"}).text,
        shared.act(shared.ann, "export", scope={"base": "all"}, file_format="csv").text,
        shared.act(shared.ann, "download_report").text,
    ]
    assert all("nexpected" in text for text in seen[-3:])
    assert not re.search("Secret|Benedict|Private|focus-table|data-upload|delete_study", "".join(seen))


def test_one_browser_holds_links_for_two_studies(shared):
    both = shared.holding(shared.token("Ben"), shared.token("Dr B", shared.other))
    for study, name in ((shared.study, "Ben"), (shared.other, "Dr B")):
        shared.act(both, "mark", {"study": study.id}, handle=shared.handle, interesting=True)
        assert study.ledger.reviewers == [name]
    shared.workspace.links.revoke(shared.study.id, "Ben")
    assert shared.act(both, "undo").status_code == 401
    assert shared.act(both, "undo", {"study": shared.other.id}).status_code == 200


def test_a_tab_never_saves_under_a_name_that_came_later(shared):
    client = shared.holding(shared.token("Ann"), shared.token("Ben"))
    reply = shared.act(client, "mark", {"reviewer": "Ann"}, handle=shared.handle, interesting=True)
    assert (reply.status_code, shared.study.ledger.reviewers) == (401, [])
    assert (
        "private window" in shared.analyst.post("/join", data={"token": shared.token("Cy")}).json["problem"]
    )


def test_a_request_that_is_sent_again_is_done_once(shared):
    for name in ("useful", "obvious"):
        shared.act(shared.ann, "classify", handle=shared.handle, name=name, ticked=True)
    for _ in range(2):
        shared.act(shared.ann, "undo", headers={"X-Serial": "7"})
    assert [said.classes for said in shared.study.ledger.judgements("Ann").values()] == [("useful",)]


def test_tokens_are_stored_nowhere_and_die_with_their_study(shared):
    token = (
        shared.act(shared.analyst, "invite_expert", name="Ben")
        .json["set"]["share-link"]["value"]
        .split("#")[1]
    )
    with shared.holding(token).session_transaction() as session:
        [ticket] = session["tickets"]
    stored = b"".join(path.read_bytes() for path in shared.workspace.home.rglob("*") if path.is_file())
    assert token != ticket
    assert token.encode() not in stored
    assert ticket.encode() not in stored
    shared.workspace.delete(shared.study.id)
    shared.workspace.erase(shared.study.id)
    assert shared.workspace.links.invited(shared.study.id) == []


@pytest.mark.parametrize("name", [None, " ", "analyst", "x" * 61, "a\0b"])
def test_an_expert_needs_a_name_of_their_own(shared, name):
    assert "name" in shared.act(shared.analyst, "invite_expert", name=name).json["problem"]


def test_experts_get_the_items_of_baskets_but_not_their_other_columns(shared):
    lines = [
        f"{order},person{order % 2},2024-0{order % 2 + 1}-15,{item}"
        for order in range(12)
        for item in ("fig", "oat" if order % 3 else "rye")
    ]
    study = make_study(shared.workspace, "\n".join(["order,customer,date,item", *lines]))
    expert = shared.holding(shared.token("Ben", study))
    rule = {"study": study.id, "inspected": shared.handle}

    def seen(client, output, values):
        return shared.call(client, output, rule | values).text

    listed = "inspector-baskets.children", {"inspector-basket-count": 20}
    for asked in (listed, ("inspector-groups.children", {"inspector-split": "customer"})):
        assert "person1" in seen(shared.analyst, *asked)
        assert "person" not in seen(expert, *asked)
    assert "fig, oat" in seen(expert, *listed)
    assert "2024-02" in seen(expert, "inspector-groups.children", {"inspector-split": "date (month)"})


def test_the_cookie_behind_an_https_proxy(tmp_path):
    workspace = Workspace(tmp_path)
    client = create_app(workspace, Site(public_url="https://Rules.example:443/team/")).server.test_client()
    token = workspace.links.admit_analyst()
    reply = client.post("/join", data={"token": token}, headers={"Origin": "https://rules.example"})
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/team"} <= set(
        reply.headers["Set-Cookie"].split("; ")
    )


@pytest.mark.parametrize("share", [False, True])
def test_other_sites_are_refused_and_every_reply_has_the_content_policy(shared, share):
    client = shared.analyst if share else create_app(shared.workspace).server.test_client()
    for headers, status in [
        ({"Origin": "http://localhost"}, 200),
        ({"Host": "foreign.example"}, 400),
        ({"Host": "localhost.foreign.example"}, 400),
        ({"Origin": "http://foreign.example"}, 403),
        ({"Origin": "http://localhost:8051"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ]:
        assert shared.act(client, "cancel_job", headers=headers).status_code == status, headers
        assert client.get("/join", headers=headers).status_code == status, headers
    for reply in (client.get("/"), client.get("/join"), shared.holding().get("/")):
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'self';")
        assert not re.search(r"https?:|\*|script-src[^;]*unsafe-inline", policy)


def test_any_way_in_from_another_machine_needs_links():
    assert not any(Site(host).shared for host in ("127.0.0.1", "127.0.0.2", "localhost", "::1", "[::1]"))
    assert all(Site(host).shared for host in ("0.0.0.0", "::", "192.0.2.7", "rules.example"))
    assert Site(public_url="https://rules.example").shared
    assert Site("0.0.0.0").answers_to("192.0.2.7")
    assert not Site("0.0.0.0").answers_to("foreign.example")
    assert not Site().answers_to("192.0.2.7")
    with pytest.raises(InputError, match="--public-url"):
        Site(public_url="rules.example/team")
