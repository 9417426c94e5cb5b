"""Every route, as every kind of person."""

import pytest
from flask import url_for

from tests.site.course import Visitor, notebook

# Ann owns the hand-in that the addresses name. Bob is another student.
NOBODY, ANN, BOB, TA, INSTRUCTOR = PEOPLE = (None, "ann", "bob", "tom@example.edu", "ines")
STAFF = {TA, INSTRUCTOR}
ALLOWED = {
    frozenset(PEOPLE): "static look mathjax sign_in.enter sign_in.start sign_in.finish",
    frozenset({ANN, BOB, *STAFF}): "home sign_in.leave student.handout student.notebook",
    frozenset({ANN, BOB}): "student.page student.hand_in student.regrade",
    frozenset({ANN, *STAFF}): "receipts.page receipts.ready receipts.file",
    frozenset({INSTRUCTOR}): "staff.withdraw groups.save",
    frozenset(STAFF): """
        sheet preference published staff.grades staff.release_page staff.release staff.regrades
        staff.answer marking.overview marking.next_answer marking.answer marking.whole_notebook
        marking.save marking.undo marking.untouched marking.confirm_untouched marking.listing
        rubrics.rubric rubrics.change needs.listing needs.cause needs.stray needs.stray_file
        students.listing students.student students.file decisions.override decisions.extend
        decisions.choose decisions.attach decisions.regrade decisions.assign decisions.dismiss
        decisions.take_back decisions.settle groups.listing groups.group groups.decide
        comparing.listing comparing.alike
    """,
}
RULES = {endpoint: people for people, names in ALLOWED.items() for endpoint in names.split()}


def test_every_route_has_a_rule_here(app):
    assert {rule.endpoint for rule in app.url_map.iter_rules()} == set(RULES)


def test_each_route_runs_for_exactly_the_people_in_its_rule(app, term, visit):
    receipt = visit(ANN).hand_in(notebook(term)).path.rpartition("/")[2]
    values = {"assignment": "tiny", "receipt": receipt, "number": 1, "name": "x", "filename": "x"}
    reached, visitors = [], {who: visit(who) if who else Visitor(app) for who in PEOPLE}
    for endpoint in app.view_functions:
        app.view_functions[endpoint] = lambda _name=endpoint, **_: reached.append(_name) or ""
    for who, visitor in visitors.items():
        token = visitor.page.select_one("[name=csrf]")["value"] if who else ""
        for rule in app.url_map.iter_rules():
            with app.test_request_context():
                address = url_for(rule.endpoint, **{name: values[name] for name in rule.arguments})
            for method in rule.methods - {"OPTIONS"}:
                reached.clear()
                response = visitor.client.open(address, method=method, data={"csrf": token})
                if who in RULES[rule.endpoint]:
                    assert reached == [rule.endpoint], (who, method, address)
                else:
                    refusal = 403 if who else 401
                    assert (reached, response.status_code) == ([], refusal), (who, method, address)


def test_a_route_with_no_rule_is_refused_even_to_an_instructor(app, visit):
    app.add_url_rule("/new", "new", lambda: "secret")

    assert visit(INSTRUCTOR).open("/new").status == 403


@pytest.mark.parametrize("change", [{"csrf": "x"}, {"headers": {"Origin": "http://localhost:9"}}])
def test_a_form_from_elsewhere_does_nothing(visit, change):
    ann = visit(ANN).send(".masthead form", **change)

    assert ann.status == 403
    assert "Ann Lee" in ann.open("/").text
