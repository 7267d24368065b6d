"""Exports whose status columns the import does not know. Their rows are made up."""

import json
from pathlib import Path

import pytest

from service import Service

EXPORTS = Path(__file__).parent / "exports"
# Each has one paying member among three rows.
PATRONS = (EXPORTS / "patron-status.csv").read_text()
DASHBOARD = (EXPORTS / "substack-dashboard.csv").read_text()
ACTIVE = ["--where", "Patron Status=Active patron"]


def import_list(service, content, *flags, source="paid", expect=0):
    path = service.folder / "list.csv"
    path.write_text(content)
    done = service.operate("members", "import", path, *flags, "--source", source, expect=expect)
    assert "@" not in done.stdout + done.stderr
    return done


def counts(service, content, *flags):
    return json.loads(import_list(service, content, *flags, "--json").stdout)


def everything_in(service):
    return service.sql("SELECT * FROM members"), service.sql("SELECT * FROM import_rules")


@pytest.mark.parametrize("content, named, not_named", [
    (PATRONS, ['"Patron Status": "Former patron" in 2 rows, "Active patron" in 1 row',
               "Last Charge Status", "Access Expiration"], "Name"),
    (DASHBOARD, ["Subscription type", "Expires at", "Cancel date"], "Activity")])
def test_an_import_stops_at_status_columns_and_names_them(stopped, content, named, not_named):
    before = everything_in(stopped)
    message = import_list(stopped, content, expect=1).stderr
    assert all(part in message for part in [*named, "--where", "--all-rows"])
    assert not_named not in message and everything_in(stopped) == before


def test_a_status_column_is_known_by_its_words_however_they_are_joined(stopped):
    status = ["Plan", "member_type", "STATUS", "isPaid", "Last payment", "cancelled_at", "Tier",
              "Expiration Date", "subscriptionstatus", "Subscription", "Valid until"]
    other = ["Name", "Planet", "Activity", "State", "Subscriber name", "created_at", "Company"]
    header = ",".join(["email", *status, *other])
    message = import_list(stopped, f"{header}\na@example.org\n", expect=1).stderr
    assert [name for name in status + other if f'"{name}":' in message] == status


@pytest.mark.parametrize("content, flags, members", [
    (PATRONS, ACTIVE, 1),
    (PATRONS, ["--where", " patron_status = ACTIVE PATRON "], 1),
    (PATRONS, ["--where", "Last Charge Status=Paid", "--expiry-column", "Access Expiration"], 1),
    (PATRONS, [*ACTIVE, "--where", "Patron Status=Former patron",
               "--where", "Last Charge Status!=Declined"], 2),
    (PATRONS, ["--all-rows"], 3),
    (DASHBOARD, ["--where", "Subscription type!=Free"], 1),
    (DASHBOARD.replace("Free,1", "Free.,1").replace("Free,0", "Ｆｒｅｅ,0"),
     ["--where", "Subscription type!=Free"], 1),
    (DASHBOARD, ["--where", "Cancel date="], 2),
    ("email;paid\na@example.org;WAHR\nb@example.org;FALSCH\n", ["--where", "paid=true"], 1),
    ("email;pledge\na@example.org;5,00\nb@example.org;0,00\n", ["--where", "pledge!=0"], 1),
    ("email,plan\na@example.org,有料\nb@example.org,無料\n", ["--where", "plan=有料"], 1),
])
def test_the_operator_says_which_rows_count_and_the_source_remembers(
        stopped, content, flags, members):
    given, remembered = counts(stopped, content, *flags), counts(stopped, content)
    assert (given["members"], given["rule_origin"]) == (members, "given")
    assert remembered == {**given, "added": 0, "rule_origin": "remembered"}
    import_list(stopped, content, source="another", expect=1)


def test_every_import_says_which_rule_it_used(stopped):
    def rule_of(content, *flags):
        return import_list(stopped, content, *flags).stderr.splitlines()[0]

    assert rule_of("a@example.org\n") == "Rule (built-in): every address counts."
    substack = "email,active_subscription,expiry,plan,first_payment_at\na@example.org,true\n"
    assert rule_of(substack) == ('Rule (built-in): a row counts if "active_subscription" is true '
                                 'and "expiry" has not passed.')
    assert rule_of(PATRONS, *ACTIVE) == (
        'Rule (given): a row counts if "Patron Status" is "Active patron"; '
        'not used: "Last Charge Status", "Access Expiration".')


@pytest.mark.parametrize("flags, later, cause", [
    (ACTIVE, PATRONS.replace("Patron Status", "Standing"), 'needs a column "Patron Status"'),
    (ACTIVE, PATRONS.replace("Name", "Refunded"), '"Refunded"'),
    (ACTIVE, "a@example.org\n", "plain list"),
    (["--all-rows"], "email,active_subscription\na@example.org,false\n", '"active_subscription"'),
])
def test_a_rule_is_not_stretched_over_a_file_with_other_columns(stopped, flags, later, cause):
    import_list(stopped, PATRONS, *flags)
    before = everything_in(stopped)
    assert cause in import_list(stopped, later, expect=1).stderr
    assert everything_in(stopped) == before


def test_a_rule_can_be_forgotten(stopped):
    import_list(stopped, PATRONS, *ACTIVE)
    import_list(stopped, "a@example.org\n", "--forget-rule")
    import_list(stopped, PATRONS, expect=1)
    import_list(stopped, PATRONS, *ACTIVE)
    stopped.operate("members", "drop", "--source", "paid")
    import_list(stopped, PATRONS, expect=1)


def test_a_mistyped_value_is_pointed_out(stopped):
    for flag, expect in ("Patron Status=Active", 1), ("Patron Status!=Former", 0):
        message = import_list(stopped, PATRONS, "--where", flag, expect=expect).stderr
        assert "no row has" in message and '"Former patron" in 2 rows' in message
    assert "no row has" in import_list(stopped, PATRONS).stderr


@pytest.mark.parametrize("flags", [["--where", "Patron Status"], ["--where", "=x"],
                                   ["--where", "Email=a@example.org"], ["--all-rows", *ACTIVE]])
def test_a_rule_that_makes_no_sense_is_wrong_usage(stopped, flags):
    import_list(stopped, PATRONS, *flags, expect=2)


def test_a_dry_run_shows_the_change_and_makes_none(stopped, tmp_path):
    import_list(stopped, PATRONS, "--all-rows")
    before = everything_in(stopped)
    assert import_list(stopped, PATRONS, *ACTIVE, "--dry-run").stdout == (
        "paid would have 1 member: 0 added, 2 removed, 2 skipped (2 inactive)\n")
    assert counts(stopped, DASHBOARD, "--expiry-column", "Expires at", "--dry-run").items() >= {
        "added": 1, "removed": 2, "new_expiry": 1, "dry_run": True}.items()
    assert everything_in(stopped) == before

    new = Service(tmp_path / "new")
    assert counts(new, PATRONS, *ACTIVE, "--dry-run")["added"] == 1
    assert not new.data.exists()
